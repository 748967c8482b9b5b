package main

import (
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/history"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

const inOurOrder = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	_ = cmd.RegisterFlagCompletionFunc(name, complete) // It fails only for an undeclared flag.
}

// firstArgument completes nothing after the first argument.
func firstArgument(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, words []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(words) > 0 {
			return nil, inOurOrder
		}
		return complete(cmd, words, typed)
	}
}

// sessionCompletion offers the ids of the project's latest threads, each with its goal.
func sessionCompletion(service *tools.Service) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		listed, err := listSessions(cmd.Context(), service, schemas.ListSessionsArgs{})
		if err != nil {
			return nil, inOurOrder
		}
		v := newView(cmd, service, cmd.OutOrStdout())
		var offers []cobra.Completion
		for _, row := range listed.Sessions {
			if history.ValidID(row.SessionID) && strings.HasPrefix(row.SessionID, typed) {
				offers = append(offers, cobra.CompletionWithDesc(row.SessionID, v.Describe(row)))
			}
		}
		return offers, inOurOrder
	}
}

// streamCompletion offers the names of the project's streams, each with its focus.
func streamCompletion(service *tools.Service) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		args := schemas.LoadStreamArgs{Common: schemas.Common{MaxTokens: math.MaxInt32}}
		loaded, err := service.LoadStream(cmd.Context(), history.Caller{}, args)
		if err != nil {
			return nil, inOurOrder
		}
		streams := loaded.Available
		if only := loaded.Stream; only != nil && len(streams) == 0 {
			streams = []schemas.StreamEntry{{Name: only.Name, Focus: only.Focus}}
		}
		streams = slices.DeleteFunc(streams, func(entry schemas.StreamEntry) bool { return !strings.HasPrefix(entry.Name, typed) })
		return render.Each(streams, func(entry schemas.StreamEntry) cobra.Completion {
			return cobra.CompletionWithDesc(render.Line(entry.Name), render.Line(entry.Focus))
		}), inOurOrder
	}
}

// clientCompletion offers the installed clients, but for those that are named already.
func clientCompletion(service *tools.Service) cobra.CompletionFunc {
	return func(_ *cobra.Command, words []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		var offers []cobra.Completion
		for _, installed := range installedClients(service.Env) {
			if name := terminal.ShortName(installed.Client); !slices.Contains(words, name) && strings.HasPrefix(name, typed) {
				offers = append(offers, cobra.CompletionWithDesc(name, installed.Title))
			}
		}
		return offers, inOurOrder
	}
}

// continueCompletion offers the installed clients, and then the sessions.
func continueCompletion(service *tools.Service) cobra.CompletionFunc {
	return func(cmd *cobra.Command, words []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(words) > 1 {
			return nil, inOurOrder
		}
		offers, _ := firstArgument(clientCompletion(service))(cmd, words, typed)
		sessions, directive := sessionCompletion(service)(cmd, words, typed)
		return append(offers, sessions...), directive
	}
}
