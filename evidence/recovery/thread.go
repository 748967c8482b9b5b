package recovery

import (
	"context"

	"mcp-recover/evidence/internal/catalog"
	"mcp-recover/evidence/internal/fragments"
	"mcp-recover/evidence/internal/search"
	"mcp-recover/evidence/internal/timeline"
	"mcp-recover/evidence/trajectory"
	"mcp-recover/schemas"
)

// Thread is a session's events, opened for reading by fragment.
type Thread struct{ chain catalog.Chain }

// Visit receives fragments until it returns false.
type Visit func(schemas.Fragment) bool

// Open finds the session that anchors name, or else the caller's own.
func Open(ctx context.Context, setting Setting, anchors Anchors) (Thread, error) {
	s := search.New(ctx, search.Setting(setting))
	if !search.Anchors(anchors).NamesOne() {
		own, err := s.FindOwn(ctx)
		if err != nil {
			return Thread{}, err
		}
		return Thread{own.Chain}, nil
	}
	entry, err := s.Find(ctx, search.Anchors(anchors)).One(anchors.SessionID)
	if err != nil {
		return Thread{}, err
	}
	return Thread{s.Catalog.Read(ctx, entry, "").Chain}, nil
}

// Around visits the event at a ref in full, with its result if it is a call, and the start of its neighbours.
func (t Thread) Around(ctx context.Context, target trajectory.Target, visit Visit) {
	ref, _ := timeline.ParseRef(target.String())
	fragments.Around(ctx, t.chain, ref, visit)
}

// All visits every fragment of one kind, or of every kind if kind is empty.
func (t Thread) All(ctx context.Context, kind schemas.FragmentKind, visit Visit) {
	var kinds []schemas.FragmentKind
	if kind != "" {
		kinds = append(kinds, kind)
	}
	t.OfKinds(ctx, kinds, visit)
}

// OfKinds visits every fragment of some kinds, or of every kind if there are none.
func (t Thread) OfKinds(ctx context.Context, kinds []schemas.FragmentKind, visit Visit) {
	fragments.All(ctx, t.chain, kinds, visit)
}

// Search visits the lines that hold query, in any letter case. They are matched
// after redaction, so that a search cannot be used to guess a secret.
func (t Thread) Search(ctx context.Context, query string, redact func(string) string, visit Visit) {
	fragments.Search(ctx, t.chain, query, redact, visit)
}
