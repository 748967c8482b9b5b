package stream

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/git"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/project/notes"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	staleAfter = 14 * 24 * time.Hour
	maxCommits = 1000
	maxEntries = 100
	maxText    = 1000
)

// Load fills result with a stream and with what has changed since it was
// saved. With full it also reads the files that the stream names. If the
// stream is unreadable, result.Stream stays nil and the notes say why.
func Load(ctx context.Context, env host.Env, ws host.Workspace, file File, full bool, result *schemas.LoadedStream) {
	content, ok := ws.Read(file.path, &result.Notes)
	if !ok {
		return
	}
	if strings.TrimSpace(content.Text) == "" {
		result.Warn("the file is empty")
	}
	doc := parse(content.Text)
	saved, precision := doc.savedAt()
	header := func(key string) string { return text.Clip(doc.header[key], maxText) }
	result.Stream = &schemas.Stream{
		Name: file.Name, Path: ws.Rel(file.path), Saved: schemas.Timestamp(saved), Archived: file.Archived,
		Status: normalStatus(header("status")), Focus: header("focus"), Goal: header("goal"), Branch: header("branch"), Predecessor: header("predecessor"),
	}
	index := readIndexes(ws.Root, file.project).of(file.Name)
	if warning := index.disagreement(file.Name, result.Stream.Status, saved); warning != "" && !file.hidden {
		result.Warn(warning)
	}
	if saved.IsZero() {
		result.Warn("the saved: time is missing or unreadable, so the file's own time is used")
		saved = content.Modified
	}
	addDoubts(result, header("stream"), env.Now().Sub(saved))
	doc.fillLists(result)
	mayQuote := func(path string) error { return notes.MayQuote(ctx, env, ws, path) }
	fileChecker{ws: ws, file: file, since: saved.Add(precision), full: full, mayQuote: mayQuote, notes: &result.Notes}.fill(doc, result)
	if checkout := git.Open(env, ws); checkout != nil {
		compareWithGit(ctx, checkout, saved, result)
	}
}

func addDoubts(result *schemas.LoadedStream, claimedName string, age time.Duration) {
	stream := result.Stream
	if stream.Archived {
		result.Warn(fmt.Sprintf("loaded from done/: this stream is archived (%s)", cmp.Or(stream.Status, "status unknown")))
	} else if isArchivedStatus(stream.Status) {
		result.Warn("this stream's status is " + stream.Status + ", though it is not in done/")
	}
	if claimedName != "" && !isNameOf(stream.Name, claimedName) {
		result.Warn(fmt.Sprintf("the file is named %s but its header says stream: %s; confirm that it is the one meant", stream.Name, text.Clip(claimedName, 80)))
	}
	if stream.Stale = age > staleAfter; stream.Stale {
		result.Warn(fmt.Sprintf("saved %d days ago; confirm that it still applies", int(age.Hours()/24)))
	}
}

func compareWithGit(ctx context.Context, checkout *git.Repo, saved time.Time, result *schemas.LoadedStream) {
	if savedOn := result.Stream.Branch; savedOn != "" {
		// An unreadable HEAD is empty, and nothing to compare with.
		if head, _ := checkout.Head(ctx); head != (git.Head{}) && head.Branch != savedOn {
			result.Warn(fmt.Sprintf("saved on branch %s; the checkout is on %s", savedOn, cmp.Or(head.Branch, "a detached HEAD")))
		}
	}
	commits, err := checkout.Log(ctx, saved, maxCommits)
	if err != nil {
		result.Warn("commits since the save are unknown: " + err.Error())
	}
	result.Stream.CommitsSince = len(commits)
}

func (d document) fillLists(result *schemas.LoadedStream) {
	list := func(entries []entry, read func(entry) string) []string {
		return firstEntries(textsOf(entries, func(e entry) string { return text.Clip(read(e), maxText) }), &result.Notes)
	}
	section := func(name sectionName) []string { return list(essentialFirst(d.entries(name)), entry.labelled) }
	tasks, remarks := d.tasksAndRemarks()
	result.NextTasks = list(tasks, entry.task)
	result.SessionContext = list(essentialFirst(slices.Concat(d.entries(sessionSection), remarks, d.otherEntries())), entry.labelled)
	result.Standing = section(standingSection)
	result.Learnings = section(learningsSection)
	result.DeadEnds = section(deadEndsSection)
	result.Ignore = section(dropSection)
	result.Project = section(projectSection)
	result.TaskSnapshot = section(tasksSection)
	result.Refs = section(refsSection)
	if d.field(openSpecSection, "active") != "" {
		result.ActiveWork = list(d.entries(openSpecSection), entry.labelled)
	}
	if len(result.NextTasks) == 0 && result.Stream.Name != baseline {
		result.Warn("the stream has no next tasks")
	}
}

func firstEntries[T any](entries []T, notes *schemas.Notes) []T {
	if len(entries) > maxEntries {
		notes.Warn(fmt.Sprintf("a section has %d entries; the first %d are given", len(entries), maxEntries))
	}
	return entries[:min(len(entries), maxEntries)]
}

// tasksAndRemarks splits the Next section. Where it has a list of tasks, a
// paragraph, a table or a fence beside that list is a remark and no task.
func (d document) tasksAndRemarks() (tasks, remarks []entry) {
	entries := d.entries(nextSection)
	items := withText(d.locate(nextList).items)
	if len(items) == 0 {
		return entries, nil
	}
	for _, e := range entries {
		if e.kind == bulletEntry && (!e.fenced || items[0].fenced) {
			tasks = append(tasks, e)
		} else {
			e.group = cmp.Or(e.group, "next")
			remarks = append(remarks, e)
		}
	}
	return tasks, remarks
}

// otherEntries keeps sections that the format does not name, each under its heading.
func (d document) otherEntries() []entry {
	var others []entry
	for _, section := range keep(d.sections, func(s section) bool { return s.name.rank() < 0 }) {
		for _, e := range withText(section.entries) {
			e.group = strings.TrimSpace(strings.ToLower(string(section.name)) + " " + e.group)
			others = append(others, e)
		}
	}
	return others
}
