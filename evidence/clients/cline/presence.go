package cline

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
)

func (s source) Presence(session history.Session, machine history.Machine) history.Presence {
	processes, err := machine.Processes()
	if err != nil {
		return history.Presence{State: history.Unknown, Evidence: "the process list is unavailable"}
	}
	if filepath.Base(session.Path) == uiFile {
		return s.taskPresence(session, machine, processes)
	}
	if own := manifestBeside(session.Path, session.ID); own.pid > 0 {
		return own.presence(session.Modified, processes)
	}
	return history.PresenceByProgram(programName, session, machine, nil)
}

// taskPresence has only the process list to go by: a task's files name no process.
func (s source) taskPresence(task history.Session, machine history.Machine, processes []history.Process) history.Presence {
	hosts := editor.Holding(s.home, task.Path)
	isHost := func(process history.Process) bool { return editor.Runs(process, hosts...) }
	presence := history.Presence{State: history.Gone, Evidence: "its editor is not running"}
	if isUnder(s.data, task.Path) {
		isHost = func(process history.Process) bool { return process.Runs("cline-core") } // the JetBrains plugin's back end
		presence = history.PresenceByProgram(programName, task, machine, nil)
	}
	for _, process := range processes {
		if isHost(process) {
			evidence := fmt.Sprintf("its editor is running (pid %d) and may have this task open", process.PID)
			return history.Presence{State: history.RunsInFolder, Evidence: evidence}
		}
	}
	return presence
}

// mayHostSessions is true for the CLI, its hub and an editor.
func mayHostSessions(process history.Process) bool {
	return isCLI(process) || editor.Runs(process, editor.All()...)
}

func isCLI(process history.Process) bool {
	return process.Runs(programName) || slices.Contains(process.Args, "--cline-hub-daemon")
}

// describes is false once the manifest's pid has passed to another process.
// The session's own is older than the session or, if it resumed it, than its last record.
func (m manifest) describes(process history.Process, lastRecord time.Time) bool {
	const slack = 5 * time.Second
	switch {
	case process.PID != m.pid:
		return false
	case mayHostSessions(process):
		return !process.Started.After(kit.Later(m.started, lastRecord).Add(slack))
	}
	// Any program can embed the SDK, but the CLI's session needs a process that could be the CLI.
	couldBeClient := m.source != "cli" || strings.Contains(strings.Join(process.Args, " "), programName)
	return couldBeClient && !process.Started.After(m.started.Add(slack))
}

func (m manifest) presence(lastRecord time.Time, processes []history.Process) history.Presence {
	alive := slices.ContainsFunc(processes, func(process history.Process) bool { return m.describes(process, lastRecord) })
	switch {
	case !alive:
		return kit.PresenceOf(history.Gone, m.pid)
	case m.status == statusRunning:
		return kit.PresenceOf(history.Attached, m.pid)
	case m.isOpen() || m.interactive && m.status == statusFailed: // an interactive client outlives a turn that failed
		return kit.PresenceOf(history.Idle, m.pid)
	}
	return history.Presence{State: history.Gone, Evidence: "its client has closed the session"}
}

// heldBy lists the open sessions of these processes.
func (s source) heldBy(processes []history.Process) []manifest {
	if !slices.ContainsFunc(processes, mayHostSessions) {
		return nil
	}
	entries, _ := files.ReadDir(s.sessions, ".")
	var held []manifest
	for _, entry := range entries {
		if !entry.IsDir() || !history.ValidID(entry.Name()) {
			continue
		}
		messages := s.messagesPath(entry.Name())
		if isClosed(manifestPath(messages, entry.Name())) {
			continue
		}
		found := manifestBeside(messages, entry.Name())
		lastRecord := lastWritten(messages)
		if found.isOpen() && slices.ContainsFunc(processes, func(process history.Process) bool { return found.describes(process, lastRecord) }) {
			held = append(held, found)
		}
	}
	return held
}

// OpenSessions returns the ids of the sessions that a live process has open. Tasks cannot be told.
func (s source) OpenSessions(machine history.Machine) []string {
	if s.home.Foreign || !kit.Installed(s.sessions) {
		return nil
	}
	processes, _ := machine.Processes()
	var ids []string
	for _, open := range s.heldBy(processes) {
		ids = append(ids, open.id)
	}
	return ids
}

// Identify returns the session that one of this server's ancestors is running.
// A hub or an editor can run several, and then the open call has to tell.
func (s source) Identify(caller history.Caller, machine history.Machine) string {
	if caller.Client != "" && caller.Client != client || !kit.Installed(s.sessions) {
		return ""
	}
	processes, _ := machine.Processes()
	ancestors := slices.DeleteFunc(slices.Clone(processes), func(process history.Process) bool {
		// An editor is also the ancestor of every other agent that runs in it.
		return process.Depth == 0 || caller.Client == "" && !isCLI(process)
	})
	running := slices.DeleteFunc(s.heldBy(ancestors), func(open manifest) bool { return open.status != statusRunning })
	if len(running) != 1 {
		return ""
	}
	return running[0].id
}
