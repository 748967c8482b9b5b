package main

import (
	"strings"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/install"
	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/host"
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
					checkSettings(a.Env, &result.Clients[i])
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

// checkSettings says how the server is set up in each edition of a client that is installed, and what would mend it.
func checkSettings(env host.Env, health *schemas.ClientHealth) {
	known, err := knownTargets(env, []string{string(health.Client)})
	if err != nil {
		health.Registration = "unknown: " + err.Error()
		return
	}
	command := "mcp-recover install " + string(health.Client)
	if known[0].SnippetPlace() != "" {
		command += " --write"
	}
	found := foundTargets(known)
	health.Present = len(found) > 0
	if len(found) == 0 {
		found = known[:1]
	}
	var lines []string
	for _, target := range found {
		line := targetRegistration(target, command)
		if len(found) > 1 || target.Title != known[0].Title {
			line = target.Title + ": " + line
		}
		lines = append(lines, line)
	}
	health.Registration = strings.Join(lines, " | ")
}

func targetRegistration(target install.Target, installCommand string) string {
	status, err := target.Status(install.Variables(clients.All()))
	switch {
	case err != nil:
		return "unknown: " + err.Error()
	case !status.Registered:
		return "not registered; run: " + installCommand
	case len(status.Obstacles) > 0:
		return "registered in " + status.Config + ", but " + strings.Join(status.Obstacles, ", and ")
	}
	line := "registered in " + status.Config
	switch {
	case status.Hooks && status.Allowed:
		line = "registered, with hooks and the read-only tools allowed, in " + status.Config
	case status.Hooks:
		line = "registered, with hooks, in " + status.Config
	case status.Allowed:
		line = "registered, with the read-only tools allowed, in " + status.Config
	}
	switch {
	case status.Gone:
		line += ", but " + status.Command[0] + " is not there; run: " + installCommand
	case len(status.Lacks) > 0:
		line += ", but the entry lacks " + strings.Join(status.Lacks, " and ") + "; run: " + installCommand
	case len(status.Unhooked) > 0:
		line += ", but no hook runs on " + strings.Join(status.Unhooked, ", ") + "; run: " + installCommand
	default:
		return line
	}
	if status.Hooks {
		line += " --hooks"
	}
	return line
}
