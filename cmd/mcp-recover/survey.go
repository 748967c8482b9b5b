package main

import (
	"context"

	"github.com/spf13/cobra"

	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

func sessionsCommand(service *tools.Service) *cobra.Command {
	cmd := &cobra.Command{Use: "sessions", Short: "List this project's threads"}
	limit := cmd.Flags().Int("limit", 20, "how many to list")
	return show(cmd, service.Env, render.Sessions, func(ctx context.Context) (*schemas.Sessions, error) { return service.Sessions(ctx, *limit) })
}
