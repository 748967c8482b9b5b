package task

import (
	"cmp"
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// todoHistory is the list that a client's todo tool kept, replayed from the timeline.
type todoHistory struct {
	items   []todoItem // as they stand at the end
	updated timeline.Moment
	// abandoned is true if the agent never marked an item done, yet edited on and ended its turn without trouble.
	abandoned bool
	turns     []todoTurn // one for each of the timeline's turns
}

type todoItem struct {
	Step
	removed bool
}

// todoTurn is what one turn did to the list.
type todoTurn struct {
	wasWritten bool
	// leftOpen is false for a list that the agent has stopped keeping, which would otherwise pin the goal for good.
	leftOpen bool
	// startsNewList is true if the turn's first change kept none of the earlier items.
	startsNewList bool
	// goesOnWithList is true if its first change was to a list that had items, and kept them all.
	goesOnWithList bool
}

func replayTodos(turns []timeline.Turn) todoHistory {
	todos := todoHistory{turns: make([]todoTurn, len(turns))}
	places := map[string]int{}
	for i, turn := range turns {
		facts := &todos.turns[i]
		for _, entry := range turn.Entries {
			switch entry.Kind {
			case timeline.KindTodos:
				if !facts.wasWritten {
					kept := todos.countKept(entry.Steps)
					facts.startsNewList = len(entry.Steps) > 0 && kept == 0
					facts.goesOnWithList = kept > 0 && kept == len(todos.items)
				}
				todos.items = todos.items[:0]
				clear(places)
			case timeline.KindTodoChange:
			default:
				continue
			}
			for _, step := range entry.Steps {
				todos.apply(step, entry, places)
			}
			todos.updated = entry.At
			facts.wasWritten = true
		}
		if !facts.wasWritten {
			continue
		}
		anyDone := slices.ContainsFunc(todos.items, func(item todoItem) bool { return item.Status == schemas.StepDone })
		endedWell := !turn.CutShort() && questionEnding(turn).Text == "" && !lastCheckFailed(turn)
		todos.abandoned = !anyDone && endedWell && editsAfter(turn, todos.updated)
		facts.leftOpen = !todos.abandoned && slices.ContainsFunc(todos.items, func(item todoItem) bool {
			return !item.removed && item.Status != schemas.StepDone && item.At.After(turn.Entries[0].At)
		})
	}
	return todos
}

func editsAfter(turn timeline.Turn, moment timeline.Moment) bool {
	return slices.ContainsFunc(turn.Entries, func(entry *timeline.Entry) bool {
		return entry.Kind == timeline.KindCall && len(entry.Call.Changes) > 0 && entry.At.After(moment)
	})
}

func lastCheckFailed(turn timeline.Turn) bool {
	for _, entry := range slices.Backward(turn.Entries) {
		if entry.Kind == timeline.KindCall && entry.Call.Run != nil {
			return entry.Call.Run.Verdict().Outcome == schemas.OutcomeFailed
		}
	}
	return false
}

// countKept counts the items that a new list still has.
func (h *todoHistory) countKept(steps []history.Step) int {
	texts := map[string]bool{}
	for _, step := range steps {
		texts[step.Text] = true
	}
	kept := 0
	for _, item := range h.items {
		if texts[item.Text] {
			kept++
		}
	}
	return kept
}

func (h *todoHistory) apply(step history.Step, entry *timeline.Entry, places map[string]int) {
	place, known := places[step.ID]
	if !known || entry.Kind == timeline.KindTodos {
		place = len(h.items)
		places[step.ID] = place
		status := schemas.StepPending
		if entry.Kind == timeline.KindTodos {
			status = schemas.StepUnknown
		}
		h.items = append(h.items, todoItem{Step: Step{Status: status}})
	}
	item := &h.items[place]
	item.At = entry.At
	item.Text = cmp.Or(step.Text, item.Text)
	item.Status = cmp.Or(step.Status, item.Status)
	item.removed = step.Removed
}

// since returns the items that were written after a moment. Older ones are another task's.
func (h *todoHistory) since(moment timeline.Moment) []Step {
	var steps []Step
	for _, item := range h.items {
		if !item.removed && item.Text != "" && item.At.After(moment) {
			if h.abandoned {
				item.Status = schemas.StepUnknown
			}
			steps = append(steps, item.Step)
		}
	}
	return steps
}
