package notes

import (
	"path/filepath"
	"strings"
	"time"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// Saved is what a recovery note of any format says of its session.
type Saved struct {
	Client     schemas.Client
	LastActive time.Time
	Goal, Next string
	Cause      schemas.Cause
	Commit     string // abbreviated
	Files      []SavedFile
	// Text is the whole note, without its opening and closing lines.
	Text string
}

// SavedFile is one of the session's files, as it stood when the note was written.
type SavedFile struct {
	Path          string
	Deleted       bool
	IsUncommitted bool
}

// These lines are stored in users' files. Recovered text cannot forge one, since it is always quoted or follows a label.
var (
	writtenLine = text.Regexp(`^Written \S+ from a ([\w-]+) session last active (\S+?)\. `)
	rowLine     = text.Regexp(`^[-*] \*\*([^*]+):\*\* *(.*)`)
	fileLine    = text.Regexp(`^\s+[-*] \\?(.+): (deleted, )?(uncommitted|committed|changed since|reverted|missing|unknown)(?:;.*)?$`)
	commitValue = text.Regexp(` at ([0-9a-f]{7,})`)
	basisSuffix = text.Regexp(` \((?:explicit|implied)\)$`)
)

// parseSaved returns nil for a text that holds no recovery note.
func parseSaved(whole string) *Saved {
	current, _, _ := strings.Cut(whole, "\n"+earlierHeading+"\n") // an earlier note may be kept below it
	_, body, isNote := strings.Cut("\n"+current, "\n"+openingPrefix)
	if !isNote {
		return nil
	}
	_, body, _ = strings.Cut(body, "\n")
	body, _, _ = strings.Cut(body, "\n"+closingPrefix)
	saved := &Saved{Cause: schemas.CauseUnknown, Text: strings.TrimSpace(body)}
	var heading, label string
	for line := range strings.Lines(body) {
		line = strings.TrimRight(line, " \n")
		if title, isHeading := strings.CutPrefix(line, "## "); isHeading {
			heading = title
		} else if quoted, isQuote := strings.CutPrefix(line, ">"); isQuote && strings.HasPrefix(heading, "Goal") {
			saved.Goal += strings.TrimPrefix(quoted, " ") + "\n"
		} else if row := rowLine().FindStringSubmatch(line); row != nil {
			label = row[1]
			saved.readRow(label, row[2])
		} else if file := fileLine().FindStringSubmatch(line); file != nil && label == "Files" {
			saved.Files = append(saved.Files, SavedFile{Path: file[1], Deleted: file[2] != "", IsUncommitted: file[3] == "uncommitted" || file[3] == "changed since"})
		} else if written := writtenLine().FindStringSubmatch(line); written != nil {
			saved.Client = schemas.Client(written[1])
			saved.LastActive, _ = time.Parse(time.RFC3339, written[2]) // zero if it was changed
		}
	}
	saved.Goal = strings.TrimSpace(saved.Goal)
	return saved
}

func (s *Saved) readRow(label, value string) {
	switch label {
	case "Next step":
		if basisSuffix().MatchString(value) { // otherwise it says that there is none
			s.Next = basisSuffix().ReplaceAllString(value, "")
		}
	case "Interruption":
		for _, cause := range schemas.Cause("").Values() {
			if strings.HasPrefix(value, strings.ReplaceAll(cause, "_", " ")) {
				s.Cause = schemas.Cause(cause)
			}
		}
	case "Git":
		if commit := commitValue().FindStringSubmatch(value); commit != nil {
			s.Commit = commit[1]
		}
	}
}

// Open reads a file that the user has named, wherever it lies. It returns nil unless that holds a recovery note.
func Open(ws host.Workspace, path string) *Note {
	content, err := files.Read(filepath.Dir(path), path)
	if note := newNote(ws.Rel(path), Handoff, content); err == nil && note.Saved != nil {
		return &note
	}
	return nil
}
