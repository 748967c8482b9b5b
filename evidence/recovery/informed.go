package recovery

import (
	"bytes"
	"context"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/search"
	"mcp-recover/internal/jsonl"
)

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
