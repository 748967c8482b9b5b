package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/shell"
	"mcp-recover/internal/files"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

// personBudget is so large that a long conversation, which a person is not shown, takes no room from the facts.
const personBudget = 30_000

func (a *app) recoverCommand() *cobra.Command {
	args := &a.session
	var note string
	cmd := &cobra.Command{
		Use:               "recover [ID]",
		Short:             "Show what the last agent was doing here, and what comes next",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: complete(1, a.sessionOffers),
		RunE: func(cmd *cobra.Command, words []string) error {
			if len(words) > 0 && args.SessionID != "" {
				return errors.New("give the session as ID or with --session-id, not both")
			}
			if err := a.nameSession(words); err != nil {
				return err
			}
			if !a.asJSON && args.MaxTokens == 0 && terminal.ScreenOf(cmd.OutOrStdout(), a.Env).IsTerminal {
				args.MaxTokens = personBudget
			}
			found, err := tools.RecoverSession.Call(cmd.Context(), a.Service, *args)
			switch {
			case err != nil:
				return err
			case cmd.Flags().Changed("note"):
				return a.writeNote(found, note)
			}
			return layout[*schemas.Recovery]{render.Recovery, terminal.View.Recovery}.print(a, found)
		},
	}
	flags := cmd.Flags()
	a.sessionFlag(cmd, &args.SessionID, "the session's `id`, or a unique prefix")
	a.anchorFlags(cmd, "client", "query", "since", "transcript")
	flags.BoolVar(&args.SourceAbandoned, "source-abandoned", false, "the old conversation is given up")
	flags.BoolVar(&args.Confirmed, "confirmed", false, "with --intent continue: do not ask the question")
	flags.Func("evidence", "comma-separated `kinds` to use: "+strings.Join(schemas.Evidence("").Values(), ", "), func(list string) error {
		for kind := range strings.SplitSeq(list, ",") {
			args.Evidence = append(args.Evidence, schemas.Evidence(strings.TrimSpace(kind)))
		}
		return nil
	})
	flags.StringVar((*string)(&args.Intent), "intent", "", "what you want to do (`one` of "+strings.Join(args.Intent.Values(), ", ")+")")
	completeFlag(cmd, "intent", args.Intent.Values)
	flags.StringVar(&note, "note", "", "write a recovery note for another machine to this `file`")
	budgetFlag(cmd, &args.Common)
	a.jsonFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("note", "json")
	cmd.MarkFlagsMutuallyExclusive("note", "transcript")
	return cmd
}

// writeNote takes the command itself for the user's answer to the tool's questions.
func (a *app) writeNote(found *schemas.Recovery, path string) error {
	switch {
	case found.Mode == schemas.ModeOfferChoices:
		return errors.New("several sessions are about as likely; add the id of one, which `mcp-recover sessions` lists")
	case found.Source == nil:
		return errors.New("no " + searchFailure(a.filter()))
	}
	saved, err := tools.SaveRecoveryNote.Call(a.cmd.Context(), a.Service, schemas.SaveNoteArgs{
		SessionID: found.Source.SessionID, Path: files.Absolute(files.Resolve(a.Env.Dir), path), AllowTracked: true, SourceAbandoned: true,
	})
	if err != nil {
		return err
	}
	if saved.Saved == "" {
		return errors.New("no note was written: " + saved.Reason)
	}
	_, err = fmt.Fprintf(a.cmd.OutOrStdout(), "Wrote %s. It holds no file's content, so bring the uncommitted files too.\nThere, run: mcp-recover continue --note %s\n",
		render.Line(saved.Saved), shell.Quote(saved.Saved))
	return err
}
