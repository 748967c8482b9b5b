package qwencode

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
)

const program = "qwen"

// pidFile is sessions/<pid>.json, which the terminal interface writes and a killed one leaves behind.
// The file also has a token for the client's socket. That is never read.
type pidFile struct {
	pid        int
	session    string
	started    time.Time
	startTicks string // "" outside Linux
	namespace  int    // the inode of its pid namespace; 0 outside Linux
}

func (s source) pidFiles() []pidFile {
	root := s.root()
	entries, _ := files.ReadDir(root, "sessions")
	var files []pidFile
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		record := kit.ReadJSON(root, filepath.Join("sessions", entry.Name()))
		_, startTicks, _ := strings.Cut(record.Get("procStart").Text(), ":") // after the boot id
		file := pidFile{
			pid:        record.Get("pid").Int(),
			session:    record.Get("sessionId").Text(),
			started:    kit.Millis(record.Get("startedAt")),
			startTicks: startTicks,
			namespace:  record.Get("pidNs").Int(),
		}
		if file.pid > 0 && history.ValidID(file.session) {
			files = append(files, file)
		}
	}
	return files
}

func (f pidFile) isFromElsewhere(machine history.Machine) bool {
	here := machine.Domain()
	if f.namespace == 0 {
		return here != ""
	}
	return !strings.HasSuffix(here, fmt.Sprintf("pid:[%d]", f.namespace))
}

// describes is false once the pid has passed to another process.
func (f pidFile) describes(process history.Process) bool {
	if process.PID != f.pid {
		return false
	}
	if f.startTicks != "" && process.StartTicks != "" {
		return f.startTicks == process.StartTicks
	}
	const clockSlack = 5 * time.Second
	return !process.Started.After(f.started.Add(clockSlack))
}

// owners returns the session of each live process that has a pid file, by pid.
func owners(files []pidFile, machine history.Machine) map[int]string {
	sessions := map[int]string{}
	for _, file := range files {
		processes, _ := machine.Processes()
		if !file.isFromElsewhere(machine) && slices.ContainsFunc(processes, file.describes) {
			sessions[file.pid] = file.session
		}
	}
	return sessions
}

// OpenSessions returns the sessions that a live process has open.
func (s source) OpenSessions(machine history.Machine) []string {
	var ids []string
	for _, id := range owners(s.pidFiles(), machine) {
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (s source) Presence(session history.Session, machine history.Machine) history.Presence {
	files := s.pidFiles()
	sessions := owners(files, machine)
	for _, file := range files {
		if sessions[file.pid] == session.ID {
			return kit.PresenceOf(history.Attached, file.pid)
		}
	}
	// A headless run writes no pid file, also when it resumes a session.
	known := withLaunchers(sessions, machine)
	presence := history.PresenceByProgram(program, session, machine, func(process history.Process) bool { return known[process.PID] })
	mayRunElsewhere := slices.ContainsFunc(files, func(file pidFile) bool {
		return file.session == session.ID && file.isFromElsewhere(machine)
	})
	if presence.State == history.Gone && mayRunElsewhere {
		return history.Presence{State: history.Unknown, Evidence: "its pid file is from another machine or container"}
	}
	return presence
}

// withLaunchers returns the registered pids and those of their launchers: one client is three nested processes.
func withLaunchers(sessions map[int]string, machine history.Machine) map[int]bool {
	processes, _ := machine.Processes()
	known := map[int]bool{}
	for pid := range sessions {
		for !known[pid] {
			known[pid] = true
			at := slices.IndexFunc(processes, func(process history.Process) bool { return process.PID == pid })
			if at >= 0 && processes[at].Runs(program) {
				pid = processes[at].Parent
			}
		}
	}
	return known
}

// Identify prefers the pid file of the nearest client among our ancestors: it
// follows /clear and /resume, while our variable names the session at our start.
func (s source) Identify(caller history.Caller, machine history.Machine) string {
	id := s.home.Var("QWEN_CODE_SESSION_ID")
	isItsCommand := caller.Client == "" && id != ""
	if caller.Client != client && !isItsCommand {
		return ""
	}
	sessions := owners(s.pidFiles(), machine)
	processes, _ := machine.Processes()
	var nearest history.Process
	for _, process := range processes {
		isClient := process.Depth > 0 && (sessions[process.PID] != "" || process.Runs(program))
		if isClient && (nearest.Depth == 0 || process.Depth < nearest.Depth) {
			nearest = process
		}
	}
	switch {
	case sessions[nearest.PID] != "":
		return sessions[nearest.PID]
	case history.ValidID(id):
		return id
	}
	return ""
}
