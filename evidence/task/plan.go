package task

import (
	"cmp"
	"slices"

	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// maxPlanText is how much of a document is searched for steps.
const maxPlanText = 256 << 10

// Plan is a client's todo list, a Markdown checklist, or a proposal from a plan mode.
type Plan struct {
	Source schemas.PlanSource
	Steps  []Step
	File   string
	// Document is the text of a checklist or a proposal.
	Document Quote
	// Updated is when the steps' status was last recorded.
	Updated timeline.Moment
	// AwaitsApproval is true for a proposal that the user has not answered.
	AwaitsApproval bool
	// Incomplete is true if some of the record that its status rests on was let go.
	Incomplete bool
}

// Step is one step of a plan. Its status comes from a tick or the todo tool, and is otherwise unknown.
type Step struct {
	Quote
	Status schemas.StepStatus
	// A done step's work lies between the tick before it and its own. They are zero unless a todo tool tells them.
	priorTick, tick timeline.Moment
}

// RestsOn reports whether a step is done, and an edit at this moment was part of it.
func (s Step) RestsOn(edit timeline.Moment) bool {
	return s.Status == schemas.StepDone && edit.After(s.priorTick) && !edit.After(cmp.Or(s.tick, s.At))
}

func (s Step) isOpen() bool {
	return s.Status == schemas.StepPending || s.Status == schemas.StepInProgress
}

// HasOpenStep reports whether some step is on record as not done.
func (p Plan) HasOpenStep() bool { return slices.ContainsFunc(p.Steps, Step.isOpen) }

// findPlan prefers a witness that records the steps' status, unless a proposal has come since.
func (t *Task) findPlan() Plan {
	proposal, hasProposal := t.findProposal()
	plan, found := t.todoPlan()
	if !found {
		plan, found = t.findChecklist()
	}
	switch {
	case found && (len(proposal.Steps) == 0 || plan.Updated.After(proposal.Updated)):
		if plan.Document.Text == "" {
			plan.Document = proposal.Document
		}
		return plan
	case hasProposal:
		return proposal
	}
	return Plan{Source: schemas.PlanNone}
}

// todoPlan gives the list whole, unless it was finished before the latest prompt, or the agent
// never ticked it and has since edited for a new request without it.
func (t *Task) todoPlan() (Plan, bool) {
	todos := t.todos
	isPast := todos.wasDropped && t.Recent.After(todos.updated) && len(t.Workspace.EditedAfter(t.Recent)) > 0
	plan := Plan{Source: schemas.PlanTool, Steps: todos.steps, Updated: todos.updated, Incomplete: t.Timeline.Lost.Todos}
	return plan, len(plan.Steps) > 0 && !isPast && t.isCurrent(plan)
}

// isCurrent is false for a plan that was finished before the latest prompt.
func (t *Task) isCurrent(plan Plan) bool {
	return t.isInLastTurn(plan.Updated) || slices.ContainsFunc(plan.Steps, func(step Step) bool { return step.Status != schemas.StepDone })
}

// OpenStep returns the plan's first open step. It is nil if there is none, and
// also if the agent has left the plan behind, so that its status may be out of date.
func (t *Task) OpenStep() *Step {
	first := slices.IndexFunc(t.Plan.Steps, Step.isOpen)
	if first < 0 || t.Recent.After(t.Plan.Updated) || isNotKept(t.Plan.Steps, t.Plan.Updated, t.Timeline.LastTurn()) {
		return nil
	}
	return &t.Plan.Steps[first]
}

// WorkedPastPlan reports whether the agent did more than look after the plan's status was last recorded.
func (t *Task) WorkedPastPlan() bool {
	work := t.last(isWork)
	return work != nil && work.At.After(t.Plan.Updated)
}
