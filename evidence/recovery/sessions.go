package recovery

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/search"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// Listing is some of a project's threads.
type Listing struct {
	Coverage
	Rows []schemas.SessionRow
	// Weaker counts the matches that are over the limit.
	Weaker int
}

// List gives up to args.Limit of the threads that fit some anchors and the Unfinished and AllProjects of args: the best match first, and then the latest.
func List(ctx context.Context, setting Setting, anchors Anchors, args schemas.ListSessionsArgs) Listing {
	ctx, release := context.WithCancel(ctx)
	defer release()
	s := newLookup(ctx, setting)
	var rows []schemas.SessionRow
	scores := map[string]float64{}
	unbeatable := 0 // by any older thread
	s.Unread = s.eachThread(ctx, anchors, args.AllProjects, func(thread *checkout.Placed) bool {
		isLeftOut := args.Unfinished && (thread.Task.Finished() || !thread.Task.IsRealWork())
		if isLeftOut || anchors.Query != "" && thread.Match.Score == 0 || !thread.Task.HasEvidence() || thread.LastActive().Before(anchors.Since) {
			return true
		}
		rows = append(rows, rowOf(s, thread))
		scores[thread.ID] = thread.Match.Score
		if anchors.Query == "" || thread.Match.Score == search.BestMatch {
			unbeatable++
		}
		return unbeatable < args.Limit
	})
	slices.SortStableFunc(rows, func(a, b schemas.SessionRow) int {
		return cmp.Or(cmp.Compare(scores[b.SessionID], scores[a.SessionID]), cmp.Compare(b.LastActivityAt, a.LastActivityAt))
	})
	shown := min(len(rows), args.Limit)
	return Listing{s.Coverage, rows[:shown], len(rows) - shown}
}

// eachThread visits the threads of this project or of all, the latest first, until visit returns false.
// It returns how many sessions were then left unread. The next one is always being read already.
func (s *lookup) eachThread(ctx context.Context, anchors Anchors, allProjects bool, visit func(*checkout.Placed) bool) (unread int) {
	entries, mayBelong := s.entriesToList(ctx, anchors, allProjects)
	listed := map[string]bool{}
	readAhead := func(i int) func() *checkout.Placed {
		if i == len(entries) || listed[entries[i].ID] {
			return nil
		}
		read := sync.OnceValue(func() *checkout.Placed {
			if !mayBelong(entries[i]) {
				return nil
			}
			return s.read(ctx, entries[i], anchors.Query)
		})
		ahead(func() { read() })
		return read
	}
	next := readAhead(0)
	for i := 0; i < len(entries) && ctx.Err() == nil; i++ {
		read := next
		next = readAhead(i + 1)
		if listed[entries[i].ID] {
			continue
		}
		thread := read()
		if thread == nil || !thread.BelongsHere() && !allProjects {
			continue
		}
		for _, id := range thread.Sessions() {
			listed[id] = true
		}
		s.Problems = append(s.Problems, thread.Report.Problems...)
		if !visit(thread) {
			// One that may belong is enough to know that the list is cut, so the rest are counted unseen.
			rest := entries[i+1:]
			if first := slices.IndexFunc(rest, mayBelong); first >= 0 {
				return len(rest) - first
			}
			break
		}
	}
	return 0
}

// entriesToList leaves the look into a session of a missing folder to mayBelong, since a list seldom gets to all of them.
func (s *lookup) entriesToList(ctx context.Context, anchors Anchors, allProjects bool) (entries []search.Entry, mayBelong func(search.Entry) bool) {
	scope := history.Scope{}
	if !allProjects {
		scope = s.scope()
	}
	found := s.catalog.List(ctx, anchors.Client, scope)
	s.Problems = append(s.Problems, found.Problems...)
	var missing []search.Entry
	var mayOwn func(search.Entry) bool
	if !allProjects {
		missing, mayOwn = s.ofMissingFolders(ctx, found, anchors.Since)
	}
	entries = append(since(found.Entries, anchors.Since), missing...)
	slices.SortStableFunc(entries, func(a, b search.Entry) int { return b.Modified.Compare(a.Modified) })
	return search.ParseQuery(anchors.Query).MayMatch(ctx, entries), func(entry search.Entry) bool {
		return !slices.ContainsFunc(missing, func(other search.Entry) bool { return other.ID == entry.ID }) || mayOwn(entry)
	}
}

func rowOf(s *lookup, thread *checkout.Placed) schemas.SessionRow {
	const titleBytes = 100
	row := schemas.SessionRow{
		SessionID: thread.ID, Client: thread.Client, LastActivityAt: schemas.Timestamp(thread.LastActive()),
		Stopped: thread.Task.Ending.Cause, Conversation: s.statusOf(thread), Files: len(thread.Files),
		Title: text.Line(thread.Title, titleBytes), Matched: thread.Match.Words,
		Unfinished: !thread.Task.Finished(), Branch: thread.Timeline.Git.Branch,
	}
	if goal := thread.Task.Goal; goal != nil {
		row.Goal = text.Line(goal.Text, titleBytes)
	}
	if row.Matched == cmp.Or(row.Title, row.Goal) {
		row.Matched = ""
	}
	if thread.Checkout == nil {
		row.Project = thread.Dir
	} else if thread.Checkout.Root != s.Workspace.Root {
		row.Project = thread.Checkout.Root
	}
	return row
}
