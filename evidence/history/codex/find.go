package codex

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
)

// rollout is one file, as its name describes it.
type rollout struct {
	path, name string
	thread     string
	own        string // the last id in the name; after a rewind it differs from thread
}

func parseName(dir, file string) (rollout, bool) {
	const prefix = "rollout-2006-01-02T15-04-05-"
	name, ok := strings.CutSuffix(strings.TrimSuffix(file, ".zst"), ".jsonl")
	if !ok || !strings.HasPrefix(name, "rollout-") || len(name) <= len(prefix) {
		return rollout{}, false
	}
	ids := name[len(prefix):]
	thread, _, _ := strings.Cut(ids, "_")
	return rollout{dir + string(filepath.Separator) + file, name, thread, ids[strings.LastIndex(ids, "_")+1:]}, history.ValidID(thread)
}

// rollouts lists every rollout, oldest name first. A plain file hides its compressed twin.
func (s source) rollouts(listing *history.Listing) []rollout {
	var found []rollout
	var walk func(dir string, depth int)
	walk = func(dir string, depth int) {
		for _, entry := range listing.ReadDir(dir) {
			if entry.IsDir() && depth > 0 {
				walk(filepath.Join(dir, entry.Name()), depth-1)
			} else if file, ok := parseName(dir, entry.Name()); ok && entry.Type()&fs.ModeSymlink == 0 {
				found = append(found, file)
			}
		}
	}
	walk(filepath.Join(s.root, "sessions"), 3)
	walk(filepath.Join(s.root, "archived_sessions"), 0)
	slices.SortStableFunc(found, func(a, b rollout) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(found, func(a, b rollout) bool { return a.name == b.name })
}

func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	listing := history.Listing{Root: filepath.Join(s.root, "sessions"), Installed: sourcekit.Installed(s.root)}
	if !listing.Installed {
		return listing
	}
	files := slices.DeleteFunc(s.rollouts(&listing), func(file rollout) bool { return !scope.AdmitsID(file.thread) })
	places := map[string]int{}
	for i, head := range readHeads(ctx, files, scope) {
		listing.Problems = append(listing.Problems, head.problems...)
		if head.modified.IsZero() {
			continue
		}
		session := newSession(files[i].thread, files[i].path, head.dir)
		session.Modified = head.modified
		if at, rewound := places[session.ID]; rewound {
			listing.Sessions[at] = session
		} else {
			places[session.ID] = len(listing.Sessions)
			listing.Sessions = append(listing.Sessions, session)
		}
	}
	if len(files) == 0 && scope.IDPrefix != "" {
		listing.Sessions = promptLog.Sessions(ctx, filepath.Join(s.root, "history.jsonl"), scope)
	}
	return listing
}

// head is what the start of a rollout shows. modified is set only for a thread in scope.
type head struct {
	dir      string
	modified time.Time
	problems []string
}

// readHeads opens every file, since no folder or name tells a rollout's project.
func readHeads(ctx context.Context, files []rollout, scope history.Scope) []head {
	heads := make([]head, len(files))
	workers := min(runtime.GOMAXPROCS(0), 1+len(files)/64)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < len(files) && ctx.Err() == nil; i += workers {
				heads[i] = readHead(ctx, files[i].path, scope)
			}
		})
	}
	group.Wait()
	return heads
}

func readHead(ctx context.Context, path string, scope history.Scope) head {
	start, _ := jsonl.Start(path, 1024)
	found := head{dir: jsonl.Peek(start, "cwd")}
	if found.dir != "" && !scope.AdmitsDir(found.dir) {
		return head{}
	}
	// The fields that mark a child precede the instructions, which fill the rest of the line.
	if found.dir == "" || !bytes.Contains(start, []byte(`instructions"`)) || bytes.Contains(start, []byte("subagent")) {
		meta, problems := readMeta(ctx, path)
		if meta.dir == "" && len(start) > 0 && len(problems) == 0 {
			problems = []string{path + ": no session record at its start"}
		}
		if found.dir = meta.dir; meta.dir == "" {
			return head{problems: problems}
		}
		if meta.isChild || !scope.AdmitsDir(meta.dir) {
			return head{}
		}
	}
	if info, err := os.Stat(path); err == nil {
		found.modified = info.ModTime()
	}
	return found
}
