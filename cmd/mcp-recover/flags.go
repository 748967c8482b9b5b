package main

import (
	"github.com/spf13/cobra"

	"mcp-recover/evidence/clients"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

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

// filterFlags declares the flags that narrow a search for sessions.
func filterFlags(cmd *cobra.Command, client *schemas.Client, query, since *string) {
	clientFlag(cmd, client, "client")
	cmd.Flags().StringVar(query, "query", "", "remembered `words`, a file or an error")
	cmd.Flags().StringVar(since, "since", "", "only sessions active since this `time` (2h, 3d, 2026-01-31)")
}

// anchorFlags declares the flags that say which session is meant.
func anchorFlags(cmd *cobra.Command, args *schemas.RecoverArgs) {
	filterFlags(cmd, &args.Client, &args.Query, &args.Since)
	transcriptFlag(cmd, &args.Transcript)
}

func sessionFlag(cmd *cobra.Command, service *tools.Service, id *string, usage string) {
	cmd.Flags().StringVar(id, "session-id", "", usage)
	completeFlag(cmd, "session-id", sessionCompletion(service))
}

func jsonFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print the result as JSON")
}

func transcriptFlag(cmd *cobra.Command, value *string) {
	cmd.Flags().StringVar(value, "transcript", "", "a history `file` to read")
}
