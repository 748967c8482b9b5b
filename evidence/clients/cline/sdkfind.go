package cline

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

const (
	messagesSuffix   = ".messages.json"
	compactionSuffix = ".compaction.json"

	statusRunning   = "running"
	statusFailed    = "failed"
	statusCancelled = "cancelled"
)

var openStatuses = []string{statusRunning, "idle", "pending"}

// manifest is sessions/ID/ID.json. Its fields are empty if that is missing or damaged.
type manifest struct {
	id          string
	source      string // cli, vscode, ...
	status      string
	pid         int
	started     time.Time
	dir         string
	branch      string
	forkedFrom  string
	interactive bool
	unattended  bool
}

func (s source) messagesPath(id string) string {
	return filepath.Join(s.sessions, id, id+messagesSuffix)
}

func manifestPath(messages, id string) string {
	return filepath.Join(filepath.Dir(messages), id+".json")
}

func manifestBeside(messages, id string) manifest {
	record := kit.ReadJSON(filepath.Dir(messages), id+".json")
	metadata := record.Get("metadata")
	interactive := record.Get("interactive")
	oneShot := interactive.Exists() && !interactive.Bool()
	return manifest{
		id:          record.Get("session_id").Text(),
		source:      record.Get("source").Text(),
		status:      record.Get("status").Text(),
		pid:         record.Get("pid").Int(),
		started:     record.Get("started_at").Time(),
		dir:         record.Get("cwd").Text(),
		branch:      metadata.Get("git", "branch").Text(),
		forkedFrom:  metadata.Get("fork", "forkedFromSessionId").Text(),
		interactive: interactive.Bool(),
		unattended:  oneShot || metadata.Get("sessionHistoryOrigin", "mode").Is("automation"),
	}
}

func (m manifest) isOpen() bool { return slices.Contains(openStatuses, m.status) }

// isClosed reports, from the start of a manifest, that its session has ended.
func isClosed(manifestPath string) bool {
	status := jsonl.Peek(readStart(manifestPath), "status")
	return status != "" && !slices.Contains(openStatuses, status)
}

func (s source) findSessions(ctx context.Context, scope history.Scope, listing *history.Listing) []history.Session {
	var found []history.Session
	for _, entry := range listing.ReadDir(s.sessions) {
		id := entry.Name()
		wanted := history.ValidID(id) && scope.AdmitsID(id) && ctx.Err() == nil
		if !entry.IsDir() || !wanted {
			continue
		}
		messages := s.messagesPath(id)
		dir := jsonl.Peek(readStart(manifestPath(messages, id)), "cwd")
		if dir != "" && !scope.AdmitsDir(dir) {
			continue
		}
		if info, err := os.Lstat(messages); err != nil || !info.Mode().IsRegular() {
			continue // nothing was said in it
		}
		session := sessionAt(messages, id)
		session.Dir = cmp.Or(session.Dir, dir)
		if session.Dir == "" {
			listing.Problems = append(listing.Problems, manifestPath(messages, id)+": missing or damaged, so the session's folder is unknown")
		}
		if scope.AdmitsDir(session.Dir) {
			found = append(found, session)
		}
	}
	return found
}

func sessionAt(messages, id string) history.Session {
	own := manifestBeside(messages, id)
	session := history.Session{
		Client:     client,
		ID:         id,
		Path:       messages,
		Dir:        own.dir,
		Modified:   lastWritten(messages),
		Resume:     programName + " --id " + id,
		Unattended: own.unattended,
	}
	folder := filepath.Dir(messages)
	if own.id != id || filepath.Base(folder) != id {
		return session // a copy, whose neighbours need not be its children
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if path != messages && entry.Type().IsRegular() && strings.HasSuffix(path, messagesSuffix) {
			session.Parts = append(session.Parts, path)
			session.Modified = kit.Later(session.Modified, lastWritten(path))
		}
	}
	return session
}

// lastWritten returns the time in the header of a messages file, else the file's own.
func lastWritten(messages string) time.Time {
	if at, err := time.Parse(time.RFC3339, jsonl.Peek(readStart(messages), "updated_at")); err == nil {
		return at
	}
	if info, err := os.Stat(messages); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

func recognizeSession(ctx context.Context, path string) []history.Session {
	if id := jsonl.Peek(readStart(path), "session_id"); history.ValidID(id) && filepath.Base(path) == id+".json" {
		path = filepath.Join(filepath.Dir(path), id+messagesSuffix)
	}
	messages, err := openDocument(ctx, filepath.Dir(path), path, "messages")
	if err != nil {
		return nil
	}
	defer messages.close()
	id := messages.Head.Get("sessionId").Text()
	if !history.ValidID(id) || !messages.Head.Get("agent").IsString() || !messages.Head.Get("updated_at").IsString() {
		return nil
	}
	return []history.Session{sessionAt(path, id)}
}
