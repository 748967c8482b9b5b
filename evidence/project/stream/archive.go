package stream

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const maxNameLength = 50

// isArchivedStatus reports whether a save with this status moves a stream to done/.
func isArchivedStatus(status string) bool {
	return status == string(schemas.StreamDone) || status == string(schemas.StreamParked)
}

// isFinished is true of a stream that is done, or lies in the archive and is not parked.
func (f File) isFinished(doc document) bool {
	if f.Archived {
		return doc.status() != string(schemas.StreamParked)
	}
	return doc.status() == string(schemas.StreamDone)
}

// pathFor returns where the stream belongs, live or archived.
func (f File) pathFor(archived bool) string {
	folder := f.store
	if archived {
		folder = filepath.Join(f.store, archiveFolder)
		if existing, ok := files.Find(f.store, archiveFolder); ok {
			folder = existing
		}
	}
	return filepath.Join(folder, fileName(f.Name))
}

// takenNames is a set of stream names in lower case, since file systems may ignore case.
type takenNames map[string]bool

func namesOf(files []File) takenNames {
	taken := takenNames{}
	for _, file := range files {
		taken[strings.ToLower(file.Name)] = true
	}
	return taken
}

// datedName takes a name for a stream whose own has gone to a later one:
// "auth-2026-03-01" by the day of its last save, then "auth-2026-03-01-2".
func (t takenNames) datedName(file File, doc document) string {
	saved, _ := doc.savedAt()
	if saved.IsZero() {
		saved = file.modified
	}
	day := "-" + saved.UTC().Format(time.DateOnly)
	suffix := day
	for count := 2; ; count++ {
		name := file.Name[:min(len(file.Name), maxNameLength-len(suffix))] + suffix
		if !t[strings.ToLower(name)] {
			t[strings.ToLower(name)] = true
			return name
		}
		suffix = fmt.Sprintf("%s-%d", day, count)
	}
}

var dateSuffix = text.Regexp(`-\d{4}-\d\d-\d\d(?:-\d+)?$`)

// isNameOf reports whether name is the one in a stream's header, or a dated form of it.
func isNameOf(name, inHeader string) bool {
	name = strings.ToLower(name)
	inHeader = strings.ToLower(inHeader)
	stem := dateSuffix().ReplaceAllString(name, "")
	wasCut := stem != name && len(name) == maxNameLength
	return name == inHeader || stem == inHeader || wasCut && strings.HasPrefix(inHeader, stem)
}

// nameHidden gives a dated name to each archived stream that an earlier one
// in the list, of the same project and name, would hide. No file is renamed.
func nameHidden(root string, list []File) {
	type key struct{ project, name string }
	taken := namesOf(list)
	seen := map[key]bool{}
	for i, file := range list {
		if seen[key{file.project, file.Name}] && file.Archived {
			content, _ := files.Read(root, file.path) // loading it names the fault
			list[i].Name = taken.datedName(file, parse(content.Text))
			list[i].hidden = true
		}
		seen[key{file.project, file.Name}] = true
	}
}
