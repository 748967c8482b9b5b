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
	store    string // the folder with the live streams
	project  string // the folder that its paths start from
	modified time.Time
	hidden   bool // a later stream has the name in its path, so Name is a dated one
}

// Store is a workspace's streams.
type Store struct {
	Files []File // the nearest folder's first, live before archived, newest first
	ws    host.Workspace
	taken map[string]bool // their names in lower case, since file systems may ignore case
}

// Open lists the streams. An archived one that another of its project and name would hide gets a dated name.
func Open(ws host.Workspace) Store {
	s := Store{ws: ws, taken: map[string]bool{}}
	for _, project := range ws.Folders() {
		for _, archived := range []bool{false, true} {
			session, _ := files.Find(project, sessionFolder)
			found := slices.Concat(s.filesIn(project, session, archived), s.filesIn(project, project, archived))
			slices.SortStableFunc(found, func(a, b File) int { return b.modified.Compare(a.modified) })
			s.Files = append(s.Files, found...)
		}
	}
	seen := map[string]bool{}
	for i, file := range s.Files {
		key := filepath.Join(file.project, file.Name)
		if seen[key] && file.Archived {
			content, _ := files.Read(ws.Root, file.path) // loading it names the fault
			s.Files[i] = s.dated(file, parse(content.Text))
		}
		seen[key] = true
	}
	return s
}

func (s Store) filesIn(project, store string, archived bool) []File {
	folder := store
	if archived && store != "" {
		folder, _ = files.Find(store, archiveFolder)
	}
	if folder == "" {
		return nil
	}
	entries, _ := files.ReadDir(s.ws.Root, folder)
	var found []File
	for _, entry := range entries {
		match := filePattern().FindStringSubmatch(strings.TrimSpace(entry.Name()))
		if match == nil {
			continue
		}
		if info, err := entry.Info(); err == nil {
			name := cmp.Or(match[1], Default)
			found = append(found, File{Name: name, Archived: archived, path: filepath.Join(folder, entry.Name()), store: store, project: project, modified: info.ModTime()})
			s.taken[strings.ToLower(name)] = true
		}
	}
	return found
}

// dated renames a stream whose name has gone to a later one: "auth-2026-03-01"
// by the day of its last save, then "auth-2026-03-01-2". No file is moved.
func (s Store) dated(file File, doc document) File {
	saved, _ := doc.savedAt()
	date := "-" + cmp.Or(saved, file.modified).UTC().Format(time.DateOnly)
	suffix := date
	for count := 2; !file.hidden; count++ {
		if name := withSuffix(file.Name, suffix); !s.taken[strings.ToLower(name)] {
			s.taken[strings.ToLower(name)] = true
			file.Name = name
			file.hidden = true
		}
		suffix = fmt.Sprintf("%s-%d", date, count)
	}
	return file
}

func withSuffix(name, suffix string) string {
	return name[:min(len(name), max(maxNameLength-len(suffix), 0))] + suffix
}

var dateSuffix = text.Regexp(`-\d{4}-\d\d-\d\d(?:-\d+)?$`)

// isNameOf reports whether name is the one in a stream's header, or a dated form of it.
func isNameOf(name, inHeader string) bool {
	return strings.EqualFold(name, inHeader) || strings.EqualFold(name, withSuffix(inHeader, dateSuffix().FindString(name)))
}

// Candidates returns the streams that a request may mean. One name gives one
// at most. No name gives the nearest project's live streams, and its archived
// ones too if they are allowed or are all there is.
func (s Store) Candidates(name string, allowArchived bool) []File {
	if name != "" {
		found := inFront(keep(s.Files, func(f File) bool { return strings.EqualFold(f.Name, name) }), func(f File) bool { return f.Name == name })
		return found[:min(len(found), 1)]
	}
	found := keep(s.Distinct(), func(f File) bool { return f.Name != baseline && (allowArchived || !f.Archived) })
	if found == nil {
		found = s.Distinct()
	}
	return keep(found, func(f File) bool { return f.project == found[0].project })
}

// Distinct returns the one file that each name leads to.
func (s Store) Distinct() []File {
	seen := map[string]bool{}
	return keep(s.Files, func(file File) bool {
		isFirst := !seen[file.Name]
		seen[file.Name] = true
		return isFirst
	})
}

// placeForNew puts a stream beside the nearest ones, else in the nearest session folder, else in a new one.
func (s Store) placeForNew(name string) File {
	if len(s.Files) > 0 {
		return File{Name: name, project: s.Files[0].project, store: s.Files[0].store}
	}
	for _, project := range s.ws.Folders() {
		if store, ok := files.Find(project, sessionFolder); ok {
			return File{Name: name, project: project, store: store}
		}
	}
	return File{Name: name, project: s.ws.Dir, store: filepath.Join(s.ws.Dir, sessionFolder)}
}

// CheckIndex names an INDEX.md that cannot be read, and active rows that have no stream behind them.
func (s Store) CheckIndex(remarks *host.Remarks) {
	for _, index := range readIndexes(s.ws.Root, s.placeForNew(Default).project) {
		if index.err != nil {
			remarks.Skip(s.ws.Rel(index.path), index.err)
		}
		var orphans []string
		for key, row := range index.rows {
			if row.active && key != "" && !s.taken[key] {
				orphans = append(orphans, row.name())
			}
		}
		if slices.Sort(orphans); orphans != nil {
			remarks.Add(host.Remark{Kind: host.IndexOrphans, Path: s.ws.Rel(index.path), Found: text.FirstWords(strings.Join(orphans, ", "), 200)})
		}
	}
}

// Describe returns the headers of the first streams, those that INDEX.md calls active in front.
func (s Store) Describe(list []File, remarks *host.Remarks) []schemas.StreamEntry {
	indexes := readIndexes(s.ws.Root, s.placeForNew(Default).project)
	list = inFront(list, func(file File) bool { return indexOf(indexes, file.Name).rowOf(file.Name).active && !file.Archived })
	remarks.AddIf(len(list) > maxListed, host.Remark{Kind: host.StreamsUnlisted, Count: len(list) - maxListed})
	var entries []schemas.StreamEntry
	for _, file := range list[:min(len(list), maxListed)] {
		content, _ := s.ws.Read(file.path, remarks)
		doc := parse(content.Text)
		saved, _ := doc.savedAt()
		entries = append(entries, schemas.StreamEntry{
			Name: file.Name, Archived: file.Archived, Status: text.Clip(string(doc.status()), 40),
			Saved: schemas.Timestamp(saved), Focus: text.Clip(doc.header["focus"], maxIndexFocus),
		})
	}
	return entries
}

// archives reports whether a save with this status moves a stream to done/.
func archives(status schemas.StreamStatus) bool {
	return status == schemas.StreamDone || status == schemas.StreamParked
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

// keep returns the items that are wanted, or nil.
func keep[T any](list []T, wanted func(T) bool) []T {
	var kept []T
	for _, item := range list {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// inFront moves the items that are wanted to the front, and keeps the order otherwise.
func inFront[T any](list []T, wanted func(T) bool) []T {
	return append(keep(list, wanted), slices.DeleteFunc(slices.Clone(list), wanted)...)
}
