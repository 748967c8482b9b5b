package main

import (
	"fmt"
	"os"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/host"
	"mcp-recover/tools"
)

func newRoot(env host.Env) *cobra.Command {
	service := &tools.Service{Env: env}
	var logLevel string
	root := &cobra.Command{
		Use:   "mcp-recover",
		Short: "Recover a coding agent's interrupted work",
		Long: "mcp-recover tells a coding agent what another one was doing when it stopped.\n" +
			"With no command it serves MCP on stdio.",
		Version:       buildVersion(),
		Args:          cobra.NoArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			level, err := zerolog.ParseLevel(logLevel)
			if err != nil {
				return fmt.Errorf("--log-level: %q is not one of debug, info, warn, error, disabled", logLevel)
			}
			service.Log = zerolog.New(zerolog.SyncWriter(cmd.ErrOrStderr())).Level(level).With().Timestamp().Logger()
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if terminal.IsTerminal(os.Stdin) {
				cmd.PrintErrln("Serving MCP on stdio. For commands, run: mcp-recover --help")
			}
			return service.Serve(cmd.Context(), cmd.Version, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
	flags := root.PersistentFlags()
	flags.StringVar(&service.Workspace, "workspace", "", "project `folder` (default: the client's project, else\nthe working directory)")
	flags.StringArrayVar(&service.Histories, "history", nil, "home `folder` of another machine, container or profile\n(repeatable)")
	flags.StringVar(&logLevel, "log-level", "warn", "what to log on stderr: debug, info, warn, error or\ndisabled")
	addGroup(root, "Pick up interrupted work:",
		runCommand(service), continueCommand(service), recoverCommand(service), restoreCommand(service), sessionsCommand(service), showCommand(service))
	addGroup(root, "Plans, streams and context:",
		resumeCommand(service), streamCommand(service), progressCommand(service), compactCommand(service))
	addGroup(root, "Set-up:",
		installCommand(service), uninstallCommand(service), doctorCommand(service), hookCommand(service))
	return root
}

// addGroup adds commands under a title in the help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}
