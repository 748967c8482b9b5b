package recovery

import (
	"context"
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/search"
)

// Filter narrows a listing of threads.
type Filter struct {
	Anchors
	AllProjects bool
	Unfinished  bool
}

// Each visits the threads that pass a filter, the latest first, until visit
// returns false. It returns how many sessions were then left unread.
func (s *Search) Each(ctx context.Context, filter Filter, visit func(*Thread) bool) (unread int) {
	scope := s.Scope()
	if filter.AllProjects {
		scope = history.Scope{}
	}
	found := s.Catalog.List(ctx, filter.Client, scope)
	s.Problems = append(s.Problems, found.Problems...)
	entries := since(found.Entries, filter.Since)
	if !filter.AllProjects {
		entries = append(entries, s.sessionsOfMissingFolders(ctx, found, filter.Since)...)
		slices.SortStableFunc(entries, func(a, b search.Entry) int { return b.Modified.Compare(a.Modified) })
	}
	entries = search.ParseQuery(filter.Query).MayMatch(ctx, entries)
	var listed []string
	for i, entry := range entries {
		if ctx.Err() != nil {
			return len(entries) - i
		}
		if slices.Contains(listed, entry.ID) {
			continue
		}
		thread := s.Read(ctx, entry, filter.Query)
		if !thread.BelongsHere() && !filter.AllProjects {
			continue
		}
		listed = append(listed, thread.Sessions()...)
		s.Problems = append(s.Problems, thread.Report.Problems...)
		if filter.admits(thread) && !visit(thread) {
			return len(entries) - i - 1
		}
	}
	return 0
}

func (f Filter) admits(thread *Thread) bool {
	matches := f.Query == "" || thread.Match.Score > 0
	isLeftOut := f.Unfinished && (thread.Task.Finished() || !thread.Task.IsRealWork())
	return matches && !isLeftOut && thread.Task.HasEvidence() && !thread.LastActive().Before(f.Since)
}
