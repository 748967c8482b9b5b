package main

import (
	"strings"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

// These commands report on the project's own files.

func (a *app) resumeCommand() *cobra.Command {
	var args schemas.ResumeArgs
	cmd := &cobra.Command{Use: "resume", Short: "Show the plan's current phase, memory, and a session's trail", Args: cobra.NoArgs}
	a.sessionFlag(cmd, &args.SessionID, "`id` of the session whose trail to show")
	cmd.Flags().StringVar(&args.Memory, "memory", "", "`path` of the MEMORY.md to use when several match")
	budgetFlag(cmd, &args.Common)
	return toolCommand(a, cmd, tools.ResumeContext, &args, &layout[*schemas.Resume]{render.Resume, terminal.View.Resume})
}

func (a *app) streamCommand() *cobra.Command {
	var args schemas.LoadStreamArgs
	cmd := &cobra.Command{
		Use:               "stream [NAME]",
		Short:             "Show a saved work stream",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: complete(1, a.streamOffers),
		PreRun:            func(_ *cobra.Command, words []string) { args.Stream = strings.Join(words, "") },
	}
	cmd.Flags().BoolVar(&args.Full, "full", false, "also read the files that the stream names")
	cmd.Flags().BoolVar(&args.AllowArchived, "allow-archived", false, "load a stream from done/")
	budgetFlag(cmd, &args.Common)
	return toolCommand(a, cmd, tools.LoadStream, &args, &layout[*schemas.LoadedStream]{render.Stream, terminal.View.Stream})
}

func (a *app) progressCommand() *cobra.Command {
	var args schemas.ProgressArgs
	cmd := &cobra.Command{Use: "progress", Short: "Say how to resume work tracked by progress-tracker", Args: cobra.NoArgs}
	budgetFlag(cmd, &args.Common)
	return toolCommand(a, cmd, tools.ProgressCheck, &args, &layout[*schemas.Progress]{render.Progress, terminal.View.Progress})
}

func (a *app) compactCommand() *cobra.Command {
	var args schemas.CompactArgs
	forms := &layout[*schemas.CompactStats]{render.Compact, terminal.View.Compact}
	cmd := &cobra.Command{
		Use:       "compact [suggest|stats|reset]",
		Short:     "Say whether to compact now, or show or reset the edit counter",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: args.Action.Values(),
		PreRun: func(_ *cobra.Command, words []string) {
			args.Action = schemas.CompactAction(strings.Join(words, ""))
			if args.Action == schemas.ActionStats || args.Action == schemas.ActionReset {
				*forms = layout[*schemas.CompactStats]{markdown: render.CompactLines}
			}
		},
	}
	a.sessionFlag(cmd, &args.SessionID, "`id` of the session")
	budgetFlag(cmd, &args.Common)
	return toolCommand(a, cmd, tools.CompactStats, &args, forms)
}
