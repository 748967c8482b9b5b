package recovery

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/search"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// News is what other agents have done with the caller's work since it could last hear of it.
type News struct {
	SessionID  string // the caller's
	Root       string // of the caller's checkout
	Since, At  time.Time
	Successors []Successor
}

// Successor is what one session has done since it took over from the caller, or from another successor.
type Successor struct {
	*checkout.Placed
	Takeover timeline.Recovery
	Live     schemas.Live
	// Edits are its files that changed after News.Since, the latest first. EditedBefore is true if there are others.
	Edits        []timeline.File
	EditedBefore bool
}

// TakenOver returns the news for the caller, whose SessionID and Transcript it needs.
func TakenOver(ctx context.Context, setting Setting) News {
	setting.Histories = nil // a copy of a history shows no work on this machine's files
	s := newLookup(ctx, setting)
	news := News{SessionID: s.Caller.SessionID, Root: s.Root, At: s.Env.Now()} // before the reading, so that no edit falls between two notices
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
		next.findEdits(news.Since)
		// One that is known of, and has only talked, read or run checks since, is no news.
		if !news.Since.IsZero() && (len(next.Edits) > 0 || next.isAfter(next.Takeover.At, news.Since)) {
			next.Live = s.statusOf(next.Placed)
			news.Successors = append(news.Successors, next)
		}
	}
	return news
}

// maxSuccessors bounds how many are followed, each of which may have its own.
const maxSuccessors = 6

// successorsAmong returns the caller's successors, each before its own. It asks for the
// same proof as a recovery does. A fork is the thread itself, not another agent.
func (s *lookup) successorsAmong(ctx context.Context, entries []search.Entry) []Successor {
	var found []Successor
	ids := []string{s.Caller.SessionID}
	for i := 0; i < len(ids); i++ {
		for _, entry := range search.MaySucceed(ctx, entries, ids[i]) {
			if slices.Contains(ids, entry.ID) || len(found) == maxSuccessors || ctx.Err() != nil {
				continue
			}
			thread := s.catalog.ReadAlone(ctx, entry)
			takeovers := slices.DeleteFunc(task.Takeovers(thread.Timeline), func(takeover timeline.Recovery) bool { return takeover.SessionID != ids[i] })
			if len(takeovers) == 0 || slices.Contains(thread.Report.Bases, ids[i]) {
				continue
			}
			if placed := s.checkouts.Place(ctx, thread); placed.BelongsHere() {
				found = append(found, Successor{Placed: placed, Takeover: takeovers[len(takeovers)-1]})
				ids = append(ids, entry.ID)
			}
		}
	}
	return found
}

// isAfter dates an event by its session where the client dates no record.
func (s *Successor) isAfter(event timeline.Moment, at time.Time) bool {
	return cmp.Or(event.Time, s.LastActive()).After(at)
}

func (s *Successor) findEdits(since time.Time) {
	for _, file := range slices.Backward(s.Files) {
		switch {
		case !file.Last.After(s.Takeover.At):
		case s.isAfter(file.Last, since):
			s.Edits = append(s.Edits, file)
		default:
			s.EditedBefore = true
		}
	}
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
	// A notice that cannot be read is only given again.
	_, _ = jsonl.ScanFile(ctx, own.Path, func(record jsonl.Record) bool {
		for _, notice := range bytes.Split(record.Raw(), label)[1:] {
			at, _ := time.Parse(time.RFC3339, string(notice[:min(len(notice), len("2006-01-02T15:04:05Z"))])) // zero if it is none
			advance(at)
		}
		return true
	})
	return until
}

// carriedOnBy finds the later sessions that took a thread over. Without anchors such a session would have been chosen in its place.
func (s *lookup) carriedOnBy(ctx context.Context, thread *checkout.Placed, anchors Anchors) []Rival {
	if anchors == (Anchors{}) || thread.Checkout != s.checkouts.Here {
		return nil
	}
	later := since(s.list(ctx, "").Entries, thread.LastActive())
	var successors []Rival
	for _, entry := range slices.Backward(search.MaySucceed(ctx, later, thread.ID)) {
		isOwn := s.own != nil && s.own.ID == entry.ID
		if isOwn || len(successors) == maxSuccessors || ctx.Err() != nil {
			continue
		}
		other := s.read(ctx, entry, "")
		if other.LastActive().After(thread.LastActive()) && slices.Contains(other.Sessions(), thread.ID) && !slices.Contains(other.Report.Bases, thread.ID) {
			successors = append(successors, s.rivalOf(other))
		}
	}
	return successors
}
