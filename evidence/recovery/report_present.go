package recovery

import (
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/evidence/wording"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const shownOtherChanges = 15

// Present returns where the thread stopped, without the state of git.
func Present(t *task.Task) *schemas.Present {
	ending := t.Ending
	words := t.LastWords()
	words.Text = wording.LastSentences(words.Text, sentenceBytes)
	present := &schemas.Present{
		Stage:        t.Stage(),
		Interruption: schemas.Interruption{Kind: ending.Cause, Detail: ending.Detail, ResetsAt: schemas.Timestamp(ending.ResetsAt), Ref: ending.At.Ref()},
		LastWords:    factOf(words, saidBytes),
	}
	if call := t.LastAction(); call != nil {
		present.LastCompleted = &schemas.Fact{Text: completed(t, call), Ref: call.At.Ref()}
	}
	if call := t.Running; call != nil {
		present.InProgress = &schemas.Fact{Text: inProgress(t, call), Ref: call.At.Ref()}
	}
	return present
}

// subjectOf returns what a call is about: its files, its command, or its pattern.
func subjectOf(t *task.Task, call *timeline.Call) string {
	switch {
	case call.Tool == history.Editor:
		files := call.Targets
		for i := 0; len(call.Targets) == 0 && i < len(call.Changes); i++ {
			files = append(files, call.Changes[i].Path)
		}
		return strings.Join(pathsIn(t, files), ", ")
	case call.Tool == history.Other && !strings.ContainsAny(call.Text, "\n*"):
		return pathIn(t, call.Text)
	case call.Tool == history.Command:
		return strings.TrimPrefix(call.Text, "cd "+t.Timeline.Launch+" && ")
	}
	return call.Text
}

func completed(t *task.Task, call *timeline.Call) string {
	subject := text.Line(subjectOf(t, call), sentenceBytes*3/4)
	switch call.Tool {
	case history.Command:
		if outcome := outcomeOf(call); outcome != "" {
			return "ran " + subject + " (" + outcome + ")"
		}
		return "ran " + subject
	case history.Editor:
		return "edited " + subject
	case history.Delegate:
		return "subagent: " + subject
	default:
		return call.Name + " " + subject
	}
}

func inProgress(t *task.Task, call *timeline.Call) string {
	subject := text.Line(subjectOf(t, call), saidBytes)
	switch {
	case call.Tool == history.Command && call.InBackground():
		return "running in the background: " + subject
	case call.Tool == history.Command:
		return "running " + subject
	case call.Tool == history.Editor:
		return strings.TrimSpace("editing " + subject)
	case call.Tool == history.Question:
		return "asking the user: " + subject
	case call.Tool == history.Delegate:
		return "waiting for a subagent: " + subject
	}
	return strings.TrimSpace("calling " + call.Name + " " + subject)
}

func (b *builder) git(f *Findings) *schemas.Git {
	repo := f.Repository
	if repo == nil {
		return nil
	}
	git := &schemas.Git{Branch: repo.Branch, Head: shortID(repo.Commit), Stashes: repo.Stashes, Operation: repo.Operation}
	changes := repo.OtherChanges
	if len(changes) > shownOtherChanges && !b.Whole {
		changes = changes[:shownOtherChanges]
		b.result.Truncated = append(b.result.Truncated, "present.git.other_changes")
	}
	for _, change := range changes {
		git.OtherChanges = append(git.OtherChanges, change.Path)
	}
	for _, commit := range f.RecentCommits {
		git.RecentCommits = append(git.RecentCommits, schemas.Timestamp(commit.At)+" "+text.Line(commit.Subject, titleBytes))
	}
	return git
}

func gitWarnings(f *Findings) []string {
	repo := f.Repository
	if repo == nil {
		return nil
	}
	return applying([]condition{
		{repo.Unknown != "", "git state unknown: " + repo.Unknown},
		{repo.Unknown == "" && f.GitTimedOut, "git did not answer in time, so its state may be incomplete"},
		{repo.Approximate != "", "git status is approximate: " + repo.Approximate},
	})
}

func shortID(commit string) string { return commit[:min(len(commit), 10)] }
