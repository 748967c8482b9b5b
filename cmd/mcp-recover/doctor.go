package main

import (
	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/install"
	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/recovery"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check each client's history, and whether it has the server",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			setting, err := a.Setting()
			if err != nil {
				return err
			}
			result := render.Diagnosed(recovery.Diagnose(cmd.Context(), setting))
			result.Git, _ = a.Env.Program("git")
			for i, health := range result.Clients {
				if !health.Foreign {
					result.Clients[i].Registration, result.Clients[i].Present = install.Status(a.Env, string(health.Client))
				}
			}
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			render.RedactAll(result)
			return layout[*schemas.Diagnosis]{render.Diagnosis, terminal.View.Diagnosis}.print(a, result)
		},
	}
	a.jsonFlag(cmd)
	return cmd
}
