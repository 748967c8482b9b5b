package stream

import (
	"cmp"
	"context"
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
	remarks  *host.Remarks
	mayQuote func(path string) error
}

// Load fills result with a stream and with what has changed since it was
// saved. With full it also reads the files that the stream names. If the
// stream is unreadable, result.Stream stays nil and the remarks say why.
func (s Store) Load(ctx context.Context, env host.Env, file File, full bool, result *schemas.LoadedStream, remarks *host.Remarks) {
	content, ok := s.ws.Read(file.path, remarks)
	if !ok {
		return
	}
	l := loader{LoadedStream: result, document: parse(content.Text), File: file, ws: s.ws, full: full, remarks: remarks}
	l.mayQuote = func(path string) error { return notes.MayQuote(ctx, env, s.ws, path) }
	saved, precision := l.savedAt()
	header := func(key string) string { return text.Clip(l.header[key], maxText) }
	l.Stream = &schemas.Stream{
		Name: file.Name, Path: s.ws.Rel(file.path), Saved: schemas.Timestamp(saved), Archived: file.Archived,
		Status: string(statusOf(header("status"))), Focus: header("focus"), Goal: header("goal"), Branch: header("branch"), Predecessor: header("predecessor"),
	}
	remarks.AddIf(strings.TrimSpace(content.Text) == "", host.Remark{Kind: host.StreamEmpty})
	l.compareWithIndex(saved)
	remarks.AddIf(saved.IsZero(), host.Remark{Kind: host.SaveUndated})
	saved = cmp.Or(saved, content.Modified)
	age := env.Now().Sub(saved)
	l.Stream.Stale = age > staleAfter
	remarks.AddIf(file.Archived && l.Stream.Status != "", host.Remark{Kind: host.LoadedArchived, Found: l.Stream.Status})
	remarks.AddIf(file.Archived && l.Stream.Status == "", host.Remark{Kind: host.StatusMissing})
	remarks.AddIf(!file.Archived && archives(l.status()), host.Remark{Kind: host.NotArchived, Found: l.Stream.Status})
	remarks.AddIf(header("stream") != "" && !isNameOf(file.Name, header("stream")),
		host.Remark{Kind: host.HeaderDiffers, Found: file.Name, Other: text.Clip(header("stream"), 80)})
	remarks.AddIf(l.Stream.Stale, host.Remark{Kind: host.StreamStale, Count: int(age / day)})
	l.since = saved.Add(precision)
	l.fillLists()
	remarks.AddIf(l.NextTasks == nil && file.Name != baseline, host.Remark{Kind: host.NoNextTasks})
	l.fillFiles()
	if checkout := git.Open(env, s.ws); checkout != nil {
		l.compareWithGit(ctx, checkout, saved)
	}
}

func (l loader) compareWithIndex(saved time.Time) {
	index := indexOf(readIndexes(l.ws.Root, l.project), l.Name)
	row := index.rowOf(l.Name)
	indexed, _ := time.Parse(time.DateOnly, row.cell("saved")) // zero if it is no date
	switch status := row.cell("status"); {
	case index.columns == nil, l.hidden:
	case row.cells == nil:
		l.remarks.Add(host.Remark{Kind: host.NotInIndex})
	case status != "" && l.status() != "" && statusOf(status) != l.status():
		l.remarks.Add(host.Remark{Kind: host.IndexStatus, Found: text.FirstWords(status, 40), Other: l.Stream.Status})
	case !saved.IsZero() && indexed.Sub(saved) > day:
		l.remarks.Add(host.Remark{Kind: host.IndexLater, Found: row.cell("saved")})
	}
}

func (l loader) compareWithGit(ctx context.Context, checkout *git.Repo, saved time.Time) {
	if savedOn := l.Stream.Branch; savedOn != "" {
		head, _ := checkout.Head(ctx) // one that is unreadable is empty, and nothing to compare with
		l.remarks.AddIf(head.Branch != "" && head.Branch != savedOn, host.Remark{Kind: host.BranchDiffers, Found: savedOn, Other: head.Branch})
		l.remarks.AddIf(head.Branch == "" && head != git.Head{}, host.Remark{Kind: host.HeadDetached, Found: savedOn})
	}
	commits, err := checkout.Log(ctx, saved, maxCommits)
	l.remarks.AddIf(err != nil, host.Remark{Kind: host.CommitsUnknown, Err: err})
	l.Stream.CommitsSince = len(commits)
}

func (l loader) fillLists() {
	// Where Next has a list of tasks, a paragraph, a table or a fence beside it is an aside.
	bullets := keep(l.list(listArgument{section: nextSection}).bullets, func(e entry) bool { return e.said != "" })
	var tasks, asides []entry
	for _, e := range l.all {
		switch {
		case e.section == nextSection && (bullets == nil || e.kind == bulletLine && (!e.fenced || bullets[0].fenced)):
			tasks = append(tasks, e)
		case e.section == nextSection:
			e.group = cmp.Or(e.group, "next")
			asides = append(asides, e)
		case e.section.rank() < 0:
			e.group = strings.TrimSpace(strings.ToLower(string(e.section)) + " " + e.group)
			asides = append(asides, e)
		}
	}
	texts := func(entries []entry, read func(entry) string) []string {
		return firstOf(l, textsOf(entries, func(e entry) string { return text.Clip(read(e), maxText) }))
	}
	ranked := func(name section, more ...entry) []string {
		return texts(essentialFirst(append(l.entries(name), more...)), entry.labelled)
	}
	l.NextTasks = texts(tasks, entry.task)
	l.SessionContext = ranked(sessionSection, asides...)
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
	l.remarks.AddIf(len(entries) > maxEntries, host.Remark{Kind: host.SectionCut, Count: len(entries), Limit: maxEntries})
	return entries[:min(len(entries), maxEntries)]
}
