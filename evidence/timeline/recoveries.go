package timeline

import (
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

const maxRecoveries = 16

// Recovery is a moment at which this program told the thread about another session.
type Recovery struct {
	Client    schemas.Client
	SessionID string
	At        Moment
	Prompt    Moment // that led to it
	// ByPrompt is true if the thread was started with the recovery as its prompt.
	ByPrompt bool
}

// Begins reports whether the other session's events belong just before this event of the thread's.
func (r Recovery) Begins(at Moment) bool {
	return !at.InChild() && at.number == max(r.Prompt.number, 1)
}

// noteRecovery reads a result of recover_session, which a client may have wrapped, escaped or cut.
func (r *Recorder) noteRecovery(call *Call, output string) {
	if !strings.Contains(output, `"mode":`) {
		output = strings.ReplaceAll(output, `\"`, `"`)
	}
	mode := schemas.Mode(jsonl.Peek([]byte(output), "mode"))
	at := strings.LastIndex(output, `"source":`)
	if at < 0 || mode == "" || mode == schemas.ModeObserveOnly {
		return
	}
	source := []byte(output[at:])
	r.addRecovery(Recovery{
		Client: schemas.Client(jsonl.Peek(source, "client")), SessionID: jsonl.Peek(source, "session_id"),
		At: call.Ended, Prompt: r.lastPrompt,
	})
}

// noteHandoverPrompt reports whether `mcp-recover continue` wrote a prompt.
func (r *Recorder) noteHandoverPrompt(prompt *Entry) bool {
	client, id, ok := history.ParseHandoverOpening(prompt.Text)
	if ok {
		r.addRecovery(Recovery{Client: client, SessionID: id, At: prompt.At, Prompt: prompt.At, ByPrompt: true})
	}
	return ok
}

func (r *Recorder) addRecovery(recovery Recovery) {
	if history.ValidID(recovery.SessionID) {
		r.timeline.Recoveries = appendLatest(r.timeline.Recoveries, recovery, maxRecoveries)
	}
}
