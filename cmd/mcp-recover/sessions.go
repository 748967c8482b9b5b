package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/search"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

func sessionsCommand(service *tools.Service) *cobra.Command {
	var args schemas.ListSessionsArgs
	cmd := &cobra.Command{Use: "sessions", Short: "List this project's sessions, the latest first"}
	cmd.Flags().IntVar(&args.Limit, "limit", 20, "how many to list")
	cmd.Flags().BoolVar(&args.AllProjects, "all", false, "list the sessions of every project")
	cmd.Flags().BoolVar(&args.Unfinished, "unfinished", false, "only those that left work unfinished")
	filterFlags(cmd, &args.Client, &args.Query, &args.Since)
	// A search is for one session, and must be quick.
	quotas := func(v terminal.View) string {
		if args.Query != "" {
			return ""
		}
		return v.Quotas(quotasOf(cmd.Context(), service.Env))
	}
	return report[*schemas.Sessions]{
		run: func(ctx context.Context) (*schemas.Sessions, error) {
			if args.Limit < 1 {
				return nil, errors.New("--limit: must be at least 1")
			}
			return listSessions(ctx, service, args)
		},
		markdown: func(result *schemas.Sessions) string {
			isPlainListing := args == schemas.ListSessionsArgs{Limit: args.Limit}
			if len(result.Sessions) == 0 && !isPlainListing {
				return noSessions(args) + "\n"
			}
			return quotas(newView(cmd, service, cmd.OutOrStdout())) + render.Sessions(result)
		},
		person: func(v terminal.View, result *schemas.Sessions) string {
			return quotas(v) + v.Sessions(result, noSessions(args))
		},
		fitsColumns: true,
	}.attach(cmd, service)
}

// quotasOf leaves out the editors, whose histories are slow to list and hold no reset.
func quotasOf(ctx context.Context, env host.Env) []search.Quota {
	all := slices.DeleteFunc(clients.All(), func(row clients.Client) bool { return row.Start.Program == "" })
	return search.Quotas(ctx, env, render.Each(all, func(row clients.Client) schemas.Client { return row.ID })...)
}

// listSessions lists without a budget.
func listSessions(ctx context.Context, service *tools.Service, args schemas.ListSessionsArgs) (*schemas.Sessions, error) {
	args.MaxTokens = math.MaxInt32
	return service.ListSessions(ctx, history.Caller{}, args)
}

// noSessions is the line that stands for an empty listing.
func noSessions(args schemas.ListSessionsArgs) string { return "No " + searchFailure(args) + "." }

// searchFailure words what was looked for in vain, to follow "no".
func searchFailure(args schemas.ListSessionsArgs) string {
	verb := "was found"
	if args.Query != "" {
		verb = fmt.Sprintf("matches %.60q", args.Query)
	}
	wanted := render.Join(" ",
		render.If(args.Unfinished, "unfinished"), string(args.Client), "session",
		render.If(!args.AllProjects, "of this project"), render.If(args.Since != "", "since "+render.Line(args.Since)))
	if args.AllProjects {
		return wanted + " " + verb
	}
	return wanted + " " + verb + "; try `mcp-recover sessions --all`"
}

// latestSessions returns the project's latest threads that fit the flags. It is an error if there are none.
func latestSessions(ctx context.Context, service *tools.Service, args schemas.RecoverArgs, limit int) (*schemas.Sessions, error) {
	filter := schemas.ListSessionsArgs{Client: args.Client, Query: args.Query, Since: args.Since, Limit: limit}
	listed, err := listSessions(ctx, service, filter)
	if err == nil && len(listed.Sessions) == 0 {
		err = errors.New("no " + searchFailure(filter))
	}
	return listed, err
}
