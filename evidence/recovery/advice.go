package recovery

import (
	"cmp"
	"fmt"
	"strings"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/trajectory"
	"mcp-recover/schemas"
)

// advise words a decision. The recommendation is the server's own voice, so it quotes nothing recovered.
func (r *recovery) advise(t *thread, decision trajectory.Decision) {
	result := r.result
	result.Mode, result.Confidence, result.RecoveryType = decision.Mode, &decision.Confidence, r.recoveryType(t, decision.Mode)
	if t.Expired {
		result.Confidence.Continuation = schemas.LevelLow
	}
	switch {
	case decision.Mode == schemas.ModeObserveOnly:
		result.Recommendation = observing(result.Liveness)
	case decision.Mode == schemas.ModeContinue:
		result.Recommendation = "Safe to take over. Tell the user in a few lines where things stand, then do future.first_unperformed, keeping to the goal and the user's directions."
	case decision.Mode == schemas.ModeConfirm:
		result.Recommendation = "Summarize this for the user and ask the question before changing anything: " + strings.Join(decision.Obstacles, "; ") + "."
		result.Question = r.confirmation(t, decision)
	case t.trail.Finished() && len(result.Conflicts) == 0 && len(result.Future.OpenQuestions) > 0:
		result.Recommendation = "The session ended its turn with a question. Report what it did and put future.open_questions to the user."
	case t.trail.Finished() && len(result.Conflicts) == 0:
		result.Recommendation = "The session ended its turn with no open step or failing check. Report what it did and ask the user what comes next."
	case len(result.Conflicts) > 0:
		result.Recommendation = "Summarize this for the user, the conflicts first, and change nothing yet. If they want the work carried on, call again with intent continue."
	default:
		result.Recommendation = "Summarize this for the user and change nothing yet. If they want the work carried on, call again with intent continue."
	}
	if result.RecoveryType == schemas.NativeResume && !t.trail.Finished() {
		result.Recommendation += " The user could also reopen the session itself with source.resume_command."
	}
}

func observing(live *schemas.Liveness) string {
	switch {
	case live.Conversation.Status == schemas.LiveActive:
		return "The other agent is still working. Report this snapshot and change nothing; call again once it has stopped."
	case live.Workspace.Status != schemas.LiveInactive:
		return "Something may be changing the workspace (see liveness.workspace). Report this snapshot, change nothing, and call again once that is resolved."
	}
	return "Report this snapshot and change nothing."
}

func (r *recovery) recoveryType(t *thread, mode schemas.Mode) schemas.RecoveryType {
	end := t.trail.Ending
	limited := end.Cause == schemas.CauseUsageLimit && (end.ResetsAt.IsZero() || end.ResetsAt.After(r.Env.Now()))
	blocked := limited || end.Cause == schemas.CauseContextOverflow || r.result.Liveness.Conversation.Status != schemas.LiveInactive
	switch {
	case mode == schemas.ModeObserveOnly:
		return schemas.StatusReconstruction
	case r.Caller.Client == t.Client && r.result.Source.ResumeCommand != "" && !blocked:
		return schemas.NativeResume
	}
	return schemas.SemanticContinuation
}

func (r *recovery) retry(t *thread, abandoned bool) *schemas.Retry {
	retry := &schemas.Retry{SessionID: t.ID, Transcript: r.Transcript, Intent: string(r.Intent), SourceAbandoned: abandoned}
	for _, kind := range r.Evidence {
		retry.Evidence = append(retry.Evidence, string(kind))
	}
	return retry
}

// confirmation asks the smallest question. Each option that calls again settles what was asked, so none loops.
func (r *recovery) confirmation(t *thread, decision trajectory.Decision) *schemas.Question {
	decline := schemas.Option{Label: "No, only report"}
	switch {
	case decision.Confidence.Thread != schemas.LevelHigh && !t.Expired:
		question := &schemas.Question{Text: "Is this the work you mean?", Options: r.optionsFor(cmp.Or(len(r.chosen.rivals()), 1))}
		question.Options[0].Label += " (recommended)"
		question.Options = append(question.Options, schemas.Option{Label: "None of these"})
		return question
	case decision.NeedsRelease && r.Intent == schemas.IntentContinue:
		return &schemas.Question{Text: "The old conversation may still be open. Have you given it up, so that I can take over?", Options: []schemas.Option{
			{Label: "Yes, take over (recommended once it is closed)", Arguments: r.retry(t, true)}, decline,
		}}
	case len(r.result.Conflicts) > 0:
		return &schemas.Question{Text: "The evidence disagrees with the session's record. Shall I look into that first, and then carry on?", Options: []schemas.Option{
			{Label: "Yes, check the conflicts, then carry on (recommended)"}, decline,
		}}
	}
	return &schemas.Question{Text: "Shall I carry on from where it stopped?", Options: []schemas.Option{{Label: "Yes, carry on (recommended)"}, decline}}
}

func (r *recovery) optionsFor(count int) []schemas.Option {
	threads := r.chosen.rivals()
	if threads == nil {
		threads = r.chosen.ranked
	}
	var options []schemas.Option
	for _, t := range threads[:count] {
		label := fmt.Sprintf("%s, %s: %s", t.Client, t.lastActivity().UTC().Format("Jan 2 15:04 MST"), t.title(80))
		options = append(options, schemas.Option{Label: label, Arguments: r.retry(t, r.Abandoned)})
	}
	return options
}

func (r *recovery) offerChoices() {
	rivals := r.chosen.rivals()
	r.result.Mode, r.result.Candidates = schemas.ModeOfferChoices, r.candidatesOf(rivals)
	r.result.Recommendation = "Several sessions are about as likely. Show the options as a numbered list, wait for the user's choice, then call again with its arguments."
	r.result.Question = &schemas.Question{Text: "Which work do you mean?", Options: r.optionsFor(len(rivals))}
	r.result.Confidence = &schemas.Confidence{Thread: r.chosen.level, Continuation: schemas.LevelInsufficient, Overall: schemas.LevelInsufficient, Why: r.chosen.reason}
}

func (t *thread) title(limit int) string {
	if past, _ := t.trail.Past(false); past.Goal != nil {
		return excerpt.Line(past.Goal.Text, limit)
	}
	return "(no goal on record)"
}

func (r *recovery) candidatesOf(threads []*thread) []schemas.Candidate {
	var candidates []schemas.Candidate
	for i, t := range threads {
		present := t.trail.Present()
		candidate := schemas.Candidate{
			SessionID: t.ID, Client: t.Client, Goal: t.title(160), LastActivityAt: schemas.Timestamp(t.lastActivity()),
			Signal: t.signal, Stage: present.Stage, Confidence: schemas.LevelLow,
		}
		if last := cmp.Or(present.InProgress, present.LastCompleted); last != nil {
			candidate.LastAction = excerpt.Line(last.Text, 120)
		}
		if next := t.trail.Future().FirstUnperformed; next != nil {
			candidate.Direction = excerpt.Line(cmp.Or(next.Action, next.Text), 160)
		}
		if i == 0 {
			candidate.Confidence = r.chosen.level
		} else if t.score >= trajectory.TieShare*threads[0].score && tier(t) == tier(threads[0]) {
			candidate.Confidence = schemas.LevelMedium
		}
		if t.placement == trajectory.Worktree {
			candidate.Risk = "its files are in another worktree: " + t.checkout.Root
		} else if t.checkout != nil && t.dirtyFiles() > 0 {
			candidate.Risk = fmt.Sprintf("%d of its files are uncommitted and could be mixed with other work", t.dirtyFiles())
		}
		candidates = append(candidates, candidate)
	}
	return candidates
}
