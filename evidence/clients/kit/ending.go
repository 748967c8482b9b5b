package kit

import (
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// Ending holds back the end of a turn. A failed request is no ending if a
// retry succeeds, and only the next records show that. Its zero value holds nothing.
type Ending struct {
	event history.Event
	at    time.Time
}

// Hold notes how the turn ends if nothing else follows, in place of what was held.
func (e *Ending) Hold(s *Stream, cause schemas.Cause, text string) {
	e.event = history.Event{Cause: cause, Text: text}
	e.at = s.At
}

// HoldError is Hold for a failed model request. status is its HTTP status, or 0.
func (e *Ending) HoldError(s *Stream, status int, text string) {
	e.Hold(s, history.CauseOfError(status, text), text)
}

// ResetsAt adds the time at which a usage limit is lifted.
func (e *Ending) ResetsAt(at time.Time) { e.event.Limit.ResetsAt = at }

// Cause returns what is held, or "".
func (e *Ending) Cause() schemas.Cause { return e.event.Cause }

// Drop forgets the ending, because the turn went on.
func (e *Ending) Drop() { *e = Ending{} }

// Send sends what is held, at its own time. Call it before a prompt and after the last record.
func (e *Ending) Send(s *Stream) {
	if e.event.Cause == "" {
		return
	}
	now := s.At
	s.At = e.at
	s.EndTurnWith(e.event)
	s.At = now
	e.Drop()
}

// Compaction sends a summary of the context. That remedies an overflow, and follows any other ending.
func (e *Ending) Compaction(s *Stream, summary string) {
	if e.event.Cause == schemas.CauseContextOverflow {
		e.Drop()
	}
	e.Send(s)
	s.Send(history.Event{Kind: history.Compaction, Text: summary})
}

// UserCommand sends a command that the user ran in the client's shell mode.
// It opens no turn, so the last one's ending is held again after it.
func (e *Ending) UserCommand(s *Stream, id, command string, result history.Event) {
	held := *e
	e.Send(s)
	s.Send(history.Event{Kind: history.Call, ID: id, Name: "user shell", Tool: history.Command, Text: command})
	result.Kind = history.Result
	result.ID = id
	s.Send(result)
	*e = held
}
