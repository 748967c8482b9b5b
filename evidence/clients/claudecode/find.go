package claudecode

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

var promptLog = kit.PromptLog{
	Client:   schemas.ClientClaudeCode,
	Session:  "sessionId",
	Dir:      "project",
	Text:     "display",
	Time:     "timestamp",
	ReadTime: kit.Millis,
	Commands: []string{"/", "!"},
}

// transcript is one file of a session. Listing a folder fills its first fields, and inspect the rest.
type transcript struct {
	id, path  string
	hasFolder bool // for its children

	ending
	dir      string // "" unless it is in scope
	problems []string
}

func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	projects := filepath.Join(s.root, "projects")
	listing := history.Listing{Root: projects, Installed: kit.Installed(s.root)}
	if !listing.Installed {
		return listing
	}
	var files []transcript
	filter := s.filterFor(scope.Roots)
	for _, folder := range listing.ReadDir(projects) {
		if !folder.Type().IsRegular() && filter.admits(folder.Name()) && ctx.Err() == nil {
			files = append(files, s.transcriptsIn(filepath.Join(projects, folder.Name()), scope, &listing)...)
		}
	}
	files = kit.InspectAll(ctx, files, func(file transcript) transcript { return inspect(ctx, file, scope) })
	for _, file := range files {
		listing.Problems = append(listing.Problems, file.problems...)
	}
	listing.Sessions = sessionsOf(slices.DeleteFunc(files, func(file transcript) bool { return file.dir == "" }))
	if len(listing.Sessions) == 0 {
		listing.Sessions = promptLog.Sessions(ctx, filepath.Join(s.root, "history.jsonl"), scope)
	}
	return listing
}

func (s source) transcriptsIn(folder string, scope history.Scope, listing *history.Listing) []transcript {
	var list []transcript
	subfolders := map[string]bool{}
	for _, entry := range listing.ReadDir(folder) { // sorted, so a session's folder comes before its file
		id, isTranscript := sessionOfFile(entry.Name())
		if entry.IsDir() {
			subfolders[entry.Name()] = true
		}
		if !isTranscript || !scope.AdmitsID(id) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		if entry.Type()&fs.ModeSymlink != 0 {
			if _, err := files.Confine(s.root, path); err != nil {
				listing.Problems = append(listing.Problems, kit.Problem(path, err))
				continue
			}
		}
		list = append(list, transcript{id: id, path: path, hasFolder: subfolders[id]})
	}
	return list
}

func sessionOfFile(name string) (id string, isTranscript bool) {
	id, isTranscript = strings.CutSuffix(name, ".jsonl")
	return id, isTranscript && !strings.HasPrefix(id, "agent-") && history.ValidID(id)
}

// inspect reads a transcript's start and, unless that puts it out of scope, its end.
func inspect(ctx context.Context, file transcript, scope history.Scope) transcript {
	edges, err := jsonl.OpenEdges(file.path, 4096)
	if err != nil {
		file.problems = []string{kit.Problem(file.path, err)}
		return file
	}
	defer edges.Close()
	folder := filepath.Base(filepath.Dir(file.path))
	dir := jsonl.Peek(edges.Start(), "cwd")
	isLaunchFolder := isFolderOf(folder, dir)
	if isLaunchFolder && !scope.AdmitsDir(dir) {
		return file
	}
	file.ending = readEnding(edges)
	if !isLaunchFolder { // the session was moved, its first record is long, or the folder has a chosen name
		dir = cmp.Or(launchFolderAbove(file.lastDir, folder), file.relocatedTo)
	}
	if dir == "" {
		first, problems := readOpening(ctx, file.path)
		if first.dir == "" {
			file.problems = problems
		}
		dir = first.dir
	}
	if dir == "" || !scope.AdmitsDir(dir) {
		return file
	}
	file.dir = dir
	file.unattended = file.unattended || bytes.Contains(edges.Start(), []byte(`:"<`+scheduledTag))
	if file.hasFolder {
		children := filepath.Join(strings.TrimSuffix(file.path, ".jsonl"), "subagents")
		file.at = kit.Dater(lastActivity).WithChildren(file.at, children)
	}
	return file
}

func (t transcript) asSession(id string) history.Session {
	return history.Session{
		Client:     schemas.ClientClaudeCode,
		ID:         id,
		Path:       t.path,
		Dir:        t.dir,
		Modified:   t.at,
		Resume:     "claude --resume " + id,
		Unattended: t.unattended,
	}
}

// sessionsOf makes one session of the files that share an id; the oldest is its
// transcript. A file that was continued in a listed session becomes a Part of that one.
func sessionsOf(files []transcript) []history.Session {
	slices.SortStableFunc(files, func(a, b transcript) int { return a.at.Compare(b.at) })
	sessions := make([]history.Session, 0, len(files))
	places := make(map[string]int, len(files))
	for _, file := range files {
		if at, seen := places[file.id]; seen {
			sessions[at].Parts = append(sessions[at].Parts, file.path)
			sessions[at].Modified = file.at
			continue
		}
		places[file.id] = len(sessions)
		sessions = append(sessions, file.asSession(file.id))
	}
	for _, file := range files {
		earlier := places[file.id]
		later, isListed := places[file.continuedIn]
		if isListed && later > earlier && sessions[earlier].ID != "" {
			sessions[later].Parts = slices.Concat(sessions[earlier].Parts, []string{sessions[earlier].Path}, sessions[later].Parts)
			sessions[earlier].ID = ""
		}
	}
	return slices.DeleteFunc(sessions, func(session history.Session) bool { return session.ID == "" })
}
