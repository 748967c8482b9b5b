package recovery

import (
	"cmp"
	"context"
	"slices"
	"time"

	"mcp-recover/evidence/search"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/jsonl"
)

// maxSuccessors bounds how many are followed, each of which may have its own.
const maxSuccessors = 6

// successor is a session that took over from the caller, or from another successor.
type successor struct {
	*Thread
	takeover timeline.Recovery
}

// suspects returns the other sessions that name one, as every successor does.
func suspects(ctx context.Context, entries []search.Entry, sessionID string) []search.Entry {
	others := slices.DeleteFunc(slices.Clone(entries), func(entry search.Entry) bool { return entry.ID == sessionID })
	return search.ParseQuery(sessionID).MayMatch(ctx, others)
}

// successorsAmong returns the caller's successors, each before its own.
func (s *Search) successorsAmong(ctx context.Context, entries []search.Entry) []successor {
	var found []successor
	ids := []string{s.Caller.SessionID}
	for i := 0; i < len(ids); i++ {
		for _, entry := range suspects(ctx, entries, ids[i]) {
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

// newSuccessors returns the successors that have done something since the caller last could hear of it, and that time.
// Most prompts have none, so the caller's own history is read last.
func (s *Search) newSuccessors(ctx context.Context) ([]successor, time.Time) {
	start, _ := jsonl.Start(s.Caller.Transcript, 64<<10)
	began, _ := time.Parse(time.RFC3339, cmp.Or(jsonl.Peek(start, "startTime"), jsonl.Peek(start, "timestamp"))) // zero admits all
	found := s.successorsAmong(ctx, since(s.Catalog.List(ctx, "", s.Scope()).Entries, began))
	if len(found) == 0 {
		return nil, time.Time{}
	}
	own, isRead := s.Catalog.OwnFile(ctx, s.Caller.Transcript)
	if !isRead {
		return nil, time.Time{}
	}
	informed := informedUntil(ctx, own)
	return slices.DeleteFunc(found, func(next successor) bool { return informed.IsZero() || !next.hasNews(informed) }), informed
}

// readIfSuccessor asks for the same proof as a recovery does. A fork is the thread itself, not another agent.
func readIfSuccessor(ctx context.Context, s *Search, entry search.Entry, of string) (successor, bool) {
	thread := s.Catalog.ReadAlone(ctx, entry)
	takeovers := slices.DeleteFunc(task.Takeovers(thread.Timeline), func(takeover timeline.Recovery) bool { return takeover.SessionID != of })
	if len(takeovers) == 0 || slices.Contains(thread.Report.Bases, of) {
		return successor{}, false
	}
	placed := s.Checkouts.Place(ctx, thread)
	return successor{&Thread{Placed: placed, Task: placed.Task()}, takeovers[len(takeovers)-1]}, placed.BelongsHere()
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
