package cursor

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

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
		f.noteProject(filepath.Join(projects, project.Name(), transcriptsFolder), slug)
	}
}

func (f *finder) noteProject(folder, slug string) {
	entries := f.ReadDir(folder)
	if !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return f.scope.AdmitsID(entry.Name()) }) {
		return
	}
	for _, entry := range entries {
		id := strings.TrimSuffix(strings.TrimSuffix(entry.Name(), ".jsonl"), ".txt")
		path := filepath.Join(folder, entry.Name())
		if entry.IsDir() {
			path = filepath.Join(path, id+".jsonl")
			for child := range childTranscripts(path) { // it can also be filed as a chat of its own
				f.children[child] = true
			}
		}
		if history.ValidID(id) && f.scope.AdmitsID(id) && editor.Written(path).After(kit.Later(f.scope.Since, editor.Written(f.transcripts[id].path))) {
			f.transcripts[id] = transcript{path: path, slug: slug}
		}
	}
}

// addTranscripts lists the transcripts that no store's chat has taken.
func (f *finder) addTranscripts() {
	for id, file := range f.transcripts {
		if dir := f.folderOf(file); !f.children[id] && (len(f.scope.Roots) == 0 || dir != "" && f.scope.AdmitsDir(dir)) {
			f.addTranscript(id, file.path, dir)
		}
	}
}

func (f *finder) addTranscript(id, path, dir string) {
	f.Sessions = append(f.Sessions, history.Session{Client: client, ID: id, Path: path, Dir: dir, Modified: editor.Written(path)})
}

// addLooseTranscript lists a file that was named by its path, wherever it lies.
func (f *finder) addLooseTranscript(path string) {
	file := transcript{path: path}
	if project := projectOf(path); project != "" {
		file.slug = strings.ToLower(filepath.Base(project))
	}
	id := kit.Stem(path)
	if !history.ValidID(id) {
		id = "transcript"
	}
	dir := f.folderOf(file)
	if dir == "" { // it has lost its project's name, or never had one
		const mostRecords = 2000
		dir = mentionsIn(f.ctx, path, mostRecords).Folder(f.home)
	}
	f.addTranscript(id, path, dir)
}

// mentionsIn returns the folders that the calls in a transcript's first records name.
func mentionsIn(ctx context.Context, path string, records int) (mentions editor.Mentions) {
	scanTranscript(ctx, path, func(number int, record jsonl.Value) bool {
		for block := range record.Get("message", "content").Items() {
			name, arguments := unwrapCall(block.Get("name").Text(), block.Get("input"))
			call := callOf("", name, arguments)
			call.Dir = cmp.Or(call.Dir, editor.CleanPath(arguments.Get("target_directory").Text()))
			mentions.Add(call)
		}
		return number < records
	})
	return mentions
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
	const mostRecords = 40
	for _, named := range slices.Concat(mentionsIn(f.ctx, file.path, mostRecords), f.scope.Roots) {
		if folder := ancestorWithSlug(files.CleanPath(named), file.slug); folder != "" {
			return folder
		}
	}
	if f.home.Foreign {
		return ""
	}
	return searchDisk(file.slug)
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
	folder := filepath.Dir(parent)
	if filepath.Base(folder) != kit.Stem(parent) {
		folder = filepath.Join(folder, kit.Stem(parent)) // the older, flat layout
	}
	children := map[string]string{}
	for _, path := range kit.Glob(folder, "subagents/*.jsonl") {
		children[kit.Stem(path)] = path
	}
	return children
}
