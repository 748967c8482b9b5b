package recovery

import (
	"context"
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// diagnosedSessions is how many of the workspace's latest sessions are read in full, for each client.
const diagnosedSessions = 20

// Diagnose says where each client's history was looked for and how well it reads.
func Diagnose(ctx context.Context, setting Setting) *schemas.Diagnosis {
	s := newLookup(ctx, setting)
	result := &schemas.Diagnosis{Notes: schemas.Notes{Root: s.Workspace.Root, Skipped: history.Sentences(s.problems)}}
	result.Git, _ = s.Env.Program("git")
	scope := s.scope()
	for i, listing := range s.catalog.List(ctx, "", history.Scope{}).Listings {
		store := s.catalog.Stores[i]
		health := schemas.ClientHealth{
			Client: store.Client(), Looked: listing.Root, Foreign: store.Foreign,
			Installed: listing.Installed, Sessions: len(listing.Sessions), Problems: history.Sentences(listing.Problems),
		}
		here := slices.DeleteFunc(listing.Sessions, func(session history.Session) bool { return !scope.AdmitsDir(session.Dir) })
		slices.SortFunc(here, func(a, b history.Session) int { return b.Modified.Compare(a.Modified) })
		health.Here = len(here)
		for _, session := range here[:min(len(here), diagnosedSessions)] {
			read := store.Read(ctx, session, func(*history.Event) {})
			health.Problems = append(health.Problems, history.Sentences(read.Problems)...)
			for _, kind := range read.Unrecognized {
				history.AddOnce(&health.Unrecognized, kind)
			}
		}
		result.Clients = append(result.Clients, health)
	}
	return result
}
