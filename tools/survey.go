package tools

import (
	"context"
	"errors"
	"math"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/recovery"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// Sessions lists up to limit of the workspace's threads. Unlike ListSessions it has no budget.
func (s *Service) Sessions(ctx context.Context, limit int) (*schemas.Sessions, error) {
	if limit < 1 {
		return nil, errors.New("--limit: must be at least 1")
	}
	return s.ListSessions(ctx, history.Caller{}, schemas.ListSessionsArgs{Limit: limit, Common: schemas.Common{MaxTokens: math.MaxInt32}})
}

// Diagnose reports on each client's history, and on this server's registration as registration words it.
func (s *Service) Diagnose(ctx context.Context, registration func(schemas.Client) string) (*schemas.Diagnosis, error) {
	c, err := begin(s, struct{}{}, schemas.Common{}, 0)
	if err != nil {
		return nil, err
	}
	result := recovery.Diagnose(ctx, s.setting(c, history.Caller{}))
	for i, health := range result.Clients {
		if !health.Foreign {
			result.Clients[i].Registration = registration(health.Client)
		}
	}
	render.RedactAll(result)
	return result, ctx.Err()
}
