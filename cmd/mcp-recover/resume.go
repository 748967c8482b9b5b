package main

import (
	"context"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

func resumeCommand(service *tools.Service) *cobra.Command {
	var args schemas.ResumeArgs
	cmd := &cobra.Command{Use: "resume", Short: "Show the plan's current phase, memory, and a session's trail"}
	cmd.Flags().StringVar(&args.SessionID, "session-id", "", "`id` of the session whose trail to show")
	cmd.Flags().StringVar(&args.Memory, "memory", "", "`path` of the MEMORY.md to use when several match")
	completeFlag(cmd, "session-id", sessionCompletion(service))
	return report[*schemas.Resume]{
		run:      toolCall(cmd, &args, &args.Common, service.ResumeContext),
		markdown: render.Resume,
		person: func(ctx context.Context, v terminal.View, result *schemas.Resume) string {
			if result.Session != nil {
				v.Commands.KnownIDs = similarIDs(ctx, service, result.Session.SessionID)
			}
			return v.Resume(result)
		},
	}.attach(cmd, service)
}
