package recovery

import (
	"context"
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// diagnosedSessions is how many of the workspace's latest sessions are read in full, for each client.
const diagnosedSessions = 20

// Health is how well one client's history in one home folder reads.
type Health struct {
	schemas.ClientHealth
	Problems []history.Problem
}

// Diagnose says where each client's history was looked for and how well it reads.
func Diagnose(ctx context.Context, setting Setting) (Coverage, []Health) {
	s := newLookup(ctx, setting)
	scope := s.scope()
	var clients []Health
	for i, listing := range s.catalog.List(ctx, "", history.Scope{}).Listings {
		store := s.catalog.Stores[i]
		health := Health{
			schemas.ClientHealth{Client: store.Client(), Looked: listing.Root, Foreign: store.Foreign, Installed: listing.Installed, Sessions: len(listing.Sessions)},
			listing.Problems,
		}
		here := slices.DeleteFunc(listing.Sessions, func(session history.Session) bool { return !scope.AdmitsDir(session.Dir) })
		slices.SortFunc(here, func(a, b history.Session) int { return b.Modified.Compare(a.Modified) })
		health.Here = len(here)
		for _, session := range here[:min(len(here), diagnosedSessions)] {
			read := store.Read(ctx, session, func(*history.Event) {})
			health.Problems = append(health.Problems, read.Problems...)
			for _, kind := range read.Unrecognized {
				history.AddOnce(&health.Unrecognized, kind)
			}
		}
		clients = append(clients, health)
	}
	return s.Coverage, clients
}
