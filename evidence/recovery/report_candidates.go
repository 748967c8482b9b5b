package recovery

import (
	"cmp"
	"context"
	"fmt"

	"mcp-recover/evidence/decide"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

func (b *builder) candidates(ctx context.Context) []schemas.Candidate {
	var list []schemas.Candidate
	for i, rank := range b.outcome.Rivals {
		candidate := b.outcome.Candidates[rank.Index]
		entry := b.describe(b.search.Load(ctx, candidate), rank)
		best := b.outcome.Rivals[0]
		if i == 0 {
			entry.Confidence = b.outcome.Level
		} else if rank.Score >= decide.TieShare*best.Score && rank.Second == best.Second {
			entry.Confidence = schemas.LevelMedium
		}
		if entry.Risk == "" && candidate.Profile.Dirty > 0 {
			entry.Risk = fmt.Sprintf("%d of its files are uncommitted and could be mixed with other work", candidate.Profile.Dirty)
		}
		list = append(list, entry)
	}
	return list
}

func (b *builder) describe(thread *Thread, rank decide.Rank) schemas.Candidate {
	t := thread.Task
	entry := schemas.Candidate{
		SessionID: thread.ID, Client: thread.Client, Goal: titleOf(thread), LastActivityAt: schemas.Timestamp(thread.LastActive()),
		Signal: rank.Signal, Stage: t.Stage(), Confidence: schemas.LevelLow,
	}
	if t.Running != nil {
		entry.LastAction = text.Line(inProgress(t, t.Running), titleBytes)
	} else if last := t.LastAction(); last != nil {
		entry.LastAction = text.Line(completed(t, last), titleBytes)
	}
	if next := nextStep(t); next != nil {
		entry.Direction = text.Line(cmp.Or(next.Action, next.Text), sentenceBytes)
	}
	switch {
	case b.search.ActivityOf(thread).Status == schemas.LiveActive:
		entry.Signal = "still at work"
		entry.Risk = "its agent is working on it now"
	case thread.Placement == decide.Worktree:
		entry.Risk = "its files are in another worktree: " + thread.Checkout.Root
	}
	return entry
}

func (b *builder) otherUnfinished(ctx context.Context) []schemas.Unfinished {
	var list []schemas.Unfinished
	for _, rank := range b.outcome.Unfinished {
		thread := b.search.Load(ctx, b.outcome.Candidates[rank.Index])
		if b.search.ActivityOf(thread).Status != schemas.LiveActive {
			list = append(list, schemas.Unfinished{SessionID: thread.ID, Client: thread.Client, Goal: titleOf(thread), LastActivityAt: schemas.Timestamp(thread.LastActive())})
		}
	}
	return list
}
