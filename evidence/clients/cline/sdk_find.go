package cline

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

const (
	messagesSuffix = ".messages.json"
	statusRunning  = "running"
)

var openStatuses = []string{statusRunning, "idle", "pending"}

// manifestOf reads ID.json beside a session's messages. It is absent if that is missing or damaged.
func manifestOf(messages, id string) jsonl.Value {
	return kit.ReadJSON(filepath.Dir(messages), id+".json")
}

// stored yields the id and the messages of each session for which wanted is true. That is given the start of its manifest.
func (s source) stored(listing *history.Listing, idPrefix string, wanted func(manifest []byte) bool) iter.Seq2[string, string] {
	return func(yield func(id, messages string) bool) {
		for _, entry := range listing.ReadDir(s.sessions) {
			id := entry.Name()
			stem := filepath.Join(s.sessions, id, id)
			isWanted := entry.IsDir() && history.ValidID(id) && strings.HasPrefix(id, idPrefix) && wanted(readStart(stem+".json"))
			if isWanted && !yield(id, stem+messagesSuffix) {
				return
			}
		}
	}
}

func (s source) findSessions(ctx context.Context, scope history.Scope, listing *history.Listing) (found []history.Session) {
	var dir string
	mayBeInScope := func(manifest []byte) bool {
		dir = jsonl.Peek(manifest, "cwd")
		return ctx.Err() == nil && (dir == "" || scope.AdmitsDir(dir))
	}
	for id, messages := range s.stored(listing, scope.IDPrefix, mayBeInScope) {
		if written := editor.Written(messages); written.IsZero() || written.Before(scope.Since) {
			continue // nothing was said in it, or nothing lately
		}
		session := sessionAt(messages, id)
		if session.Dir = cmp.Or(session.Dir, dir); session.Dir == "" {
			listing.Problem(filepath.Join(s.sessions, id, id+".json"), errors.New("missing or damaged, so the session's folder is unknown"))
		}
		if scope.AdmitsDir(session.Dir) {
			found = append(found, session)
		}
	}
	return found
}

func sessionAt(messages, id string) history.Session {
	manifest := manifestOf(messages, id)
	interactive := manifest.Get("interactive")
	session := history.Session{
		Client:     client,
		ID:         id,
		Path:       messages,
		Dir:        manifest.Get("cwd").Text(),
		Modified:   lastWritten(messages),
		Resume:     []string{programName, "--id", id},
		Unattended: interactive.Exists() && !interactive.Bool() || manifest.Get("metadata", "sessionHistoryOrigin", "mode").Is("automation"),
	}
	// Until the user names it, its title is the start of the prompt.
	if title := manifest.Get("metadata", "title").Text(); !strings.Contains(manifest.Get("prompt").Text(), strings.TrimRight(title, ".…")) {
		session.Title = kit.Title(title)
	}
	folder := filepath.Dir(messages)
	if !manifest.Get("session_id").Is(id) || filepath.Base(folder) != id {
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
	at, _ := time.Parse(time.RFC3339, jsonl.Peek(readStart(messages), "updated_at"))
	return cmp.Or(at, editor.Written(messages))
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
	manifest := manifestOf(messages, id)
	file := kit.PidFile{PID: manifest.Get("pid").Int(), State: history.Gone, Written: kit.Later(manifest.Get("started_at").Time(), lastWritten(messages))}
	if manifest.Get("source").Is("cli") { // any other program can embed the SDK
		file.Argument = programName
	}
	switch status := manifest.Get("status").Text(); {
	case status == statusRunning:
		file.State = history.Attached
	case slices.Contains(openStatuses, status), status == "failed" && manifest.Get("interactive").Bool(): // it outlives a turn that failed
		file.State = history.Idle
	}
	return file
}

func (s source) Presence(session history.Session, machine history.Machine) history.Presence {
	if filepath.Base(session.Path) == uiFile {
		return s.taskPresence(session, machine)
	}
	file := pidFileOf(session.Path, session.ID)
	switch _, err := machine.Processes(); {
	case file.PID <= 0 || err != nil:
		return history.PresenceByProgram(programName, session, machine, nil)
	case !file.IsLive(machine):
		return kit.PresenceOf(history.Gone, file.PID)
	case file.State == history.Gone:
		return history.Presence{State: history.Gone, Sign: history.Sign{Kind: history.ClientClosed}}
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
	hasStatus := func(manifest []byte) bool { return slices.Contains(statuses, jsonl.Peek(manifest, "status")) }
	for id, messages := range s.stored(&history.Listing{}, "", hasStatus) {
		file := pidFileOf(messages, id)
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
