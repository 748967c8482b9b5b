package main

import (
	"github.com/spf13/cobra"

	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

func compactCommand(service *tools.Service) *cobra.Command {
	var args schemas.CompactArgs
	cmd := &cobra.Command{
		Use: "compact [suggest|stats|reset]", Short: "Say whether to compact now, or show or reset the edit counter", Args: cobra.MaximumNArgs(1),
		ValidArgs: args.Action.Values(),
		PreRun: func(_ *cobra.Command, words []string) {
			if len(words) > 0 {
				args.Action = schemas.CompactAction(words[0])
			}
		},
	}
	cmd.Flags().StringVar(&args.SessionID, "session-id", "", "`id` of the session")
	return report(cmd, service.Env, &args, &args.Common, service.CompactStats, func(result *schemas.CompactStats) string {
		if args.Action == schemas.ActionStats || args.Action == schemas.ActionReset {
			return render.CompactLines(result)
		}
		return render.Compact(result)
	})
}
