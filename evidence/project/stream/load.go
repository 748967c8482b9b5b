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
	"mcp-recover/internal/files"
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
	content, err := files.Read(ws.Root, file.path)
	if err != nil {
		result.Skip(ws.Rel(file.path), files.Reason(err))
		return
	}
	doc := parse(content.Text)
	saved, precision := doc.savedAt()
	header := func(key string) string { return text.Clip(doc.header[key], maxText) }
	result.Stream = &schemas.Stream{
		Name: file.Name, Path: ws.Rel(file.path), Saved: schemas.Timestamp(saved), Archived: file.Archived,
		Status: normalStatus(header("status")), Focus: header("focus"), Goal: header("goal"), Branch: header("branch"), Predecessor: header("predecessor"),
	}
	warn := func(text string) {
		if text != "" {
			result.Warn(text)
		}
	}
	if !file.hidden {
		warn(readIndexes(ws.Root, file.project).of(file.Name).disagreement(file.Name, result.Stream.Status, saved))
	}
	if saved.IsZero() {
		warn("the saved: time is missing or unreadable, so the file's own time is used")
		saved = content.Modified
	}
	age := env.Now().Sub(saved)
	result.Stream.Stale = age > staleAfter
	result.Warnings = append(result.Warnings, doubts(*result.Stream, header("stream"), age)...)
	doc.fillLists(result)
	mayQuote := func(path string) error { return notes.MayQuote(ctx, env, ws, path) }
	fileChecker{ws: ws, file: file, since: saved.Add(precision), full: full, mayQuote: mayQuote, notes: &result.Notes}.fill(doc, result)
	if checkout := git.Open(env, ws); checkout != nil {
		warn(compareBranch(ctx, checkout, result.Stream.Branch))
		warn(countCommits(ctx, checkout, saved, result.Stream))
	}
}

func doubts(stream schemas.Stream, claimedName string, age time.Duration) []string {
	var found []string
	if stream.Archived {
		found = append(found, fmt.Sprintf("loaded from done/: this stream is archived (%s)", cmp.Or(stream.Status, "status unknown")))
	} else if isArchivedStatus(stream.Status) {
		found = append(found, "this stream's status is "+stream.Status+", though it is not in done/")
	}
	if claimedName != "" && !isNameOf(stream.Name, claimedName) {
		found = append(found, fmt.Sprintf("the file is named %s but its header says stream: %s; confirm that it is the one meant", stream.Name, text.Clip(claimedName, 80)))
	}
	if stream.Stale {
		found = append(found, fmt.Sprintf("saved %d days ago; confirm that it still applies", int(age.Hours()/24)))
	}
	return found
}

func countCommits(ctx context.Context, checkout *git.Repo, saved time.Time, stream *schemas.Stream) (warning string) {
	commits, err := checkout.Log(ctx, saved, maxCommits)
	if err != nil {
		return "commits since the save are unknown: " + err.Error()
	}
	stream.CommitsSince = len(commits)
	return ""
}

func compareBranch(ctx context.Context, checkout *git.Repo, savedOn string) (warning string) {
	if savedOn == "" {
		return ""
	}
	head, _ := checkout.Head(ctx) // an unreadable HEAD is empty, and nothing to compare with
	if head == (git.Head{}) || head.Branch == savedOn {
		return ""
	}
	return fmt.Sprintf("saved on branch %s; the checkout is on %s", savedOn, cmp.Or(head.Branch, "a detached HEAD"))
}

func (d document) fillLists(result *schemas.LoadedStream) {
	list := func(entries []entry, content func(entry) string) []string {
		var texts []string
		for _, e := range entries {
			if line := content(e); line != "" {
				texts = append(texts, text.Clip(line, maxText))
			}
		}
		if len(texts) > maxEntries {
			result.Warn(fmt.Sprintf("a section has %d entries; the first %d are given", len(texts), maxEntries))
		}
		return texts[:min(len(texts), maxEntries)]
	}
	tasks, remarks := d.tasksAndRemarks()
	result.NextTasks = list(tasks, entry.task)
	result.SessionContext = list(essentialFirst(slices.Concat(d.entries(sessionSection), remarks, d.otherEntries())), entry.labelled)
	for _, part := range []struct {
		name sectionName
		into *[]string
	}{
		{standingSection, &result.Standing},
		{learningsSection, &result.Learnings},
		{deadEndsSection, &result.DeadEnds},
		{dropSection, &result.Ignore},
		{projectSection, &result.Project},
		{tasksSection, &result.TaskSnapshot},
		{refsSection, &result.Refs},
	} {
		*part.into = list(essentialFirst(d.entries(part.name)), entry.labelled)
	}
	if d.field(openSpecSection, "active") != "" {
		result.ActiveWork = list(d.entries(openSpecSection), entry.labelled)
	}
	if len(result.NextTasks) == 0 && result.Stream.Name != baseline {
		result.Warn("the stream has no next tasks")
	}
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
	for _, section := range d.sections {
		if section.known {
			continue
		}
		for _, e := range withText(section.entries) {
			e.group = strings.TrimSpace(strings.ToLower(string(section.name)) + " " + e.group)
			others = append(others, e)
		}
	}
	return others
}
