package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// report makes cmd run a tool on args and print its result as Markdown, or as JSON with --json.
func report[A any, R schemas.Result](cmd *cobra.Command, env host.Env, args *A, common *schemas.Common,
	run func(context.Context, history.Caller, A) (R, error), markdown func(R) string,
) *cobra.Command {
	cmd.Flags().IntVar(&common.MaxTokens, "max-tokens", 0, "size limit of the result, at least 800")
	return show(cmd, env, markdown, func(ctx context.Context) (R, error) { return run(ctx, history.Caller{}, *args) })
}

// show is report for any result.
func show[R schemas.Result](cmd *cobra.Command, env host.Env, markdown func(R) string, run func(context.Context) (R, error)) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	if cmd.Args == nil {
		cmd.Args = cobra.NoArgs
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := run(cmd.Context())
		if err != nil {
			return err
		}
		if *asJSON {
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", render.JSON(result))
			return err
		}
		return printMarkdown(cmd.OutOrStdout(), env, markdown(result))
	}
	return cmd
}

// printMarkdown colours headings when a person is looking at a terminal.
func printMarkdown(out io.Writer, env host.Env, text string) error {
	file, isFile := out.(*os.File)
	colour := isFile && isTerminal(file) && env.Get("NO_COLOR") == "" && env.Get("TERM") != "dumb"
	var styled strings.Builder
	for line := range strings.Lines(text) {
		if colour && strings.HasPrefix(line, "#") {
			line = "\x1b[1;36m" + strings.TrimSuffix(line, "\n") + "\x1b[0m\n"
		}
		styled.WriteString(line)
	}
	_, err := io.WriteString(out, styled.String())
	return err
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// enumFlag declares a flag with its allowed values in the help and in shell completion.
func enumFlag[E interface {
	~string
	schemas.Enum
}](cmd *cobra.Command, value *E, name, usage string) {
	allowed := (*value).Values()
	cmd.Flags().Func(name, usage+" (`one` of "+strings.Join(allowed, ", ")+")", func(text string) error {
		*value = E(text)
		return nil
	})
	// This fails only for an undeclared flag.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}
