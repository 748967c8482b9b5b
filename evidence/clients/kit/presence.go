package kit

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

var stateSigns = map[history.State]history.SignKind{
	history.Gone:     history.ClientExited,
	history.Attached: history.ClientRuns,
	history.Idle:     history.ClientWaits,
	history.Working:  history.ClientWorks,
}

// PresenceOf returns what a pid file or a lock shows. state is Gone, Attached, Idle or Working.
func PresenceOf(state history.State, pid int) history.Presence {
	return history.Presence{State: state, Sign: history.Sign{Kind: stateSigns[state], PID: pid}}
}

// PidFile is a client's note that a process has a session. A killed client leaves it behind.
type PidFile struct {
	PID        int
	Session    string
	State      history.State // while the process lives: Attached, Idle, Working, or Gone once it has closed the session
	Written    time.Time     // the process had started by then
	StartTicks string        // as in history.Process, if recorded
	Argument   string        // a word in the process's command line, where the start is not known exactly
	Elsewhere  bool          // it is from another machine or container
}

// PidFileOf reads the fields that clients' JSON pid files share.
func PidFileOf(record jsonl.Value) PidFile {
	ticks := record.Get("procStart").Text()
	return PidFile{
		PID:        record.Get("pid").Int(),
		Session:    history.SubjectOf(record, "sessionId", "session_id"),
		State:      history.Attached,
		Written:    cmp.Or(Millis(record.Get("startedAt")), record.Get("opened_at").Time()),
		StartTicks: ticks[strings.LastIndex(ticks, ":")+1:], // a boot id may come first
	}
}

// describes is false once the pid has passed to another process.
func (f PidFile) describes(process history.Process) bool {
	const clockSlack = 5 * time.Second
	switch {
	case f.Elsewhere, process.PID != f.PID:
		return false
	case f.StartTicks != "" && process.StartTicks != "":
		return f.StartTicks == process.StartTicks
	case len(process.Args) > 0 && !strings.Contains(process.Name+" "+strings.Join(process.Args, " "), f.Argument):
		return false
	}
	return !process.Started.After(f.Written.Add(clockSlack))
}

// IsLive reports whether the process that wrote the file still runs.
func (f PidFile) IsLive(machine history.Machine) bool {
	processes, _ := machine.Processes()
	return slices.ContainsFunc(processes, f.describes)
}

func (f PidFile) presence(machine history.Machine) history.Presence {
	switch _, err := machine.Processes(); {
	case f.Elsewhere:
		return history.Presence{State: history.Unknown, Sign: history.Sign{Kind: history.OtherMachine}}
	case err != nil:
		return history.Presence{State: history.Unknown, Sign: history.Sign{Kind: history.NoProcessList}}
	case !f.IsLive(machine):
		return PresenceOf(history.Gone, f.PID)
	case f.State == history.Gone:
		return history.Presence{State: history.Gone, Sign: history.Sign{Kind: history.ClientClosed}}
	}
	return PresenceOf(f.State, f.PID)
}

func (l *Logs) pidFiles(session history.Session, machine history.Machine) []PidFile {
	if l.PidFiles == nil {
		return nil
	}
	return slices.DeleteFunc(l.PidFiles(session, machine), func(file PidFile) bool {
		return !history.ValidID(file.Session) || session.ID != "" && file.Session != session.ID
	})
}

var leastAliveFirst = []history.State{history.Gone, history.Unknown, history.Idle, history.Attached, history.Working}

// Presence implements history.Source. Without a pid file it goes by the
// program, except for the processes that are known to have other sessions.
func (l *Logs) Presence(session history.Session, machine history.Machine) history.Presence {
	var found []history.Presence
	for _, file := range l.pidFiles(session, machine) {
		found = append(found, file.presence(machine))
	}
	if len(found) == 0 {
		return l.presenceByProcess(session, machine)
	}
	return slices.MaxFunc(found, func(a, b history.Presence) int {
		return slices.Index(leastAliveFirst, a.State) - slices.Index(leastAliveFirst, b.State)
	})
}

// presenceByProcess is RunsInFolder at most: nothing ties such a process to the session.
func (l *Logs) presenceByProcess(session history.Session, machine history.Machine) history.Presence {
	processes, err := machine.Processes()
	if err != nil {
		return history.Presence{State: history.Unknown, Sign: history.Sign{Kind: history.NoProcessList}}
	}
	busy := sync.OnceValue(func() map[int]bool { return l.busyProcesses(machine) })
	for _, process := range processes {
		if l.Program != "" && process.RunsIn(session.Dir, l.Program) && !busy()[process.PID] {
			return history.Presence{State: history.RunsInFolder, Sign: history.Sign{Kind: history.ProgramRuns, Name: l.Program, PID: process.PID}}
		}
		if l.Hosts != nil && l.Hosts(process, session) {
			return history.Presence{State: history.RunsInFolder, Sign: process.Shows(history.ProgramRuns)}
		}
	}
	return history.Presence{State: history.Gone, Sign: history.Sign{Kind: history.NoProgram, Name: cmp.Or(l.Program, string(l.Name))}}
}

// busyProcesses returns the pids that have a live pid file, with their launchers: one client can be several nested processes.
func (l *Logs) busyProcesses(machine history.Machine) map[int]bool {
	processes, _ := machine.Processes()
	busy := map[int]bool{}
	for _, file := range l.pidFiles(history.Session{}, machine) {
		for at := slices.IndexFunc(processes, file.describes); at >= 0 && !busy[processes[at].PID]; {
			child := processes[at]
			busy[child.PID] = true
			at = slices.IndexFunc(processes, func(parent history.Process) bool { return parent.PID == child.Parent && parent.Runs(l.Program) })
		}
	}
	return busy
}

// OpenSessions returns the ids that the pid file of a live process names.
func (l *Logs) OpenSessions(machine history.Machine) []string {
	var ids []string
	for _, file := range l.pidFiles(history.Session{}, machine) {
		if file.IsLive(machine) && !slices.Contains(ids, file.Session) {
			ids = append(ids, file.Session)
		}
	}
	return ids
}

// Identify implements history.Source. It prefers the pid file of the nearest client among
// our ancestors, which follows a change of session, to Caller, which names the one at our start.
func (l *Logs) Identify(caller history.Caller, machine history.Machine) string {
	if id := caller.Meta[l.CallerKey]; l.CallerKey != "" && history.ValidID(id) {
		return id
	}
	if caller.Client != "" && caller.Client != l.Name {
		return ""
	}
	if ids := l.sessionsOfNearest(machine); len(ids) == 1 {
		return ids[0]
	}
	if history.ValidID(l.Caller) {
		return l.Caller
	}
	return ""
}

func (l *Logs) sessionsOfNearest(machine history.Machine) (ids []string) {
	pidFiles := l.pidFiles(history.Session{}, machine)
	if len(pidFiles) == 0 {
		return nil
	}
	processes, _ := machine.Processes()
	ancestors := slices.DeleteFunc(slices.Clone(processes), func(process history.Process) bool { return process.Depth == 0 })
	slices.SortFunc(ancestors, func(a, b history.Process) int { return a.Depth - b.Depth })
	for _, ancestor := range ancestors {
		for _, file := range pidFiles {
			if file.describes(ancestor) {
				ids = append(ids, file.Session)
			}
		}
		if len(ids) > 0 || ancestor.Runs(l.Program) {
			break
		}
	}
	return ids
}
