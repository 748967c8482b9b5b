// Package droid reads the history of Factory's Droid.
package droid

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

type source struct{ root string }

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	home.Dir = cmp.Or(home.Var("FACTORY_HOME_OVERRIDE"), home.Dir)
	s := source{root: kit.Root(home, "", ".factory", "sessions/*/*.settings.json")}
	return &kit.Logs{
		Name: "droid", Program: "droid", Resume: "droid --resume ",
		List: s.list, Start: start, End: end, Translate: kit.Each(s.read),
		Siblings: "*.jsonl", CallerKey: "assemblySessionId", Hosts: isDaemon,
	}
}

func (s source) list(search *kit.Search) []string {
	if !search.Enter(s.root, "sessions") {
		return nil
	}
	// Side questions are forks that a user asks in passing. Listed, they would stand in for their thread.
	return slices.DeleteFunc(search.Glob(search.Root, "**/*.jsonl"), func(file string) bool {
		return filepath.Base(filepath.Dir(file)) == "btw"
	})
}

// header is a session file's first record.
type header struct {
	kit.Header
	earlier string // the session that this one is a fork or a continuation of
	isFork  bool   // it has a copy of that one's messages
}

func headerOf(file *kit.File) (found header) {
	if record := file.Head(); record.Get("type").Is("session_start") {
		found.ID = record.Get("id").Text()
		found.Title = cmp.Or(record.Get("sessionTitle").Text(), record.Get("title").Text())
		found.Dir = record.Get("cwd").Text()
		found.MovedTo = record.Get("lastCwd").Text()
		found.Parent = record.Get("callingSessionId").Text()
		found.Call = record.Get("callingToolUseId").Text()
		found.earlier = record.Get("parent").Text()
		found.isFork = record.Get("forkedAtMessageId").Raw() != nil
	}
	found.Path = file.Path
	return found
}

func start(file *kit.File) kit.Header { return headerOf(file).Header }

func end(file *kit.File, header *kit.Header) {
	for tag := range kit.ReadBeside(file.Path, ".settings.json").Get("tags").Items() {
		switch tag.Get("name").Text() {
		case "btw-fork":
			header.Skipped = file.Listed
		case "exec", "automation", "mission-worker", "subagent":
			header.Unattended = true
		}
	}
}

// part is the share of one file in a thread. A fork or a rewind copies its parent's
// messages, while a manual compaction starts a file that has only the summary.
type part struct {
	header
	until time.Time // where the next file takes over; zero for the last
}

// partsOf returns a conversation's files, oldest first, and names the bases of the thread's own.
func (s source) partsOf(ctx context.Context, stream kit.Stream, path string) []part {
	const mostAncestors = 32
	next := kit.Look(ctx, path, headerOf)
	next.Path = path
	parts := []part{{header: next}}
	for history.ValidID(next.earlier) && stream.Child == "" && !stream.ReadsTail() {
		if next.earlier == stream.Session.ID || slices.Contains(stream.Report.Bases, next.earlier) {
			break
		}
		earlier := s.earlierThan(ctx, next)
		if earlier.ID != next.earlier || len(stream.Report.Bases) == mostAncestors {
			if !next.isFork {
				stream.Inaccessible(history.EarlierTurns)
			}
			break
		}
		stream.Base(earlier.ID)
		// A copy begins when its parent does, so even one that is not marked as a fork repeats nothing.
		if until := kit.Look(ctx, next.Path, firstTime); !next.isFork && !until.IsZero() {
			parts = slices.Insert(parts, 0, part{earlier, until})
		}
		next = earlier
	}
	return parts
}

// earlierThan looks beside a session, and then in the other projects.
func (s source) earlierThan(ctx context.Context, next header) header {
	name := next.earlier + ".jsonl"
	paths := kit.Glob(filepath.Dir(next.Path), name)
	if len(paths) == 0 {
		paths = kit.Glob(filepath.Join(s.root, "sessions"), "**/"+name)
	}
	if len(paths) == 0 {
		return header{}
	}
	return kit.Look(ctx, paths[0], headerOf)
}

func firstTime(file *kit.File) (first time.Time) {
	const maxRecordsBeforeTime = 10
	file.First(maxRecordsBeforeTime, func(record jsonl.Value) bool {
		first = record.Get("timestamp").Time()
		return !first.IsZero()
	})
	return first
}

func isDaemon(process history.Process, _ history.Session) bool {
	return len(process.Args) > 1 && process.Args[1] == "daemon" && process.Depth == 0 && process.Runs("droid")
}
