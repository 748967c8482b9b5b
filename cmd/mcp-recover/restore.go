package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/restore"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

// restoreTokens is the budget at a command line, where a person can scroll.
const restoreTokens = 100_000

func restoreCommand(service *tools.Service) *cobra.Command {
	args := schemas.RestoreArgs{Common: schemas.Common{MaxTokens: restoreTokens}}
	var session schemas.RecoverArgs
	var asJSON *bool
	cmd := &cobra.Command{
		Use:   "restore [SESSION]",
		Short: "Bring back edits that are no longer on disk",
		Long: "Rebuilds the files that a session edited from its history, shows what is lost,\n" +
			"and asks before it writes. Later work in the same files is kept.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: firstArgument(sessionCompletion(service)),
		RunE: func(cmd *cobra.Command, words []string) error {
			if len(words) > 0 || session.Client != "" {
				if err := nameOrLatest(cmd.Context(), service, &session, words); err != nil {
					return err
				}
			}
			args.SessionID = session.SessionID
			args.Transcript = session.Transcript
			args.Paths = render.Each(args.Paths, func(path string) string { return fromWorkingFolder(service, path) })
			return runRestore(cmd, service, args, *asJSON)
		},
	}
	cmd.Flags().StringArrayVar(&args.Paths, "path", nil, "restore only this `file`, even if it is partial\n(repeatable)")
	cmd.Flags().BoolVarP(&args.Apply, "yes", "y", false, "write without asking")
	asJSON = jsonFlag(cmd)
	clientFlag(cmd, &session.Client, "client")
	transcriptFlag(cmd, &session.Transcript)
	return cmd
}

// fromWorkingFolder leaves a path as it is, for the tool to start at the root, unless it is plainly meant from here.
func fromWorkingFolder(service *tools.Service, path string) string {
	here := filepath.Join(service.Env.Dir, path)
	if _, err := os.Stat(filepath.Dir(here)); err != nil || path == "" || filepath.IsAbs(path) || service.Workspace != "" {
		return path
	}
	return here
}

func runRestore(cmd *cobra.Command, service *tools.Service, args schemas.RestoreArgs, asJSON bool) error {
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	view := newView(cmd, service, out)
	if view.IsTerminal && !asJSON && !args.Apply {
		return offerRestore(ctx, service, view, view.NewPicker(os.Stdin, out), args, out)
	}
	plan, err := service.PlanRestore(ctx, history.Caller{}, args)
	if err != nil {
		return err
	}
	act := plan.Preview
	if args.Apply {
		act = plan.Apply
	}
	layouts := report[*schemas.Restoration]{markdown: render.RestorationText, person: terminal.View.Restoration}
	_, err = io.WriteString(out, layouts.text(view, act(), asJSON))
	return errors.Join(err, restoreFailure(plan, args.Apply))
}

// offerRestore previews lost edits, asks once, and writes them if the user agrees. Without a picker it only previews.
func offerRestore(ctx context.Context, service *tools.Service, view terminal.View, picker *terminal.Picker, args schemas.RestoreArgs, out io.Writer) error {
	args.MaxTokens = restoreTokens
	plan, err := service.PlanRestore(ctx, history.Caller{}, args)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(out, view.Restoration(plan.Preview())); err != nil {
		return err
	}
	offers := restoreOffers(plan.Files)
	if len(offers) == 0 || len(plan.LiveWork) > 0 || picker == nil {
		return restoreFailure(plan, false)
	}
	options := render.Each(offers, func(offer restoreOffer) []terminal.Text { return []terminal.Text{{Words: offer.label}} })
	_, _ = fmt.Fprintln(out) // the picker reports an output that is closed
	index, err := picker.Pick(ctx, "Bring the edits back?", make([]terminal.Column, 1), options)
	if err != nil || len(offers[index].paths) == 0 {
		return err
	}
	// Work may have begun while the question waited, so all is checked again.
	shown := plan.Files
	args.SessionID, args.Paths = plan.Thread.ID, offers[index].paths
	if plan, err = service.PlanRestore(ctx, history.Caller{}, args); err != nil {
		return err
	}
	for _, file := range plan.Files {
		if !slices.ContainsFunc(shown, func(seen restore.File) bool { return seen.Path == file.Path && seen.Rebuilt == file.Rebuilt }) {
			return fmt.Errorf("%s changed while the question waited; nothing was written", file.Path)
		}
	}
	_, err = io.WriteString(out, view.Restoration(plan.Apply()))
	return errors.Join(err, restoreFailure(plan, true))
}

// restoreOffer is one answer to the question, and the files that it writes.
type restoreOffer struct {
	label string
	paths []string
}

// restoreOffers never puts the partial files first, where Enter would choose them.
func restoreOffers(files []restore.File) []restoreOffer {
	var due, partial []string
	for _, file := range files {
		if file.IsDue {
			due = append(due, file.Path)
		} else if file.State == schemas.RestorePartial && file.OnDisk != file.Rebuilt {
			partial = append(partial, file.Path)
		}
	}
	sure := restoreOffer{"Restore " + render.Count(len(due), "file"), due}
	all := restoreOffer{"Write the known edits of " + render.Count(len(partial), "file") + " marked partial" + render.If(len(due) > 0, " too"), slices.Concat(due, partial)}
	none := restoreOffer{label: "Leave everything as it is"}
	switch {
	case len(due) > 0 && len(partial) > 0:
		return []restoreOffer{sure, all, none}
	case len(due) > 0:
		return []restoreOffer{sure, none}
	case len(partial) > 0:
		return []restoreOffer{none, all}
	}
	return nil
}

// restoreFailure gives the exit status 1 to a bad path, and to a write that was asked for and not made.
func restoreFailure(plan *tools.RestorePlan, wasAsked bool) error {
	if wasAsked && len(plan.Rivals) > 0 {
		return errors.New("name one of the sessions")
	}
	var failed []string
	for _, file := range plan.Files {
		if kind := file.Reason.Kind; kind == restore.NotEdited || kind == restore.Outside || wasAsked && file.IsDue {
			failed = append(failed, file.Path)
		}
	}
	if len(failed) == 0 {
		return nil
	}
	return errors.New(render.Count(len(failed), "file") + " could not be restored")
}
