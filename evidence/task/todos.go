package task

import (
	"cmp"
	"slices"

	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// todoList is the list that a client's todo tool kept, replayed from the timeline.
type todoList struct {
	steps   []Step // as they stand at the end
	updated timeline.Moment
	// leftOpen says for each turn whether it wrote the list and left an item open.
	leftOpen []bool
	// wasDropped is true if the turn that last wrote the list did not keep it, and ended without a question.
	wasDropped bool
	ticked     map[string]Step // each step as it was when it was first done
	lastTick   timeline.Moment
}

func replayTodos(turns []timeline.Turn) todoList {
	todos := todoList{leftOpen: make([]bool, len(turns)), ticked: map[string]Step{}}
	places := map[string]int{}
	for i, turn := range turns {
		before := todos.updated
		for _, entry := range turn.Entries {
			if entry.Kind == timeline.KindTodos || entry.Kind == timeline.KindTodoChange {
				todos.apply(entry, places)
			}
		}
		if todos.updated == before {
			continue
		}
		isOpen := slices.ContainsFunc(todos.steps, func(step Step) bool { return step.Text != "" && step.Status != schemas.StepDone })
		isKept := !isNotKept(todos.steps, todos.updated, turn)
		todos.leftOpen[i] = isOpen && isKept
		todos.wasDropped = !isKept && !leavesWorkOpen(turn)
	}
	todos.steps = slices.DeleteFunc(todos.steps, func(step Step) bool { return step.Text == "" })
	return todos
}

// isNotKept is true if the agent never ticked a step of a list, yet edited on and ended its turn.
func isNotKept(steps []Step, updated timeline.Moment, turn timeline.Turn) bool {
	if turn.CutShort() || slices.ContainsFunc(steps, func(step Step) bool { return step.Status == schemas.StepDone }) {
		return false
	}
	return slices.ContainsFunc(turn.Entries, func(entry *timeline.Entry) bool { return len(changesOf(entry)) > 0 && entry.At.After(updated) })
}

// apply leaves a removed item in its place, without its text. places holds the index of each item, by its id.
func (l *todoList) apply(entry *timeline.Entry, places map[string]int) {
	l.updated = entry.At
	priorTick := l.lastTick
	replaces := entry.Kind == timeline.KindTodos
	unstated := schemas.StepPending
	if replaces {
		l.steps = l.steps[:0]
		clear(places)
		unstated = schemas.StepUnknown
	}
	for _, change := range entry.Steps {
		place, isKnown := places[change.ID]
		if !isKnown || replaces {
			place = len(l.steps)
			places[change.ID] = place
			l.steps = append(l.steps, Step{Status: unstated})
		}
		step := &l.steps[place]
		step.Quote = Quote{cmp.Or(change.Text, step.Text), entry.At}
		step.Status = cmp.Or(change.Status, step.Status)
		if change.Removed {
			step.Text = ""
		}
		if first, wasDone := l.ticked[step.Text]; wasDone {
			step.priorTick, step.tick = first.priorTick, first.tick
		} else if step.Status == schemas.StepDone {
			step.priorTick, step.tick = priorTick, entry.At
			l.ticked[step.Text], l.lastTick = *step, entry.At
		}
	}
}
