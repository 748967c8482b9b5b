package stream

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"mcp-recover/evidence/git"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/project/notes"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	day        = 24 * time.Hour
	staleAfter = 14 * day
	maxCommits = 1000
	maxEntries = 100
	maxText    = 1000

	hotFilesRead  = 3
	artifactsRead = 10
	maxExcerpt    = 6000
	maxSummary    = 1500
)

// A loader sets a stream against the workspace.
type loader struct {
	*schemas.LoadedStream
	document
	File
	ws       host.Workspace
	since    time.Time // a file with a later time has changed
	full     bool
	mayQuote func(path string) error
}

// Load fills result with a stream and with what has changed since it was
// saved. With full it also reads the files that the stream names. If the
// stream is unreadable, result.Stream stays nil and the notes say why.
func (s Store) Load(ctx context.Context, env host.Env, file File, full bool, result *schemas.LoadedStream) {
	content, ok := s.ws.Read(file.path, &result.Notes)
	if !ok {
		return
	}
	l := loader{LoadedStream: result, document: parse(content.Text), File: file, ws: s.ws, full: full}
	l.mayQuote = func(path string) error { return notes.MayQuote(ctx, env, s.ws, path) }
	saved, precision := l.savedAt()
	header := func(key string) string { return text.Clip(l.header[key], maxText) }
	l.Stream = &schemas.Stream{
		Name: file.Name, Path: s.ws.Rel(file.path), Saved: schemas.Timestamp(saved), Archived: file.Archived,
		Status: string(statusOf(header("status"))), Focus: header("focus"), Goal: header("goal"), Branch: header("branch"), Predecessor: header("predecessor"),
	}
	l.warnIf(strings.TrimSpace(content.Text) == "", "the file is empty")
	l.compareWithIndex(saved)
	l.warnIf(saved.IsZero(), "the saved: time is missing or unreadable, so the file's own time is used")
	saved = cmp.Or(saved, content.Modified)
	age := env.Now().Sub(saved)
	l.Stream.Stale = age > staleAfter
	l.warnIf(file.Archived, "loaded from done/: this stream is archived (%s)", cmp.Or(l.Stream.Status, "status unknown"))
	l.warnIf(!file.Archived && archives(l.status()), "this stream's status is %s, though it is not in done/", l.Stream.Status)
	l.warnIf(header("stream") != "" && !isNameOf(file.Name, header("stream")),
		"the file is named %s but its header says stream: %s; confirm that it is the one meant", file.Name, text.Clip(header("stream"), 80))
	l.warnIf(l.Stream.Stale, "saved %d days ago; confirm that it still applies", age/day)
	l.since = saved.Add(precision)
	l.fillLists()
	l.warnIf(l.NextTasks == nil && file.Name != baseline, "the stream has no next tasks")
	l.fillFiles()
	if checkout := git.Open(env, s.ws); checkout != nil {
		l.compareWithGit(ctx, checkout, saved)
	}
}

func (l loader) warnIf(holds bool, format string, values ...any) {
	if holds {
		l.Warn(fmt.Sprintf(format, values...))
	}
}

func (l loader) compareWithIndex(saved time.Time) {
	index := indexOf(readIndexes(l.ws.Root, l.project), l.Name)
	row := index.rowOf(l.Name)
	indexed, _ := time.Parse(time.DateOnly, row.cell("saved")) // zero if it is no date
	switch status := row.cell("status"); {
	case index.columns == nil, l.hidden:
	case row.cells == nil:
		l.Warn("INDEX.md does not list this stream, so it may be out of date")
	case status != "" && l.status() != "" && statusOf(status) != l.status():
		l.Warn(fmt.Sprintf("INDEX.md gives the status as %s, the file as %s", text.FirstWords(status, 40), l.Stream.Status))
	case !saved.IsZero() && indexed.Sub(saved) > day:
		l.Warn("INDEX.md records a later save (" + row.cell("saved") + ") than this file holds")
	}
}

func (l loader) compareWithGit(ctx context.Context, checkout *git.Repo, saved time.Time) {
	if savedOn := l.Stream.Branch; savedOn != "" {
		head, _ := checkout.Head(ctx) // one that is unreadable is empty, and nothing to compare with
		l.warnIf(head != git.Head{} && head.Branch != savedOn, "saved on branch %s; the checkout is on %s", savedOn, cmp.Or(head.Branch, "a detached HEAD"))
	}
	commits, err := checkout.Log(ctx, saved, maxCommits)
	l.warnIf(err != nil, "commits since the save are unknown: %v", err)
	l.Stream.CommitsSince = len(commits)
}

func (l loader) fillLists() {
	// Where Next has a list of tasks, a paragraph, a table or a fence beside it is a remark.
	bullets := keep(l.list(listArgument{section: nextSection}).bullets, func(e entry) bool { return e.said != "" })
	var tasks, remarks []entry
	for _, e := range l.all {
		switch {
		case e.section == nextSection && (bullets == nil || e.kind == bulletLine && (!e.fenced || bullets[0].fenced)):
			tasks = append(tasks, e)
		case e.section == nextSection:
			e.group = cmp.Or(e.group, "next")
			remarks = append(remarks, e)
		case e.section.rank() < 0:
			e.group = strings.TrimSpace(strings.ToLower(string(e.section)) + " " + e.group)
			remarks = append(remarks, e)
		}
	}
	texts := func(entries []entry, read func(entry) string) []string {
		return firstOf(l, textsOf(entries, func(e entry) string { return text.Clip(read(e), maxText) }))
	}
	ranked := func(name section, more ...entry) []string {
		return texts(essentialFirst(append(l.entries(name), more...)), entry.labelled)
	}
	l.NextTasks = texts(tasks, entry.task)
	l.SessionContext = ranked(sessionSection, remarks...)
	l.Standing = ranked(standingSection)
	l.Learnings = ranked(learningsSection)
	l.DeadEnds = ranked(deadEndsSection)
	l.Ignore = ranked(dropSection)
	l.Project = ranked(projectSection)
	l.TaskSnapshot = ranked(tasksSection)
	l.Refs = ranked(refsSection)
	if l.field(openSpecSection, "active") != "" {
		l.ActiveWork = ranked(openSpecSection)
	}
}

// essentialFirst moves the entries tagged [P1] to the front.
func essentialFirst(entries []entry) []entry {
	return inFront(entries, func(e entry) bool { return strings.Contains(leadingTags().FindString(e.content), "[P1]") })
}

func firstOf[T any](l loader, entries []T) []T {
	l.warnIf(len(entries) > maxEntries, "a section has %d entries; the first %d are given", len(entries), maxEntries)
	return entries[:min(len(entries), maxEntries)]
}
