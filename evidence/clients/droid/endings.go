package droid

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const maxNotice = 4096

// causes are the outcomes whose reason alone tells the cause.
var causes = map[string]schemas.Cause{
	"completed":                   schemas.CauseNone,
	"spec_handoff":                schemas.CauseNone,
	"cancelled":                   schemas.CauseUserInterrupt,
	"permission_rejected":         schemas.CauseAwaitingUser,
	"no_approver_available":       schemas.CauseAwaitingUser,
	"process_exit":                schemas.CauseAbrupt,
	"model_usage_exhausted":       schemas.CauseUsageLimit,
	"model_authentication_failed": schemas.CauseAPIError,
	"model_provider_unreachable":  schemas.CauseAPIError,
	"model_provider_unavailable":  schemas.CauseAPIError,
}

// outcome ends a turn. The provider's words, if any, are in the notice before it.
func (s *stream) outcome(reason string) {
	text := cmp.Or(s.notice, strings.ReplaceAll(reason, "_", " "))
	cause, isPlain := causes[reason]
	switch {
	case cause == schemas.CauseNone:
		s.ending.Hold(&s.Stream, cause, "")
	case isPlain:
		s.ending.Hold(&s.Stream, cause, text)
	case reason == "model_rate_limited":
		s.ending.HoldError(&s.Stream, http.StatusTooManyRequests, text)
	case reason == "error", strings.HasPrefix(reason, "model_"):
		s.ending.HoldError(&s.Stream, statusIn(text), text)
	default:
		s.ending.Hold(&s.Stream, schemas.CauseUnknown, text)
	}
	s.notice = ""
}

var interruptions = []string{"Request cancelled by user", "Request interrupted by user"}

func isInterruption(text string) bool {
	return slices.Contains(interruptions, strings.Trim(text, "[]. \n"))
}

// noteNotice keeps what the client told the user. An error is an ending by itself, in case no outcome follows.
func (s *stream) noteNotice(text string) {
	text = strings.TrimSpace(text)
	if text == "" {
		return
	}
	s.notice = text
	switch {
	case s.ending.Cause() == schemas.CauseNone: // it came between turns
	case isInterruption(text):
		s.ending.Hold(&s.Stream, schemas.CauseUserInterrupt, text)
	case statusIn(text) != 0:
		s.ending.HoldError(&s.Stream, statusIn(text), text)
	}
}

var errorStatus = text.Regexp(`^(?:BYOK )?Error: ([45]\d\d)\b`)

// statusIn returns the HTTP status in a notice such as "BYOK Error: 429 ...", or 0.
func statusIn(notice string) int { return kit.NumberIn(notice, errorStatus()) }
