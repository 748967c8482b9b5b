package tools

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/recovery"
	"mcp-recover/evidence/restore"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// RestoreEdits previews a thread's lost edits, or with Apply writes them.
var RestoreEdits = Tool[schemas.RestoreArgs, *schemas.Restoration]{
	name: "restore_edits", title: "Restore lost edits", budget: restoreBudget, run: restoreEdits, writes: true,
	description: "Bring back a session's file edits that are no longer on disk (git checkout, reset, clean), exactly, from its history. " +
		"Use it instead of rewriting them. Previews unless apply is set; keeps later work.",
}

const restoreBudget = 4000

func restoreEdits(ctx context.Context, c *call, args schemas.RestoreArgs) (*schemas.Restoration, error) {
	plan, err := c.service.PlanRestore(ctx, args)
	if err != nil {
		return nil, err
	}
	return plan.Finish(ctx, args.Apply), nil
}

// RestorePlan is what a restore would write.
type RestorePlan struct {
	*restore.Outcome
	call *call
}

// PlanRestore rebuilds a thread's files in memory, whatever args.Apply says.
func (s *Service) PlanRestore(ctx context.Context, args schemas.RestoreArgs) (*RestorePlan, error) {
	c, err := s.begin(args, restoreBudget)
	if err != nil {
		return nil, err
	}
	if slices.Contains(args.Paths, "") {
		return nil, errors.New("paths: a path is empty")
	}
	anchors, err := c.anchors(schemas.RecoverArgs{SessionID: args.SessionID, Transcript: args.Transcript})
	if err != nil {
		return nil, err
	}
	found, err := recovery.Restore(ctx, c.Setting, anchors, render.Each(args.Paths, filepath.FromSlash))
	return &RestorePlan{found, c}, err
}

// Finish returns the verdicts with redacted diffs. With apply it writes the files that are due, unless work is under way.
func (p *RestorePlan) Finish(ctx context.Context, apply bool) *schemas.Restoration {
	if apply && p.Thread != nil && len(p.LiveWork) == 0 {
		restore.Write(p.Thread.Checkout.Root, p.Files)
	}
	result := render.Restoration(p.Outcome, !apply, &p.call.Secrets.Secrets)
	p.call.fit(ctx, result, render.RestorationCuts(result)...)
	return result
}
