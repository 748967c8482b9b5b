package editor

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
)

// Presence judges a chat by its editor's processes, which run whether or not
// the chat does. It is RunsInFolder at most: a running turn and one that a reload
// cut off look alike on disk. The caller's own editor counts, since several
// chats of one window can run at once.
func Presence(title string, session history.Session, machine history.Machine, mayHaveIt func(history.Process) bool) history.Presence {
	processes, err := machine.Processes()
	if err != nil {
		return history.Presence{State: history.Unknown, Evidence: "the process list is unavailable"}
	}
	const clockSlack = 5 * time.Second
	gone := "no " + title + " window has this chat"
	for _, process := range processes {
		switch {
		case !mayHaveIt(process):
		case process.Started.After(session.Modified.Add(clockSlack)):
			gone = title + " has been restarted since this chat was last written"
		default:
			open := fmt.Sprintf("%s is running (pid %d) and may have this chat open", title, process.PID)
			return history.Presence{State: history.RunsInFolder, Evidence: open}
		}
	}
	return history.Presence{State: history.Gone, Evidence: gone}
}

// Runs reports whether a process belongs to one of the editors, named in lower
// case. On macOS "code" also has processes such as "Code Helper (Plugin)".
func Runs(process history.Process, editors ...string) bool {
	return slices.ContainsFunc(host.ProgramNames(process.Name, process.Args), func(name string) bool {
		name, _, _ = strings.Cut(strings.ToLower(name), " helper")
		return slices.Contains(editors, name)
	})
}
