package tools

import (
	"cmp"
	"context"
	"fmt"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/recovery"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// ListSessions lists the threads that fit the arguments, the best match or the latest first.
var ListSessions = Tool[schemas.ListSessionsArgs, *schemas.Sessions]{
	name: "list_sessions", title: "List this project's sessions", budget: 2500, run: listSessions,
	description: "List agents' past sessions in this project, newest or best match first, with title, goal and ending. For \"what did I leave unfinished?\"; " +
		"to carry one on, pass its session_id to recover_session.",
}

const listedSessions = 20

func listSessions(ctx context.Context, c *call, args schemas.ListSessionsArgs) (*schemas.Sessions, error) {
	anchors, err := c.anchors(schemas.RecoverArgs{Client: args.Client, Query: args.Query, Since: args.Since})
	if err != nil {
		return nil, err
	}
	if args.Limit < 0 {
		return nil, fmt.Errorf("limit: must be at least 1, got %d", args.Limit)
	}
	args.Limit = cmp.Or(args.Limit, listedSessions)
	result := render.Listed(recovery.List(ctx, c.Setting, anchors, args))
	render.Fit(result, c.budget, render.KeepFirst("skipped", &result.Skipped, 1), render.KeepFirst("sessions", &result.Sessions, 1))
	for _, row := range result.Sessions { // so that one row's suspect does not cost a look through every thread
		c.Secrets.Examine(ctx, render.Quotes(&schemas.Sessions{Sessions: []schemas.SessionRow{row}}), row.SessionID)
	}
	render.Withhold(result, &c.Secrets.Secrets, c.budget)
	return result, ctx.Err()
}

// FindSessions lists the sessions of all projects whose id begins with prefix, without reading them.
func (s *Service) FindSessions(ctx context.Context, prefix string) []history.Session {
	if checkSessionName(prefix) != nil {
		return nil
	}
	return recovery.Find(ctx, recovery.Setting{Env: s.Env, Histories: render.Each(s.Histories, s.Env.Absolute)}, prefix)
}
