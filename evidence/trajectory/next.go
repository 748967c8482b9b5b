package trajectory

import (
	"cmp"
	"slices"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

func (t *Trail) firstUnperformed(p plan) *schemas.NextStep {
	if t.Finished() {
		return nil
	}
	missing := t.missing()
	if open := t.firstOpen(p); open != nil {
		return t.planned(*open, missing)
	}
	if missing != nil {
		return missing
	}
	if request := t.latestRequest(); request.text != "" && !t.turn.usedTools && t.turn.lastMessage.text == "" {
		return explicit(note{excerpt.Line(request.text, 300), request.at}, "Act on this request; no work since it is on record.")
	}
	if stated := t.statedIntent(); stated.text != "" {
		return explicit(stated, "")
	}
	return t.unchecked()
}

func explicit(source note, action string) *schemas.NextStep {
	return &schemas.NextStep{Text: source.text, Action: action, Basis: schemas.BasisExplicit, Ref: source.at.Ref()}
}

func implied(text, action string, at Moment) *schemas.NextStep {
	return &schemas.NextStep{Text: text, Action: action, Basis: schemas.BasisImplied, Ref: at.Ref()}
}

func (t *Trail) planned(open step, missing *schemas.NextStep) *schemas.NextStep {
	next := explicit(open.note, "")
	if missing == nil && isCheckStep(open.text) {
		missing = t.unchecked()
	}
	switch {
	case missing != nil:
		next.Action = missing.Action
	case open.status == schemas.StepUnknown:
		next.Action = "Compare the plan with the changed files: the record does not show whether this step is done."
	case open.status == schemas.StepInProgress && len(t.editedAfter(open.at)) > 0:
		next.Action = "See how much of it is already on disk; the latest edits were to " + Listed(t.editedAfter(open.at)) + "."
	}
	if open.status == schemas.StepUnknown {
		next.Basis = schemas.BasisImplied
	}
	return next
}

func (t *Trail) latestRequest() note {
	for _, direction := range slices.Backward(t.task.directions) {
		if direction.at == t.turn.prompt {
			return direction.note
		}
	}
	return t.task.goal.note
}

// missing names the concrete thing that the record shows to be undone.
func (t *Trail) missing() *schemas.NextStep {
	running, check, child := t.running, t.Unsettled(), t.unfinishedChild()
	switch {
	case t.Ending.Cause == schemas.CauseAwaitingUser && running != nil:
		return implied("Settle the open question", "Get the user's answer to future.open_questions.", running.at)
	case running != nil && running.tool == history.Command && len(running.line.Checks) == 0 && !running.line.OnlyLooks():
		return implied("Settle the interrupted command", "Find out whether `"+excerpt.Line(running.text, 200)+"` took effect; its result was never recorded.", running.at)
	case running != nil && running.tool == history.Editor:
		return implied("Finish the interrupted edit", "See whether the edit to "+cmp.Or(running.subject(), "its file")+" was applied; its result was never recorded.", running.at)
	case child != nil:
		return implied("Finish the subagent's work", "Review the unfinished subagent's edits to "+Listed(child.files)+".", child.task.at)
	case running != nil && running.tool == history.Delegate:
		return implied("Finish the subagent's work", "Redo its task, which never reported back: "+excerpt.Line(running.text, 160), running.at)
	case check != nil:
		return implied("Get the last open check to pass", t.settleAction(check), check.at)
	}
	return nil
}

func (t *Trail) settleAction(check *Check) string {
	command := "`" + check.Command + "`"
	switch edited := t.editedAfter(check.at); {
	case check.Outcome == schemas.OutcomeNoResult:
		return "Rerun " + command + "; it has no result."
	case check.Outcome == schemas.OutcomeUnknown:
		return "Rerun " + command + " by itself; its outcome is not on record."
	case len(edited) > 0:
		return "Rerun " + command + ": it failed, and has not run since the edit to " + Listed(edited) + "."
	}
	return "Fix the failure of " + command + ", then rerun it."
}

// unchecked asks for the check that the latest edits have not had.
func (t *Trail) unchecked() *schemas.NextStep {
	const text = "Compare the edits with the goal, finish what is missing, and check them"
	last := t.lastCheck()
	if edited := t.editedAfter(t.task.goal.at); last == nil && len(edited) > 0 {
		return implied(text, "Run the project's checks; none has run on the edits to "+Listed(edited)+".", t.Files[len(t.Files)-1].Last)
	}
	if last != nil && !t.onlyProseAfter(last.at) {
		return implied(text, "Rerun `"+last.Command+"`; it has not run since the edit to "+Listed(t.editedAfter(last.at))+".", last.at)
	}
	return nil
}

// statedIntent returns what the agent said it would do, if it then did nothing.
func (t *Trail) statedIntent() note {
	message := t.turn.lastMessage
	if sentence := introOf(message.text); !t.task.lastAction.at.after(message.at) && wordingOf(sentence).has(intentWords+"|next") {
		return note{excerpt.Line(sentence, 300), message.at}
	}
	return note{}
}
