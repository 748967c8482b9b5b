package copilotcli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
	"mcp-recover/evidence/internal/textfile"
)

func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	listing := history.Listing{Root: s.states(), Installed: sourcekit.Installed(s.root)}
	if !listing.Installed {
		return listing
	}
	found := map[string]bool{}
	// A folder sorts before the flat file of the same id, which it replaces.
	for _, entry := range listing.ReadDir(listing.Root) {
		id, isFlat := strings.CutSuffix(entry.Name(), ".jsonl")
		if ctx.Err() != nil || !history.ValidID(id) || !scope.AdmitsID(id) || found[id] || isFlat == entry.IsDir() {
			continue
		}
		session := newSession(id, filepath.Join(listing.Root, entry.Name()), "")
		if !isFlat {
			session.Dir = launchFolder(filepath.Join(session.Path, "workspace.yaml"))
			session.Path = filepath.Join(session.Path, logName)
		}
		if session.Dir == "" || scope.AdmitsDir(session.Dir) {
			found[id] = admit(ctx, session, scope, &listing)
		}
	}
	return listing
}

// admit lists a session if it is in scope, and reports whether its log exists.
func admit(ctx context.Context, session history.Session, scope history.Scope, listing *history.Listing) bool {
	info, err := os.Lstat(session.Path)
	if err == nil && !info.Mode().IsRegular() {
		err = textfile.ErrNotRegular
	}
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			listing.Problems = append(listing.Problems, sourcekit.Problem(session.Path, err))
		}
		return false
	}
	if session.Dir == "" {
		var problems []string
		if _, session.Dir, problems = readStart(ctx, session.Path); session.Dir == "" {
			listing.Problems = append(listing.Problems, problems...)
		}
	}
	if session.Modified = info.ModTime(); scope.AdmitsDir(session.Dir) {
		listing.Sessions = append(listing.Sessions, session)
	}
	return true
}

// launchFolder reads cwd from workspace.yaml. Only a value that is more than a
// plain one-line path is worth the YAML parser's time.
func launchFolder(path string) string {
	start, _ := jsonl.Start(path, 4096)
	_, rest, _ := strings.Cut("\n"+string(start), "\ncwd: ")
	value, rest, whole := strings.Cut(rest, "\n")
	if !whole {
		return ""
	}
	if !strings.ContainsAny(value, `"'>|#`) && !strings.HasPrefix(rest, " ") {
		return strings.TrimSpace(value)
	}
	var workspace struct {
		Cwd string `yaml:"cwd"`
	}
	_ = yaml.Unmarshal(start, &workspace) // on failure the log itself is asked
	return workspace.Cwd
}

func trustedFolder(data jsonl.Value) string {
	if !data.Get("infoType").Is("folder_trust") {
		return ""
	}
	dir, _, _ := strings.Cut(strings.TrimPrefix(data.Get("message").Text(), "Folder "), " has been added")
	return dir
}
