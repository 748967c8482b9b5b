package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/restore"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

// restoreTokens is the budget at a command line, where a person can scroll.
const restoreTokens = 100_000

func (a *app) restoreCommand() *cobra.Command {
	var paths []string
	var yes bool
	cmd := &cobra.Command{
		Use:   "restore [SESSION]",
		Short: "Bring back edits that are no longer on disk",
		Long: "Rebuilds the files that a session edited from its history, shows what is lost,\n" +
			"and asks before it writes. Later work in the same files is kept.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: complete(1, a.sessionOffers),
		RunE: func(cmd *cobra.Command, words []string) error {
			if len(words) > 0 || a.session.Client != "" {
				if err := a.nameOrLatest(words); err != nil {
					return err
				}
			}
			ctx := cmd.Context()
			plan, err := a.planRestore(ctx, render.Each(paths, a.fromWorkingFolder))
			if err != nil {
				return err
			}
			if v := a.view(cmd.OutOrStdout()); v.IsTerminal && !a.asJSON && !yes {
				return a.offerRestore(ctx, v, plan)
			}
			forms := layout[*schemas.Restoration]{render.RestorationText, terminal.View.Restoration}
			return errors.Join(forms.print(a, plan.Finish(ctx, yes)), restoreFailure(plan, yes))
		},
	}
	cmd.Flags().StringArrayVar(&paths, "path", nil, "restore only this `file`, even if it is partial\n(repeatable)")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "write without asking")
	a.anchorFlags(cmd, "client", "transcript")
	a.jsonFlag(cmd)
	return cmd
}

// fromWorkingFolder leaves a path as it is, for the tool to start at the root, unless it is plainly meant from here.
func (a *app) fromWorkingFolder(path string) string {
	here := filepath.Join(a.Env.Dir, path)
	if _, err := os.Stat(filepath.Dir(here)); err != nil || path == "" || filepath.IsAbs(path) || a.Workspace != "" {
		return path
	}
	return here
}

func (a *app) planRestore(ctx context.Context, paths []string) (*tools.RestorePlan, error) {
	return a.PlanRestore(ctx, schemas.RestoreArgs{
		SessionID: a.session.SessionID, Transcript: a.session.Transcript, Paths: paths, Common: schemas.Common{MaxTokens: restoreTokens},
	})
}

// offerRestore previews lost edits, asks once if it can, and writes them if the user agrees.
func (a *app) offerRestore(ctx context.Context, v terminal.View, shown *tools.RestorePlan) error {
	if err := v.Print(v.Restoration(shown.Finish(ctx, false))); err != nil {
		return err
	}
	answers := restoreAnswers(shown.Files)
	if len(answers) == 0 || len(shown.LiveWork) > 0 || !v.CanAsk {
		return restoreFailure(shown, false)
	}
	v.Tell("\n")
	index, err := v.Ask(ctx, "Bring the edits back?", render.Each(answers, func(answer restoreAnswer) string { return answer.label })...)
	if err != nil || len(answers[index].paths) == 0 {
		return err
	}
	// Work may have begun while the question waited, so all is checked again.
	a.session.SessionID = shown.Thread.ID
	plan, err := a.planRestore(ctx, answers[index].paths)
	if err != nil {
		return err
	}
	for _, file := range plan.Files {
		if !slices.ContainsFunc(shown.Files, func(seen restore.File) bool { return seen.Path == file.Path && seen.Rebuilt == file.Rebuilt }) {
			return fmt.Errorf("%s changed while the question waited; nothing was written", file.Path)
		}
	}
	return errors.Join(v.Print(v.Restoration(plan.Finish(ctx, true))), restoreFailure(plan, true))
}

// restoreAnswer is one answer to the question, and the files that it writes.
type restoreAnswer struct {
	label string
	paths []string
}

// restoreAnswers never puts the partial files first, where Enter would choose them.
func restoreAnswers(files []restore.File) []restoreAnswer {
	var due, partial []string
	for _, file := range files {
		if file.IsDue {
			due = append(due, file.Path)
		} else if file.State == schemas.RestorePartial && file.OnDisk != file.Rebuilt {
			partial = append(partial, file.Path)
		}
	}
	sure := restoreAnswer{"Restore " + render.Count(len(due), "file"), due}
	all := restoreAnswer{"Write the known edits of " + render.Count(len(partial), "file") + " marked partial" + render.If(len(due) > 0, " too"), slices.Concat(due, partial)}
	none := restoreAnswer{label: "Leave everything as it is"}
	switch {
	case len(due) > 0 && len(partial) > 0:
		return []restoreAnswer{sure, all, none}
	case len(due) > 0:
		return []restoreAnswer{sure, none}
	case len(partial) > 0:
		return []restoreAnswer{none, all}
	}
	return nil
}

// restoreFailure gives the exit status 1 to a bad path, and to a write that was asked for and not made.
func restoreFailure(plan *tools.RestorePlan, wasAsked bool) error {
	if wasAsked && len(plan.Rivals) > 0 {
		return errors.New("name one of the sessions")
	}
	failed := 0
	for _, file := range plan.Files {
		if kind := file.Reason.Kind; kind == restore.NotEdited || kind == restore.Outside || wasAsked && file.IsDue {
			failed++
		}
	}
	if failed == 0 {
		return nil
	}
	return errors.New(render.Count(failed, "file") + " could not be restored")
}
