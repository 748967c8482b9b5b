package restore

import (
	"slices"

	"mcp-recover/evidence/history"
)

// stepsOf returns a file's steps and the sweeps that reach it, in order.
func (b *rebuilder) stepsOf(path string) []step {
	var steps []step
	for _, recorded := range b.recorded[path] {
		if known := b.journal.files[recorded]; known != nil {
			steps = append(steps, known.steps...)
		}
	}
	own := slices.Clone(steps)
	for _, sweep := range b.journal.sweeps {
		if !slices.ContainsFunc(b.recorded[path], sweep.reaches) {
			continue
		}
		// The removal of a folder counts from the file's first edit on, and does not outlast an edit of the same line.
		hasBegun := slices.ContainsFunc(own, func(s step) bool { return s.isWork() && s.compare(sweep) < 0 })
		if !sweep.isWork() || hasBegun && !slices.ContainsFunc(own, func(s step) bool { return s.isWork() && s.at == sweep.at }) {
			steps = append(steps, sweep)
		}
	}
	slices.SortStableFunc(steps, step.compare)
	return withFewTrees(steps)
}

// withFewTrees keeps the snapshots that matter: the last before the work, the first after it, and the last of all.
func withFewTrees(steps []step) []step {
	var kept, trees []step
	hasBegun := false
	for _, next := range steps {
		if next.kept.Tree != "" {
			trees = append(trees, next)
			continue
		}
		if len(trees) > 0 && next.isWork() && !hasBegun {
			kept = append(kept, trees[len(trees)-1])
		}
		if next.isWork() || next.act == distrust {
			trees = nil
		}
		hasBegun = hasBegun || next.isWork()
		kept = append(kept, next)
	}
	if len(trees) > 2 {
		trees = []step{trees[0], trees[len(trees)-1]}
	}
	kept = append(kept, trees...)
	slices.SortStableFunc(kept, step.compare)
	return kept
}

// before replays the source of a move or a copy up to that step.
func (b *rebuilder) before(recorded string, move step) *replay {
	path := b.names[recorded]
	steps := slices.DeleteFunc(b.stepsOf(path), func(s step) bool {
		order := s.compare(move)
		return order > 0 || order == 0 && (s.edit.Op == history.Delete || s.edit.From != "")
	})
	if !slices.ContainsFunc(steps, step.isWork) {
		steps = append(steps, step{act: change, at: move.at, began: move.began, edit: history.Edit{Form: history.Unchanged}})
	}
	source := b.run(path, steps, Version{}, nil)
	if known := b.journal.files[recorded]; known != nil && known.droppedUntil.After(move.at) {
		source.distrust(Reason{Kind: ChangedUnseen})
	}
	return source
}

func (b *rebuilder) isMoveTarget(path string) bool {
	return slices.ContainsFunc(b.stepsOf(path), func(s step) bool { return s.edit.From != "" })
}
