// Package codex reads Codex CLI's history.
package codex

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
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
		return []history.Session{newSession(meta.id, path, meta.dir)}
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

// Identify prefers sessionId, which names the top thread also when a child calls.
func (source) Identify(caller history.Caller, _ history.Machine) string {
	if caller.Meta["threadId"] == "" {
		return ""
	}
	return cmp.Or(caller.Meta["sessionId"], caller.Meta["threadId"])
}

// meta is a rollout's first record, which is its identity whatever follows.
type meta struct {
	id, dir    string
	paginated  bool
	isChild    bool
	forkedFrom string
	base       string // the rollout whose records precede this one's
	baseEnd    int    // the first ordinal of the base that is not inherited
	ownStart   int    // in a child, the first ordinal that is not a copy of the parent's
}

func readMeta(ctx context.Context, path string) (found meta, problems []string) {
	const patience = 20
	first := true
	problems = sourcekit.ScanStart(ctx, path, patience, func(record jsonl.Value) bool {
		switch payload := record.Get("payload"); {
		case found.id == "" && record.Get("type").Is("session_meta"):
			found = meta{
				id: payload.Get("id").Text(), dir: payload.Get("cwd").Text(),
				paginated:  payload.Get("history_mode").Is("paginated"),
				isChild:    payload.Get("source", "subagent").Exists() || payload.Get("parent_thread_id").Exists(),
				forkedFrom: payload.Get("forked_from_id").Text(),
				base:       payload.Get("history_base", "thread_id").Text(),
				baseEnd:    payload.Get("history_base", "end_ordinal_exclusive").Int(),
				ownStart:   payload.Get("subagent_history_start_ordinal").Int(),
			}
		case first && isBareHeader(record):
			found.id = record.Get("id").Text()
		case record.Get("type").Is("turn_context"):
			found.dir = payload.Get("cwd").Text()
		case record.Get("role").Is("user"):
			found.dir = history.Tagged(history.TextOf(record.Get("content")), "cwd")
		}
		first = false
		return found.dir != ""
	})
	return found, problems
}

// isBareHeader recognises the first line of release 0.29, which has no envelope.
func isBareHeader(record jsonl.Value) bool {
	return record.Get("instructions").Raw() != nil && record.Get("timestamp").IsString() && !record.Get("type").Exists()
}
