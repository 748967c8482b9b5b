package tools

import (
	"context"

	"mcp-recover/evidence/recovery"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// RecoverSession reports on the interrupted work that the caller most likely means.
var RecoverSession = Tool[schemas.RecoverArgs, *schemas.Recovery]{
	name: "recover_session", title: "Recover interrupted work", budget: recoveryBudget, run: recoverSession, alwaysLoad: true,
	description: "Call first when asked to carry on, recover or take over work from another agent or session (usage limit, crash). " +
		"Reads the local history of Claude Code, Codex, Cursor, Copilot and other agents; returns the conversation, where it stopped, what is on disk, " +
		"the next step and what stands in its way. Needs no arguments. After your own compaction use resume_context.",
}

const recoveryBudget = 4000

func recoverSession(ctx context.Context, c *call, args schemas.RecoverArgs) (*schemas.Recovery, error) {
	return c.recover(ctx, args, render.Scope{Workspace: args.Workspace}, false)
}

// Handover is RecoverSession for a person, who may name the session that they are typing in.
// If reopened is an earlier session of the thread, the conversation begins where that one stopped.
func Handover(reopened string) Tool[schemas.RecoverArgs, *schemas.Recovery] {
	tool := RecoverSession
	tool.run = func(ctx context.Context, c *call, args schemas.RecoverArgs) (*schemas.Recovery, error) {
		return c.recover(ctx, args, render.Scope{NewsFor: reopened}, true)
	}
	return tool
}

func (c *call) recover(ctx context.Context, args schemas.RecoverArgs, scope render.Scope, evenOwn bool) (*schemas.Recovery, error) {
	anchors, err := c.anchors(args)
	if err != nil {
		return nil, err
	}
	report, err := recovery.Recover(ctx, c.Setting, recovery.Request{
		Anchors:   anchors,
		Evidence:  args.Evidence,
		Intent:    args.Intent,
		Abandoned: args.SourceAbandoned,
		Confirmed: args.Confirmed,
		EvenOwn:   evenOwn,
	})
	if err != nil {
		return nil, err
	}
	result := render.Result(report, c.budget, scope)
	c.withhold(ctx, result, c.budget)
	return result, nil
}
