package recovery

import (
	"context"
	"strings"

	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/task"
	"mcp-recover/schemas"
)

// advise words a decision. The recommendation is the server's own voice, so it quotes nothing recovered.
func (b *builder) advise(ctx context.Context, f *Findings, decision decide.Decision, hasConflicts bool) {
	result := b.result
	result.Mode = decision.Mode
	result.Confidence = &decision.Confidence
	result.Doubts = decision.Doubts
	result.RecoveryType = b.recoveryType(f, decision.Mode)
	if f.Thread.Expired {
		result.Confidence.Continuation = schemas.LevelLow
	}
	var advice string
	switch decision.Mode {
	case schemas.ModeObserveOnly:
		advice = observing(f.Liveness)
	case schemas.ModeContinue:
		advice = continuing(decision)
	case schemas.ModeConfirm:
		advice = "Summarize this for the user, and ask the question before changing anything. The answer settles it."
		result.Question = b.confirmation(ctx, f, decision)
	default:
		advice = summarizing(f.Task, hasConflicts)
	}
	if result.RecoveryType == schemas.NativeResume && !f.Task.Finished() {
		advice += " The user could also reopen the session with source.resume_command."
	}
	result.Recommendation = advice
}

func observing(live schemas.Liveness) string {
	switch {
	case live.Conversation.Status == schemas.LiveActive:
		return "The other agent is still working. Report this snapshot and change nothing; call again once it has stopped."
	case live.Workspace.Status != schemas.LiveInactive:
		return "Something may be changing the workspace (see liveness.workspace). Report this snapshot, change nothing, and call again once that is resolved."
	}
	return "Report this snapshot and change nothing."
}

func continuing(decision decide.Decision) string {
	const start = "Tell the user in a few lines where things stand, then do future.first_unperformed, keeping to the user's words."
	if len(decision.Doubts) == 0 {
		return "Safe to take over. " + start
	}
	advice := "The user has agreed to the takeover. " + start + " Mind that " + strings.Join(decision.Doubts, "; ") + "."
	return advice + " Anything that pushes, deploys, deletes or uses credentials still needs its own consent."
}

func summarizing(t *task.Task, hasConflicts bool) string {
	const ifWanted = " If they want the work carried on, call again with intent continue."
	switch {
	case hasConflicts:
		return "Summarize this for the user, the conflicts first, and change nothing yet." + ifWanted
	case !t.Finished():
		return "Summarize this for the user and change nothing yet." + ifWanted
	}
	advice := "The session ended its turn with no open step or failing check."
	if len(t.AllChecks.Failures()) > 0 {
		advice = "The session ended its turn, but a check failed and has not passed since (see past.verifications)."
	}
	if t.OpenQuestion().Text != "" {
		return advice + " Report what it did and put future.open_questions to the user."
	}
	return advice + " Report what it did and ask the user what comes next."
}

func (b *builder) recoveryType(f *Findings, mode schemas.Mode) schemas.RecoveryType {
	ending := f.Task.Ending
	isLimited := ending.Cause == schemas.CauseUsageLimit && (ending.ResetsAt.IsZero() || ending.ResetsAt.After(b.search.Env.Now()))
	isBlocked := isLimited || ending.Cause == schemas.CauseContextOverflow || f.Liveness.Conversation.Status != schemas.LiveInactive
	canResume := b.search.Caller.Client == f.Thread.Client && f.Thread.Resume != "" && !f.Thread.Store.Foreign
	switch {
	case mode == schemas.ModeObserveOnly:
		return schemas.StatusReconstruction
	case canResume && !isBlocked:
		return schemas.NativeResume
	}
	return schemas.SemanticContinuation
}
