// Package recovery is the front door to the collectors that read agents'
// histories. It finds the thread that the caller means, has it checked against
// the workspace, and returns the report.
package recovery

import (
	"context"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/internal/inspect"
	"mcp-recover/evidence/internal/report"
	"mcp-recover/evidence/internal/search"
	"mcp-recover/evidence/liveness"
	"mcp-recover/evidence/workspace"
	"mcp-recover/schemas"
)

// Setting is the circumstances of one call.
type Setting struct {
	Env       host.Env
	Workspace workspace.Workspace
	Histories []string // other home folders
	Caller    history.Caller
	Machine   liveness.Machine // nil for this one
}

// Anchors are what the caller knows of the thread.
type Anchors struct {
	SessionID  string
	Client     schemas.Client
	Query      string
	Since      time.Time
	Transcript string // absolute
}

// Request is what the caller asks of a recovery.
type Request struct {
	Anchors
	Evidence  []schemas.Evidence // empty for all
	Intent    schemas.Intent
	Abandoned bool
	EvenOwn   bool // a named session may be the caller's own
	Whole     bool // give long lists in full
	Confirmed bool // the user has answered the question
	OnlyTask  bool // leave out the tasks before the one in hand
}

// Recover finds the thread that the caller means and reports on it. What is
// missing or damaged is named in the result; the only error is ctx's. The
// conversation is filled in when render.Fit fits the result to a budget.
func Recover(ctx context.Context, setting Setting, request Request) (*schemas.Recovery, error) {
	ctx, release := context.WithCancel(ctx)
	defer release()
	anchors := search.Anchors(request.Anchors)
	witnesses := inspect.Witnesses(request.Evidence)
	s := search.New(ctx, search.Setting(setting))
	inspect.Prefetch(s)

	var outcome search.Outcome
	if witnesses.Include(schemas.EvidenceTranscript) || witnesses.Include(schemas.EvidenceTasks) {
		outcome = s.Choose(ctx, anchors)
	} else {
		s.ReadNeighbours(ctx)
	}
	if request.EvenOwn && outcome.Best() == nil && s.NamesOwn(anchors) {
		outcome = s.ChooseOwn()
	}

	var findings *inspect.Findings
	switch {
	case outcome.Best() == nil:
		findings = inspect.Workspace(ctx, s, witnesses)
	case !outcome.Tied:
		findings = inspect.Thread(ctx, s, s.Load(ctx, outcome.Best()), witnesses)
	}
	return report.Recovery(ctx, s, outcome, findings, report.Request{
		Anchors: anchors, Witnesses: witnesses, Intent: request.Intent,
		Abandoned: request.Abandoned, Confirmed: request.Confirmed, Whole: request.Whole, OnlyTask: request.OnlyTask,
	}), ctx.Err()
}
