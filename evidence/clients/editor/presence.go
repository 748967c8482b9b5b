package editor

import (
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
)

// Presence judges a chat by its editor's processes, which run whether or not
// the chat does. It is RunsInFolder at most: a running turn and one that a reload
// cut off look alike on disk. The caller's own editor counts, since several
// chats of one window can run at once.
func Presence(title string, session history.Session, machine history.Machine, mayHaveIt func(history.Process) bool) history.Presence {
	processes, err := machine.Processes()
	if err != nil {
		return history.Presence{State: history.Unknown, Sign: history.Sign{Kind: history.NoProcessList}}
	}
	const clockSlack = 5 * time.Second
	gone := history.Sign{Kind: history.NoProgram, Name: title}
	for _, process := range processes {
		switch {
		case !mayHaveIt(process):
		case process.Started.After(session.Modified.Add(clockSlack)):
			gone.Kind = history.Restarted
		default:
			return history.Presence{State: history.RunsInFolder, Sign: history.Sign{Kind: history.ProgramRuns, Name: title, PID: process.PID}}
		}
	}
	return history.Presence{State: history.Gone, Sign: gone}
}

// Runs reports whether a process belongs to one of the editors. On macOS "code" also has
// processes such as "Code Helper (Plugin)", and a remote server is a node from its own folder.
func Runs(process history.Process, of ...Editor) bool {
	var names []string
	for _, name := range host.ProgramNames(process.Name, process.Args) {
		name, _, _ = strings.Cut(strings.ToLower(name), " helper")
		names = append(names, name)
	}
	return slices.ContainsFunc(of, func(e Editor) bool {
		installation := strings.TrimSuffix(strings.TrimPrefix(e.Data, "~"), "data")
		if e.Programs == nil {
			return len(process.Args) > 0 && strings.Contains(files.CleanPath(process.Args[0]), installation)
		}
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(e.Programs, name) })
	})
}

// Holding returns the editor in whose User folder a file lies, or all of them if that cannot be told.
func Holding(home history.Home, path string) []Editor {
	holds := func(user string) bool { return contains(user, path) }
	for _, e := range editors {
		if slices.ContainsFunc(UserFolders(home, e), holds) {
			return []Editor{e}
		}
	}
	return All()
}
