package cline

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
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
	title       string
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
	title := metadata.Get("title").Text()
	if strings.Contains(record.Get("prompt").Text(), strings.TrimRight(title, ".…")) {
		title = "" // until the user names it, it is the start of the prompt
	}
	return manifest{
		title:       title,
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
		if written := editor.Written(messages); written.IsZero() || written.Before(scope.Since) {
			continue // nothing was said in it, or nothing lately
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
		Title:      own.title,
		Modified:   lastWritten(messages),
		Resume:     programName + " --id " + id,
		Unattended: own.unattended,
	}
	folder := filepath.Dir(messages)
	if own.id != id || filepath.Base(folder) != id {
		return session // a copy, whose neighbours need not be its children
	}
	for _, path := range kit.Glob(folder, "*"+messagesSuffix) {
		if path != filepath.Clean(messages) {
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
	return editor.Written(messages)
}

func (s source) recognizeSession(ctx context.Context, path string) []history.Session {
	if id := jsonl.Peek(readStart(path), "session_id"); history.ValidID(id) && filepath.Base(path) == id+".json" {
		path = filepath.Join(filepath.Dir(path), id+messagesSuffix)
	}
	if jsonl.Peek(readStart(path), "agent") == "" {
		return nil
	}
	head, _, _ := s.readFirst(ctx, path, "messages") // damage is reported when it is read
	if id := head.Get("sessionId").Text(); history.ValidID(id) && head.Get("updated_at").IsString() {
		return []history.Session{sessionAt(path, id)}
	}
	return nil
}

// pidFileOf reads a session's manifest as a note of its process. Its State is Gone once the session is closed.
func pidFileOf(messages, id string) kit.PidFile {
	own := manifestBeside(messages, id)
	file := kit.PidFile{PID: own.pid, Session: id, State: history.Gone, Written: kit.Later(own.started, lastWritten(messages))}
	if own.source == "cli" { // any other program can embed the SDK
		file.Argument = programName
	}
	switch {
	case own.status == statusRunning:
		file.State = history.Attached
	case slices.Contains(openStatuses, own.status), own.interactive && own.status == statusFailed: // it outlives a turn that failed
		file.State = history.Idle
	}
	return file
}

func (s source) sessionPresence(session history.Session, machine history.Machine) history.Presence {
	file := pidFileOf(session.Path, session.ID)
	switch _, err := machine.Processes(); {
	case file.PID <= 0 || err != nil:
		return history.PresenceByProgram(programName, session, machine, nil)
	case !file.IsLive(machine):
		return kit.PresenceOf(history.Gone, file.PID)
	case file.State == history.Gone:
		return history.Presence{State: history.Gone, Evidence: "its client has closed the session"}
	}
	return kit.PresenceOf(file.State, file.PID)
}

func isCLI(process history.Process) bool {
	return process.Runs(programName) || slices.Contains(process.Args, "--cline-hub-daemon")
}

// heldBy lists the sessions with one of these statuses that are open in a process for which mayHold is true.
func (s source) heldBy(machine history.Machine, statuses []string, mayHold func(history.Process) bool) (ids []string) {
	if s.home.Foreign || !kit.Installed(s.sessions) {
		return nil
	}
	processes, _ := machine.Processes()
	editors := editor.All()
	isHost := func(process history.Process) bool {
		return mayHold(process) && (isCLI(process) || editor.Runs(process, editors...))
	}
	if !slices.ContainsFunc(processes, isHost) {
		return nil
	}
	entries, _ := files.ReadDir(s.sessions, ".")
	for _, entry := range entries {
		id := entry.Name()
		if !slices.Contains(statuses, jsonl.Peek(readStart(manifestPath(s.messagesPath(id), id)), "status")) {
			continue
		}
		file := pidFileOf(s.messagesPath(id), id)
		if file.IsLive(machine) && slices.ContainsFunc(processes, func(process history.Process) bool { return process.PID == file.PID && mayHold(process) }) {
			ids = append(ids, id)
		}
	}
	return ids
}

// OpenSessions returns the ids of the sessions that a live process has open. Tasks cannot be told.
func (s source) OpenSessions(machine history.Machine) []string {
	return s.heldBy(machine, openStatuses, func(history.Process) bool { return true })
}

// Identify returns the session that one of this server's ancestors is running.
// A hub or an editor can run several, and then the open call has to tell.
func (s source) Identify(caller history.Caller, machine history.Machine) string {
	if caller.Client != "" && caller.Client != client {
		return ""
	}
	running := s.heldBy(machine, []string{statusRunning}, func(process history.Process) bool {
		// An editor is also the ancestor of every other agent that runs in it.
		return process.Depth > 0 && (caller.Client == client || isCLI(process))
	})
	if len(running) != 1 {
		return ""
	}
	return running[0]
}
