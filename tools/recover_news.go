package tools

import (
	"context"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/recovery"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// RecoverNews is RecoverSession for an earlier session of the thread that is about to be reopened:
// the conversation begins where that one stopped. For any other id it is the whole.
func (s *Service) RecoverNews(ctx context.Context, args schemas.RecoverArgs, reopened string) (*schemas.Recovery, error) {
	return s.recoverWithin(ctx, history.Caller{}, args, render.Scope{NewsFor: reopened})
}

func (s *Service) recoverWithin(ctx context.Context, caller history.Caller, args schemas.RecoverArgs, scope render.Scope) (*schemas.Recovery, error) {
	c, err := begin(s, args, args.Common, 4000)
	if err != nil {
		return nil, err
	}
	anchors, err := s.anchors(args)
	if err != nil {
		return nil, err
	}
	request := recovery.Request{Anchors: anchors, Evidence: args.Evidence, Intent: args.Intent, Abandoned: args.SourceAbandoned, Confirmed: args.Confirmed}
	report, err := recovery.Recover(ctx, s.setting(c, caller), request)
	if err != nil {
		return nil, err
	}
	result := render.Result(report, c.budget, scope)
	render.Withhold(result, c.secrets, c.budget)
	return result, nil
}
