package recovery

import (
	"context"
	"fmt"
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// Sessions lists up to limit of the workspace's threads, the latest first.
func Sessions(ctx context.Context, setting Setting, limit int) *schemas.Sessions {
	c := newCatalog(setting)
	result := &schemas.Sessions{}
	var threads []*thread
	entries := c.search(ctx, "", c.scope(ctx))
	for i, e := range entries {
		if len(threads) == limit || ctx.Err() != nil {
			result.Warnings = append(result.Warnings, fmt.Sprintf("%d older session(s) were not read; raise --limit to see them", len(entries)-i))
			break
		}
		if t := c.read(ctx, e, ""); t.related && t.trail.HasEvidence() {
			threads = withoutEarlierLinks(append(threads, t))
			c.problems = append(c.problems, t.report.Problems...)
		}
	}
	slices.SortStableFunc(threads, func(a, b *thread) int { return b.lastActivity().Compare(a.lastActivity()) })
	for _, t := range threads {
		result.Sessions = append(result.Sessions, schemas.SessionRow{
			SessionID: t.ID, Client: t.Client, LastActivityAt: schemas.Timestamp(t.lastActivity()), Stopped: t.trail.Ending.Cause,
			Conversation: c.conversation(t, c.presence(t)).Status, Files: len(t.trail.Files), Goal: t.title(60),
		})
	}
	result.Root, result.Skipped = c.Workspace.Root, c.problems
	return result
}

// Diagnose says where each client's history was looked for and how well it
// reads. Only the workspace's latest sessions are read in full.
func Diagnose(ctx context.Context, setting Setting) *schemas.Diagnosis {
	const sampled = 20
	c := newCatalog(setting)
	result := &schemas.Diagnosis{Notes: schemas.Notes{Root: c.Workspace.Root, Skipped: c.problems}}
	result.Git, _ = c.Env.Program("git")
	scope := c.scope(ctx)
	for i, listing := range c.list(ctx, "", history.Scope{}) {
		s := c.stores[i]
		health := schemas.ClientHealth{
			Client: s.Client(), Looked: listing.Root, Foreign: s.foreign, Installed: listing.Installed, Sessions: len(listing.Sessions), Problems: listing.Problems,
		}
		here := slices.DeleteFunc(listing.Sessions, func(session history.Session) bool { return !scope.AdmitsDir(session.Dir) })
		slices.SortFunc(here, func(a, b history.Session) int { return b.Modified.Compare(a.Modified) })
		for _, session := range here[:min(len(here), sampled)] {
			report := s.Read(ctx, session, func(*history.Event) {})
			health.Problems = append(health.Problems, report.Problems...)
			for _, kind := range report.Unrecognized {
				history.AddOnce(&health.Unrecognized, kind)
			}
		}
		health.Here = len(here)
		result.Clients = append(result.Clients, health)
	}
	return result
}
