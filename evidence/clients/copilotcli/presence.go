package copilotcli

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
)

// lock is an inuse.<pid>.lock. A killed client leaves it behind.
type lock struct {
	session string
	pid     int
	written time.Time
}

func locksIn(folder string) []lock {
	entries, _ := os.ReadDir(folder)
	var locks []lock
	for _, entry := range entries {
		pid, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(entry.Name(), "inuse."), ".lock"))
		if err != nil {
			continue
		}
		if info, err := entry.Info(); err == nil {
			locks = append(locks, lock{filepath.Base(folder), pid, info.ModTime()})
		}
	}
	return locks
}

func (s source) allLocks() []lock {
	entries, _ := os.ReadDir(s.states())
	var locks []lock
	for _, entry := range entries {
		if entry.IsDir() && history.ValidID(entry.Name()) {
			locks = append(locks, locksIn(filepath.Join(s.states(), entry.Name()))...)
		}
	}
	return locks
}

// isHeldBy is false once the pid has passed to another process.
func (l lock) isHeldBy(process history.Process) bool {
	mayBeClient := len(process.Args) == 0 || process.Runs("copilot") || strings.Contains(strings.Join(process.Args, " "), "copilot")
	return process.PID == l.pid && mayBeClient && !process.Started.After(l.written.Add(5*time.Second))
}

func (s source) Presence(session history.Session, machine history.Machine) history.Presence {
	locks := locksIn(folderOf(session))
	processes, err := machine.Processes()
	if len(locks) == 0 || err != nil {
		// Older releases write no lock. A client that holds another session's, or launched one that does, is not on this one.
		others := sync.OnceValue(s.allLocks)
		return history.PresenceByProgram("copilot", session, machine, func(client history.Process) bool {
			return slices.ContainsFunc(processes, func(process history.Process) bool {
				isClients := process.PID == client.PID || process.Parent == client.PID
				return isClients && slices.ContainsFunc(others(), func(l lock) bool { return l.isHeldBy(process) })
			})
		})
	}
	for _, l := range locks {
		if at := slices.IndexFunc(processes, l.isHeldBy); at >= 0 {
			return s.activity(session, processes[at])
		}
	}
	return kit.PresenceOf(history.Gone, locks[0].pid)
}

// OpenSessions returns the ids whose lock a live client holds.
func (s source) OpenSessions(machine history.Machine) []string {
	var ids []string
	for _, l := range s.allLocks() {
		processes, _ := machine.Processes()
		if slices.ContainsFunc(processes, l.isHeldBy) && !slices.Contains(ids, l.session) {
			ids = append(ids, l.session)
		}
	}
	return ids
}

// activity believes the terminal interface's own note only if it is newer than the process and the log.
func (s source) activity(session history.Session, client history.Process) history.Presence {
	state := kit.ReadJSON(s.root, "open-sessions-state.json").Get(session.ID)
	switch noted := state.Get("refreshedAt").Time(); {
	case noted.IsZero() || noted.Before(client.Started) || noted.Before(session.Modified.Add(-2*time.Second)):
		return kit.PresenceOf(history.Attached, client.PID)
	case state.Get("working").Bool():
		return kit.PresenceOf(history.Working, client.PID)
	}
	return kit.PresenceOf(history.Idle, client.PID)
}

// Identify takes the id from the server's environment, unless the client that
// started the server has since moved to another session.
func (s source) Identify(caller history.Caller, machine history.Machine) string {
	if !history.ValidID(s.caller) || caller.Client != "" && caller.Client != s.Client() {
		return ""
	}
	processes, _ := machine.Processes()
	byAncestor := func(l lock) bool {
		return slices.ContainsFunc(processes, func(process history.Process) bool { return process.Depth > 0 && l.isHeldBy(process) })
	}
	if slices.ContainsFunc(locksIn(filepath.Join(s.states(), s.caller)), byAncestor) {
		return s.caller
	}
	if held := slices.DeleteFunc(s.allLocks(), func(l lock) bool { return !byAncestor(l) }); len(held) == 1 {
		return held[0].session
	}
	return s.caller
}
