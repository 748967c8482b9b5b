package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/history"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

// A report is a command that prints one result: as JSON with --json, for a
// person on a terminal, and else as Markdown.
type report[R schemas.Result] struct {
	run      func(context.Context) (R, error)
	markdown func(R) string
	person   func(terminal.View, R) string
	// fitsColumns gives a pipe the person's layout too, if COLUMNS is set.
	fitsColumns bool
}

// attach makes the report what cmd does.
func (r report[R]) attach(cmd *cobra.Command, service *tools.Service) *cobra.Command {
	asJSON := jsonFlag(cmd)
	if cmd.Args == nil {
		cmd.Args = cobra.NoArgs
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := r.run(cmd.Context())
		if err != nil {
			return err
		}
		_, err = io.WriteString(cmd.OutOrStdout(), r.text(newView(cmd, service, cmd.OutOrStdout()), result, *asJSON))
		return err
	}
	return cmd
}

func (r report[R]) text(v terminal.View, result R, asJSON bool) string {
	switch {
	case asJSON:
		return jsonLine(v.Screen, render.JSON(result))
	case v.IsTerminal, r.fitsColumns && v.HasWidth:
		return r.person(v, result)
	}
	return r.markdown(result)
}

// toolCall gives cmd the flag --max-tokens, and returns a call of a tool with args as they are by then.
func toolCall[A, R any](cmd *cobra.Command, args *A, common *schemas.Common, tool func(context.Context, history.Caller, A) (R, error)) func(context.Context) (R, error) {
	cmd.Flags().IntVar(&common.MaxTokens, "max-tokens", 0, "size limit of the result, at least 800")
	return func(ctx context.Context) (R, error) { return tool(ctx, history.Caller{}, *args) }
}

func newView(cmd *cobra.Command, service *tools.Service, out io.Writer) terminal.View {
	commands := terminal.Commands{KnownIDs: knownIDs(cmd.Context(), service)}
	if service.Workspace != "" {
		commands.Flags = []string{"--workspace", service.Workspace}
	}
	for _, home := range service.Histories {
		commands.Flags = append(commands.Flags, "--history", home)
	}
	env := service.Env
	return terminal.View{Screen: terminal.ScreenOf(out, env), Now: env.Now(), Home: env.Home, Clients: clients.All(), Commands: commands}
}

// jsonLine ends JSON with a line end. For a terminal it also escapes the
// control characters that JSON lets through, since U+009B opens an escape sequence.
func jsonLine(out terminal.Screen, encoded []byte) string {
	if !out.IsTerminal {
		return string(encoded) + "\n"
	}
	var line strings.Builder
	for _, char := range string(encoded) {
		if unicode.IsControl(char) || unicode.Is(unicode.Bidi_Control, char) {
			fmt.Fprintf(&line, `\u%04x`, char)
		} else {
			line.WriteRune(char)
		}
	}
	return line.String() + "\n"
}
