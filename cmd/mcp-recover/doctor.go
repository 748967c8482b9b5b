package main

import (
	"context"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/internal/install"
	"mcp-recover/evidence/host"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

func doctorCommand(service *tools.Service) *cobra.Command {
	cmd := &cobra.Command{Use: "doctor", Short: "Show where each client's history was looked for, and whether the server is registered"}
	return show(cmd, service.Env, render.Diagnosis, func(ctx context.Context) (*schemas.Diagnosis, error) {
		return service.Diagnose(ctx, func(client schemas.Client) string { return registration(service.Env, client) })
	})
}

func registration(env host.Env, client schemas.Client) string {
	status, err := install.Status(env, client)
	switch {
	case err != nil:
		return "unknown: " + err.Error()
	case !status.Registered:
		return "not registered; run: mcp-recover install " + string(client)
	case status.Disabled:
		return "registered but switched off in " + status.Config
	case status.Hooks:
		return "registered, with hooks, in " + status.Config
	}
	return "registered in " + status.Config
}
