package qwencode

import (
	"strings"
	"time"

	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const maxError = 4096

// telemetry is read for failed requests only, which leave no other trace. The rest repeats other records.
func (s *stream) telemetry(event jsonl.Value) {
	if !event.Get("event.name").Is("qwen-code.api_error") || !isOwnRequest(event) {
		return
	}
	if s.ending.Cause() == schemas.CauseNone {
		return // the turn had finished; this request was for a title or a suggestion
	}
	text := event.Get("error_message").Ends(maxError)
	s.ending.HoldError(&s.Stream, event.Get("status_code").Int(), text)
	if s.ending.Cause() == schemas.CauseUsageLimit {
		s.ending.ResetsAt(resetIn(text, s.At))
	}
}

// isOwnRequest tells the thread's requests, "<session>########3", from a child's, "<session>#<agent>#3".
func isOwnRequest(event jsonl.Value) bool {
	id := event.Get("prompt_id").Text()
	return !event.Get("subagent_name").Exists() && (id == "" || strings.Contains(id, "########"))
}

var resetTime = text.Regexp(`resets? at (\d{4}-)?(\d\d-\d\d)[ T](\d\d:\d\d:\d\d)(?: UTC|Z)(?:[^+\-]|$)`)

// resetIn reads "will reset at 12-28 09:00:00 UTC". Without a year, that is the first such time after the error.
func resetIn(text string, failedAt time.Time) time.Time {
	match := resetTime().FindStringSubmatch(text)
	if match == nil {
		return time.Time{}
	}
	year := match[1]
	dayAndTime := match[2] + " " + match[3]
	if year != "" {
		at, _ := time.Parse(time.DateTime, year+dayAndTime)
		return at
	}
	const clockSlack = 24 * time.Hour
	for _, inYear := range []time.Time{failedAt, failedAt.AddDate(1, 0, 0)} {
		at, err := time.Parse(time.DateTime, inYear.Format("2006-")+dayAndTime)
		if err == nil && at.After(failedAt.Add(-clockSlack)) {
			return at
		}
	}
	return time.Time{}
}

// turnResult reads the ending that the client records when it runs as a server.
func (s *stream) turnResult(payload jsonl.Value) {
	switch string(payload.Get("state").Word()) {
	case "completed":
		if s.ending.Cause() == "" && payload.Get("stopReason").Is("end_turn") {
			s.ending.Hold(&s.Stream, schemas.CauseNone, "")
		}
	case "cancelled":
		s.ending.Hold(&s.Stream, schemas.CauseUserInterrupt, "")
	case "error":
		// Telemetry has the request's status, and so knows better.
		if s.ending.Cause() != schemas.CauseUsageLimit {
			text := payload.Get("error", "message").Ends(maxError)
			s.ending.HoldError(&s.Stream, 0, text)
		}
	}
}
