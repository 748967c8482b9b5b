package tools

import (
	"context"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/recovery"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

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
