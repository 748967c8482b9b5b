package recovery

import (
	"context"

	"mcp-recover/evidence/search"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// Opened is a session's events, opened for reading by fragment.
type Opened struct{ chain search.Chain }

// Visit receives fragments until it returns false.
type Visit func(schemas.Fragment) bool

// Open finds the session that anchors name, or else the caller's own.
func Open(ctx context.Context, setting Setting, anchors Anchors) (Opened, error) {
	s := newSearch(ctx, setting)
	if !anchors.NamesOne() {
		own, err := s.FindOwn(ctx)
		if err != nil {
			return Opened{}, err
		}
		return Opened{own.Chain}, nil
	}
	entry, err := s.Find(ctx, anchors).One(anchors.SessionID)
	if err != nil {
		return Opened{}, err
	}
	return Opened{s.Catalog.Read(ctx, entry, "").Chain}, nil
}

// Around visits the event at a ref in full, with its result if it is a call, and the start of its neighbours.
func (t Opened) Around(ctx context.Context, ref timeline.Ref, visit Visit) {
	search.FragmentsAround(ctx, t.chain, ref, visit)
}

// OfKinds visits every fragment of some kinds, or of every kind if there are none.
func (t Opened) OfKinds(ctx context.Context, kinds []schemas.FragmentKind, visit Visit) {
	search.AllFragments(ctx, t.chain, kinds, visit)
}

// Search visits the lines that hold query, in any letter case. They are matched
// after redaction, so that a search cannot be used to guess a secret.
func (t Opened) Search(ctx context.Context, query string, redact func(string) string, visit Visit) {
	search.SearchFragments(ctx, t.chain, query, redact, visit)
}
