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
type jump struct {
	position     int
	parent       string // "" for a new root
	isToolResult bool
	target       int // the parent's position, or noParent
}

const (
	noParent = -1
	// maxJumps bounds memory. Of more, the earlier half is forgotten, and their branches count as kept.
	maxJumps = 20_000
)

// span is the positions from first to last, both included.
type span struct{ first, last int }

// tree is the entries that the user went back on, in the file's order.
type tree []span

func readTree(ctx context.Context, thread *kit.Thread) tree {
	if thread.ReadsTail() {
		return nil
	}
	jumps := findJumps(ctx, thread.Session.Path)
	if len(jumps) > 0 {
		jumps = resolve(ctx, thread.Session.Path, jumps)
	}
	// A user goes back before a prompt, never between a call and its result. The entries
	// of two writers look like branches, but neither takes back the other's.
	if slices.ContainsFunc(jumps, func(j jump) bool { return j.isToolResult }) {
		thread.Note(history.Problem{Kind: history.TwoWriters, Path: thread.Session.Path})
		return nil
	}
	return abandonedBy(jumps)
}

// scanEntries passes over the header, and entries of version 1, which have no parents. The last pass reports damage.
func scanEntries(ctx context.Context, path string, visit func(position int, entry jsonl.Value)) {
	position := 0
	jsonl.ScanFile(ctx, path, func(record jsonl.Record) bool {
		if parent := record.Get("parentId"); parent.Exists() || parent.IsNull() {
			visit(position, record.Value)
		}
		position++
		return true
	})
}

func findJumps(ctx context.Context, path string) []jump {
	var jumps []jump
	var previous []byte
	scanEntries(ctx, path, func(position int, entry jsonl.Value) {
		if parent := entry.Get("parentId").Word(); string(parent) != string(previous) {
			if len(jumps) == maxJumps {
				jumps = slices.Delete(jumps, 0, maxJumps/2)
			}
			isToolResult := entry.Get("message", "role").Is("toolResult")
			jumps = append(jumps, jump{position: position, parent: string(parent), isToolResult: isToolResult})
		}
		previous = append(previous[:0], entry.Get("id").Word()...)
	})
	return jumps
}

// resolve sets each jump's target. It drops those whose parent is missing: a damaged line is no branch.
func resolve(ctx context.Context, path string, jumps []jump) []jump {
	const missing = math.MaxInt
	positions := map[string]int{}
	for _, j := range jumps {
		positions[j.parent] = missing
	}
	scanEntries(ctx, path, func(position int, entry jsonl.Value) {
		if id := entry.Get("id").Word(); positions[string(id)] == missing {
			positions[string(id)] = position
		}
	})
	positions[""] = noParent
	for i := range jumps {
		jumps[i].target = positions[jumps[i].parent]
	}
	return slices.DeleteFunc(jumps, func(j jump) bool { return j.target >= j.position })
}

// abandonedBy walks from the last entry to the root, and returns what each jump on the way passes over.
func abandonedBy(jumps []jump) []span {
	var spans []span
	reached := math.MaxInt
	for _, j := range slices.Backward(jumps) {
		if j.position <= reached {
			spans = append(spans, span{first: j.target + 1, last: j.position - 1})
			reached = j.target
		}
	}
	slices.Reverse(spans)
	return spans
}

func (t tree) isAbandoned(position int) bool {
	at, _ := slices.BinarySearchFunc(t, position, func(s span, position int) int { return s.last - position })
	return at < len(t) && t[at].first <= position
}
