package recent

import (
	"bytes"
	"time"

	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// maxLookBack is how much of a session's last turn is read in search of its prompt.
const maxLookBack = 2 << 20

// NoticeOpening starts a notice from the hook. The client stores the notice in its
// transcript, which is how the hook knows what it has said without a file of its own.
func NoticeOpening(sessionID string, now time.Time) string {
	return noticeLabel(sessionID) + schemas.Timestamp(now)
}

func noticeLabel(sessionID string) string { return "mcp-recover to session " + sessionID + ", as of " }

// InformedUntil returns the time up to which a session has had its chance to hear of other
// agents' work: the last prompt that its model answered, or a later notice. It
// returns the zero time if the transcript cannot be read, or holds no conversation yet.
func InformedUntil(transcript, sessionID string) time.Time {
	edges, err := jsonl.OpenEdges(transcript, 8)
	if err != nil {
		return time.Time{}
	}
	defer edges.Close()
	label := []byte(noticeLabel(sessionID))
	var notice, earliest time.Time
	isAnswered := false
	bytesRead := 0
	for record := range edges.Backward() {
		notice = later(notice, noticeTime(record.Raw(), label))
		role := roleOf(record)
		if at := record.Get("timestamp").Time(); role != bookkeeping && !at.IsZero() {
			earliest = at
		}
		isAnswered = isAnswered || role == reply || role == finish
		bytesRead += len(record.Raw())
		if isAnswered && (role == prompt || bytesRead > maxLookBack) {
			break
		}
	}
	return later(notice, earliest)
}

// noticeTime returns the time of the latest notice in a record, or the zero time.
func noticeTime(record, label []byte) time.Time {
	const length = len("2006-01-02T15:04:05Z")
	var latest time.Time
	for {
		_, rest, found := bytes.Cut(record, label)
		if !found || len(rest) < length {
			return latest
		}
		at, _ := time.Parse(time.RFC3339, string(rest[:length])) // zero if it is none
		latest = later(latest, at)
		record = rest
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
