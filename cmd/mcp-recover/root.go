package main

import (
	"fmt"
	"os"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/host"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

// An app is one run of the program. Its fields are complete once the flags are parsed.
type app struct {
	*tools.Service
	cmd    *cobra.Command // the one that runs
	asJSON bool
	// session is what the flags and the words say of the session that is meant.
	session schemas.RecoverArgs
}

func newRoot(env host.Env) *cobra.Command {
	a := &app{Service: &tools.Service{Env: env}}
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
			a.cmd = cmd
			a.Log = zerolog.New(zerolog.SyncWriter(cmd.ErrOrStderr())).Level(level).With().Timestamp().Logger()
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if terminal.IsTerminal(os.Stdin) {
				cmd.PrintErrln("Serving MCP on stdio. For commands, run: mcp-recover --help")
			}
			return a.Serve(cmd.Context(), cmd.Version, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.Workspace, "workspace", "", "project `folder` (default: the client's project, else\nthe working directory)")
	flags.StringArrayVar(&a.Histories, "history", nil, "home `folder` of another machine, container or profile\n(repeatable)")
	flags.StringVar(&logLevel, "log-level", "warn", "what to log on stderr: debug, info, warn, error or\ndisabled")

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Pick up interrupted work:", a.runCommand(), a.continueCommand(), a.recoverCommand(), a.restoreCommand(), a.sessionsCommand(), a.showCommand())
	group("Plans, streams and context:", a.resumeCommand(), a.streamCommand(), a.progressCommand(), a.compactCommand())
	group("Set-up:", a.installCommand(), a.uninstallCommand(), a.doctorCommand(), a.hookCommand())
	return root
}
