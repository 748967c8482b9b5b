package main

import (
	"github.com/spf13/cobra"

	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

func resumeCommand(service *tools.Service) *cobra.Command {
	var args schemas.ResumeArgs
	cmd := &cobra.Command{Use: "resume", Short: "Show the current phase, memory and doc indexes, and a session's own trail"}
	cmd.Flags().StringVar(&args.SessionID, "session-id", "", "`id` of the session whose trail to show")
	cmd.Flags().StringVar(&args.Memory, "memory", "", "`path` of the MEMORY.md to use when several match")
	return report(cmd, service.Env, &args, &args.Common, service.ResumeContext, render.Resume)
}
