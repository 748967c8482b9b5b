package tools

import (
	"context"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/recovery"
	"mcp-recover/evidence/search"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// FindSessions lists the sessions of all projects whose id begins with prefix, without reading them.
func (s *Service) FindSessions(ctx context.Context, prefix string) []history.Session {
	if checkSessionName(prefix) != nil {
		return nil
	}
	return recovery.Find(ctx, s.setting(call{}, history.Caller{}), prefix)
}

// ReadWhole visits a thread's fragments of some kinds, or of every kind if there
// are none, each whole and redacted. Unlike ReadEvidence it has no budget.
func (s *Service) ReadWhole(ctx context.Context, args schemas.RecoverArgs, kinds []schemas.FragmentKind, visit search.Visit) error {
	c, err := begin(s, args, args.Common, 0)
	if err != nil {
		return err
	}
	anchors, err := s.anchors(args)
	if err != nil {
		return err
	}
	c.secrets.LearnsAll = true
	thread, err := recovery.Open(ctx, s.setting(c, history.Caller{}), anchors)
	if err != nil {
		return err
	}
	thread.OfKinds(ctx, kinds, func(fragment schemas.Fragment) bool {
		fragment.Text = c.secrets.Text(fragment.Text)
		return visit(fragment)
	})
	return ctx.Err()
}

// Diagnose reports on each client's history, and lets checkSettings add what its settings say.
func (s *Service) Diagnose(ctx context.Context, checkSettings func(*schemas.ClientHealth)) (*schemas.Diagnosis, error) {
	c, err := s.beginIn("")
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
