package codex

import (
	"fmt"

	"mcp-recover/evidence/history"
)

// presenceByLockFile judges a thread whose lock file exists on a system that
// cannot test the lock. A clean exit removes the file, so its writer either still
// runs or was killed. The writer may be the shared daemon, in any folder.
func presenceByLockFile(machine history.Machine) history.Presence {
	processes, err := machine.Processes()
	if err != nil {
		return history.Presence{State: history.Unknown, Evidence: "its lock file exists, and the process list is unavailable"}
	}
	presence := history.Presence{State: history.Gone, Evidence: "its lock file was left behind, and no codex process runs"}
	for _, process := range processes {
		switch {
		case !process.Runs("codex"):
		case process.Depth == 0:
			return history.Presence{State: history.RunsInFolder, Evidence: fmt.Sprintf("its lock file exists, and codex is running (pid %d)", process.PID)}
		default:
			presence = history.Presence{State: history.Unknown, Evidence: "its lock file exists, and the caller's own codex may hold it"}
		}
	}
	return presence
}
