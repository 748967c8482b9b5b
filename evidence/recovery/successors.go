package recovery

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/search"
	"mcp-recover/internal/jsonl"

	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
)

// News is what other agents have done with the caller's work since it could last hear of it.
type News struct {
	SessionID  string // the caller's
	Since, At  time.Time
	Successors []Successor
}

// Successor is what one session has done since it took the work over.
type Successor struct {
	Rival
	Takeover timeline.Recovery
	// OtherCheckout is the root of its checkout, if that is not the caller's.
	OtherCheckout string
	// Edits are its files that changed after News.Since, the latest first. EditedBefore is true if there are others.
	Edits        []timeline.File
	EditedBefore bool
	LastCheck    *task.Check
}

// TakenOver returns the news for the caller, whose SessionID and Transcript it needs.
func TakenOver(ctx context.Context, setting Setting) News {
	setting.Histories = nil // a copy of a history shows no work on this machine's files
	s := newLookup(ctx, setting)
	news := News{SessionID: s.Caller.SessionID, At: s.Env.Now()} // before the reading, so that no edit falls between two notices
	start, _ := jsonl.Start(s.Caller.Transcript, 64<<10)
	began, _ := time.Parse(time.RFC3339, cmp.Or(jsonl.Peek(start, "startTime"), jsonl.Peek(start, "timestamp"))) // zero admits all
	found := s.successorsAmong(ctx, since(s.list(ctx, "").Entries, began))
	if len(found) == 0 {
		return news // as at most prompts, so the caller's own history is read last
	}
	if own, isRead := s.catalog.OwnFile(ctx, s.Caller.Transcript); isRead {
		news.Since = informedUntil(ctx, own)
	}
	for _, next := range found {
		edits := next.editsAfter(news.Since)
		// One that is known of, and has only talked, read or run checks since, is no news.
		if news.Since.IsZero() || len(edits) == 0 && !next.timeOf(next.takeover.At).After(news.Since) {
			continue
		}
		told := Successor{Rival: s.rivalOf(next.Thread), Takeover: next.takeover, Edits: edits, LastCheck: next.Task.AllChecks.After(next.takeover.At).Last()}
		told.EditedBefore = len(edits) < len(next.editsAfter(time.Time{}))
		if next.Checkout != s.checkouts.Here {
			told.OtherCheckout = next.Checkout.Root
		}
		news.Successors = append(news.Successors, told)
	}
	return news
}

// maxSuccessors bounds how many are followed, each of which may have its own.
const maxSuccessors = 6

// successor is a session that took over from the caller, or from another successor.
type successor struct {
	*Thread
	takeover timeline.Recovery
}

// successorsAmong returns the caller's successors, each before its own.
func (s *lookup) successorsAmong(ctx context.Context, entries []search.Entry) []successor {
	var found []successor
	ids := []string{s.Caller.SessionID}
	for i := 0; i < len(ids); i++ {
		for _, entry := range search.MaySucceed(ctx, entries, ids[i]) {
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

// readIfSuccessor asks for the same proof as a recovery does. A fork is the thread itself, not another agent.
func readIfSuccessor(ctx context.Context, s *lookup, entry search.Entry, of string) (successor, bool) {
	thread := s.catalog.ReadAlone(ctx, entry)
	takeovers := slices.DeleteFunc(task.Takeovers(thread.Timeline), func(takeover timeline.Recovery) bool { return takeover.SessionID != of })
	if len(takeovers) == 0 || slices.Contains(thread.Report.Bases, of) {
		return successor{}, false
	}
	placed := s.checkouts.Place(ctx, thread)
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

// NoticeLabel starts a notice from the hook, and its time follows. The client stores the notice
// in its transcript, which is how the hook knows what it has said without a file of its own.
func NoticeLabel(sessionID string) string { return "mcp-recover to session " + sessionID + ", as of " }

// informedUntil returns the time up to which a session has had its chance to hear of other
// agents' work: the last prompt that its model answered, or a later notice. It
// returns the zero time if the session holds no conversation yet.
func informedUntil(ctx context.Context, own search.Entry) time.Time {
	var until, prompted time.Time
	advance := func(at time.Time) {
		if at.After(until) {
			until = at
		}
	}
	own.Store.Read(ctx, own.Session, func(event *history.Event) {
		switch {
		case event.Child != "":
		case event.Kind == history.Prompt && event.Via == history.Typed:
			prompted = event.At
			if until.IsZero() {
				advance(prompted)
			}
		case event.Kind == history.Message, event.Kind == history.Call:
			advance(prompted)
		}
	})
	label := []byte(NoticeLabel(own.ID))
	jsonl.ScanFile(ctx, own.Path, func(record jsonl.Record) bool {
		for _, notice := range bytes.Split(record.Raw(), label)[1:] {
			at, _ := time.Parse(time.RFC3339, string(notice[:min(len(notice), len("2006-01-02T15:04:05Z"))])) // zero if it is none
			advance(at)
		}
		return true
	})
	return until
}
