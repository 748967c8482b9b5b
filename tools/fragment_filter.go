package tools

import (
	"slices"

	"mcp-recover/evidence/recovery"
	"mcp-recover/schemas"
)

const (
	maxLast = 1000
	// maxHeldBytes bounds the fragments that wait for the end of a thread. The oldest go first.
	maxHeldBytes = 16 << 20
)

// fragmentFilter applies read_evidence's kinds and last on the way to a page.
type fragmentFilter struct {
	kinds     []schemas.FragmentKind
	last      int
	next      recovery.Visit
	held      []schemas.Fragment
	heldBytes int
}

func newFragmentFilter(args schemas.ReadEvidenceArgs, next recovery.Visit) *fragmentFilter {
	return &fragmentFilter{kinds: wantedKinds(args), last: args.Last, next: next}
}

func wantedKinds(args schemas.ReadEvidenceArgs) []schemas.FragmentKind {
	if args.Kinds == nil {
		return nil
	}
	return *args.Kinds
}

func (f *fragmentFilter) add(fragment schemas.Fragment) bool {
	switch {
	case len(f.kinds) > 0 && !slices.Contains(f.kinds, fragment.Kind):
		return true
	case f.last == 0:
		return f.next(fragment)
	}
	f.held = append(f.held, fragment)
	f.heldBytes += len(fragment.Text)
	for len(f.held) > f.last || f.heldBytes > maxHeldBytes && len(f.held) > 1 {
		f.heldBytes -= len(f.held[0].Text)
		f.held[0] = schemas.Fragment{}
		f.held = f.held[1:]
	}
	return true
}

// flush passes on the last fragments, once it is known which those are.
func (f *fragmentFilter) flush() {
	for _, fragment := range f.held {
		if !f.next(fragment) {
			return
		}
	}
}
