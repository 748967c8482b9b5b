// Package recovery is the front door to the collectors that read agents'
// histories. It finds the thread that the caller means, has it checked against
// the workspace, and returns the report.
package recovery

import (
	"context"

	"mcp-recover/schemas"
)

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
	anchors := request.Anchors
	witnesses := Witnesses(request.Evidence)
	s := newSearch(ctx, setting)
	prefetch(s)

	var outcome Outcome
	if witnesses.Include(schemas.EvidenceTranscript) || witnesses.Include(schemas.EvidenceTasks) {
		outcome = s.Choose(ctx, anchors)
	} else {
		s.ReadNeighbours(ctx)
	}
	if request.EvenOwn && outcome.Best() == nil && s.NamesOwn(anchors) {
		outcome = s.ChooseOwn()
	}

	var findings *Findings
	switch {
	case outcome.Best() == nil:
		findings = inspectWorkspace(ctx, s, witnesses)
	case !outcome.Tied:
		findings = inspectThread(ctx, s, s.Load(ctx, outcome.Best()), witnesses)
	}
	return report(ctx, s, outcome, findings, reportRequest{
		Anchors: anchors, Witnesses: witnesses, Intent: request.Intent,
		Abandoned: request.Abandoned, Confirmed: request.Confirmed, Whole: request.Whole, OnlyTask: request.OnlyTask,
	}), ctx.Err()
}
