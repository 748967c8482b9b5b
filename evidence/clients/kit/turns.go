package kit

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// ending is how the turn ends unless the agent goes on. It is held back because
// only later records show whether a message was the last, or a retry succeeded.
type ending struct {
	cause    schemas.Cause
	text     string
	at       time.Time
	resetsAt time.Time
	implied  bool // nothing says so but that the agent spoke last
}

// Prompt sends the user's words, after the last turn's ending unless they were Queued.
// It reports false if there are none, or if they are a child's brief.
func (s *Stream) Prompt(prompt history.Event) bool {
	if strings.TrimSpace(prompt.Text) == "" {
		if len(prompt.Images) == 0 {
			return false
		}
		prompt.Text = ImageOnly
	}
	s.isCalling = false
	switch {
	case s.unspawned != nil:
		s.spawn(BriefOf(prompt.Text))
	case prompt.Via == history.Queued && s.ending.implied:
		s.GoOn()
	case prompt.Via != history.Queued, s.ending.cause == schemas.CauseNone:
		s.CloseTurn()
	}
	if s.Child != "" {
		return false
	}
	prompt.Kind = history.Prompt
	s.Send(prompt)
	return true
}

// AsTyped puts what the user typed, if that is recorded apart, in place of what it stood for.
func AsTyped(prompt history.Event, typed string) history.Event {
	if typed != "" && typed != prompt.Text {
		prompt.Body = prompt.Text
		prompt.Text = typed
	}
	return prompt
}

// Reply is Say for a text that ends the turn unless more follows.
func (s *Stream) Reply(text string) bool {
	if !s.Say(text) {
		return false
	}
	s.GoOn()
	if !s.isCalling {
		s.ending = ending{cause: schemas.CauseNone, at: s.At, implied: true}
	}
	return true
}

// Hold notes how the client says that the turn ends, in place of what was held.
// text is the client's own message, if it has one.
func (s *Stream) Hold(cause schemas.Cause, text string) {
	s.ending = ending{cause: cause, text: text, at: s.At}
	s.marksEnds = s.marksEnds || cause == schemas.CauseNone
}

// HoldReason is Hold for the words by which clients commonly say why a turn ended. failure is the error's text, if any.
func (s *Stream) HoldReason(reason, failure string) {
	switch reason {
	case "completed", "end_turn", "stop":
		s.Hold(schemas.CauseNone, "")
	case "cancelled", "aborted":
		s.Hold(schemas.CauseUserInterrupt, "")
	case "rate_limit", "rate_limited":
		s.HoldError(http.StatusTooManyRequests, failure)
	case "error":
		s.HoldError(0, failure)
	default:
		s.Hold(schemas.CauseUnknown, cmp.Or(failure, reason))
	}
}

// HoldError is Hold for a failed model request. status is its HTTP status, or 0 to go by the text.
func (s *Stream) HoldError(status int, text string) {
	s.Hold(history.CauseOfError(cmp.Or(status, StatusIn(text)), text), text)
	if s.Held() == schemas.CauseUsageLimit {
		s.ResetsAt(resetIn(text, s.At))
	}
}

var (
	statusWords = text.Regexp(`(?:^|^Error: |^BYOK Error: |\(status )([45]\d\d)\b`)
	resetDelay  = text.Regexp(`(?:Resets in |Try again in ~)((?:\d{1,6}[hms] ?)+\b|\d{1,6} min)`)
	resetTime   = text.Regexp(`resets? at (\d{4}-)?(\d\d-\d\d)[ T](\d\d:\d\d:\d\d)(?: UTC|Z)(?:[^+\-]|$)`)
)

// StatusIn returns the HTTP status in an error such as "429: …", "Error: 402 …" or "… (status 500)", or 0.
func StatusIn(failure string) int { return NumberIn(failure, statusWords()) }

