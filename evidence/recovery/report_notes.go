package recovery

import (
	"slices"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/project/notes"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

const (
	// Beside a transcript a note only orients. Without one it is all there is.
	noteBytes     = 300
	onlyNoteBytes = 3000
)

func handoffsOf(f *Findings) []schemas.Handoff {
	var list []schemas.Handoff
	for _, note := range f.Notes {
		entry := schemas.Handoff{Path: note.Path, ModifiedAt: schemas.Timestamp(note.Modified), Stale: workedAfter(f.Thread, note)}
		if note.Kind == notes.Handoff {
			entry.Excerpt = note.Excerpt(noteBytes)
		}
		list = append(list, entry)
	}
	return list
}

func staleHandoffs(f *Findings) []string {
	var paths []string
	for _, note := range f.Notes {
		if f.Thread != nil && note.Kind == notes.Handoff && workedAfter(f.Thread, note) {
			paths = append(paths, note.Path)
		}
	}
	return paths
}

// workedAfter goes by later edits for a note that the thread wrote itself, since it always says something after that.
func workedAfter(thread *checkout.Placed, note notes.Note) bool {
	written := note.Modified.Add(task.ClockSlack)
	if slices.ContainsFunc(thread.Files, func(file timeline.File) bool { return file.Path == note.Path }) {
		return slices.ContainsFunc(thread.Files, func(file timeline.File) bool { return file.Last.Time.After(written) })
	}
	return thread.Timeline.UsedTools && thread.LastActive().After(written)
}

// withoutTranscript reconstructs what git and notes can show, or stops if they show nothing.
func (b *builder) withoutTranscript(f *Findings) {
	result := b.result
	conflicts := conflictsOf(f)
	result.Conflicts = conflicts
	result.Instructions = f.Instructions
	result.Warnings = append(gitWarnings(f), f.Warnings...)
	if git := b.git(f); git != nil || f.HasTraces() {
		result.Present = &schemas.Present{Stage: schemas.StageUnknown, Interruption: schemas.Interruption{Kind: schemas.CauseUnknown}, Git: git}
	}
	b.quoteNotes(f.Notes)
	if !f.HasTraces() || b.NamesOne() || b.ownIsInterrupted() {
		b.stop()
		return
	}
	decision := decide.Decide(decide.Situation{
		Intent: b.Intent, Abandoned: b.Abandoned, Confirmed: b.Confirmed,
		Thread: schemas.LevelLow, ThreadReason: "no transcript was read; this comes from git and notes alone",
		Conversation: f.Liveness.Conversation.Status, Workspace: f.Liveness.Workspace.Status, Conflicts: conflicts.kinds(),
	})
	result.Liveness = &f.Liveness
	result.Mode = decision.Mode
	result.Confidence = &decision.Confidence
	result.RecoveryType = schemas.SemanticContinuation
	switch decision.Mode {
	case schemas.ModeObserveOnly:
		result.RecoveryType = schemas.StatusReconstruction
		result.Recommendation = observing(f.Liveness)
	case schemas.ModeContinue:
		result.Recommendation = "The user has agreed. No transcript was read, so go on from the notes and the uncommitted changes, and check what they claim."
	case schemas.ModeConfirm:
		result.Recommendation = "No transcript was read. Show the user what the notes and the uncommitted changes suggest, and ask before acting on it."
		result.Question = &schemas.Question{Text: "No transcript was found. Go on from the notes and the uncommitted changes?", Options: []schemas.Option{
			{Label: "Yes, go on from them (recommended)"}, {Label: "No, I will say where the conversation ran"},
		}}
	default:
		result.Recommendation = "No transcript was read. Show the user what the notes and the uncommitted changes suggest, and change nothing yet."
	}
}

func (b *builder) quoteNotes(found []notes.Note) {
	for i, note := range found {
		b.result.Handoffs = append(b.result.Handoffs, schemas.Handoff{
			Path: note.Path, ModifiedAt: schemas.Timestamp(note.Modified), Excerpt: note.Excerpt(onlyNoteBytes / (1 + 4*i)),
		})
	}
	first := slices.IndexFunc(found, func(note notes.Note) bool { return note.Goal() != "" || note.Next() != "" })
	if first < 0 {
		return
	}
	note := found[first]
	b.result.Past = &schemas.Past{}
	b.result.Future = &schemas.Future{PlanSource: schemas.PlanNone}
	if goal := note.Goal(); goal != "" {
		b.result.Past.Goal = &schemas.Said{Text: goal, SecondHand: "from " + note.Path + ", unverified"}
	}
	if next := note.Next(); next != "" {
		b.result.Future.FirstUnperformed = &schemas.NextStep{Text: next, Action: "Check that " + note.Path + " is still current.", Basis: schemas.BasisExplicit}
	}
}

func (b *builder) ownIsInterrupted() bool {
	return b.search.Own != nil && !b.search.Own.Task.EarlierCutAt().IsZero()
}

func (b *builder) stop() {
	result := b.result
	result.Status = schemas.StatusEmpty
	result.Mode = schemas.ModeStop
	result.Confidence = &schemas.Confidence{Thread: schemas.LevelInsufficient, Continuation: schemas.LevelInsufficient, Overall: schemas.LevelInsufficient}
	result.Question = &schemas.Question{Text: "Where did the earlier conversation run: in which client, folder or machine? A session id or a transcript file would also do."}
	switch {
	case b.search.NamesOwn(b.Anchors) || b.ownIsInterrupted() && !b.NamesOne():
		result.Recommendation = "The work is your own session's, not another's. Call resume_context."
		result.Question = nil
	case b.Transcript != "":
		result.Recommendation = "The transcript file holds no conversation, or could not be read for a reason given in skipped. Tell the user, and ask the question."
	case b.SessionID != "":
		result.Recommendation = "No session with that id was found; its client may have deleted it. Ask the question, or call again without session_id."
	case !b.Since.IsZero() || b.Client != "":
		result.Recommendation = "No session of this project fits the arguments. Call again without since and client, or ask the question."
	default:
		result.Recommendation = "No earlier session was found for this project. Ask the question. If its client is not among those searched, " +
			"find out from that client's documentation where it keeps its history; for another machine, start this server with --history."
	}
}
