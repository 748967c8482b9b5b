package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

// showOptions are the flags of `show`.
type showOptions struct {
	session schemas.RecoverArgs
	full    bool
	last    int
	asJSON  bool
}

func showCommand(service *tools.Service) *cobra.Command {
	var options showOptions
	cmd := &cobra.Command{
		Use:               "show [ID]",
		Short:             "Print a session's conversation: the latest, unless one is named",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: firstArgument(sessionCompletion(service)),
		RunE: func(cmd *cobra.Command, words []string) error {
			if options.last < 0 {
				return errors.New("--last: must be at least 1")
			}
			if err := nameOrLatest(cmd.Context(), service, &options.session, words); err != nil {
				return err
			}
			return printConversation(cmd, service, options)
		},
	}
	cmd.Flags().BoolVar(&options.full, "full", false, "add tool output, the text of edits, and subagents")
	cmd.Flags().IntVar(&options.last, "last", 0, "only the last `count` messages and actions")
	cmd.Flags().BoolVar(&options.asJSON, "json", false, "print one JSON object to a line")
	anchorFlags(cmd, &options.session)
	return cmd
}

// printConversation writes as it reads, and holds no more than the last fragments that were asked for.
func printConversation(cmd *cobra.Command, service *tools.Service, options showOptions) error {
	conversation := terminal.Conversation{Screen: terminal.ScreenOf(cmd.OutOrStdout(), service.Env), Full: options.full}
	out := bufio.NewWriter(cmd.OutOrStdout())
	write := func(fragment schemas.Fragment) bool {
		var text string
		if options.asJSON {
			encoded, _ := json.Marshal(fragment) // Strings always encode.
			text = jsonLine(conversation.Screen, encoded)
		} else {
			text = conversation.Next(fragment)
		}
		_, err := io.WriteString(out, text) // Flush returns the error again.
		return err == nil
	}
	var held []schemas.Fragment
	isEmpty := true
	err := service.ReadWhole(cmd.Context(), options.session, conversation.Kinds(), func(fragment schemas.Fragment) bool {
		if !conversation.Shows(fragment) {
			return true
		}
		isEmpty = false
		if options.last == 0 {
			return write(fragment)
		}
		held = render.Last(append(held, fragment), options.last)
		return true
	})
	for _, fragment := range held {
		write(fragment)
	}
	if err == nil && isEmpty {
		return errors.New("the session holds no conversation that can be read; `mcp-recover doctor` names damaged files")
	}
	return cmp.Or(err, out.Flush())
}
