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

var listSessions = definition{
	name:  "list_sessions",
	title: "List this project's sessions",
	description: "List agents' past sessions in this project, newest or best match first, with title, goal and ending. For \"what did I leave unfinished?\"; " +
		"to carry one on, pass its session_id to recover_session.",
}

const (
	listBudget     = 2500
	listedSessions = 20
)

// ListSessions lists the threads that fit the arguments, the best match or the latest first.
func (s *Service) ListSessions(ctx context.Context, caller history.Caller, args schemas.ListSessionsArgs) (*schemas.Sessions, error) {
	c, err := begin(s, args, args.Common, listBudget)
	if err != nil {
		return nil, err
	}
	anchors, err := s.anchors(schemas.RecoverArgs{Client: args.Client, Query: args.Query, Since: args.Since})
	if err != nil {
		return nil, err
	}
	if args.Limit < 0 {
		return nil, fmt.Errorf("limit: must be at least 1, got %d", args.Limit)
	}
	args.Limit = cmp.Or(args.Limit, listedSessions)
	result := recovery.List(ctx, s.setting(c, caller), anchors, args)
	render.Fit(result, c.budget, render.KeepFirst("skipped", &result.Skipped, 1), render.KeepFirst("sessions", &result.Sessions, 1))
	for _, row := range result.Sessions { // so that one row's suspect does not cost a look through every thread
		c.secrets.Examine(ctx, render.Quotes(&schemas.Sessions{Sessions: []schemas.SessionRow{row}}), row.SessionID)
	}
	render.Withhold(result, &c.secrets.Secrets, c.budget)
	return result, ctx.Err()
}
