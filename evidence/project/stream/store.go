package stream

import (
	"cmp"
	"fmt"
	"os"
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

func fileName(name string) string {
	if name == Default {
		return "CONTEXT-llm.md"
	}
	return "CONTEXT-" + name + "-llm.md"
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
		for _, files := range [][]File{live, archived} {
			slices.SortStableFunc(files, func(a, b File) int { return b.modified.Compare(a.modified) })
			all = append(all, files...)
		}
	}
	nameHidden(ws.Root, all)
	return all
}

func filesIn(root, folder string, file File) []File {
	entries, _ := files.ReadDir(root, folder)
	var files []File
	for _, entry := range entries {
		name := strings.TrimSpace(entry.Name())
		if len(name) < 8 || !strings.EqualFold(name[:8], "context-") {
			continue
		}
		file.path = filepath.Join(folder, entry.Name())
		if match := filePattern().FindStringSubmatch(name); match != nil {
			if info, err := os.Lstat(file.path); err == nil {
				file.Name = cmp.Or(match[1], Default)
				file.modified = info.ModTime()
				files = append(files, file)
			}
		}
	}
	return files
}

// Candidates returns the streams that a request may mean. One name gives one
// at most. No name gives the nearest project's live streams, and its archived
// ones too if they are allowed or are all there is.
func Candidates(files []File, name string, allowArchived bool) []File {
	if name != "" {
		for _, matches := range []func(File) bool{
			func(f File) bool { return f.Name == name },
			func(f File) bool { return strings.EqualFold(f.Name, name) },
		} {
			if at := slices.IndexFunc(files, matches); at >= 0 {
				return files[at : at+1]
			}
		}
		return nil
	}
	for _, wanted := range []func(File) bool{
		func(f File) bool { return f.Name != baseline && (allowArchived || !f.Archived) },
		func(File) bool { return true },
	} {
		var found []File
		for _, file := range Distinct(files) {
			if wanted(file) && (found == nil || file.project == found[0].project) {
				found = append(found, file)
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// Distinct keeps the one file that each name leads to.
func Distinct(files []File) []File {
	seen := map[string]bool{}
	var distinct []File
	for _, file := range files {
		if !seen[file.Name] {
			distinct = append(distinct, file)
		}
		seen[file.Name] = true
	}
	return distinct
}

// maxListed bounds how many streams are opened to describe them.
const maxListed = 20

// Describe returns the headers of the first streams, those that INDEX.md calls active in front.
func Describe(ws host.Workspace, list []File, notes *schemas.Notes) []schemas.StreamEntry {
	if len(list) == 0 {
		return nil
	}
	indexes := readIndexes(ws.Root, list[0].project)
	var listed, others []File
	for _, file := range list {
		if row, ok := indexes.of(file.Name).row(file.Name); ok && row.active && !file.Archived {
			listed = append(listed, file)
		} else {
			others = append(others, file)
		}
	}
	var entries []schemas.StreamEntry
	for i, file := range append(listed, others...) {
		if i == maxListed {
			notes.Warn(fmt.Sprintf("%d older streams are not listed", len(list)-maxListed))
			break
		}
		content, _ := files.Read(ws.Root, file.path) // loading it names the fault
		doc := parse(content.Text)
		saved, _ := doc.savedAt()
		entries = append(entries, schemas.StreamEntry{
			Name: file.Name, Archived: file.Archived, Status: text.Clip(doc.status(), 40),
			Saved: schemas.Timestamp(saved), Focus: text.Clip(doc.header["focus"], maxIndexFocus),
		})
	}
	return entries
}
