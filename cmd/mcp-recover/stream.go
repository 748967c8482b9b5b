package main

import (
	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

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
		person:   byView(terminal.View.Stream),
	}.attach(cmd, service)
}
