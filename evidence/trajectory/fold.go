package trajectory

import (
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/query"
	"mcp-recover/evidence/internal/task"
	"mcp-recover/evidence/internal/timeline"
	"mcp-recover/schemas"
)

// Fold takes a thread's events in order.
type Fold struct {
	recorder *timeline.Recorder
	matcher  *query.Matcher
}

// NewFold starts a thread launched in dir. A query, which may be empty, is scored against it.
//
// Deprecated: call recovery.Recover, which also checks the thread against the disk.
func NewFold(dir, queryText string) *Fold {
	return &Fold{timeline.NewRecorder(dir), query.New(queryText)}
}

// Add takes the next event.
func (f *Fold) Add(event *history.Event, at Moment) {
	f.matcher.See(event)
	f.recorder.Add(event, at.inner())
}

// Splice is called before and after the events of an earlier session, with the
// folder of the session that comes next. takesOver is true for the second call.
func (f *Fold) Splice(dir string, takesOver bool) { f.recorder.Splice(dir, takesOver) }

// Finish returns the trail. The fold must not be used again.
func (f *Fold) Finish() *Trail {
	record := f.recorder.Finish()
	trail := &Trail{
		Started: record.Started, LastActivity: record.LastActivity, Dirs: record.Folders, Git: record.Git, MovedHead: record.MovedHead,
		TooManyFiles: record.Lost.Files, EditCalls: record.EditCalls, Scratch: record.Scratch, Worked: record.UsedTools,
		Match: f.matcher.Score(), Tokens: record.Tokens, Window: record.Window, Limit: record.Limit,
	}
	trail.interpret(record, record.Files, func(recorded string) (string, bool) { return recorded, true })
	trail.CutShortAt = trail.task.EarlierCutAt().Time
	if earlier := task.Predecessor(record); earlier != nil {
		trail.Handover = Handover{earlier.Client, earlier.SessionID, *earlier}
	}
	return trail
}

// Handover is the proof that a session carried on another's work.
type Handover struct {
	Client    schemas.Client
	SessionID string
	recovery  timeline.Recovery
}

// Begins reports whether the earlier session's events belong just before this one of the later session's.
func (h Handover) Begins(at Moment) bool { return h.recovery.Begins(at.place) }
