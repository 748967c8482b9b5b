package kit

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
)

// Search is one call of Source.Find, as a reader's List sees it.
type Search struct {
	history.Listing
	Scope history.Scope
	// Elsewhere takes the folders whose sessions List knows, without opening them, to be launched out of scope.
	Elsewhere []string
	// Dirs takes the launch folder of the sessions in a folder, where their files do not name it.
	Dirs map[string]string
	// PromptLogs takes the logs that are asked if no transcript is in scope.
	PromptLogs []PromptFile

	ctx   context.Context
	root  string // no link may lead out of it
	added []look
}

// Add lists sessions that the reader has from a database or an index, if they are in scope or subagents. Each has its Path.
func (s *Search) Add(headers ...Header) {
	for _, header := range headers {
		if history.ValidID(header.ID) && (header.Parent != "" || s.Scope.AdmitsID(header.ID) && s.Scope.AdmitsDir(header.Dir)) {
			s.added = append(s.added, look{Header: new(header)})
		}
	}
}

// Enter begins the search of a client's folder, whose history lies in the named
// subfolder, and reports whether it is there. The first is the Listing's Root.
func (s *Search) Enter(root, subfolder string) bool {
	if s.Root == "" {
		s.Root = filepath.Join(root, subfolder)
	}
	s.root = root
	isThere := Installed(root)
	s.Installed = s.Installed || isThere
	return isThere
}

// Context is that of the search, for a reader that asks an index.
func (s *Search) Context() context.Context { return s.ctx }

// Named keeps the files whose paths could hold the id that is sought.
func (s *Search) Named(paths []string) []string {
	return slices.DeleteFunc(paths, func(file string) bool { return !strings.Contains(file, s.Scope.IDPrefix) })
}

// Glob returns what matches a pattern with slashes under a folder, in order. "**" stands for up
// to four folders. A folder that cannot be listed, and a link that leads out of the root, are reported.
func (s *Search) Glob(folder, pattern string) []string {
	const mostFolders = 4
	return s.glob(nil, folder, strings.Split(pattern, "/"), mostFolders)
}

// Glob is Search.Glob outside a search: links stay within the folder, and nothing is reported.
func Glob(folder, pattern string) []string {
	return (&Search{ctx: context.Background(), root: folder}).Glob(folder, pattern)
}

func (s *Search) glob(found []string, folder string, pattern []string, depth int) []string {
	if s.ctx.Err() != nil {
		return found
	}
	isDeep := pattern[0] == "**"
	wanted := pattern
	if isDeep {
		wanted = pattern[1:]
	}
	for _, entry := range s.entries(folder, pattern[0]) {
		file := folder + string(filepath.Separator) + entry.Name()
		matches, _ := path.Match(wanted[0], entry.Name())
		switch {
		case isDeep && entry.IsDir() && depth > 0:
			found = s.glob(found, file, pattern, depth-1)
		case !matches, !s.staysInside(file, entry):
		case len(wanted) == 1:
			found = append(found, file)
		case !entry.Type().IsRegular():
			found = s.glob(found, file, wanted[1:], depth)
		}
	}
	return found
}

// entries lists no folder for a name that is spelled out.
func (s *Search) entries(folder, pattern string) []fs.DirEntry {
	if strings.ContainsAny(pattern, "*[") {
		return s.ReadDir(folder)
	}
	info, err := os.Lstat(filepath.Join(folder, pattern))
	if err != nil {
		s.Problem(filepath.Join(folder, pattern), err)
		return nil
	}
	return []fs.DirEntry{fs.FileInfoToDirEntry(info)}
}

func (s *Search) staysInside(file string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return true
	}
	_, err := files.Confine(s.root, file)
	s.Problem(file, err)
	return err == nil
}

// Stem returns a file's name without its extension.
func Stem(file string) string { return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) }

// InspectAll calls inspect for each item, on several cores if there are many,
// and returns the results in order. Those after a cancellation are zero.
func InspectAll[Item, Result any](ctx context.Context, items []Item, inspect func(Item) Result) []Result {
	const itemsPerWorker = 64
	results := make([]Result, len(items))
	workers := min(runtime.GOMAXPROCS(0), 1+len(items)/itemsPerWorker)
	var taken atomic.Int64 // a worker that waits for a core or a disk then holds up no item but its own
	work := func() {
		for i := int(taken.Add(1)) - 1; i < len(items) && ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
			results[i] = inspect(items[i])
		}
	}
	var helpers sync.WaitGroup
	for range workers - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	return results
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
