package liveness

import (
	"context"
	"maps"
	"path"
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
	suspects := map[string]history.Process{}
	for _, file := range held {
		switch {
		case file.blocks():
			in.active = append(in.active, file.path+" is open for writing by "+label(file.holder))
		case file.byServer || file.kind == logFile:
			harmless[file.path] = true
		default:
			suspects[file.path] = file.holder
		}
		idle = append(idle, file.path+" by "+label(file.holder))
	}
	if len(in.active) > 0 {
		return
	}
	scanner := newScanner(in.Root, in.Dirty, slices.Collect(maps.Keys(suspects)))
	isIgnored := in.ignoredTest()
	file := scanner.changing(ctx, func(rel string, modified time.Time) bool {
		_, isSuspect := suspects[rel]
		return !isSuspect && (!modified.After(in.StoppedAt) || in.CallersFiles[rel] || harmless[rel] || isIgnored(rel))
	})
	switch holder, isSuspect := suspects[file]; {
	case isSuspect:
		in.active = append(in.active, file+" is being written by "+label(holder))
	case file != "":
		in.active = append(in.active, file+" is still changing")
	default:
		in.warn("these files are held open and do not block: ", idle)
	}
	if scanner.cut {
		in.warnings = append(in.warnings, "There are too many untracked files to watch them all for writes.")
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
