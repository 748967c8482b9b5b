package trajectory

import (
	"slices"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

const maxSteps = 100

// step is one step of a plan of either kind.
type step struct {
	note
	id       string
	status   schemas.StepStatus
	evidence string
	retired  bool // it belongs to an earlier task
}

// ledger is the list kept by a client's todo tool.
type ledger struct {
	steps   []step
	updated Moment
	fresh   bool // it was written since the user's last substantial prompt
}

func (l ledger) current() []step {
	return slices.DeleteFunc(slices.Clone(l.steps), func(s step) bool { return s.retired || s.text == "" })
}

func isOpen(s step) bool { return s.status != schemas.StepDone }

// holdsTask is false for a list that the agent has stopped keeping, which would otherwise pin the goal for good.
func (l ledger) holdsTask() bool { return l.fresh && slices.ContainsFunc(l.current(), isOpen) }

// retired keeps open items out of sight, since a later update may take them up again.
func (l ledger) retired() ledger {
	var kept ledger
	for _, s := range l.steps {
		if s.retired = true; isOpen(s) {
			kept.steps = append(kept.steps, s)
		}
	}
	return kept
}

func (f *Fold) replaceLedger(items []history.Step, at Moment) {
	next := ledger{updated: at, fresh: true}
	continues := false
	for _, item := range items[:min(len(items), maxSteps)] {
		text := excerpt.Line(item.Text, 300)
		continues = continues || slices.ContainsFunc(f.task.ledger.steps, func(s step) bool { return s.text == text })
		if !item.Removed {
			next.steps = append(next.steps, step{note: note{text, at}, id: item.ID, status: knownStatus(item.Status)})
		}
	}
	if !continues && len(next.steps) > 0 {
		f.promoteHeldBack()
	}
	f.task.ledger = next
}

func (f *Fold) changeLedger(items []history.Step, at Moment) {
	steps := slices.Clone(f.task.ledger.steps)
	for _, item := range items {
		i := slices.IndexFunc(steps, func(s step) bool { return s.id == item.ID })
		if i < 0 {
			i, steps = len(steps), append(steps, step{id: item.ID, status: schemas.StepPending})
		}
		if steps[i].at, steps[i].retired = at, false; item.Text != "" {
			steps[i].text = excerpt.Line(item.Text, 300)
		}
		if item.Status != "" {
			steps[i].status = item.Status
		}
		if item.Removed {
			steps = slices.Delete(steps, i, i+1)
		}
	}
	f.task.ledger = ledger{steps: steps[max(len(steps)-maxSteps, 0):], updated: at, fresh: true}
}

func knownStatus(status schemas.StepStatus) schemas.StepStatus {
	if status == "" {
		return schemas.StepUnknown
	}
	return status
}
