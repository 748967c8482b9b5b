package search

import (
	"context"
	"os"
	"slices"
	"strings"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// InFile returns the sessions in a file whose ids have a prefix. A file that
// this machine's clients do not list counts as foreign.
func (c *Catalog) InFile(ctx context.Context, path, idPrefix string) Found {
	found := Found{Searched: []Place{{Path: path}}}
	source, sessions := c.recognize(ctx, path)
	if len(sessions) == 0 {
		found.Problems = []history.Problem{whyUnrecognized(path)}
		return found
	}
	listed := source.Find(ctx, history.Scope{IDPrefix: sessions[0].ID}).Sessions
	isLocal := slices.ContainsFunc(listed, func(session history.Session) bool { return files.Resolve(session.Path) == files.Resolve(path) })
	for _, session := range sessions {
		if len(sessions) == 1 || strings.HasPrefix(session.ID, idPrefix) {
			found.Entries = append(found.Entries, Entry{session, Store{source, !isLocal}})
		}
	}
	found.Entries = latestFirst(found.Entries)
	return found
}

// OwnFile returns the one session in a transcript that its client has named, as a hook's payload does.
func (c *Catalog) OwnFile(ctx context.Context, path string) (Entry, bool) {
	source, sessions := c.recognize(ctx, path)
	if len(sessions) != 1 {
		return Entry{}, false
	}
	return Entry{sessions[0], Store{Source: source}}, true
}

func (c *Catalog) recognize(ctx context.Context, path string) (history.Source, []history.Session) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil
	}
	for _, source := range clients.Sources(history.Home{Dir: c.env.Home, Env: c.env}) {
		sessions := source.Recognize(ctx, path)
		for i := range sessions {
			if sessions[i].Modified.IsZero() {
				sessions[i].Modified = info.ModTime()
			}
		}
		if len(sessions) > 0 {
			return source, sessions
		}
	}
	return nil, nil
}

func whyUnrecognized(path string) history.Problem {
	start, err := jsonl.Start(path, len("SQLite"))
	switch {
	case err != nil:
		return history.ProblemOf(path, err)
	case string(start) == "SQLite":
		return history.Problem{Kind: history.NoClientsDatabase, Path: path}
	}
	return history.Problem{Kind: history.NoClientsFile, Path: path}
}
