package stream

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	// Default is the name of the stream in CONTEXT-llm.md.
	Default  = "default"
	baseline = "baseline" // written by create-context; it describes sources, not work

	sessionFolder = ".context/session"
	archiveFolder = "done"

	maxNameLength = 50
	maxListed     = 20 // of the streams that are opened to describe them
)

var (
	validName   = text.Regexp(`^[a-zA-Z0-9_-]{1,50}$`)
	filePattern = text.Regexp(`(?i)^CONTEXT-(?:([\w-]{1,50})-)?llm\.md$`)
)

// CheckName refuses a name that is not a stream's, and so could name a path.
func CheckName(name string) error {
	if name != "" && !validName().MatchString(name) {
		return fmt.Errorf("stream: %.60q may hold only letters, digits, - and _, at most 50", name)
	}
	return nil
}

// File is a stream on disk.
type File struct {
	Name     string
	Archived bool

	path     string
	store    string // the folder with the live streams and INDEX.md
	project  string // the folder that its paths start from
	modified time.Time
	hidden   bool // a later stream has the name in its path, so Name is a dated one
}

// List returns a workspace's streams: the nearest folder's first, live before archived, newest first.
func List(ws host.Workspace) []File {
	var all []File
	for _, project := range ws.Folders() {
		stores := []string{project}
		if session, ok := files.Find(project, sessionFolder); ok {
			stores = []string{session, project}
		}
		var live, archived []File
		for _, store := range stores {
			live = append(live, filesIn(ws.Root, store, File{store: store, project: project})...)
			if done, ok := files.Find(store, archiveFolder); ok {
				archived = append(archived, filesIn(ws.Root, done, File{store: store, project: project, Archived: true})...)
			}
		}
		for _, group := range [][]File{live, archived} {
			slices.SortStableFunc(group, func(a, b File) int { return b.modified.Compare(a.modified) })
			all = append(all, group...)
		}
	}
	nameHidden(ws.Root, all)
	return all
}

// filesIn returns a folder's streams, each a completed copy of file.
func filesIn(root, folder string, file File) []File {
	entries, _ := files.ReadDir(root, folder)
	var found []File
	for _, entry := range entries {
		match := filePattern().FindStringSubmatch(strings.TrimSpace(entry.Name()))
		if match == nil {
			continue
		}
		if info, err := entry.Info(); err == nil {
			file.Name = cmp.Or(match[1], Default)
			file.path = filepath.Join(folder, entry.Name())
			file.modified = info.ModTime()
			found = append(found, file)
		}
	}
	return found
}

// Candidates returns the streams that a request may mean. One name gives one
// at most. No name gives the nearest project's live streams, and its archived
// ones too if they are allowed or are all there is.
func Candidates(list []File, name string, allowArchived bool) []File {
	if name != "" {
		found := preferring(keep(list, func(f File) bool { return strings.EqualFold(f.Name, name) }), func(f File) bool { return f.Name == name })
		return found[:min(len(found), 1)]
	}
	found := preferring(Distinct(list), func(f File) bool { return f.Name != baseline && (allowArchived || !f.Archived) })
	return keep(found, func(f File) bool { return f.project == found[0].project })
}

func keep[T any](list []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !wanted(item) })
}

// preferring keeps the files that are wanted, or all if none is.
func preferring(list []File, wanted func(File) bool) []File {
	if slices.ContainsFunc(list, wanted) {
		return keep(list, wanted)
	}
	return list
}

// inFront moves the items that are wanted to the front, and keeps the order otherwise.
func inFront[T any](list []T, wanted func(T) bool) []T {
	return append(keep(list, wanted), slices.DeleteFunc(slices.Clone(list), wanted)...)
}

// Distinct keeps the one file that each name leads to.
func Distinct(list []File) []File {
	seen := map[string]bool{}
	return keep(list, func(file File) bool {
		isFirst := !seen[file.Name]
		seen[file.Name] = true
		return isFirst
	})
}

// Describe returns the headers of the first streams, those that INDEX.md calls active in front.
func Describe(ws host.Workspace, list []File, notes *schemas.Notes) []schemas.StreamEntry {
	indexes := readIndexes(ws.Root, placeForNew(ws, list, Default).project)
	list = inFront(list, func(file File) bool { return indexes.of(file.Name).rowOf(file.Name).active && !file.Archived })
	if len(list) > maxListed {
		notes.Warn(fmt.Sprintf("%d older streams are not listed", len(list)-maxListed))
	}
	var entries []schemas.StreamEntry
	for _, file := range list[:min(len(list), maxListed)] {
		content, _ := ws.Read(file.path, notes)
		doc := parse(content.Text)
		saved, _ := doc.savedAt()
		entries = append(entries, schemas.StreamEntry{
			Name: file.Name, Archived: file.Archived, Status: text.Clip(doc.status(), 40),
			Saved: schemas.Timestamp(saved), Focus: text.Clip(doc.header["focus"], maxIndexFocus),
		})
	}
	return entries
}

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
	name := "CONTEXT-" + f.Name + "-llm.md"
	if f.Name == Default {
		name = "CONTEXT-llm.md"
	}
	if !archived {
		return filepath.Join(f.store, name)
	}
	existing, _ := files.Find(f.store, archiveFolder)
	return filepath.Join(cmp.Or(existing, filepath.Join(f.store, archiveFolder)), name)
}

// takenNames is a set of stream names in lower case, since file systems may ignore case.
type takenNames map[string]bool

func namesOf(list []File) takenNames {
	taken := takenNames{}
	for _, file := range list {
		taken[strings.ToLower(file.Name)] = true
	}
	return taken
}

// datedName takes a name for a stream whose own has gone to a later one:
// "auth-2026-03-01" by the day of its last save, then "auth-2026-03-01-2".
func (t takenNames) datedName(file File, doc document) string {
	saved, _ := doc.savedAt()
	day := "-" + cmp.Or(saved, file.modified).UTC().Format(time.DateOnly)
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
