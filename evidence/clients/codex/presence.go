package codex

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
)

// Presence tests the writer's lock, not the file: a killed client leaves the file behind.
func (s source) Presence(session history.Session, machine history.Machine) history.Presence {
	held, err := machine.Locked(filepath.Join(s.root, "thread-writer-locks", session.ID+".lock"))
	if held {
		return history.Presence{State: history.Attached, Sign: history.Sign{Kind: history.DaemonsLock, Name: "Codex"}}
	}
	switch {
	case !kit.Look(context.Background(), session.Path, readMeta).paginated: // earlier releases take no lock
		return s.Logs.Presence(session, machine)
	case err == nil, errors.Is(err, fs.ErrNotExist):
		return history.Presence{State: history.Gone, Sign: history.Sign{Kind: history.LockFree}}
	}
	return presenceByLockFile(machine)
}

// OpenSessions returns the threads whose writer lock is held. Where the system
// does not show that, a lock file counts while a client other than the caller runs.
func (s source) OpenSessions(machine history.Machine) []string {
	var ids []string
	for _, lock := range kit.Glob(s.root, "thread-writer-locks/*.lock") {
		held, err := machine.Locked(lock)
		if held || err != nil && presenceByLockFile(machine).State == history.RunsInFolder {
			ids = append(ids, kit.Stem(lock))
		}
	}
	return ids
}

// Identify prefers sessionId, which names the top thread also when a child calls.
func (source) Identify(caller history.Caller, _ history.Machine) string {
	if caller.Meta["threadId"] == "" {
		return ""
	}
	return cmp.Or(caller.Meta["sessionId"], caller.Meta["threadId"])
}

// presenceByLockFile judges a thread whose lock file exists on a system that
// cannot test the lock. A clean exit removes the file, so its writer either still
// runs or was killed. The writer may be the shared daemon, in any folder.
func presenceByLockFile(machine history.Machine) history.Presence {
	processes, err := machine.Processes()
	if err != nil {
		return history.Presence{State: history.Unknown, Sign: history.Sign{Kind: history.NoProcessList}}
	}
	presence := history.Presence{State: history.Gone, Sign: history.Sign{Kind: history.NoProgram, Name: "codex"}}
	for _, process := range processes {
		switch {
		case !process.Runs("codex"):
		case process.Depth == 0:
			return history.Presence{State: history.RunsInFolder, Sign: process.Shows(history.ProgramRuns)}
		default:
			presence = history.Presence{State: history.Unknown, Sign: history.Sign{Kind: history.CallerMayLock, Name: "codex"}}
		}
	}
	return presence
}
