package tools

import (
	"context"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/recovery"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// Diagnose reports on each client's history, and lets checkSettings add what its settings say.
func (s *Service) Diagnose(ctx context.Context, checkSettings func(*schemas.ClientHealth)) (*schemas.Diagnosis, error) {
	c, err := begin(s, struct{}{}, schemas.Common{}, 0)
	if err != nil {
		return nil, err
	}
	result := recovery.Diagnose(ctx, s.setting(c, history.Caller{}))
	for i, health := range result.Clients {
		if !health.Foreign {
			checkSettings(&result.Clients[i])
		}
	}
	render.RedactAll(result)
	return result, ctx.Err()
}
