package main

import (
	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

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
	cmd.Flags().StringVar(&args.SessionID, "session-id", "", "`id` of the session")
	completeFlag(cmd, "session-id", sessionCompletion(service))
	wantsCounter := func() bool { return args.Action == schemas.ActionStats || args.Action == schemas.ActionReset }
	return report[*schemas.CompactStats]{
		run: toolCall(cmd, &args, &args.Common, service.CompactStats),
		markdown: func(result *schemas.CompactStats) string {
			if wantsCounter() {
				return render.CompactLines(result)
			}
			return render.Compact(result)
		},
		person: byView(func(v terminal.View, result *schemas.CompactStats) string {
			if wantsCounter() {
				return render.CompactLines(result)
			}
			return v.Compact(result)
		}),
	}.attach(cmd, service)
}
