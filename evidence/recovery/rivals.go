package recovery

import (
	"context"
	"slices"

	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/search"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// Rival is the little that a report keeps of a thread other than the one recovered.
type Rival struct {
	decide.Rank
	Live       schemas.Live
	Goal       *task.Request
	Stage      schemas.Stage
	Start      task.Start
	LastAction *timeline.Call
}

func (s *lookup) rivalOf(thread *Thread) Rival {
	t := thread.Task
	return Rival{decide.Rank{Profile: profileOf(thread)}, s.statusOf(thread), t.Goal, t.Stage(), t.Start(), t.LastAction()}
}

func (s *lookup) rivalsOf(ctx context.Context, ranks []decide.Rank) []Rival {
	rivals := make([]Rival, len(ranks))
	for i, rank := range ranks {
		rivals[i] = s.rivalOf(s.load(ctx, rank.Profile))
		rivals[i].Rank = rank
	}
	return rivals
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
