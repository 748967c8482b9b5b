package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

func (a *app) showCommand() *cobra.Command {
	var conversation terminal.Conversation
	var last int
	cmd := &cobra.Command{
		Use:               "show [ID]",
		Short:             "Print a session's conversation: the latest, unless one is named",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: complete(1, a.sessionOffers),
		RunE: func(cmd *cobra.Command, words []string) error {
			if last < 0 {
				return errors.New("--last: must be at least 1")
			}
			if err := a.nameOrLatest(words); err != nil {
				return err
			}
			conversation.Screen = terminal.ScreenOf(cmd.OutOrStdout(), a.Env)
			return a.printConversation(&conversation, last)
		},
	}
	cmd.Flags().BoolVar(&conversation.Full, "full", false, "add tool output, the text of edits, and subagents")
	cmd.Flags().IntVar(&last, "last", 0, "only the last `count` messages and actions")
	cmd.Flags().BoolVar(&a.asJSON, "json", false, "print one JSON object to a line")
	a.anchorFlags(cmd, "client", "query", "since", "transcript")
	return cmd
}

// printConversation writes as it reads, and holds no more than the last fragments that were asked for.
func (a *app) printConversation(conversation *terminal.Conversation, last int) error {
	out := bufio.NewWriter(conversation.Out)
	word := conversation.Next
	if a.asJSON {
		word = func(fragment schemas.Fragment) string {
			encoded, _ := json.Marshal(fragment) // Strings always encode.
			return jsonLine(conversation.Screen, encoded)
		}
	}
	var held []schemas.Fragment
	isEmpty := true
	err := a.ReadWhole(a.cmd.Context(), a.session, conversation.Kinds(), func(fragment schemas.Fragment) bool {
		if !conversation.Shows(fragment) {
			return true
		}
		isEmpty = false
		if last > 0 {
			held = render.Last(append(held, fragment), last)
			return true
		}
		_, err := out.WriteString(word(fragment))
		return err == nil
	})
	for _, fragment := range held {
		_, _ = out.WriteString(word(fragment)) // Flush returns any error again.
	}
	if err == nil && isEmpty {
		return errors.New("the session holds no conversation that can be read; `mcp-recover doctor` names damaged files")
	}
	return cmp.Or(err, out.Flush())
}
