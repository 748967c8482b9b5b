package render

import (
	"slices"

	"mcp-recover/evidence/git"
	"mcp-recover/evidence/project/notes"
	"mcp-recover/evidence/task"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	shownOtherChanges = 15
	// Beside a transcript a note only orients. Without one it is all there is.
	noteBytes     = 300
	onlyNoteBytes = 3000
)

// presentOf returns where the thread stopped, without the state of git. What the starting point has given is short.
func presentOf(t *task.Task, next *schemas.NextStep) *schemas.Present {
	ending := t.Ending
	present := &schemas.Present{
		Stage:        t.Stage(),
		Interruption: schemas.Interruption{Kind: ending.Cause, Detail: ending.Detail, ResetsAt: schemas.Timestamp(ending.ResetsAt), Ref: ending.At.Ref()},
	}
	if said := t.LastWords(); said.Text != "" {
		limit := sentenceBytes
		if next != nil && next.Ref == said.At.Ref() {
			limit = titleBytes
		}
		present.LastWords = &schemas.Fact{Text: lastSentences(said.Text, limit), Ref: said.At.Ref()}
	}
	if call := t.LastAction(); call != nil {
		present.LastCompleted = &schemas.Fact{Text: folderOf(t).call(call, titleBytes), Ref: call.At.Ref()}
	}
	if call := t.Running; call != nil {
		present.InProgress = &schemas.Fact{Text: folderOf(t).call(call, saidBytes), Ref: call.At.Ref()}
	}
	return present
}

func (w wording) git(footer *schemas.Notes) *schemas.Git {
	repo := w.Repository
	if repo == nil || repo.Branch == "" && repo.Commit == "" { // git could not be read, and a warning says so
		return nil
	}
	state := &schemas.Git{Branch: repo.Branch, Head: shortCommit(repo.Commit), Stashes: repo.Stashes, Operation: repo.Operation}
	for i, change := range repo.OtherChanges {
		if i == shownOtherChanges && !w.whole {
			noteCuts(footer, "present.git.other_changes")
			break
		}
		state.OtherChanges = append(state.OtherChanges, change.Path)
	}
	state.RecentCommits = Each(w.RecentCommits, func(commit git.Commit) string {
		return schemas.Timestamp(commit.At) + " " + text.Line(commit.Subject, titleBytes)
	})
	return state
}

func shortCommit(commit string) string { return commit[:min(len(commit), 10)] }

func (w wording) handoffs() []schemas.Handoff {
	var list []schemas.Handoff
	for i, note := range w.Notes {
		entry := schemas.Handoff{Path: note.Path, ModifiedAt: schemas.Timestamp(note.Modified), Stale: w.IsStale(note)}
		switch {
		case w.Carried != nil && i == 0:
			entry.Client = w.Carried.Client
			entry.Excerpt = w.Carried.Text
		case w.Thread == nil:
			entry.Excerpt = note.Excerpt(onlyNoteBytes / (1 + 4*i))
		case note.Kind == notes.Handoff:
			entry.Excerpt = note.Excerpt(noteBytes)
		}
		list = append(list, entry)
	}
	return list
}

// addTraces gives what git and notes can show where there is no transcript.
func (w wording) addTraces(r *schemas.Recovery) {
	if state := w.git(&r.Notes); state != nil || w.HasTraces() {
		r.Present = &schemas.Present{Stage: schemas.StageUnknown, Interruption: schemas.Interruption{Kind: schemas.CauseUnknown}, Git: state}
	}
	r.Handoffs = w.handoffs()
	first := slices.IndexFunc(w.Notes, func(note notes.Note) bool { return w.Carried != nil || note.Goal() != "" || note.Next() != "" })
	if first < 0 {
		return
	}
	note := w.Notes[first]
	r.Past = &schemas.Past{}
	if w.Carried != nil {
		r.Past.Files = Each(w.Files, fileOf)
		r.Present.Interruption.Kind = w.Carried.Cause
	}
	r.Future = &schemas.Future{PlanSource: schemas.PlanNone}
	if goal := note.Goal(); goal != "" {
		r.Past.Goal = &schemas.Said{Text: goal, SecondHand: "from " + note.Path + ", unverified"}
	}
	if next := note.Next(); next != "" {
		r.Future.FirstUnperformed = &schemas.NextStep{Text: next, Action: "Check that " + note.Path + " is still current.", Basis: schemas.BasisExplicit}
	}
}
