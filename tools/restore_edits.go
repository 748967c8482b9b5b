package tools

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/recovery"
	"mcp-recover/evidence/restore"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

var restoreEdits = definition{
	name:  "restore_edits",
	title: "Restore lost edits",
	description: "Bring back a session's file edits that are no longer on disk (git checkout, reset, clean), exactly, from its history. " +
		"Use it instead of rewriting them. Previews unless apply is set; keeps later work.",
	effect: replaces,
}

// RestoreEdits previews a thread's lost edits, or with Apply writes them.
func (s *Service) RestoreEdits(ctx context.Context, caller history.Caller, args schemas.RestoreArgs) (*schemas.Restoration, error) {
	plan, err := s.PlanRestore(ctx, caller, args)
	if err != nil {
		return nil, err
	}
	if args.Apply {
		return plan.Apply(), nil
	}
	return plan.Preview(), nil
}

// RestorePlan is what a restore would write.
type RestorePlan struct {
	*restore.Outcome
	word func(isPreview bool) *schemas.Restoration
}

// PlanRestore rebuilds a thread's files in memory, whatever args.Apply says.
func (s *Service) PlanRestore(ctx context.Context, caller history.Caller, args schemas.RestoreArgs) (*RestorePlan, error) {
	c, err := begin(s, args, args.Common, 4000)
	if err != nil {
		return nil, err
	}
	if slices.Contains(args.Paths, "") {
		return nil, errors.New("paths: a path is empty")
	}
	anchors, err := s.anchors(schemas.RecoverArgs{SessionID: args.SessionID, Transcript: args.Transcript})
	if err != nil {
		return nil, err
	}
	found, err := recovery.Restore(ctx, s.setting(c, caller), anchors, render.Each(args.Paths, filepath.FromSlash))
	word := func(isPreview bool) *schemas.Restoration {
		result := render.Restoration(found, isPreview, &c.secrets.Secrets)
		result.Root = cmp.Or(result.Root, c.workspace.Root)
		c.fit(ctx, result, render.RestorationCuts(result)...)
		return result
	}
	return &RestorePlan{found, word}, err
}

// Preview returns the verdicts with redacted diffs.
func (p *RestorePlan) Preview() *schemas.Restoration { return p.word(true) }

// Apply writes the files that are due, unless work is under way.
func (p *RestorePlan) Apply() *schemas.Restoration {
	if p.Thread != nil && len(p.LiveWork) == 0 {
		restore.Write(p.Thread.Checkout.Root, p.Files)
	}
	return p.word(false)
}
