package trajectory

import (
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/schemas"
)

// Handover is the proof that a session carried on another's work: it called
// recover_session, was given that session, and then edited or ran a check.
type Handover struct {
	Client    schemas.Client
	SessionID string
	prompt    Moment // what led to the call
	turns     int
}

// handoverIn reads a result that a client may have wrapped, escaped or cut.
func handoverIn(output string, prompt Moment) Handover {
	if !strings.Contains(output, `"mode":`) {
		output = strings.ReplaceAll(output, `\"`, `"`)
	}
	mode := schemas.Mode(jsonl.Peek([]byte(output), "mode"))
	at := strings.LastIndex(output, `"source":`)
	if at < 0 || mode == schemas.ModeObserveOnly || mode == "" {
		return Handover{}
	}
	source := []byte(output[at:])
	handover := Handover{Client: schemas.Client(jsonl.Peek(source, "client")), SessionID: jsonl.Peek(source, "session_id"), prompt: prompt}
	if !history.ValidID(handover.SessionID) {
		return Handover{}
	}
	return handover
}

// aged lets a recovery stand through the user's next two prompts, as when they confirm it.
func (h Handover) aged() Handover {
	if h.turns++; h.turns > 2 {
		return Handover{}
	}
	return h
}

// acceptOffer is called on real work. A goal set since the recovery shows that the user went on to something else.
func (f *Fold) acceptOffer() {
	if f.offer.SessionID != "" && !f.task.goal.at.after(f.offer.prompt) {
		f.trail.Handover = f.offer
	}
	f.offer = Handover{}
}

// Begins reports whether the earlier session's events belong just before this one of the later session's.
func (h Handover) Begins(at Moment) bool {
	return at.child == "" && at.ordinal == max(h.prompt.ordinal, 1)
}
