package trajectory

import (
	"cmp"
	"slices"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/internal/shell"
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
	superseded := prose.document && prose.at.after(t.task.ledger.updated) && len(prose.steps) > 0
	switch {
	case len(listed) > 0 && !superseded:
		return plan{schemas.PlanTool, listed, t.task.ledger.updated}
	case len(prose.steps) > 0 || prose.document:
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

// isHalt recognises a rule that may already forbid the next step.
func isHalt(words wording) bool {
	return words.has("stop when|stop after|stop before|stop once|then stop|and stop|ask me before|ask before|check with me|until i|wait for my|" +
		"plan only|only plan|do not change any|dont change any|no changes yet|do not implement|dont implement")
}

func isStopRule(words wording) bool {
	return isPause(words) || isHalt(words) || words.has("stop if|dont commit|do not commit|dont push|do not push|dont merge|do not merge")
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
