package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

// personBudget is so large that a long conversation, which a person is not shown, takes no room from the facts.
const personBudget = 30_000

func recoverCommand(service *tools.Service) *cobra.Command {
	var args schemas.RecoverArgs
	cmd := &cobra.Command{
		Use:               "recover [ID]",
		Short:             "Show what the last agent was doing here, and what comes next",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: firstArgument(sessionCompletion(service)),
		PreRunE: func(cmd *cobra.Command, words []string) error {
			asJSON, _ := cmd.Flags().GetBool("json")
			if !asJSON && args.MaxTokens == 0 && terminal.ScreenOf(cmd.OutOrStdout(), service.Env).IsTerminal {
				args.MaxTokens = personBudget
			}
			switch {
			case len(words) == 0:
				return nil
			case args.SessionID != "":
				return errors.New("give the session as ID or with --session-id, not both")
			}
			return nameSession(cmd.Context(), service, &args, words[0])
		},
	}
	flags := cmd.Flags()
	sessionFlag(cmd, service, &args.SessionID, "the session's `id`, or a unique prefix")
	flags.BoolVar(&args.SourceAbandoned, "source-abandoned", false, "the old conversation is given up")
	flags.BoolVar(&args.Confirmed, "confirmed", false, "with --intent continue: do not ask the question")
	flags.Func("evidence", "comma-separated `kinds` to use: "+strings.Join(schemas.Evidence("").Values(), ", "), func(list string) error {
		for kind := range strings.SplitSeq(list, ",") {
			args.Evidence = append(args.Evidence, schemas.Evidence(strings.TrimSpace(kind)))
		}
		return nil
	})
	anchorFlags(cmd, &args)
	flags.StringVar((*string)(&args.Intent), "intent", "", "what you want to do (`one` of "+strings.Join(args.Intent.Values(), ", ")+")")
	completeFlag(cmd, "intent", cobra.FixedCompletions(args.Intent.Values(), cobra.ShellCompDirectiveNoFileComp))
	report[*schemas.Recovery]{
		run:      toolCall(cmd, &args, &args.Common, service.RecoverSession),
		markdown: render.Recovery,
		person: func(v terminal.View, result *schemas.Recovery) string {
			v.Commands.Transcript = args.Transcript
			return v.Recovery(result)
		},
	}.attach(cmd, service)
	addNoteFlag(cmd, service, &args)
	return cmd
}
