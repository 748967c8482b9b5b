// Package recovery is the front door to the collectors that read agents'
// histories. It finds the thread that the caller means, has it checked against
// the workspace, and returns what was found as values, for package render to word.
package recovery

import (
	"context"
	"slices"
	"time"

	"mcp-recover/evidence/decide"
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
	Coverage
	// Findings is nil if the user has to choose a thread first.
	*Findings
	Conflicts []Conflict
	Decision  decide.Decision
	Type      schemas.RecoveryType

	Choice decide.Choice
	// Rivals and Unfinished are those of the Choice. Unfinished leaves out what somebody is at work on.
	Rivals, Unfinished []Rival
	// CarriedOnBy are later sessions, other than the caller's, that took the thread over.
	CarriedOnBy []Rival
	OwnWork     OwnWork
	At          time.Time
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
	ahead(func() { _, _ = s.Machine.Writers(s.Workspace.Root) })

	var choice decide.Choice
	if request.Evidence.Include(schemas.EvidenceTranscript) || request.Evidence.Include(schemas.EvidenceTasks) {
		choice = s.choose(ctx, request.Anchors)
	} else {
		s.readNeighbours(ctx, "")
	}
	if request.EvenOwn && choice.Best() == nil && s.namesOwn(request.Anchors) {
		own := profileOf(s.own)
		s.kept[own] = kept{s.own.Entry, s.own}
		choice = decide.Choose([]*decide.Profile{own}, decide.Anchoring{Named: true})
	}

	r := &Report{Request: request, Coverage: s.Coverage, Choice: choice, At: s.Env.Now()}
	switch note := s.noteToGoBy(request, choice.Best()); {
	case note != nil || choice.Best() == nil:
		if note != nil && request.Transcript != "" {
			r.Problems = s.catalog.Problems // that it is no client's file is no fault
		}
		r.Choice = decide.Choice{Level: schemas.LevelLow}
		r.Findings = inspectWorkspace(ctx, s, request.Evidence, note)
		r.judge(s)
	case choice.Tied:
		r.Decision.Mode = schemas.ModeOfferChoices
	default:
		thread := s.load(ctx, choice.Best())
		r.Findings = inspectThread(ctx, s, thread, request.Evidence)
		r.Problems = slices.Concat(thread.Report.Problems, r.Problems)
		r.CarriedOnBy = s.carriedOnBy(ctx, thread, request.Anchors)
		r.judge(s)
	}
	r.Rivals = s.rivalsOf(ctx, r.Choice.Rivals)
	r.Unfinished = slices.DeleteFunc(s.rivalsOf(ctx, r.Choice.Unfinished), func(other Rival) bool { return other.Live == schemas.LiveActive })
	return r, ctx.Err()
}
