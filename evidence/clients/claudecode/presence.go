package claudecode

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
)

// pidFile is sessions/<pid>.json. A killed client leaves it behind.
type pidFile struct {
	pid                                 int
	session, status, domain, startTicks string
	started                             time.Time
}

func (s source) pidFiles() []pidFile {
	entries, _ := files.ReadDir(s.root, "sessions")
	var files []pidFile
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".json") {
			continue
		}
		record := kit.ReadJSON(s.root, filepath.Join("sessions", entry.Name()))
		files = append(files, pidFile{
			pid:        record.Get("pid").Int(),
			session:    record.Get("sessionId").Text(),
			status:     record.Get("status").Text(),
			domain:     record.Get("pidDomain").Text(),
			startTicks: record.Get("procStart").Text(),
			started:    time.UnixMilli(int64(record.Get("startedAt").Int())),
		})
	}
	return files
}

// describes is false once the pid has passed to another process.
func (f pidFile) describes(process history.Process) bool {
	if process.PID != f.pid {
		return false
	}
	if f.startTicks != "" && process.StartTicks != "" {
		return f.startTicks == process.StartTicks
	}
	return !process.Started.After(f.started.Add(5 * time.Second))
}

func (f pidFile) isFromElsewhere(machine history.Machine) bool {
	here := machine.Domain()
	if here == "" || f.domain == "" {
		return strings.HasPrefix(f.domain, "linux:")
	}
	// Where the machine has no id, only the pid namespace can be compared.
	return !strings.HasSuffix(f.domain, strings.Replace(here, "linux::", ":", 1))
}

func (f pidFile) presence(machine history.Machine) history.Presence {
	if f.isFromElsewhere(machine) {
		return history.Presence{State: history.Unknown, Evidence: "its pid file is from another machine or container"}
	}
	processes, err := machine.Processes()
	switch {
	case err != nil:
		return history.Presence{State: history.Unknown, Evidence: "the process list is unavailable"}
	case !slices.ContainsFunc(processes, f.describes):
		return kit.PresenceOf(history.Gone, f.pid)
	case f.status == "busy":
		return kit.PresenceOf(history.Working, f.pid)
	case f.status == "":
		return kit.PresenceOf(history.Attached, f.pid)
	}
	return kit.PresenceOf(history.Idle, f.pid)
}

func (s source) Presence(session history.Session, machine history.Machine) history.Presence {
	files := s.pidFiles()
	var found []history.Presence
	for _, file := range files {
		if file.session == session.ID {
			found = append(found, file.presence(machine))
		}
	}
	if len(found) == 0 {
		// Releases before 2.1 write no pid file.
		return history.PresenceByProgram("claude", session, machine, func(process history.Process) bool {
			return slices.ContainsFunc(files, func(file pidFile) bool { return file.describes(process) })
		})
	}
	leastAliveFirst := []history.State{history.Gone, history.Unknown, history.Idle, history.Attached, history.Working}
	return slices.MaxFunc(found, func(a, b history.Presence) int {
		return slices.Index(leastAliveFirst, a.State) - slices.Index(leastAliveFirst, b.State)
	})
}

// OpenSessions returns the ids that a live client's pid file names.
func (s source) OpenSessions(machine history.Machine) []string {
	var ids []string
	for _, file := range s.pidFiles() {
		state := file.presence(machine).State
		if state != history.Gone && state != history.Unknown && !slices.Contains(ids, file.session) {
			ids = append(ids, file.session)
		}
	}
	return ids
}

// Identify goes by the pid file of the nearest ancestor. The session id in the
// server's environment is not used: it goes stale on /clear and --continue.
func (s source) Identify(caller history.Caller, machine history.Machine) string {
	if caller.Client != "" && caller.Client != s.Client() {
		return ""
	}
	id := ""
	nearest := math.MaxInt
	for _, file := range s.pidFiles() {
		if file.isFromElsewhere(machine) {
			continue
		}
		processes, _ := machine.Processes()
		for _, process := range processes {
			if 0 < process.Depth && process.Depth < nearest && file.describes(process) {
				id = file.session
				nearest = process.Depth
			}
		}
	}
	return id
}
