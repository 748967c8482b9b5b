// Package claudecode reads Claude Code's history.
package claudecode

import (
	"cmp"
	"context"
	"path/filepath"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

type source struct {
	root         string
	chosenFolder string // the one folder under projects/ that the user has all sessions kept in
}

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	return source{root: Root(home), chosenFolder: home.Var("CLAUDE_CODE_PROJECT_DIR_NAME")}
}

// Root returns the folder that Claude Code keeps its state in.
func Root(home history.Home) string {
	return cmp.Or(home.Var("CLAUDE_CONFIG_DIR"), filepath.Join(home.Dir, ".claude"))
}

func (source) Client() schemas.Client { return schemas.ClientClaudeCode }

func (source) Recognize(ctx context.Context, path string) []history.Session {
	first, _ := readOpening(ctx, path)
	if !history.ValidID(first.session) {
		return nil
	}
	found := inspect(ctx, transcript{id: first.session, path: path}, history.Scope{})
	// A file may open with records of the session that it goes on from.
	if history.ValidID(found.lastSession) {
		return []history.Session{found.asSession(found.lastSession)}
	}
	return []history.Session{found.asSession(first.session)}
}
