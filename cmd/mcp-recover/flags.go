package main

import (
	"strings"

	"github.com/spf13/cobra"

	"mcp-recover/evidence/clients"
	"mcp-recover/schemas"
)

// enumFlag declares a flag with its allowed values in the help and in shell completion.
func enumFlag[E interface {
	~string
	schemas.Enum
}](cmd *cobra.Command, value *E, name, usage string) {
	allowed := (*value).Values()
	cmd.Flags().Func(name, usage+" (`one` of "+strings.Join(allowed, ", ")+")", func(text string) error {
		*value = E(text)
		return nil
	})
	completeFlag(cmd, name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

// clientFlag declares a flag that takes any name of a client. An unknown one is left for the tool to refuse.
func clientFlag(cmd *cobra.Command, value *schemas.Client, name string) {
	cmd.Flags().Func(name, "only the sessions of this `client`, such as claude or codex", func(text string) error {
		*value = schemas.Client(text)
		if row, err := clients.Find(clients.All(), text); err == nil {
			*value = row.ID
		}
		return nil
	})
	completeFlag(cmd, name, cobra.FixedCompletions(clients.IDs(clients.All()), cobra.ShellCompDirectiveNoFileComp))
}

func queryFlag(cmd *cobra.Command, value *string) {
	cmd.Flags().StringVar(value, "query", "", "remembered `words`, a file or an error")
}

func sinceFlag(cmd *cobra.Command, value *string) {
	cmd.Flags().StringVar(value, "since", "", "only sessions active since this `time` (2h, 3d, 2026-01-31)")
}

func transcriptFlag(cmd *cobra.Command, value *string) {
	cmd.Flags().StringVar(value, "transcript", "", "a history `file` to read")
}
