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

// slugOf spells a folder as Cursor names a project: /home/me/my_app gives home-me-my-app.
// It is in lower case here, since a drive's letter comes in either.
func slugOf(folder string) string {
	words := strings.FieldsFunc(kit.Slug(folder), func(char rune) bool { return char == '-' })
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
		if project.IsDir() && mayBeInScope && f.ctx.Err() == nil {
			f.noteProject(filepath.Join(projects, project.Name(), transcriptsFolder))
		}
	}
}

func (f *finder) noteProject(folder string) {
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
		if history.ValidID(id) && f.scope.AdmitsID(id) && editor.Written(path).After(kit.Later(f.scope.Since, editor.Written(f.transcripts[id]))) {
			f.transcripts[id] = path
		}
	}
}

// addLooseTranscript lists a file that was named by its path, wherever it lies.
func (f *finder) addLooseTranscript(path string) {
	id := kit.Stem(path)
	if !history.ValidID(id) {
		id = "transcript"
	}
	dir := f.folderOf(path)
	if dir == "" { // it has lost its project's name, or never had one
		const mostRecords = 2000
		dir = mentionsIn(f.ctx, path, mostRecords).Folder(f.home)
	}
	f.Sessions = append(f.Sessions, history.Session{Client: client, ID: id, Path: path, Dir: dir, Modified: editor.Written(path)})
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
func (f *finder) folderOf(transcript string) string {
	if projectOf(transcript) == "" {
		return ""
	}
	slug := strings.ToLower(filepath.Base(projectOf(transcript)))
	const mostRecords = 40
	for _, named := range slices.Concat(mentionsIn(f.ctx, transcript, mostRecords), f.scope.Roots) {
		if folder := ancestorWithSlug(files.CleanPath(named), slug); folder != "" {
			return folder
		}
	}
	top := "/"
	if drive, _, _ := strings.Cut(slug, "-"); runtime.GOOS == "windows" {
		top = drive + ":/"
	}
	if f.home.Foreign || len(top) > len("c:/") || !kit.Installed(top) {
		return ""
	}
	return searchUnder(files.CleanPath(top), slug)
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

// searchUnder returns a folder of this machine that has a slug, or "".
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
