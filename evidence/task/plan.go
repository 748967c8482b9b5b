package task

import (
	"slices"

	"mcp-recover/evidence/timeline"
	"mcp-recover/evidence/wording"
	"mcp-recover/schemas"
)

// Plan is the task's plan, from whichever witness has it.
type Plan struct {
	Source schemas.PlanSource
	Steps  []Step
	File   string
	// At is when the plan was made. Updated is when its steps' status was last recorded.
	At      timeline.Moment
	Updated timeline.Moment
	// Check is what the plan says the work is to be verified with.
	Check Quote
	// Unapproved is true for a plan that was put to the user and neither accepted nor begun.
	Unapproved bool
	// Abandoned is true for a todo list that the agent wrote and then worked past without updating.
	Abandoned bool
	// Incomplete is true if some of the record that its status rests on was let go.
	Incomplete bool
}

// Step is one step of a plan.
type Step struct {
	Quote
	Status schemas.StepStatus
	// Evidence says what the status of a step in prose rests on.
	Evidence string
}

// IsCheck recognises a step that is done by running something rather than by editing.
func (s Step) IsCheck() bool {
	words := wording.Read(s.Text)
	_, namesCheck := KindNamed(words)
	return namesCheck && (words.Match(wording.RunVerb) || words.Match(wording.Passing) && !words.Match(wording.EditVerb))
}

func (t *Task) findPlan(todos todoHistory) Plan {
	listed := todos.since(t.Start)
	prose := findProsePlan(t.Entries)
	if len(listed) > 0 && (prose == nil || !prose.supersedes(todos.updated)) {
		plan := Plan{Source: schemas.PlanTool, Steps: listed, At: todos.updated, Updated: todos.updated, Incomplete: t.Timeline.Lost.Todos}
		plan.Abandoned = todos.abandoned
		if prose != nil {
			plan.Check = prose.check
		}
		return plan
	}
	if checklist, found := t.findChecklist(); found && (prose == nil || !prose.isDocument || checklist.Updated.After(checklist.At)) {
		return checklist
	}
	if prose == nil {
		return Plan{Source: schemas.PlanNone}
	}
	return Plan{
		Source: schemas.PlanProse, File: prose.file, At: prose.at, Updated: prose.at, Check: prose.check,
		Steps:      prose.resolve(t.Entries, t.AllChecks, t.Ending.Cause == schemas.CauseNone),
		Unapproved: t.isUnapproved(prose),
		Incomplete: t.Timeline.Lost.DetailUntil.After(prose.at),
	}
}

// isUnapproved is false for a list with which the agent only announced its work.
func (t *Task) isUnapproved(plan *prosePlan) bool {
	turnEnded := t.last(func(entry *timeline.Entry) bool {
		return entry.Kind == timeline.KindEnd && entry.Ending.Cause == schemas.CauseNone
	})
	wasPutToUser := plan.isDocument || turnEnded != nil && turnEnded.At.After(plan.at)
	return wasPutToUser && !plan.isPasted && !t.isApprovedOrBegun(plan.at)
}

func (t *Task) isApprovedOrBegun(planned timeline.Moment) bool {
	approved := slices.ContainsFunc(t.Directions, func(request Request) bool { return request.GoAhead && request.At.After(planned) })
	return approved || len(t.Workspace.EditedAfter(planned)) > 0
}

// OpenStep is the step of the plan to go on with.
type OpenStep struct {
	Step
	// Certain is false where the plan's status lags behind the edits, or is not on record.
	Certain bool
}

// OpenStep returns nil if no step is known to be open.
func (t *Task) OpenStep() *OpenStep {
	steps := t.Plan.Steps
	lastReached := -1
	for i, step := range steps {
		if step.Evidence != "" || t.isBegunUnrecorded(step) {
			lastReached = i
		}
	}
	certain := true
	for i, step := range steps {
		leftBehind := i < lastReached && t.isBegunUnrecorded(step)
		switch {
		case step.Status == schemas.StepDone:
		case step.Status != schemas.StepUnknown && !leftBehind:
			return &OpenStep{step, certain}
		case t.Ending.Cause == schemas.CauseNone && step.Status == schemas.StepUnknown, i < lastReached:
			certain = certain && step.Status == schemas.StepUnknown // later work overtook it
		case lastReached < 0:
			return nil // work was done, and nothing shows for which step
		default:
			return &OpenStep{step, false}
		}
	}
	return nil
}

// isBegunUnrecorded is true for a listed step whose files were all edited after the list was last updated.
func (t *Task) isBegunUnrecorded(step Step) bool {
	if step.Status == schemas.StepDone || step.Evidence != "" {
		return false
	}
	edited := t.Workspace.EditedAfter(t.Plan.Updated)
	if len(edited) == 0 {
		return false
	}
	named := filesNamedIn(step.Text)
	return len(named) > 0 && !slices.ContainsFunc(named, func(name string) bool {
		return !slices.ContainsFunc(edited, func(file string) bool { return isNamed(file, name) })
	})
}

// HasUnknownSteps reports whether the record leaves the status of some step open.
func (p Plan) HasUnknownSteps() bool {
	return slices.ContainsFunc(p.Steps, func(step Step) bool { return step.Status == schemas.StepUnknown })
}
