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
	file := kit.PidFile{PID: manifest.Get("pid").Int(), State: history.Gone, Written: kit.Later(manifest.Get("started_at").Time(), lastWritten(messages))}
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

func (s source) Presence(session history.Session, machine history.Machine) history.Presence {
	if filepath.Base(session.Path) == uiFile {
		return s.taskPresence(session, machine)
	}
	file := pidFileOf(session.Path, session.ID)
	switch _, err := machine.Processes(); {
	case file.PID <= 0 || err != nil:
		return history.PresenceByProgram(program, session, machine, nil)
	case !file.IsLive(machine):
		return kit.PresenceOf(history.Gone, file.PID)
	case file.State == history.Gone:
		return history.Presence{State: history.Gone, Sign: history.Sign{Kind: history.ClientClosed}}
	}
	return kit.PresenceOf(file.State, file.PID)
}

// taskPresence has only the process list to go by: a task's files name no process.
func (s source) taskPresence(task history.Session, machine history.Machine) history.Presence {
	hosts := editor.Holding(s.home, task.Path)
	if _, isCLIs := files.Under(files.CleanPath(s.data), files.CleanPath(task.Path)); isCLIs {
		if presence := history.PresenceByProgram(program, task, machine, nil); presence.State != history.Gone {
			return presence
		}
		hosts = []editor.Editor{{Title: "Cline", Programs: []string{"cline-core"}}} // the JetBrains plugin's back end
	}
	title := "Cline"
	if len(hosts) == 1 {
		title = hosts[0].Title
	}
	return editor.Presence(title, task, machine, func(process history.Process) bool { return editor.Runs(process, hosts...) })
}

func isCLI(process history.Process) bool {
	return process.Runs(program) || slices.Contains(process.Args, "--cline-hub-daemon")
}

// heldBy lists the sessions that are open in a process for which mayHold is true, by their states.
func (s source) heldBy(machine history.Machine, mayHold func(history.Process) bool) map[history.State][]string {
	if s.home.Foreign || !kit.Installed(s.sessions) {
		return nil
	}
	processes, _ := machine.Processes()
	holders := slices.DeleteFunc(slices.Clone(processes), func(process history.Process) bool { return !mayHold(process) })
	editors := editor.All()
	if !slices.ContainsFunc(holders, func(process history.Process) bool { return isCLI(process) || editor.Runs(process, editors...) }) {
		return nil
	}
	held := map[history.State][]string{}
	s.manifests(&kit.Search{}, func(id string, start []byte) {
		if _, isOpen := openStates[jsonl.Peek(start, "status")]; !isOpen {
			return
		}
		file := pidFileOf(s.messagesOf(id), id)
		if file.IsLive(machine) && slices.ContainsFunc(holders, func(process history.Process) bool { return process.PID == file.PID }) {
			held[file.State] = append(held[file.State], id)
		}
	})
	return held
}

// OpenSessions returns the ids of the sessions that a live process has open. Tasks cannot be told.
func (s source) OpenSessions(machine history.Machine) []string {
	held := s.heldBy(machine, func(history.Process) bool { return true })
	return append(held[history.Attached], held[history.Idle]...)
}

// Identify returns the session that one of this server's ancestors is running.
// A hub or an editor can run several, and then the open call has to tell.
func (s source) Identify(caller history.Caller, machine history.Machine) string {
	if caller.Client != "" && caller.Client != program {
		return ""
	}
	running := s.heldBy(machine, func(process history.Process) bool {
		// An editor is also the ancestor of every other agent that runs in it.
		return process.Depth > 0 && (caller.Client == program || isCLI(process))
	})[history.Attached]
	if len(running) != 1 {
		return ""
	}
	return running[0]
}
