package main

import (
	"github.com/spf13/cobra"

	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

func progressCommand(service *tools.Service) *cobra.Command {
	var args schemas.ProgressArgs
	cmd := &cobra.Command{Use: "progress", Short: "Say how to resume work tracked by progress-tracker"}
	return report(cmd, service.Env, &args, &args.Common, service.ProgressCheck, render.Progress)
}
