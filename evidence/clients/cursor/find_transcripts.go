package cursor

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

const transcriptsFolder = "agent-transcripts"

// transcript is a file in a project's agent-transcripts.
type transcript struct {
	path string
	slug string // the project's folder, as slugOf spells it
}

// slugOf spells a folder as Cursor names a project: /home/me/my_app gives home-me-my-app.
// It is in lower case here, since a drive's letter comes in either.
func slugOf(folder string) string {
	words := strings.FieldsFunc(folder, func(char rune) bool {
		isLetter := 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z'
		return !isLetter && (char < '0' || char > '9')
	})
	return strings.ToLower(strings.Join(words, "-"))
}

// beginsWith reports whether a slug may be that of a folder in or under another.
func beginsWith(slug, start string) bool {
	return start == "" || strings.HasPrefix(slug+"-", start+"-")
}

// noteTranscripts finds the transcripts of the projects whose names may be in scope.
func (f *finder) noteTranscripts(projects string) {
	for _, project := range f.ReadDir(projects) {
		slug := strings.ToLower(project.Name())
		mayBeInScope := len(f.scope.Roots) == 0 || slices.ContainsFunc(f.scope.Roots, func(root string) bool {
			return beginsWith(slug, slugOf(root)) || beginsWith(slugOf(root), slug)
		})
		if !project.IsDir() || !mayBeInScope || f.ctx.Err() != nil {
			continue
		}
		folder := filepath.Join(projects, project.Name(), transcriptsFolder)
		for _, entry := range f.ReadDir(folder) {
			id := strings.TrimSuffix(strings.TrimSuffix(entry.Name(), ".jsonl"), ".txt")
			file := transcript{path: filepath.Join(folder, entry.Name()), slug: slug}
			if entry.IsDir() {
				file.path = filepath.Join(file.path, id+".jsonl")
			}
			if !history.ValidID(id) || !f.scope.AdmitsID(id) {
				continue
			}
			other, seen := f.transcripts[id]
			if written := file.modified(); !written.IsZero() && (!seen || written.After(other.modified())) {
				f.transcripts[id] = file
			}
		}
	}
}

// modified is zero unless the transcript is a regular file.
func (t transcript) modified() time.Time {
	if info, err := os.Lstat(t.path); err == nil && info.Mode().IsRegular() {
		return info.ModTime()
	}
	return time.Time{}
}

// addTranscripts lists the transcripts that no store's chat has taken.
func (f *finder) addTranscripts() {
	for _, id := range slices.Sorted(maps.Keys(f.transcripts)) {
		file := f.transcripts[id]
		dir := f.folderOf(file)
		if len(f.scope.Roots) == 0 || dir != "" && f.scope.AdmitsDir(dir) {
			f.add(history.Session{Client: client, ID: id, Path: file.path, Dir: dir, Modified: file.modified()})
		}
	}
}

// addLooseTranscript lists a file that was named by its path, wherever it lies.
func (f *finder) addLooseTranscript(path string) {
	file := transcript{path: path}
	if project := projectOf(path); project != "" {
		file.slug = strings.ToLower(filepath.Base(project))
	}
	id := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if !history.ValidID(id) {
		id = "transcript"
	}
	f.add(history.Session{Client: client, ID: id, Path: path, Dir: f.folderOf(file), Modified: file.modified()})
}

// projectOf returns the project's folder that holds a transcript, or "" for one that was moved.
func projectOf(path string) string {
	project, _, found := strings.Cut(filepath.ToSlash(path), "/"+transcriptsFolder+"/")
	if !found {
		return ""
	}
	return filepath.FromSlash(project)
}

// folderOf returns the folder that a transcript's slug stands for, or "". Many
// folders share a slug, so the paths in its own calls are believed first.
func (f *finder) folderOf(file transcript) string {
	if file.slug == "" {
		return ""
	}
	const patience = 40
	var folder string
	scanTranscript(f.ctx, file.path, func(number int, record jsonl.Value) bool {
		for block := range record.Get("message", "content").Items() {
			if folder == "" {
				named := history.SubjectOf(block.Get("input"), "path", "file_path", "working_directory", "target_directory")
				folder = ancestorWithSlug(editor.CleanPath(named), file.slug)
			}
		}
		return folder == "" && number < patience
	})
	for _, root := range f.scope.Roots {
		if folder == "" {
			folder = ancestorWithSlug(files.CleanPath(root), file.slug)
		}
	}
	if folder == "" && !f.home.Foreign {
		folder = searchDisk(file.slug)
	}
	return folder
}

// ancestorWithSlug returns the outermost one, since a name of other scripts adds nothing to a slug.
func ancestorWithSlug(path, slug string) (found string) {
	for beginsWith(slugOf(path), slug) {
		if slugOf(path) == slug {
			found = path
		}
		parent := files.JoinPath(path, "..")
		if len(parent) >= len(path) {
			break
		}
		path = parent
	}
	return found
}

// searchDisk returns a folder of this machine that has a slug, or "".
func searchDisk(slug string) string {
	top := "/"
	if runtime.GOOS == "windows" {
		drive, _, _ := strings.Cut(slug, "-")
		top = drive + ":/"
		if len(drive) != 1 || !kit.Installed(top) {
			return ""
		}
	}
	return searchUnder(files.CleanPath(top), slug)
}

func searchUnder(folder, slug string) string {
	if slugOf(folder) == slug {
		return folder
	}
	entries, _ := os.ReadDir(filepath.FromSlash(folder))
	for _, entry := range entries {
		inner := files.JoinPath(folder, entry.Name())
		leadsOn := slugOf(entry.Name()) != "" && beginsWith(slug, slugOf(inner))
		if !leadsOn || entry.Type().IsRegular() {
			continue
		}
		if found := searchUnder(inner, slug); found != "" {
			return found
		}
	}
	return ""
}

// childTranscripts returns the files of a chat's subagents, by id.
func childTranscripts(parent string) map[string]string {
	id := strings.TrimSuffix(filepath.Base(parent), filepath.Ext(parent))
	folder := filepath.Dir(parent)
	if filepath.Base(folder) != id {
		folder = filepath.Join(folder, id) // the older, flat layout
	}
	entries, _ := files.ReadDir(filepath.Dir(parent), filepath.Join(folder, "subagents"))
	files := map[string]string{}
	for _, entry := range entries {
		if child, isLog := strings.CutSuffix(entry.Name(), ".jsonl"); isLog && entry.Type().IsRegular() {
			files[child] = filepath.Join(folder, "subagents", entry.Name())
		}
	}
	return files
}
