package editor

import (
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
)

// Predates reports whether an editor's process was there when a chat was last written. One that
// started later cannot be at work on it. The caller's own counts, since a window can run several chats at once.
func Predates(process history.Process, chat history.Session) bool {
	const clockSlack = 5 * time.Second
	return !process.Started.After(chat.Modified.Add(clockSlack))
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

// Holds reports whether a process belongs to the editor in whose User folder a file lies, or to any if that cannot be told.
func Holds(process history.Process, home history.Home, path string) bool {
	if !Runs(process, editors...) {
		return false
	}
	at := slices.IndexFunc(editors, func(e Editor) bool {
		return slices.ContainsFunc(UserFolders(home, e), func(user string) bool { return contains(user, path) })
	})
	return at < 0 || Runs(process, editors[at])
}