// resetIn reads "Resets in 2h5m", "Try again in ~40 min" and "will reset at 12-28 09:00:00 UTC".
// Without a year, that is the first such time after the error.
func resetIn(failure string, failedAt time.Time) time.Time {
	const clockSlack = 24 * time.Hour
	if match := resetDelay().FindStringSubmatch(failure); match != nil {
		delay, _ := time.ParseDuration(strings.ReplaceAll(strings.TrimSuffix(match[1], "in"), " ", ""))
		return failedAt.Add(delay)
	}
	match := resetTime().FindStringSubmatch(failure)
	if match == nil {
		return time.Time{}
	}
	for _, year := range []string{match[1], failedAt.Format("2006-"), failedAt.AddDate(1, 0, 0).Format("2006-")} {
		at, err := time.Parse(time.DateTime, year+match[2]+" "+match[3])
		if err == nil && (match[1] != "" || at.After(failedAt.Add(-clockSlack))) {
			return at
		}
	}
	return time.Time{}
}

// ResetsAt adds to what is held the time at which a usage limit is lifted.
func (s *Stream) ResetsAt(at time.Time) { s.ending.resetsAt = at }

// Held returns the cause that is held, or "".
func (s *Stream) Held() schemas.Cause { return s.ending.cause }

// GoOn forgets what is held, because the turn went on. Reply and Call do that themselves.
func (s *Stream) GoOn() { s.ending = ending{} }

// MarksEnds says that the client would have recorded a finished turn, although it has not yet.
func (s *Stream) MarksEnds() { s.marksEnds = true }

// CloseTurn sends what is held, at its own time.
func (s *Stream) CloseTurn() {
	held := s.ending
	if held.cause == "" {
		return
	}
	now := s.At
	s.At = held.at
	s.EndTurnWith(history.Event{Cause: held.cause, Text: held.text, Limit: history.Limit{ResetsAt: held.resetsAt}})
	s.At = now
}

// Finish is called after the last record. Where the client marks the ends
// of turns, a last message without that mark may be followed by work that was never written.
func (s *Stream) Finish() {
	if s.ending.implied && s.marksEnds {
		s.ending.cause = schemas.CauseUnknown
		s.ending.text = "the last message is not marked as the end of its turn"
	}
	s.CloseTurn()
}

// EndTurn closes the turn at once, in place of what was held.
func (s *Stream) EndTurn(cause schemas.Cause, text string) {
	s.EndTurnWith(history.Event{Cause: cause, Text: text})
}

// EndTurnWith is EndTurn for an ending that has more to say, such as a Limit.
func (s *Stream) EndTurnWith(end history.Event) {
	end.Kind = history.TurnEnd
	s.isCalling = false
	s.GoOn()
	s.Send(end)
}

// Compact sends a summary of the context. That remedies an overflow, and follows any other ending.
func (s *Stream) Compact(summary string) {
	if s.ending.cause == schemas.CauseContextOverflow {
		s.GoOn()
	}
	s.CloseTurn()
	s.Send(history.Event{Kind: history.Compaction, Text: summary})
}

// Rewind withdraws the prompt with this ID and all after it.
func (s *Stream) Rewind(prompt string) {
	s.CloseTurn()
	s.Send(history.Event{Kind: history.Rewind, ID: prompt})
}

// Number is Prompt for a client whose rewinds go by position. It gives the prompt its ID.
func (s *Stream) Number(prompt history.Event) bool {
	prompt.ID = strconv.Itoa(s.Standing)
	isSent := s.Prompt(prompt)
	if isSent {
		s.Standing++
	}
	return isSent
}

// RewindTo withdraws all but so many of the prompts that were sent by Number.
func (s *Stream) RewindTo(kept int) {
	if kept = max(kept, 0); kept < s.Standing {
		s.Standing = kept
		s.Rewind(strconv.Itoa(kept))
	}
}

// UserCommand sends a command that the user ran in the client's shell mode.
// It opens no turn, so the last one's ending is held again after it.
func (s *Stream) UserCommand(id, command string, result history.Event) {
	held := s.ending
	s.CloseTurn()
	s.CallWithResult(history.Event{ID: id, Name: "user shell", Tool: history.Command, Text: command}, result)
	s.ending = held
}
