package main

import (
	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

func progressCommand(service *tools.Service) *cobra.Command {
	var args schemas.ProgressArgs
	cmd := &cobra.Command{Use: "progress", Short: "Say how to resume work tracked by progress-tracker"}
	return report[*schemas.Progress]{
		run:      toolCall(cmd, &args, &args.Common, service.ProgressCheck),
		markdown: render.Progress,
		person:   byView(terminal.View.Progress),
	}.attach(cmd, service)
}
