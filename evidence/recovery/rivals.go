package recovery

import (
	"context"
	"slices"
	"time"

	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/search"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// Rival is the little that a report keeps of a thread other than the one recovered.
type Rival struct {
	history.Session
	Placement  decide.Placement
	Signals    []decide.Signal
	Confidence schemas.Level
	Live       schemas.Live
	LastActive time.Time
	// Worktree is the root of its checkout, if that is another worktree.
	Worktree   string
	DirtyFiles int

	Goal       *task.Request
	Cause      schemas.Cause
	Stage      schemas.Stage
	Start      task.Start
	LastAction *timeline.Call
}

func (s *lookup) rivalOf(thread *Thread) Rival {
	t := thread.Task
	rival := Rival{
		Session: thread.Session, Confidence: schemas.LevelLow, Live: s.activityOf(thread).Status, LastActive: thread.LastActive(),
		Placement: thread.Placement, Goal: t.Goal, Cause: t.Ending.Cause, Stage: t.Stage(), Start: t.Start(), LastAction: t.LastAction(),
	}
	if thread.Placement == decide.Worktree {
		rival.Worktree = thread.Checkout.Root
	}
	return rival
}

func (r *Report) addRivals(ctx context.Context, s *lookup, outcome Outcome) {
	load := func(rank decide.Rank) Rival {
		candidate := outcome.Candidates[rank.Index]
		rival := s.rivalOf(s.load(ctx, candidate))
		rival.Signals = rank.Signals
		rival.DirtyFiles = candidate.Profile.Dirty
		return rival
	}
	for i, rank := range outcome.Rivals {
		rival := load(rank)
		switch {
		case i == 0:
			rival.Confidence = outcome.Level
		case rank.TiesWith(outcome.Rivals[0]):
			rival.Confidence = schemas.LevelMedium
		}
		r.Rivals = append(r.Rivals, rival)
	}
	for _, rank := range outcome.Unfinished {
		if rival := load(rank); rival.Live != schemas.LiveActive {
			r.Unfinished = append(r.Unfinished, rival)
		}
	}
}

// carriedOnBy finds the later sessions that took a thread over. Without anchors such a session would have been chosen in its place.
func (s *lookup) carriedOnBy(ctx context.Context, thread *Thread, anchors Anchors) []Rival {
	if anchors == (Anchors{}) || thread.Checkout != s.checkouts.Here {
		return nil
	}
	later := since(s.list(ctx, "").Entries, thread.LastActive())
	var successors []Rival
	for _, entry := range slices.Backward(search.MaySucceed(ctx, later, thread.ID)) {
		isOwn := s.own != nil && s.own.ID == entry.ID
		if isOwn || len(successors) == maxSuccessors || ctx.Err() != nil {
			continue
		}
		other := s.read(ctx, entry, "")
		if other.LastActive().After(thread.LastActive()) && slices.Contains(other.Sessions(), thread.ID) && !slices.Contains(other.Report.Bases, thread.ID) {
			successors = append(successors, s.rivalOf(other))
		}
	}
	return successors
}
