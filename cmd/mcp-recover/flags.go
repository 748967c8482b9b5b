package main

import (
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/launch"
	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/history"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

func (a *app) jsonFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.asJSON, "json", false, "print the result as JSON")
}

func budgetFlag(cmd *cobra.Command, common *schemas.Common) {
	cmd.Flags().IntVar(&common.MaxTokens, "max-tokens", 0, "size limit of the result, at least 800")
}

func (a *app) sessionFlag(cmd *cobra.Command, id *string, usage string) {
	cmd.Flags().StringVar(id, "session-id", "", usage)
	completeFlag(cmd, "session-id", a.sessionOffers)
}

// anchorFlags declares those of the flags that say which session is meant.
func (a *app) anchorFlags(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		switch name {
		case "query":
			cmd.Flags().StringVar(&a.session.Query, name, "", "remembered `words`, a file or an error")
		case "since":
			cmd.Flags().StringVar(&a.session.Since, name, "", "only sessions active since this `time` (2h, 3d, 2026-01-31)")
		case "transcript":
			cmd.Flags().StringVar(&a.session.Transcript, name, "", "a history `file` to read")
		case "client", "from":
			cmd.Flags().Func(name, "only the sessions of this `client`, such as claude or codex", a.setClient)
			completeFlag(cmd, name, func() []string { return clients.IDs(clients.All()) })
		}
	}
}

// setClient takes any name of a client. An unknown one is left for the tool to refuse.
func (a *app) setClient(name string) error {
	a.session.Client = schemas.Client(name)
	if row, err := clients.Find(clients.All(), name); err == nil {
		a.session.Client = row.ID
	}
	return nil
}

// offers are the words that the shell may complete to, each perhaps with a tab and a description.
type offers func() []cobra.Completion

// complete offers, for as many words as there may be, what begins as typed and has not been given already.
func complete(mostWords int, all offers) cobra.CompletionFunc {
	return func(_ *cobra.Command, words []string, typed string) (fitting []cobra.Completion, _ cobra.ShellCompDirective) {
		if len(words) < mostWords {
			fitting = slices.DeleteFunc(all(), func(offer string) bool {
				word, _, _ := strings.Cut(offer, "\t")
				return !strings.HasPrefix(word, typed) || slices.Contains(words, word)
			})
		}
		return fitting, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func completeFlag(cmd *cobra.Command, name string, all offers) {
	_ = cmd.RegisterFlagCompletionFunc(name, func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return complete(1, all)(cmd, nil, typed)
	}) // It fails only for an undeclared flag.
}

// sessionOffers are the ids of the project's latest threads, each with its goal.
func (a *app) sessionOffers() (all []cobra.Completion) {
	listed, err := a.listSessions(schemas.ListSessionsArgs{})
	if err != nil {
		return nil
	}
	for _, row := range listed.Sessions {
		if history.ValidID(row.SessionID) {
			all = append(all, cobra.CompletionWithDesc(row.SessionID, terminal.View{Now: a.Env.Now()}.Describe(row)))
		}
	}
	return all
}

// streamOffers are the names of the project's streams, each with its focus.
func (a *app) streamOffers() []cobra.Completion {
	loaded, err := tools.LoadStream.Call(a.cmd.Context(), a.Service, schemas.LoadStreamArgs{Common: schemas.Common{MaxTokens: math.MaxInt32}})
	if err != nil {
		return nil
	}
	if only := loaded.Stream; only != nil && len(loaded.Available) == 0 {
		loaded.Available = []schemas.StreamEntry{{Name: only.Name, Focus: only.Focus}}
	}
	return render.Each(loaded.Available, func(entry schemas.StreamEntry) cobra.Completion {
		return cobra.CompletionWithDesc(render.Line(entry.Name), render.Line(entry.Focus))
	})
}

func (a *app) clientOffers() []cobra.Completion {
	return render.Each(launch.FindAll(a.Env), func(client launch.Installed) cobra.Completion {
		return cobra.CompletionWithDesc(terminal.ShortName(client.ID), client.Title)
	})
}
