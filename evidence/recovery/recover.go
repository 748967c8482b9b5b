// Package recovery is the front door to the collectors that read agents'
// histories. It finds the thread that the caller means, has it checked against
// the workspace, and returns what was found as values, for package render to word.
package recovery

import (
	"context"
	"fmt"
	"slices"
	"time"

	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// Request is what the caller asks of a recovery.
type Request struct {
	Anchors
	Evidence  Witnesses
	Intent    schemas.Intent
	Abandoned bool // the user has given the old conversation up
	Confirmed bool // the user has answered the question
	EvenOwn   bool // a named session may be the caller's own
}

// Report is all that a recovery found.
type Report struct {
	Request
	// Findings is nil if the user has to choose a thread first.
	*Findings
	Conflicts []Conflict
	Decision  decide.Decision
	Type      schemas.RecoveryType

	Choice decide.Choice
	// Rivals are the threads worth offering, the chosen one first, or none.
	Rivals []Rival
	// Unfinished are other threads that were cut short, and that nobody is at work on.
	Unfinished []Rival
	// CarriedOnBy are later sessions, other than the caller's, that took the thread over.
	CarriedOnBy []Rival
	OwnWork     OwnWork

	At       time.Time
	Root     string
	Searched []string
	Problems []string
}

// OwnWork is how the caller's own session bears on a recovery.
type OwnWork int

// The values of OwnWork.
const (
	OwnIsUnrelated OwnWork = iota
	OwnIsMeant             // no other thread was found, and the caller's is the one named or was interrupted
	OwnIsNewer             // it was interrupted after the thread's last activity
	OwnCarriesItOn         // it has already taken the thread over
)

// Recover finds the thread that the caller means and reports on it. What is
// missing or damaged is named in the report; the only error is ctx's.
func Recover(ctx context.Context, setting Setting, request Request) (*Report, error) {
	ctx, release := context.WithCancel(ctx)
	defer release()
	s := newLookup(ctx, setting)
	s.prefetch()
	ahead(func() { s.Machine.Writers(s.Workspace.Root) })

	var outcome Outcome
	if request.Evidence.Include(schemas.EvidenceTranscript) || request.Evidence.Include(schemas.EvidenceTasks) {
		outcome = s.choose(ctx, request.Anchors)
	} else {
		s.readNeighbours(ctx, "")
	}
	if request.EvenOwn && outcome.Best() == nil && s.namesOwn(request.Anchors) {
		outcome = s.chooseOwn()
	}

	note := s.noteToGoBy(request, outcome.Best())
	if note != nil {
		outcome = Outcome{}
	}
	if note != nil && request.Transcript != "" {
		s.problems = s.catalog.Problems // that it is no client's file is no fault
	}

	r := &Report{Request: request, Choice: outcome.Choice, At: s.Env.Now(), Root: s.Workspace.Root, Searched: s.searched, Problems: history.Sentences(s.problems)}
	switch {
	case outcome.Best() == nil:
		r.Findings = inspectWorkspace(ctx, s, request.Evidence, note)
		r.Problems = slices.Concat(r.Problems, r.Skipped)
		r.Choice.Level = schemas.LevelLow
		r.judge(s)
	case outcome.Tied:
		r.Decision.Mode = schemas.ModeOfferChoices
	default:
		thread := s.load(ctx, outcome.Best())
		r.Findings = inspectThread(ctx, s, thread, request.Evidence)
		r.Problems = slices.Concat(history.Sentences(thread.Report.Problems), r.Skipped, r.Problems)
		r.CarriedOnBy = s.carriedOnBy(ctx, thread, request.Anchors)
		r.judge(s)
	}
	r.Problems = firstProblems(r.Problems)
	r.addRivals(ctx, s, outcome)
	return r, ctx.Err()
}

// firstProblems lists the first few distinct problems, and counts the rest.
func firstProblems(problems []string) []string {
	const most = 6
	var shown []string
	for i, problem := range problems {
		if slices.Contains(shown, problem) {
			continue
		}
		if len(shown) == most {
			return append(shown, fmt.Sprintf("%d more; mcp-recover doctor lists them", len(problems)-i))
		}
		shown = append(shown, problem)
	}
	return shown
}
