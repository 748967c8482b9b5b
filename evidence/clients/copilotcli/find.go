// Package copilotcli reads GitHub Copilot CLI's history.
package copilotcli

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

const logName = "events.jsonl"

type source struct {
	*kit.Logs
	root string
}

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	s := source{root: kit.Root(home, "COPILOT_HOME", ".copilot", "session-state")}
	s.Logs = &kit.Logs{
		Name: schemas.ClientCopilotCLI, Program: "copilot", Resume: "copilot --resume=",
		List: s.list, Start: start, End: end, Translate: translate,
		PidFiles: s.locks, Caller: home.Var("COPILOT_AGENT_SESSION_ID"),
	}
	return s
}

// list names the flat files of older releases too, unless a folder has replaced them.
func (s source) list(search *kit.Search) []string {
	if !search.Enter(s.root, "session-state") {
		return nil
	}
	flat := slices.DeleteFunc(search.Glob(search.Root, "*.jsonl"), func(path string) bool {
		return kit.Installed(filepath.Join(search.Root, kit.Stem(path), logName))
	})
	logs := search.Named(append(flat, search.Glob(search.Root, "*/"+logName)...))
	return slices.DeleteFunc(logs, func(path string) bool { return !history.ValidID(idOf(path)) })
}

func idOf(log string) string { return kit.Stem(cmp.Or(folderOf(log), log)) }

// folderOf returns a session's own folder, or "" for the flat layout and for a log that was moved.
func folderOf(log string) string {
	if filepath.Base(log) != logName {
		return ""
	}
	return filepath.Dir(log)
}

// start reads a log's identity. The oldest releases name the folder only in a notice, if at all.
func start(file *kit.File) (header kit.Header) {
	const maxRecordsBeforeFolder = 10
	file.First(maxRecordsBeforeFolder, func(record jsonl.Value) bool {
		data := record.Get("data")
		if header.ID == "" && record.Get("type").Is("session.start") {
			header.ID = data.Get("sessionId").Text()
		}
		header.Dir = data.Get("context", "cwd").Text()
		if data.Get("infoType").Is("folder_trust") {
			header.Dir, _, _ = strings.Cut(strings.TrimPrefix(data.Get("message").Text(), "Folder "), " has been added")
		}
		return header.Dir != ""
	})
	if file.Listed {
		header.ID = idOf(file.Path)
	}
	// Only a session that may be in scope is worth the YAML parser's time.
	header.MayHaveMoved = !file.Scope.AdmitsDir(header.Dir) && !bytes.Contains(workspaceOf(file.Path), []byte("cwd: "+header.Dir+"\n"))
	return header
}

func workspaceOf(log string) []byte {
	if folderOf(log) == "" {
		return nil
	}
	content, _ := jsonl.Start(filepath.Join(folderOf(log), "workspace.yaml"), 8192)
	return content[:bytes.LastIndexByte(content, '\n')+1] // a last line may be half written
}

func end(file *kit.File, header *kit.Header) {
	var workspace struct{ Cwd, Name, Summary string }
	_ = yaml.Unmarshal(workspaceOf(file.Path), &workspace) // the log itself has the folder too
	header.MovedTo = workspace.Cwd
	header.Title = cmp.Or(workspace.Name, workspace.Summary)
	header.Modified = file.Latest(1, func(record jsonl.Value) time.Time {
		if record.Get("type").Is("session.shutdown") { // that comes whenever the user closes the window
			return time.Time{}
		}
		return record.Get("timestamp").Time()
	})
}

// locks reads the files inuse.<pid>.lock, which older releases do not write.
func (s source) locks(session history.Session, _ history.Machine) (found []kit.PidFile) {
	for _, path := range kit.Glob(filepath.Join(s.root, "session-state"), cmp.Or(session.ID, "*")+"/inuse.*.lock") {
		pid, _ := strconv.Atoi(strings.TrimPrefix(kit.Stem(path), "inuse."))
		lock := kit.PidFile{PID: pid, Session: filepath.Base(filepath.Dir(path)), Written: kit.Written(path), Argument: "copilot"}
		lock.State = s.stateOf(session, lock.Written)
		found = append(found, lock)
	}
	return found
}

// stateOf believes the terminal interface's own note only if it is no older than the lock and the log.
func (s source) stateOf(session history.Session, locked time.Time) history.State {
	const clockSlack = 2 * time.Second
	state := kit.ReadJSON(s.root, "open-sessions-state.json").Get(session.ID)
	switch noted := state.Get("refreshedAt").Time(); {
	case noted.Add(clockSlack).Before(kit.Later(locked, session.Modified)):
		return history.Attached
	case state.Get("working").Bool():
		return history.Working
	}
	return history.Idle
}

// Identify spares a look at every session's locks unless the client started us.
func (s source) Identify(caller history.Caller, machine history.Machine) string {
	if s.Caller == "" {
		return ""
	}
	return s.Logs.Identify(caller, machine)
}
