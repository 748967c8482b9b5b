package terminal

import (
	"runtime"
	"slices"
	"strings"

	"mcp-recover/evidence/shell"
	"mcp-recover/render"
)

const (
	// Program is the name that this program is run by.
	Program = "mcp-recover"
	// shortIDLength is the least that is shown of a session's id.
	shortIDLength = 8
)

// Commands writes the command lines that a report suggests.
type Commands struct {
	// Flags were given to this run, and lead the next to the same project and histories.
	Flags []string
	// Transcript is the file that this run was told to read, if any.
	Transcript string
	// KnownIDs returns at least the ids, in any project, that begin with a prefix. It may be nil.
	KnownIDs func(prefix string) []string
}

// Line returns a command line that can be pasted into a shell.
func (c Commands) Line(words ...string) string {
	return strings.Join(render.Each(slices.Concat([]string{Program}, words, c.Flags), quote), " ")
}

// On is Line for a command whose last argument is a session.
func (c Commands) On(sessionID string, words ...string) string {
	if c.Transcript != "" {
		return c.Line(append(words, sessionID, "--transcript", c.Transcript)...)
	}
	return c.Line(append(words, c.ShortID(sessionID))...)
}

// ShortID returns as much of an id as tells it from all others. Ids that
// begin with a time, as Codex's do, often share their first eight characters.
func (c Commands) ShortID(id string) string {
	length := min(shortIDLength+strings.IndexByte(id, '_')+1, len(id)) // a label such as "session_" tells nothing
	if c.KnownIDs == nil || length == len(id) {
		return id[:length]
	}
	for _, other := range c.KnownIDs(id[:length]) {
		for other != id && length < len(id) && strings.HasPrefix(other, id[:length]) {
			length++
		}
	}
	return id[:length]
}

func quote(word string) string {
	if runtime.GOOS == "windows" {
		return shell.Cmd.Quote(word) // PowerShell knows its double quotes too.
	}
	return shell.Quote(word)
}
