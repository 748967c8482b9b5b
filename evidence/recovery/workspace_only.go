package recovery

import (
	"context"
	"time"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/handoff"
	"mcp-recover/schemas"
)

// withoutTranscript reconstructs what git and notes can show, or stops if they show nothing.
func (r *recovery) withoutTranscript(ctx context.Context, here *checkout) {
	result := r.result
	result.Present = &schemas.Present{Stage: schemas.StageUnknown, Interruption: schemas.Interruption{Kind: schemas.CauseUnknown}}
	result.Instructions = here.instructions(nil)
	var git gitReport
	if r.uses(schemas.EvidenceRepo) && here.repo != nil {
		git = here.inspectGit(ctx, nil, r.chosen.own, r.Whole)
		result.Present.Git, result.Conflicts, result.Warnings = git.git, git.conflicts, git.warnings
		r.noteCut(git.cut, "present.git.other_changes")
		commits, _ := here.repo.Log(ctx, time.Time{}, 3)
		for _, commit := range commits {
			git.git.RecentCommits = append(git.git.RecentCommits, schemas.Timestamp(commit.At)+" "+excerpt.Line(commit.Subject, 100))
		}
	}
	if r.uses(schemas.EvidenceHandoffs) {
		r.readNotes(here)
	}
	traces := len(result.Handoffs) > 0 || len(result.Conflicts) > 0 || git.git != nil && len(git.git.OtherChanges) > 0
	if !traces || r.SessionID != "" || r.chosen.ownIsNewer() {
		r.stop()
		return
	}
	var warnings []string
	result.Liveness, warnings = r.liveness(ctx, here, nil, r.chosen, git.modified)
	result.Warnings = append(result.Warnings, warnings...)
	result.Confidence = &schemas.Confidence{
		Thread: schemas.LevelLow, Continuation: schemas.LevelLow, Overall: schemas.LevelLow, Why: "no transcript was read; this comes from git and notes alone",
	}
	if result.Liveness.Workspace.Status != schemas.LiveInactive || r.Intent == schemas.IntentObserve {
		result.Mode, result.RecoveryType, result.Recommendation = schemas.ModeObserveOnly, schemas.StatusReconstruction, observing(result.Liveness)
		return
	}
	result.Mode, result.RecoveryType = schemas.ModeConfirm, schemas.SemanticContinuation
	result.Recommendation = "No transcript was read. Show the user what the notes and the uncommitted changes suggest, and ask before acting on it."
	result.Question = &schemas.Question{Text: "Is this the work you mean?", Options: []schemas.Option{
		{Label: "Yes, go on from the notes and changes (recommended)"}, {Label: "No, I will say where the conversation ran"},
	}}
}

func (r *recovery) readNotes(here *checkout) {
	result := r.result
	notes, skipped := handoff.Find(here.Workspace)
	r.addProblems(skipped)
	for i, note := range notes {
		result.Handoffs = append(result.Handoffs, schemas.Handoff{Path: note.Path, ModifiedAt: schemas.Timestamp(note.Modified), Excerpt: note.Excerpt(3000 / (1 + 4*i))})
		if result.Past != nil || note.Goal() == "" && note.Next() == "" {
			continue
		}
		result.Past, result.Future = &schemas.Past{}, &schemas.Future{PlanSource: schemas.PlanNone}
		if goal := note.Goal(); goal != "" {
			result.Past.Goal = &schemas.Said{Text: goal, SecondHand: "from " + note.Path + ", unverified"}
		}
		if next := note.Next(); next != "" {
			result.Future.FirstUnperformed = &schemas.NextStep{Text: next, Action: "Check that " + note.Path + " is still current.", Basis: schemas.BasisExplicit}
		}
	}
}

func (r *recovery) stop() {
	result := r.result
	result.Status, result.Mode = schemas.StatusEmpty, schemas.ModeStop
	result.Confidence = &schemas.Confidence{Thread: schemas.LevelInsufficient, Continuation: schemas.LevelInsufficient, Overall: schemas.LevelInsufficient}
	if result.Present.Git == nil {
		result.Present = nil
	}
	result.Question = &schemas.Question{Text: "Where did the earlier conversation run: in which client, folder or machine? A session id or a transcript file would also do."}
	switch own := r.chosen.own; {
	case r.chosen.ownIsNewer() || own != nil && r.namesOne() && len(r.chosen.seen) == 0:
		result.Recommendation, result.Question = "The work is your own session's, not another's. Call resume_context.", nil
	case r.SessionID != "":
		result.Recommendation = "No session with that id was found; its client may have deleted it. Ask the question, or call again without session_id."
	case !r.Since.IsZero() || r.Client != "":
		result.Recommendation = "No session of this project fits the arguments. Call again without since and client, or ask the question."
	default:
		result.Recommendation = "No earlier session was found for this project. Ask the question. If its client is not among those searched, " +
			"find out from that client's documentation where it keeps its history; for another machine, start this server with --history."
	}
}
