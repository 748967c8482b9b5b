package copilotcli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	listing := history.Listing{Root: s.states(), Installed: kit.Installed(s.root)}
	if !listing.Installed {
		return listing
	}
	var logs []sessionLog
	// A folder sorts before the flat file of the same id, which it replaces if it has a log.
	for _, entry := range listing.ReadDir(listing.Root) {
		id, isFlat := strings.CutSuffix(entry.Name(), ".jsonl")
		if history.ValidID(id) && scope.AdmitsID(id) && isFlat != entry.IsDir() {
			logs = append(logs, sessionLog{Session: newSession(id, filepath.Join(listing.Root, entry.Name()), ""), isFlat: isFlat})
		}
	}
	listed := map[string]bool{}
	for _, log := range kit.InspectAll(ctx, logs, func(log sessionLog) sessionLog { return inspect(ctx, log, scope) }) {
		listing.Problems = append(listing.Problems, log.problems...)
		if log.inScope && !listed[log.ID] {
			listed[log.ID] = true
			listing.Sessions = append(listing.Sessions, log.Session)
		}
	}
	return listing
}

// sessionLog is an entry of session-state/. inspect completes it.
type sessionLog struct {
	history.Session
	isFlat   bool
	inScope  bool
	problems []string
}

func inspect(ctx context.Context, log sessionLog, scope history.Scope) sessionLog {
	if !log.isFlat {
		log.Dir = launchFolder(filepath.Join(log.Path, "workspace.yaml"))
		log.Path = filepath.Join(log.Path, logName)
	}
	if log.Dir != "" && !scope.AdmitsDir(log.Dir) {
		return log
	}
	info, err := os.Lstat(log.Path)
	if err == nil && !info.Mode().IsRegular() {
		err = files.ErrNotRegular
	}
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			log.problems = []string{kit.Problem(log.Path, err)}
		}
		return log
	}
	if log.Dir == "" {
		_, dir, problems := readStart(ctx, log.Path)
		if dir == "" {
			log.problems = problems
		}
		log.Dir = dir
	}
	log.inScope = scope.AdmitsDir(log.Dir)
	if log.inScope {
		log.Modified = cmp.Or(kit.Dater(lastActivity).OfFile(log.Path), info.ModTime())
	}
	return log
}

// lastActivity passes over the shutdown, which comes whenever the user closes the window.
func lastActivity(edges *jsonl.Edges) time.Time {
	for record := range edges.Backward() {
		if at := record.Get("timestamp").Time(); !at.IsZero() && !record.Get("type").Is("session.shutdown") {
			return at
		}
	}
	return edges.FileTime()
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
