package droid

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// One thread can span several files. A fork or a rewind copies its parent's
// messages, while a manual compaction starts a file that has only the summary.

// part is the share of one file in a thread.
type part struct {
	header
	until time.Time // where the next file takes over; zero for the thread's own file
}

// maxAncestors bounds the files that are followed back.
const maxAncestors = 32

// partsOf returns the files to read, oldest first, and names the thread's bases in the report.
func (s source) partsOf(ctx context.Context, own header, report *history.Report) []part {
	parts := []part{{header: own}}
	for next := own; history.ValidID(next.parent); {
		if next.parent == own.id || slices.Contains(report.Bases, next.parent) {
			break
		}
		parent := s.findByID(ctx, next.parent, next.path)
		if parent.id == "" || len(report.Bases) == maxAncestors {
			if !next.isFork {
				history.AddOnce(&report.Inaccessible, "the turns of the earlier session that this one continues")
			}
			break
		}
		report.Bases = append(report.Bases, parent.id)
		// A copy begins when its parent does, so even one that is not marked as a fork repeats nothing.
		if until := firstTime(ctx, next.path); !next.isFork && !until.IsZero() {
			parts = append(parts, part{header: parent, until: until})
		}
		next = parent
	}
	slices.Reverse(parts)
	return parts
}

func firstTime(ctx context.Context, path string) (first time.Time) {
	const patience = 10
	kit.ScanStart(ctx, path, patience, func(record jsonl.Value) bool {
		first = record.Get("timestamp").Time()
		return !first.IsZero()
	})
	return first
}

// findByID looks for a session beside one of its relatives, and then in the other projects.
func (s source) findByID(ctx context.Context, id, relative string) header {
	isWanted := func(file string) bool { return filepath.Base(file) == id+".jsonl" }
	files := logsIn(ctx, filepath.Dir(relative))
	if !slices.ContainsFunc(files, isWanted) {
		files = s.sessionFiles(ctx, &history.Listing{})
	}
	if at := slices.IndexFunc(files, isWanted); at >= 0 {
		if found, _ := readHeader(ctx, files[at]); found.id == id {
			return found
		}
	}
	return header{}
}

func logsIn(ctx context.Context, folder string) []string {
	logs, _ := kit.Walker{Root: folder, Listing: &history.Listing{}}.List(ctx, folder)
	return logs
}

// subagentsOf returns the headers of the subagents that may belong to a thread. Find
// knows the session's own; those of a base or of a lone transcript lie beside its file.
func subagentsOf(ctx context.Context, session history.Session, parts []part, hasDelegated bool) []header {
	files := slices.Clone(session.Parts)
	if hasDelegated && (len(files) == 0 || len(parts) > 1 || parts[0].isFork) {
		var folders []string
		for _, part := range parts {
			if folder := filepath.Dir(part.path); !slices.Contains(folders, folder) {
				folders = append(folders, folder)
				files = append(files, logsIn(ctx, folder)...)
			}
		}
	}
	slices.Sort(files)
	headers := kit.InspectAll(ctx, slices.Compact(files), func(file string) header {
		found, _ := readHeader(ctx, file)
		return found
	})
	return slices.DeleteFunc(headers, func(found header) bool { return found.caller == "" })
}

// readChildren reads a session's subagents, and theirs. Of a base's, only those count whose call the thread has inherited.
func readChildren(ctx context.Context, thread *kit.Thread, id string, subagents []header) {
	family := map[string]bool{id: true}
	belongs := func(subagent header) bool {
		isInherited := slices.Contains(thread.Report.Bases, subagent.caller) && thread.Children.IndexOfCall(subagent.call) >= 0
		return !family[subagent.id] && (family[subagent.caller] || isInherited)
	}
	for ctx.Err() == nil {
		at := slices.IndexFunc(subagents, belongs)
		if at < 0 {
			return
		}
		file := subagents[at]
		family[file.id] = true
		child := newStream(thread, file.id)
		child.At = firstTime(ctx, file.path)
		child.Spawn(thread.Children.Claim(file.id, file.call, kit.BriefOf(file.title)))
		child.readPart(ctx, part{header: file})
		child.ending.Send(&child.Stream)
	}
}
