package trajectory

import (
	"cmp"
	"slices"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/trajectory/internal/shell"
	"mcp-recover/schemas"
)

// plan is the task's plan, from whichever witness has it.
type plan struct {
	source  schemas.PlanSource
	steps   []step
	updated Moment
}

func (t *Trail) plan() plan {
	listed, prose := t.task.ledger.current(), t.task.prose
	superseded := prose.approved && prose.at.after(t.task.ledger.updated) && len(prose.steps) > 0
	switch {
	case len(listed) > 0 && !superseded:
		return plan{schemas.PlanTool, listed, t.task.ledger.updated}
	case len(prose.steps) > 0 || prose.approved:
		return plan{schemas.PlanProse, prose.resolve(t.Checks, t.Ending.Cause == schemas.CauseNone), prose.at}
	}
	return plan{source: schemas.PlanNone}
}

// firstOpen passes over steps of unknown status where the agent ended its turn or went on to later ones.
func (t *Trail) firstOpen(p plan) *step {
	for i, s := range p.steps {
		passed := t.Ending.Cause == schemas.CauseNone || slices.ContainsFunc(p.steps[i:], func(later step) bool { return later.evidence != "" })
		if isOpen(s) && (s.status != schemas.StepUnknown || !passed) {
			return &p.steps[i]
		}
	}
	return nil
}

// Finished reports whether the agent ended its turn with nothing known to be left.
func (t *Trail) Finished() bool {
	unsettled := t.Unsettled()
	return t.Ending.Cause == schemas.CauseNone && t.running == nil && t.firstOpen(t.plan()) == nil && t.unfinishedChild() == nil &&
		(unsettled == nil || unsettled.Outcome == schemas.OutcomeUnknown)
}

// AtBoundary reports whether the work is between two things: a check has just
// passed, or the plan is all done or not yet begun.
func (t *Trail) AtBoundary() bool {
	steps, last := t.plan().steps, t.lastCheck()
	if t.Unsettled() != nil || slices.ContainsFunc(steps, func(s step) bool { return s.status == schemas.StepInProgress }) {
		return false
	}
	begun := slices.ContainsFunc(steps, func(s step) bool { return s.status != schemas.StepPending })
	return last != nil && last.StaleBecause == "" && last.at.after(t.task.goal.at) || len(steps) > 0 && (!begun || !slices.ContainsFunc(steps, isOpen))
}

// Future returns what the thread meant to do. It never adds a step of its own.
func (t *Trail) Future() *schemas.Future {
	p := t.plan()
	future := &schemas.Future{
		PlanSource: p.source, FirstUnperformed: t.firstUnperformed(p), SuccessCheck: t.successCheck(p), StopRule: t.userSentence(isStopRule).fact(240),
	}
	if p.source == schemas.PlanProse {
		future.PlanFile = t.task.prose.file
	}
	for _, s := range p.steps {
		future.Plan = append(future.Plan, schemas.Step{Text: s.text, Status: s.status, Evidence: s.evidence, Ref: s.at.Ref()})
	}
	if question := t.openQuestion().fact(wordsLength); question != nil {
		future.OpenQuestions = []schemas.Fact{*question}
	}
	return future
}

func (t *Trail) openQuestion() note {
	switch t.Ending.Cause {
	case schemas.CauseAwaitingUser:
		if t.running != nil {
			return note{excerpt.Line(t.running.text, wordsLength), t.running.at}
		}
	case schemas.CauseNone:
		return note{t.turn.question, t.turn.lastMessage.at}
	default:
	}
	return note{}
}

func (t *Trail) firstUnperformed(p plan) *schemas.NextStep {
	if t.Finished() {
		return nil
	}
	action := t.missingAction()
	if open := t.firstOpen(p); open != nil {
		next := &schemas.NextStep{Text: open.text, Action: action.text, Basis: schemas.BasisExplicit, Ref: open.at.Ref()}
		if open.status == schemas.StepUnknown {
			next.Basis, next.Action = schemas.BasisImplied, cmp.Or(action.text, "Compare the plan with the changed files: the record does not show whether this step is done.")
		}
		if next.Action == "" && isCheckStep(open.text) {
			next.Action = t.runChecksAction().text
		}
		return next
	}
	if action.text == "" && t.task.goal.text != "" && !t.turn.usedTools && t.turn.lastMessage.text == "" {
		request := t.latestRequest()
		return &schemas.NextStep{Text: excerpt.Line(request.text, 300), Action: "Act on this request; no work on it is recorded.", Basis: schemas.BasisExplicit, Ref: request.at.Ref()}
	}
	if stated := t.statedIntent(); stated.text != "" && action.text == "" {
		return &schemas.NextStep{Text: stated.text, Basis: schemas.BasisExplicit, Ref: stated.at.Ref()}
	}
	if action = cmp.Or(action, t.runChecksAction()); action.text == "" {
		return nil
	}
	return &schemas.NextStep{Text: "No open plan step is on record; this follows from where the work stopped.", Action: action.text, Basis: schemas.BasisImplied, Ref: action.at.Ref()}
}

