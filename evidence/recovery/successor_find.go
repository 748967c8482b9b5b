package recovery

import (
	"context"
	"slices"
	"time"

	"mcp-recover/evidence/recent"
	"mcp-recover/evidence/search"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// maxSuccessors bounds how many are followed, each of which may have its own.
const maxSuccessors = 6

// successor is a session that took over from the caller, or from another successor.
type successor struct {
	*Thread
	takeover timeline.Recovery
}

// find returns the successors whose history has grown after since, each before its own successors.
func find(ctx context.Context, s *Search, since time.Time) []successor {
	var found []successor
	ids := []string{s.Caller.SessionID}
	for i := 0; i < len(ids); i++ {
		for _, entry := range suspects(ctx, s, ids[i], since) {
			if slices.Contains(ids, entry.ID) || len(found) == maxSuccessors || ctx.Err() != nil {
				continue
			}
			if next, ok := readIfSuccessor(ctx, s, entry, ids[i]); ok {
				found = append(found, next)
				ids = append(ids, entry.ID)
			}
		}
	}
	return found
}

// suspects lists the sessions that may have taken over from one. It asks only the clients whose files suggest so.
func suspects(ctx context.Context, s *Search, sessionID string, since time.Time) []search.Entry {
	files := recent.Takeovers(s.Env, s.Workspace.Root, sessionID, since)
	var asked []schemas.Client
	var entries []search.Entry
	for _, file := range files {
		if slices.Contains(asked, file.Client) {
			continue
		}
		asked = append(asked, file.Client)
		for _, entry := range s.Catalog.List(ctx, file.Client, s.Scope()).Entries {
			if entry.Modified.After(since) && isIn(files, entry) {
				entries = append(entries, entry)
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b search.Entry) int { return b.Modified.Compare(a.Modified) })
	return entries
}

func isIn(files []recent.File, entry search.Entry) bool {
	return slices.ContainsFunc(files, func(file recent.File) bool {
		return file.Client == entry.Client && (file.MayHold(entry.ID) || slices.Contains(entry.Parts, file.Path))
	})
}

// readIfSuccessor asks for the same proof as a recovery does. A fork is the thread itself, not another agent.
func readIfSuccessor(ctx context.Context, s *Search, entry search.Entry, of string) (successor, bool) {
	thread := search.ReadAlone(ctx, entry)
	takeover := task.Predecessor(thread.Timeline)
	if takeover == nil || takeover.SessionID != of || slices.Contains(thread.Report.Bases, of) {
		return successor{}, false
	}
	placed := s.Checkouts.Place(ctx, thread)
	return successor{&Thread{Placed: placed, Task: placed.Task(nil)}, *takeover}, placed.BelongsHere()
}

// timeOf dates an event by its session where the client dates no record.
func (s successor) timeOf(moment timeline.Moment) time.Time {
	if moment.Time.IsZero() {
		return s.LastActive()
	}
	return moment.Time
}

// editsAfter returns the files that it changed after both its takeover and a time, the latest first.
func (s successor) editsAfter(since time.Time) []timeline.File {
	var files []timeline.File
	for _, file := range slices.Backward(s.Files) {
		if file.Last.After(s.takeover.At) && s.timeOf(file.Last).After(since) {
			files = append(files, file)
		}
	}
	return files
}

// hasNews is false for a successor that is known of and has only talked, read or run checks since.
func (s successor) hasNews(since time.Time) bool {
	return s.timeOf(s.takeover.At).After(since) || len(s.editsAfter(since)) > 0
}
