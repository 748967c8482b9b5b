package main

import (
	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

// These commands report on the project's own files.

func resumeCommand(service *tools.Service) *cobra.Command {
	var args schemas.ResumeArgs
	cmd := &cobra.Command{Use: "resume", Short: "Show the plan's current phase, memory, and a session's trail"}
	sessionFlag(cmd, service, &args.SessionID, "`id` of the session whose trail to show")
	cmd.Flags().StringVar(&args.Memory, "memory", "", "`path` of the MEMORY.md to use when several match")
	return report[*schemas.Resume]{
		run:      toolCall(cmd, &args, &args.Common, service.ResumeContext),
		markdown: render.Resume,
		person:   terminal.View.Resume,
	}.attach(cmd, service)
}

func streamCommand(service *tools.Service) *cobra.Command {
	var args schemas.LoadStreamArgs
	cmd := &cobra.Command{
		Use:               "stream [NAME]",
		Short:             "Show a saved work stream",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: firstArgument(streamCompletion(service)),
		PreRun: func(_ *cobra.Command, words []string) {
			if len(words) > 0 {
				args.Stream = words[0]
			}
		},
	}
	cmd.Flags().BoolVar(&args.Full, "full", false, "also read the files that the stream names")
	cmd.Flags().BoolVar(&args.AllowArchived, "allow-archived", false, "load a stream from done/")
	return report[*schemas.LoadedStream]{
		run:      toolCall(cmd, &args, &args.Common, service.LoadStream),
		markdown: render.Stream,
		person:   terminal.View.Stream,
	}.attach(cmd, service)
}

func progressCommand(service *tools.Service) *cobra.Command {
	var args schemas.ProgressArgs
	cmd := &cobra.Command{Use: "progress", Short: "Say how to resume work tracked by progress-tracker"}
	return report[*schemas.Progress]{
		run:      toolCall(cmd, &args, &args.Common, service.ProgressCheck),
		markdown: render.Progress,
		person:   terminal.View.Progress,
	}.attach(cmd, service)
}

func compactCommand(service *tools.Service) *cobra.Command {
	var args schemas.CompactArgs
	cmd := &cobra.Command{
		Use:       "compact [suggest|stats|reset]",
		Short:     "Say whether to compact now, or show or reset the edit counter",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: args.Action.Values(),
		PreRun: func(_ *cobra.Command, words []string) {
			if len(words) > 0 {
				args.Action = schemas.CompactAction(words[0])
			}
		},
	}
	sessionFlag(cmd, service, &args.SessionID, "`id` of the session")
	wantsCounter := func() bool { return args.Action == schemas.ActionStats || args.Action == schemas.ActionReset }
	return report[*schemas.CompactStats]{
		run: toolCall(cmd, &args, &args.Common, service.CompactStats),
		markdown: func(result *schemas.CompactStats) string {
			if wantsCounter() {
				return render.CompactLines(result)
			}
			return render.Compact(result)
		},
		person: func(v terminal.View, result *schemas.CompactStats) string {
			if wantsCounter() {
				return render.CompactLines(result)
			}
			return v.Compact(result)
		},
	}.attach(cmd, service)
}
