package cline

import (
	"path/filepath"
	"slices"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

const program = "cline"

// openStates are the statuses of a session that its process has not closed.
var openStates = map[string]history.State{"running": history.Attached, "idle": history.Idle, "pending": history.Idle}

// pidFileOf reads a session's manifest as a note of its process. Its State is Gone once the session is closed.
func pidFileOf(messages, id string) kit.PidFile {
	manifest := manifestOf(messages, id)
	file := kit.PidFile{PID: manifest.Get("pid").Int(), Session: id, State: history.Gone, Written: kit.Later(manifest.Get("started_at").Time(), lastWritten(messages))}
	if manifest.Get("source").Is("cli") { // any other program can embed the SDK
		file.Argument = program
	}
	if state, isOpen := openStates[manifest.Get("status").Text()]; isOpen {
		file.State = state
	} else if manifest.Get("status").Is("failed") && manifest.Get("interactive").Bool() { // it outlives a turn that failed
		file.State = history.Idle
	}
	return file
}

// pidFiles returns a session's manifest or, if none is named, those of all that are open. A task's files name no process.
func (s source) pidFiles(session history.Session, _ history.Machine) (found []kit.PidFile) {
	if session.ID != "" {
		found = append(found, pidFileOf(session.Path, session.ID))
	} else if !s.home.Foreign {
		s.manifests(&kit.Search{}, func(id string, start []byte) {
			if _, isOpen := openStates[jsonl.Peek(start, "status")]; isOpen {
				found = append(found, pidFileOf(s.messagesOf(id), id))
			}
		})
	}
	return slices.DeleteFunc(found, func(file kit.PidFile) bool { return file.PID <= 0 })
}

// hosts recognises what may have a task open: the CLI or the JetBrains plugin's back end, or else its editor.
func (s source) hosts(process history.Process, task history.Session) bool {
	if _, isCLIs := files.Under(files.CleanPath(s.data), files.CleanPath(task.Path)); isCLIs || filepath.Base(task.Path) != uiFile {
		return process.RunsIn(task.Dir, program) || process.Runs("cline-core") && editor.Predates(process, task)
	}
	return editor.Predates(process, task) && editor.Holds(process, s.home, task.Path)
}

// OpenSessions spares a look at every manifest unless the CLI or an editor runs.
func (s source) OpenSessions(machine history.Machine) []string {
	processes, _ := machine.Processes()
	editors := editor.All()
	if !kit.Installed(s.sessions) || !slices.ContainsFunc(processes, func(process history.Process) bool { return isCLI(process) || editor.Runs(process, editors...) }) {
		return nil
	}
	return s.logs.OpenSessions(machine)
}

func isCLI(process history.Process) bool {
	return process.Runs(program) || slices.Contains(process.Args, "--cline-hub-daemon")
}

// Identify believes an editor's manifest only if the caller says that it is Cline: an editor is also the ancestor of every other agent in it.
func (s source) Identify(caller history.Caller, machine history.Machine) string {
	if !kit.Installed(s.sessions) {
		return ""
	}
	processes, _ := machine.Processes()
	if caller.Client != program && !slices.ContainsFunc(processes, func(process history.Process) bool { return process.Depth > 0 && isCLI(process) }) {
		return ""
	}
	return s.logs.Identify(caller, machine)
}
