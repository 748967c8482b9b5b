package recovery

import (
	"context"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// Own is the calling session as its transcript shows it.
type Own struct {
	Client         schemas.Client
	SessionID      string
	Findings       *Findings // of its files alone
	Directions     int       // prompts since its goal
	Edits          int       // calls that changed a file
	Compactions    int
	Started        time.Time
	Tokens, Window int // of its context; 0 where unknown
	Limit          history.Limit
	FailingCheck   string // the command of a check that failed and has not passed since
	OpenStep       string // a plan step that was begun and not ended
	AtBoundary     bool   // its last check passed with no edit since, or its plan is all done or not yet begun
	Problems       []string
}

// FindOwn reads the caller's session. The error says why there is none, in words fit for `skipped`.
func FindOwn(ctx context.Context, setting Setting) (*Own, error) {
	thread, err := newSearch(ctx, setting).FindOwn(ctx)
	if err != nil {
		return nil, err
	}
	findings := inspectOwn(ctx, thread)
	record := thread.Timeline
	own := &Own{
		Client: thread.Client, SessionID: thread.ID, Findings: findings, Directions: len(findings.Task.Directions),
		Problems: thread.Report.Problems,
		Edits:    record.EditCalls, Compactions: record.Compactions, Started: record.Started,
		Tokens: record.Tokens, Window: record.Window, Limit: record.Limit, AtBoundary: findings.Task.AtBoundary(),
	}
	if check := findings.Task.OpenCheck(); check != nil && check.Failed() {
		own.FailingCheck = check.Command
	}
	if step := findings.Task.OpenStep(); step != nil && step.Status == schemas.StepInProgress {
		own.OpenStep = step.Text
	}
	return own, nil
}
