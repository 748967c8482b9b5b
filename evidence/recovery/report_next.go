package recovery

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// nextStep is nil only for finished work: anything else has a starting point.
func nextStep(t *task.Task) *schemas.NextStep {
	if t.NothingLeft() {
		return nil
	}
	if t.Finished() {
		return settleQuestion(t)
	}
	loose := looseEnd(t)
	if open := t.OpenStep(); open != nil {
		return plannedStep(t, open, loose)
	}
	switch request := t.Unanswered(); {
	case request == nil:
	case request.IsAnswer:
		return implied("Go on with the user's answers", "They are at the end of the conversation; no work since is on record.", request.At)
	default:
		return explicit(request.Quote, "Act on this; no work since it is on record.")
	}
	if loose != nil {
		return loose
	}
	if announced := t.Announcement(); announced.Text != "" {
		return explicit(announced, "The agent announced this, and no call followed.")
	}
	return restOfRequest(t)
}

func explicit(source task.Quote, action string) *schemas.NextStep {
	return &schemas.NextStep{Text: text.Line(source.Text, saidBytes), Action: action, Basis: schemas.BasisExplicit, Ref: source.At.Ref()}
}

func implied(text, action string, at timeline.Moment) *schemas.NextStep {
	return &schemas.NextStep{Text: text, Action: action, Basis: schemas.BasisImplied, Ref: at.Ref()}
}

func plannedStep(t *task.Task, open *task.OpenStep, loose *schemas.NextStep) *schemas.NextStep {
	next := explicit(open.Quote, "")
	edited := t.Workspace.EditedAfter(t.Plan.Updated)
	unanswered := t.Unanswered()
	isOverruled := unanswered != nil && unanswered.At.After(t.Plan.Updated)
	leftBehind := failureLeftBehind(t)
	isLeftBehind := leftBehind != nil && !open.IsCheck() && loose.Ref == leftBehind.At().Ref()
	switch {
	case isOverruled:
		next.Action = "First take in the user's last words, which came after the plan and got no answer: " + quoted(unanswered.Text, titleBytes)
	case loose != nil && !isLeftBehind:
		next.Action = loose.Action
	case open.IsCheck() && rerun(t) != "":
		next.Action = rerun(t)
	case open.Status == schemas.StepUnknown:
		next.Action = "Compare the plan with the changed files: the record does not show whether this step is done."
	case len(edited) > 0 && (!open.Certain || open.Status == schemas.StepInProgress):
		next.Action = "See how much of it is already on disk; the latest edits were to " + FirstFew(edited) + "."
	}
	if isLeftBehind {
		next.Action = strings.TrimSpace(next.Action + " Note that " + code(leftBehind.Command) + " failed earlier and was left so.")
	}
	if isOverruled || !open.Certain {
		next.Basis = schemas.BasisImplied
	}
	return next
}

// failureLeftBehind returns a failure that the agent went on from, to other steps and other checks.
func failureLeftBehind(t *task.Task) *task.Check {
	if check := t.OpenCheck(); check != nil && check != t.Checks.Last() && t.Plan.Updated.After(check.At()) {
		return check
	}
	return nil
}

// looseEnd names the concrete thing that the record shows to be undone, or is nil.
func looseEnd(t *task.Task) *schemas.NextStep {
	if interrupted := interruptedCall(t); interrupted != nil {
		return interrupted
	}
	if child := t.UnfinishedChild(); child != nil {
		return implied("Finish the subagent's work", "Review the unfinished subagent's edits to "+FirstFew(pathsIn(t, child.Files))+".", child.At)
	}
	if call := t.Running; call != nil && call.Tool == history.Delegate && !wentOnBeside(t, call) {
		return implied("Finish the subagent's work", "No report of its task is on record: "+text.Line(call.Text, titleBytes), call.At)
	}
	if check := t.OpenCheck(); check != nil {
		return implied("Get "+code(check.Command)+" to pass", settle(check), check.At())
	}
	return nil
}

// wentOnBeside is true if the agent was cut short in work of its own while a subagent ran in the background.
func wentOnBeside(t *task.Task, delegation *timeline.Call) bool {
	last := t.LastAction()
	return delegation.InBackground() && t.Ending.Cause != schemas.CauseNone && last != nil && last.At.After(delegation.At)
}

func interruptedCall(t *task.Task) *schemas.NextStep {
	call := t.Running
	switch {
	case call == nil:
	case t.Ending.Cause == schemas.CauseAwaitingUser:
		return settleQuestion(t)
	case call.Tool == history.Command && call.Run == nil && !call.OnlyLooks():
		return implied("Settle the interrupted command", "Find out whether `"+text.Line(subjectOf(t, call), sentenceBytes)+"` took effect; its result was never recorded.", call.At)
	case call.Tool == history.Editor:
		return implied("Finish the interrupted edit", "See whether the edit to "+cmp.Or(subjectOf(t, call), "its file")+" was applied; its result was never recorded.", call.At)
	}
	return nil
}

func settleQuestion(t *task.Task) *schemas.NextStep {
	return implied("Settle the open question", "Get the user's answer to future.open_questions.", t.OpenQuestion().At)
}

func settle(check *task.Check) string {
	command := code(check.Command)
	switch {
	case check.Outcome == schemas.OutcomeNoResult:
		return "Rerun " + command + "; it has no result."
	case check.Outcome == schemas.OutcomeUnknown:
		return "Rerun " + command + " by itself; its outcome is not on record."
	case len(check.Stale.Edited) > 0:
		return "Rerun " + command + ": it failed, and has not run since the edit to " + FirstFew(check.Stale.Edited) + "."
	}
	return "Fix the failure of " + command + ", then rerun it."
}

// rerun asks for the check that the task's latest edits to code have not had, or returns "".
func rerun(t *task.Task) string {
	last := cmp.Or(t.SuccessCheck().Run, t.Checks.Last())
	if last == nil {
		if edited := slices.DeleteFunc(t.Edited(), timeline.IsProse); len(edited) > 0 {
			return "No check has run on the edits to " + FirstFew(edited) + "."
		}
		return ""
	}
	if edited := slices.DeleteFunc(slices.Clone(last.Stale.Edited), timeline.IsProse); len(edited) > 0 {
		return "Rerun " + code(last.Command) + "; it has not run since the edit to " + FirstFew(edited) + "."
	}
	return ""
}

// restOfRequest is the starting point when nothing more exact is on record.
func restOfRequest(t *task.Task) *schemas.NextStep {
	next := implied("Finish the work in hand", "", t.Start)
	if t.Goal != nil {
		next = implied("Finish the request "+quoted(t.Goal.Text, labelBytes), "", t.Goal.At)
	}
	if latest := t.SteeredAfter(t.Start); latest != nil {
		next.Text += ", with the user's latest " + quoted(latest.Text, labelBytes)
	}
	next.Action = "Go on from the end of the conversation."
	if last := t.LastAction(); last != nil {
		next.Action = "Go on from the last thing done: " + completed(t, last) + "."
	}
	if unchecked := rerun(t); unchecked != "" {
		next.Action = "See what is still missing. " + unchecked
	}
	return next
}