func (t *Trail) latestRequest() note {
	for _, direction := range slices.Backward(t.task.directions) {
		if direction.at == t.turn.prompt {
			return direction.note
		}
	}
	return t.task.goal.note
}

// missingAction names the concrete thing that the record shows to be undone.
func (t *Trail) missingAction() note {
	running, check, child := t.running, t.Unsettled(), t.unfinishedChild()
	switch {
	case t.Ending.Cause == schemas.CauseAwaitingUser && running != nil:
		return note{"Get the user's answer to the open question.", running.at}
	case running != nil && running.tool == history.Command && len(running.line.Checks) == 0:
		return note{"Find out whether `" + excerpt.Line(running.text, 200) + "` took effect; its result was never recorded.", running.at}
	case running != nil && running.tool == history.Editor:
		return note{"See whether the edit to " + cmp.Or(running.subject(), "its file") + " was applied; its result was never recorded.", running.at}
	case child != nil:
		return note{"Review the unfinished subagent's edits to " + Listed(child.files) + ".", child.task.at}
	case running != nil && running.tool == history.Delegate:
		return note{"Redo the subagent's task, which never reported back: " + excerpt.Line(running.text, 160), running.at}
	case check != nil:
		return note{t.settleAction(check), check.at}
	}
	return note{}
}

func (t *Trail) settleAction(check *Check) string {
	command := "`" + check.Command + "`"
	switch edited := t.editedAfter(check.at); {
	case check.Outcome == schemas.OutcomeNoResult:
		return "Rerun " + command + "; it has no result."
	case check.Outcome == schemas.OutcomeUnknown:
		return "Rerun " + command + " unpiped; its outcome is not on record."
	case len(edited) > 0:
		return "Rerun " + command + ": it failed, and has not run since the edit to " + Listed(edited) + "."
	}
	return "Fix the failure of " + command + ", then rerun it."
}

// runChecksAction asks for the check that the latest edits have not had.
func (t *Trail) runChecksAction() note {
	last := t.lastCheck()
	if last == nil {
		if edited := t.editedAfter(t.task.goal.at); len(edited) > 0 {
			return note{"No check has run on the edits to " + Listed(edited) + ".", t.Files[len(t.Files)-1].Last}
		}
		return note{}
	}
	if edited := t.editedAfter(last.at); len(edited) > 0 && !t.onlyProseAfter(last.at) {
		return note{"Rerun `" + last.Command + "`; it has not run since the edit to " + Listed(edited) + ".", last.at}
	}
	return note{}
}

// statedIntent returns what the agent said it would do, if it then did nothing.
func (t *Trail) statedIntent() note {
	message := t.turn.lastMessage
	if sentence := introOf(message.text); !t.task.lastAction.at.after(message.at) && wordingOf(sentence).has(intentWords+"|next") {
		return note{excerpt.Line(sentence, 300), message.at}
	}
	return note{}
}

// userSentence returns the user's latest sentence on this task that fits.
func (t *Trail) userSentence(fits func(wording) bool) (found note) {
	for _, spoken := range append([]said{t.task.goal}, t.task.directions...) {
		for sentence := range sentences(spoken.text) {
			if fits(wordingOf(sentence)) {
				found = note{excerpt.Line(sentence, 240), spoken.at}
			}
		}
	}
	return found
}

func isPause(words wording) bool {
	return words.opens("hold on|hang on|hangon|pause|wait") || words == " stop "
}

func isStopRule(words wording) bool {
	return isPause(words) || words.has("stop when|stop after|stop before|stop if|stop once|then stop|and stop|ask me before|ask before|check with me|"+
		"dont commit|do not commit|dont push|do not push|dont merge|do not merge|until i")
}

func isSuccessRule(words wording) bool {
	return words.has(checkWords) && words.has("make sure|must pass|should pass|until|ensure|verify with|done when|need to pass|needs to pass")
}

func (t *Trail) successCheck(p plan) *schemas.SuccessCheck {
	check := t.Unsettled()
	for i := len(t.Checks) - 1; check == nil && i >= 0; i-- {
		if slices.Contains(t.Checks[i].kinds, shell.Test) {
			check = &t.Checks[i]
		}
	}
	check = cmp.Or(check, t.lastCheck())
	stated := t.userSentence(isSuccessRule)
	if stated.text == "" && p.source == schemas.PlanProse {
		stated = t.task.prose.success
	}
	if at := slices.IndexFunc(p.steps, func(s step) bool { return isCheckStep(s.text) }); at >= 0 && check == nil {
		stated = cmp.Or(stated, p.steps[at].note)
	}
	switch {
	case stated.text != "":
		return &schemas.SuccessCheck{Text: stated.text, Basis: schemas.BasisExplicit, Ref: stated.at.Ref()}
	case check != nil:
		return &schemas.SuccessCheck{Text: "`" + check.Command + "` passes", Basis: schemas.BasisImplied, Ref: check.at.Ref()}
	}
	return nil
}
