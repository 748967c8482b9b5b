// Package copilotcli reads GitHub Copilot CLI's history.
package copilotcli

import (
	"cmp"
	"context"
	"path/filepath"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

const logName = "events.jsonl"

type source struct {
	root   string
	caller string // the session that started this server, if any
}

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	return source{
		root:   cmp.Or(home.Var("COPILOT_HOME"), filepath.Join(home.Dir, ".copilot")),
		caller: home.Var("COPILOT_AGENT_SESSION_ID"),
	}
}

func (source) Client() schemas.Client { return schemas.ClientCopilotCLI }

func (s source) states() string { return filepath.Join(s.root, "session-state") }

func (source) Recognize(ctx context.Context, path string) []history.Session {
	id, dir, _ := readStart(ctx, path)
	if !history.ValidID(id) {
		return nil
	}
	session := newSession(id, path, dir)
	session.Modified = kit.Dater(lastActivity).OfFile(path)
	return []history.Session{session}
}

func newSession(id, path, dir string) history.Session {
	return history.Session{Client: schemas.ClientCopilotCLI, ID: id, Path: path, Dir: dir, Resume: "copilot --resume=" + id}
}

// folderOf returns a session's own folder, or "" for the older flat layout and for a log that was moved.
func folderOf(session history.Session) string {
	if filepath.Base(session.Path) != logName {
		return ""
	}
	return filepath.Dir(session.Path)
}

// readStart reads a log's identity. The oldest releases name the folder only in a notice, if at all.
func readStart(ctx context.Context, path string) (id, dir string, problems []string) {
	const patience = 10
	problems = kit.ScanStart(ctx, path, patience, func(record jsonl.Value) bool {
		data := record.Get("data")
		if id == "" && record.Get("type").Is("session.start") {
			id = data.Get("sessionId").Text()
		}
		dir = cmp.Or(data.Get("context", "cwd").Text(), trustedFolder(data))
		return dir != ""
	})
	return id, dir, problems
}
