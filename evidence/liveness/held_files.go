package liveness

import (
	"context"
	"maps"
	"path"
	"slices"
	"time"

	"mcp-recover/evidence/history"
)

// judgeFiles finds activity in a file that a stranger holds open and that is source or tracked, or else in one that is really changing.
// A server's own log or database is none, even where it was committed.
func (in *inspection) judgeFiles(ctx context.Context, writers []Writer) {
	holders, harmless := in.holdersOf(writers)
	names := slices.Sorted(maps.Keys(holders))
	tracked := ask(in.Tracked, names)
	var held []history.Sign
	suspects := map[string]history.Process{}
	for _, name := range names {
		holder, kind := holders[name], kindOf(name)
		sign := history.Sign{Kind: history.HeldOpen, Name: holder.Name, PID: holder.PID, Subject: name}
		held = append(held, sign)
		byServer := kind != sourceFile && (in.isServer(holder) || in.listens(holder)) // sockets are slow to list, so they come last
		switch {
		case kind == sourceFile, slices.Contains(tracked, name) && (!byServer || kind == otherFile):
			in.Busy = append(in.Busy, sign)
		case byServer || kind == logFile:
			harmless[name] = true
		default:
			suspects[name] = holder
		}
	}
	if len(in.Busy) > 0 {
		return
	}
	scanner := newScanner(in.Root, in.Dirty, slices.Collect(maps.Keys(suspects)))
	isIgnored := in.ignoredTest()
	file := scanner.changing(ctx, func(rel string, modified time.Time) bool {
		_, isSuspect := suspects[rel]
		return !isSuspect && (!modified.After(in.StoppedAt) || in.CallersFiles[rel] || harmless[rel] || isIgnored(rel))
	})
	in.found.TooManyFiles = scanner.cut
	switch holder, isSuspect := suspects[file]; {
	case isSuspect:
		in.Busy = append(in.Busy, history.Sign{Kind: history.BeingWritten, Name: holder.Name, PID: holder.PID, Subject: file})
	case file != "":
		in.Busy = append(in.Busy, history.Sign{Kind: history.Changing, Subject: file})
	default:
		in.found.IdleFiles = held
	}
}

// holdersOf returns who holds each file open that git does not ignore. harmless holds the files of the caller, of editors and of the neighbours.
func (in *inspection) holdersOf(writers []Writer) (holders map[string]history.Process, harmless map[string]bool) {
	neighbours := map[string]bool{}
	for _, neighbour := range in.Neighbours {
		for _, file := range neighbour.Files {
			neighbours[file] = true
		}
	}
	holders, harmless = map[string]history.Process{}, maps.Clone(neighbours)
	for _, writer := range writers {
		holder, isListed := in.byPID[writer.PID]
		switch first, isHeld := holders[writer.Path]; {
		case !isListed || neighbours[writer.Path] || kindOf(writer.Path) == toolState:
		case in.isCallers(holder) || isEditor(holder):
			harmless[writer.Path] = true
		case !isHeld || in.isServer(first) && !in.isServer(holder): // of several holders, one that is no server decides
			holders[writer.Path] = holder
		}
	}
	for _, ignored := range ask(in.Ignored, slices.Sorted(maps.Keys(holders))) {
		delete(holders, ignored)
	}
	return holders, harmless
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
