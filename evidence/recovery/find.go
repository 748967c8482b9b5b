package recovery

import (
	"context"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/search"
)

// Find lists the sessions of all projects whose id begins with prefix, or else whose title it is, the latest
// first, without reading them. One from another home folder has no Resume command.
func Find(ctx context.Context, setting Setting, prefix string) []history.Session {
	catalog := search.NewCatalog(setting.Env, setting.Histories)
	var found search.Found
	if prefix == "" || history.ValidID(prefix) {
		found = catalog.List(ctx, "", history.Scope{IDPrefix: prefix})
	}
	if len(found.Entries) == 0 && prefix != "" {
		found = catalog.ByName(ctx, "", prefix)
	}
	sessions := make([]history.Session, len(found.Entries))
	for i, entry := range found.Entries {
		sessions[i] = entry.Session
		if entry.Store.Foreign {
			sessions[i].Resume = nil
		}
	}
	return sessions
}

// Open finds the session that anchors name, or else the caller's own, for reading by fragment.
func Open(ctx context.Context, setting Setting, anchors Anchors) (search.Chain, error) {
	s := newLookup(ctx, setting)
	if !anchors.NamesOne() {
		own, err := s.findOwn(ctx)
		if err != nil {
			return nil, err
		}
		return own.Chain, nil
	}
	entry, err := s.find(ctx, anchors).One(anchors.SessionID)
	if err != nil {
		return nil, err
	}
	return s.catalog.Read(ctx, entry, "").Chain, nil
}
