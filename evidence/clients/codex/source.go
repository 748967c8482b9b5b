// Package codex reads Codex CLI's history.
package codex

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

type source struct{ root string }

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	return source{cmp.Or(home.Var("CODEX_HOME"), filepath.Join(home.Dir, ".codex"))}
}

func (source) Client() schemas.Client { return schemas.ClientCodex }

func (source) Recognize(ctx context.Context, path string) []history.Session {
	if meta, _ := readMeta(ctx, path); history.ValidID(meta.id) {
		session := newSession(meta.id, path, meta.dir)
		session.Modified = kit.Dater(lastActivity).OfFile(path)
		session.Unattended = meta.unattended
		return []history.Session{session}
	}
	return nil
}

func newSession(id, path, dir string) history.Session {
	return history.Session{Client: schemas.ClientCodex, ID: id, Path: path, Dir: dir, Resume: "codex resume " + id}
}

// Presence tests the writer's lock, not the file: a killed client leaves the file behind.
func (s source) Presence(session history.Session, machine history.Machine) history.Presence {
	held, err := machine.Locked(filepath.Join(s.root, "thread-writer-locks", session.ID+".lock"))
	if held {
		return history.Presence{State: history.Attached, Evidence: "a client holds its writer lock (Codex's daemon keeps it for about a minute after quitting)"}
	}
	meta, _ := readMeta(context.Background(), session.Path)
	if meta.paginated && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return history.Presence{State: history.Gone, Evidence: "no client holds its writer lock"}
	}
	if meta.paginated {
		return presenceByLockFile(machine)
	}
	return history.PresenceByProgram("codex", session, machine, nil)
}

// OpenSessions returns the threads whose writer lock is held. Where the system
// does not show that, a lock file counts while a client other than the caller runs.
func (s source) OpenSessions(machine history.Machine) []string {
	folder := filepath.Join(s.root, "thread-writer-locks")
	entries, _ := os.ReadDir(folder)
	var ids []string
	for _, entry := range entries {
		id, isLock := strings.CutSuffix(entry.Name(), ".lock")
		if !isLock || !history.ValidID(id) {
			continue
		}
		held, err := machine.Locked(filepath.Join(folder, entry.Name()))
		if held || err != nil && presenceByLockFile(machine).State == history.RunsInFolder {
			ids = append(ids, id)
		}
	}
	return ids
}

// Identify prefers sessionId, which names the top thread also when a child calls.
func (source) Identify(caller history.Caller, _ history.Machine) string {
	if caller.Meta["threadId"] == "" {
		return ""
	}
	return cmp.Or(caller.Meta["sessionId"], caller.Meta["threadId"])
}
