package restore

import (
	"slices"

	"mcp-recover/evidence/history"
)

// recordsOf returns a file's record under each of the paths that the thread called it by.
func (b *rebuilder) recordsOf(path string) (records []*record) {
	for _, recorded := range b.recorded[path] {
		if known := b.journal.files[recorded]; known != nil {
			records = append(records, known)
		}
	}
	return records
}

// stepsOf returns a file's steps and the sweeps that reach it, in order.
func (b *rebuilder) stepsOf(path string) []step {
	own := &record{}
	for _, known := range b.recordsOf(path) {
		own.steps = append(own.steps, known.steps...)
	}
	steps := slices.Clone(own.steps)
	for _, sweep := range b.journal.sweeps {
		if !slices.ContainsFunc(b.recorded[path], sweep.reaches) {
			continue
		}
		// The removal of a folder counts from the file's first edit on, and does not outlast an edit of the same line.
		if !sweep.isWork() || own.has(func(s step) bool { return s.isWork() && s.compare(sweep) < 0 }) && !own.hasWorkAt(sweep.at) {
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
		return order > 0 || order == 0 && s.isRelocation()
	})
	if !slices.ContainsFunc(steps, step.isWork) {
		steps = append(steps, step{act: change, at: move.at, began: move.began, edit: history.Edit{Form: history.Unchanged}})
	}
	// Where the source is back on disk, it shows the line ends and the mode that a checkout gives it.
	disk, info, _ := readDisk(b.thread.Checkout.Root, path)
	source := b.run(path, steps, disk, nil)
	source.executable = source.executable || disk.Exists && info.Mode()&0o100 != 0
	if known := b.journal.files[recorded]; known != nil && known.droppedUntil.After(move.at) {
		source.distrust(Reason{Kind: ChangedUnseen})
	}
	return source
}

func (b *rebuilder) isMoveTarget(path string) bool {
	return slices.ContainsFunc(b.stepsOf(path), func(s step) bool { return s.edit.From != "" })
}
