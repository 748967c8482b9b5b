package pi

import (
	"context"
	"math"
	"slices"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// A session file is a tree: each entry names its parent, and the conversation
// is the path from the last entry to the root. Nearly every parent is the entry
// before, so only the exceptions are kept. A position counts the file's records from 0.

// jump is an entry whose parent is not the entry before it.
type jump struct{ position, parent int }

// maxRemembered bounds the entries and the jumps. A branch from an entry that was forgotten counts as kept.
const maxRemembered = 200_000

// abandonedIn returns the runs of entries that the user went back on: for the first of each, the position after the last.
func abandonedIn(ctx context.Context, thread *kit.Thread) map[int]int {
	if thread.ReadsTail() {
		return nil
	}
	jumps, hasTwoWriters := jumpsIn(ctx, thread.Session.Path)
	if hasTwoWriters { // their entries look like branches, but neither takes back the other's
		thread.Note(history.Problem{Kind: history.TwoWriters, Path: thread.Session.Path})
		return nil
	}
	runs := map[int]int{}
	reached := math.MaxInt
	for _, j := range slices.Backward(jumps) {
		if j.position <= reached {
			runs[j.parent+1] = j.position
			reached = j.parent
		}
	}
	return runs
}

// jumpsIn passes over a parent that is missing: a damaged line is no branch. The reading itself reports damage.
func jumpsIn(ctx context.Context, path string) (jumps []jump, hasTwoWriters bool) {
	var positions map[uint64]int
	position, previous := -1, -1
	_, _ = jsonl.ScanFile(ctx, path, func(entry jsonl.Record) bool {
		position++
		parentID := entry.Get("parentId")
		if !parentID.Exists() && !parentID.IsNull() { // the header, or an entry of version 1
			return true
		}
		parent, isKnown := positions[kit.Key(parentID)]
		if parentID.IsNull() {
			parent, isKnown = -1, true
		}
		if isKnown && parent != previous && len(jumps) < maxRemembered {
			jumps = append(jumps, jump{position, parent})
			// A user goes back before a prompt, never between a call and its result.
			hasTwoWriters = entry.Get("message", "role").Is("toolResult")
		}
		previous = position
		kit.Remember(&positions, kit.Key(entry.Get("id")), position, maxRemembered)
		return !hasTwoWriters
	})
	return jumps, hasTwoWriters
}
