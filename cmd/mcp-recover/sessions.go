package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/search"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

func (a *app) sessionsCommand() *cobra.Command {
	var flagged schemas.ListSessionsArgs
	cmd := &cobra.Command{
		Use:   "sessions",
		Short: "List this project's sessions, the latest first",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			args := a.filter()
			args.Limit, args.AllProjects, args.Unfinished = flagged.Limit, flagged.AllProjects, flagged.Unfinished
			return a.printSessions(args)
		},
	}
	cmd.Flags().IntVar(&flagged.Limit, "limit", 20, "how many to list")
	cmd.Flags().BoolVar(&flagged.AllProjects, "all", false, "list the sessions of every project")
	cmd.Flags().BoolVar(&flagged.Unfinished, "unfinished", false, "only those that left work unfinished")
	a.anchorFlags(cmd, "client", "query", "since")
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) printSessions(args schemas.ListSessionsArgs) error {
	if args.Limit < 1 {
		return errors.New("--limit: must be at least 1")
	}
	result, err := a.listSessions(args)
	if err != nil {
		return err
	}
	v := a.view(a.cmd.OutOrStdout())
	ifEmpty := "No " + searchFailure(args) + "."
	isPlainListing := args == schemas.ListSessionsArgs{Limit: args.Limit}
	var table string
	switch {
	case a.asJSON:
		return v.Print(jsonLine(v.Screen, render.JSON(result)))
	case v.IsTerminal || v.HasWidth:
		table = v.Sessions(result, ifEmpty)
	case len(result.Sessions) == 0 && !isPlainListing:
		return v.Print(ifEmpty + "\n")
	default:
		table = render.Sessions(result)
	}
	if args.Query != "" { // A search is for one session, and must be quick.
		return v.Print(table)
	}
	// The editors' histories are slow to list, and hold no reset.
	asked := slices.DeleteFunc(clients.All(), func(row clients.Client) bool { return row.Start.Program == "" })
	quotas := search.Quotas(a.cmd.Context(), a.Env, render.Each(asked, func(row clients.Client) schemas.Client { return row.ID })...)
	return v.Print(v.Quotas(quotas) + table)
}

// filter narrows a listing by the flags that say which session is meant.
func (a *app) filter() schemas.ListSessionsArgs {
	return schemas.ListSessionsArgs{Client: a.session.Client, Query: a.session.Query, Since: a.session.Since}
}

// listSessions lists without a budget.
func (a *app) listSessions(args schemas.ListSessionsArgs) (*schemas.Sessions, error) {
	args.MaxTokens = math.MaxInt32
	return tools.ListSessions.Call(a.cmd.Context(), a.Service, args)
}

// latestSessions returns the project's latest threads that fit the flags. It is an error if there are none.
func (a *app) latestSessions(limit int) (*schemas.Sessions, error) {
	args := a.filter()
	args.Limit = limit
	listed, err := a.listSessions(args)
	if err == nil && len(listed.Sessions) == 0 {
		err = errors.New("no " + searchFailure(args))
	}
	return listed, err
}

// searchFailure words what was looked for in vain, to follow "no".
func searchFailure(args schemas.ListSessionsArgs) string {
	verb := "was found"
	if args.Query != "" {
		verb = fmt.Sprintf("matches %.60q", args.Query)
	}
	wanted := render.Join(" ",
		render.If(args.Unfinished, "unfinished"), string(args.Client), "session",
		render.If(!args.AllProjects, "of this project"), render.If(args.Since != "", "since "+render.Line(args.Since)))
	return wanted + " " + verb + render.If(!args.AllProjects, "; try `mcp-recover sessions --all`")
}
