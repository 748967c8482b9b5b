package claudecode

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
	"mcp-recover/evidence/internal/textfile"
	"mcp-recover/schemas"
)

var promptLog = sourcekit.PromptLog{
	Client:  schemas.ClientClaudeCode,
	Session: "sessionId", Dir: "project", Text: "display", Time: "timestamp",
	ReadTime: sourcekit.Millis,
	Commands: []string{"/", "!"},
}

func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	projects := filepath.Join(s.root, "projects")
	listing := history.Listing{Root: projects, Installed: sourcekit.Installed(s.root)}
	if !listing.Installed {
		return listing
	}
	for _, folder := range listing.ReadDir(projects) {
		if !folder.Type().IsRegular() && mayHold(folder.Name(), scope.Roots) && ctx.Err() == nil {
			s.findIn(ctx, filepath.Join(projects, folder.Name()), scope, &listing)
		}
	}
	listing.Sessions = mergeByID(listing.Sessions)
	if len(listing.Sessions) == 0 {
		listing.Sessions = promptLog.Sessions(ctx, filepath.Join(s.root, "history.jsonl"), scope)
	}
	return listing
}

// mayHold judges from a project folder's name whether it can be in, under or above a root.
func mayHold(folder string, roots []string) bool {
	stem := func(name string) string {
		name = strings.ToLower(strings.TrimSuffix(name, "-")) + "-"
		return name[:min(len(name), maxFolderName)]
	}
	folder = stem(folder)
	return len(roots) == 0 || slices.ContainsFunc(roots, func(root string) bool {
		root = stem(FolderName(root))
		return strings.HasPrefix(root, folder) || strings.HasPrefix(folder, root)
	})
}

func (s source) findIn(ctx context.Context, folder string, scope history.Scope, listing *history.Listing) {
	for _, entry := range listing.ReadDir(folder) {
		id, isTranscript := strings.CutSuffix(entry.Name(), ".jsonl")
		if !isTranscript || strings.HasPrefix(id, "agent-") || !history.ValidID(id) || !scope.AdmitsID(id) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		if entry.Type()&fs.ModeSymlink != 0 {
			if _, err := textfile.Confine(s.root, path); err != nil {
				listing.Problems = append(listing.Problems, sourcekit.Problem(path, err))
				continue
			}
		}
		dir, problems := launchFolder(ctx, path)
		info, err := os.Stat(path)
		if dir == "" || err != nil {
			listing.Problems = append(listing.Problems, problems...)
		} else if scope.AdmitsDir(dir) {
			session := newSession(id, path, dir)
			session.Modified = info.ModTime()
			listing.Sessions = append(listing.Sessions, session)
		}
	}
}

func launchFolder(ctx context.Context, path string) (dir string, problems []string) {
	start, _ := jsonl.Start(path, 4096)
	if dir = jsonl.Peek(start, "cwd"); dir != "" && FolderName(dir) == filepath.Base(filepath.Dir(path)) {
		return dir, nil
	}
	_, dir, problems = firstRecord(ctx, path)
	return dir, problems
}

// mergeByID makes one session of files that share an id. The oldest file is the transcript.
func mergeByID(sessions []history.Session) []history.Session {
	slices.SortFunc(sessions, func(a, b history.Session) int { return a.Modified.Compare(b.Modified) })
	var merged []history.Session
	places := map[string]int{}
	for _, session := range sessions {
		if at, seen := places[session.ID]; seen {
			merged[at].Parts, merged[at].Modified = append(merged[at].Parts, session.Path), session.Modified
			continue
		}
		places[session.ID] = len(merged)
		merged = append(merged, session)
	}
	return merged
}
