package liveness

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"mcp-recover/evidence/history"
)

// heldFile is a file that someone other than the caller or an editor holds open for writing.
type heldFile struct {
	path     string
	kind     fileKind
	holder   history.Process
	byServer bool
	tracked  bool
}

// blocks reports whether merely holding the file open is activity. A server's
// own log or database is not, even where it was committed.
func (f heldFile) blocks() bool {
	isServersOwn := f.byServer && (f.kind == logFile || f.kind == databaseFile)
	return f.kind == sourceFile || f.tracked && !isServersOwn
}

// judgeFiles makes activity of the held files that block or that a stranger is really changing, and a warning of the rest.
func (in *inspection) judgeFiles(ctx context.Context, writers []Writer) {
	held, harmless := in.heldFiles(writers)
	var idle []string
	suspects := map[string]heldFile{}
	for _, file := range held {
		if file.blocks() {
			in.active = append(in.active, file.path+" is open for writing by "+label(file.holder))
			continue
		}
		idle = append(idle, file.path+" by "+label(file.holder))
		if file.byServer || file.kind == logFile {
			harmless[file.path] = true
		} else {
			suspects[filepath.Join(in.Root, filepath.FromSlash(file.path))] = file
		}
	}
	if len(in.active) == 0 {
		if file, ok := suspects[rewritten(ctx, suspects)]; ok {
			in.active = append(in.active, file.path+" is being written by "+label(file.holder))
		}
	}
	if len(in.active) == 0 && in.Changing != nil {
		isIgnored := in.ignoredTest()
		if file := in.Changing(func(rel string) bool { return harmless[rel] || isIgnored(rel) }); file != "" {
			in.active = append(in.active, file+" is still changing")
		}
	}
	if len(in.active) == 0 {
		in.warn("these files are held open and do not block: ", idle)
	}
}

// heldFiles sorts the files that are open for writing. harmless holds those of the caller, of editors and of the neighbours.
func (in *inspection) heldFiles(writers []Writer) (held []heldFile, harmless map[string]bool) {
	harmless = map[string]bool{}
	for _, neighbour := range in.Neighbours {
		for _, file := range neighbour.Files {
			harmless[file] = true
		}
	}
	writers = slices.DeleteFunc(slices.Clone(writers), func(writer Writer) bool { return harmless[writer.Path] })
	byPath := map[string]heldFile{}
	servers := map[int]bool{}
	for _, writer := range writers {
		holder, known := in.table.byPID[writer.PID]
		kind := kindOf(writer.Path)
		if !known || kind == toolState {
			continue
		}
		if in.table.isCallers(holder) || isEditor(holder) {
			harmless[writer.Path] = true
			continue
		}
		if _, judged := servers[holder.PID]; !judged {
			servers[holder.PID] = in.table.isServer(holder)
		}
		// Of several holders, one that is no server decides.
		if first, seen := byPath[writer.Path]; !seen || first.byServer && !servers[holder.PID] {
			byPath[writer.Path] = heldFile{path: writer.Path, kind: kind, holder: holder, byServer: servers[holder.PID]}
		}
	}
	for _, ignored := range ask(in.Ignored, slices.Sorted(maps.Keys(byPath))) {
		delete(byPath, ignored)
	}
	names := slices.Sorted(maps.Keys(byPath))
	tracked := ask(in.Tracked, names)
	for _, name := range names {
		file := byPath[name]
		file.tracked = slices.Contains(tracked, name)
		// Sockets are slow to list, so they are asked about last.
		file.byServer = file.byServer || file.kind != sourceFile && in.table.listens(file.holder)
		held = append(held, file)
	}
	return held, harmless
}

// ask puts a question to git, if there is one to ask.
func ask(question func(paths []string) []string, paths []string) []string {
	if question == nil || len(paths) == 0 {
		return nil
	}
	return question(paths)
}

// rewritten returns one of the files, keyed by absolute path, that is written again within a moment, or "".
func rewritten(ctx context.Context, suspects map[string]heldFile) string {
	times := map[string]time.Time{}
	var newest time.Time
	for file := range suspects {
		if info, err := os.Lstat(file); err == nil && time.Since(info.ModTime()).Abs() < unsettledFor {
			times[file] = info.ModTime()
			newest = slices.MaxFunc([]time.Time{newest, info.ModTime()}, time.Time.Compare)
		}
	}
	return poll(ctx, newest, func() string {
		for file, modified := range times {
			if info, err := os.Lstat(file); err == nil && !info.ModTime().Equal(modified) {
				return file
			}
		}
		return ""
	})
}

// ignoredTest asks git about a file and its folders at once, so that a build
// which fills an ignored folder costs one question and not one for each file.
func (in *inspection) ignoredTest() func(rel string) bool {
	known := map[string]bool{}
	return func(rel string) bool {
		var unknown []string
		for at := rel; at != "." && at != "/"; at = path.Dir(at) {
			ignored, asked := known[at]
			if ignored {
				return true
			}
			if !asked {
				unknown = append(unknown, at)
			}
		}
		ignored := ask(in.Ignored, unknown)
		for _, at := range unknown {
			known[at] = slices.Contains(ignored, at)
		}
		return known[rel]
	}
}
