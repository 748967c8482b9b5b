// Package task reads a finished timeline for the request, the plan, the checks
// and the point at which the work stopped. It goes by the record's structure and
// by position, and finds no meaning in words but a claim of success. It is pure.
package task

import (
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
)

// Quote is recorded text and where it stands. Its zero value is no text.
type Quote struct {
	Text string
	At   timeline.Moment
}

func quoteOf(entry *timeline.Entry) Quote { return Quote{entry.Text, entry.At} }

// Workspace is what the task needs to know of the place where the thread worked.
type Workspace struct {
	// Changes are the thread's files there, by their paths in results.
	Changes
	// Locate gives a recorded path as results show it, or false if it lies outside.
	Locate func(recorded string) (string, bool)
	// Read returns the present text of a located file, or false. It may be nil.
	Read func(path string) (string, bool)
}

// Task is the work that a thread had in hand when its record ends.
type Task struct {
	Timeline  *timeline.Timeline
	Workspace Workspace
	// Entries are those of all turns.
	Entries []*timeline.Entry

	// Goal is a heading and no more: no plan, check or step depends on it. It is nil if no prompt is on record.
	Goal *Request
	// Directions are the prompts since the goal, and EarlierGoals the few requests before it. Both are oldest first.
	Directions   []Request
	EarlierGoals []Quote

	// Recent is the latest prompt of substance that followed a turn which the agent had ended.
	// What the agent left lying before it, it has gone on from. It is zero if there is no such prompt.
	Recent timeline.Moment

	Plan      Plan
	AllChecks Checks
	Ending    timeline.Ending
	// Running is the call that the thread stopped in, or nil.
	Running *timeline.Call

	todos todoList
}

// Of derives the task in hand.
func Of(t *timeline.Timeline, workspace Workspace) *Task {
	task := Task{Timeline: t, Workspace: workspace, Recent: findRecent(t.Turns), todos: replayTodos(t.Turns)}
	for _, turn := range t.Turns {
		task.Entries = append(task.Entries, turn.Entries...)
	}
	task.findRequests()
	task.Running = task.findRunning()
	task.Ending = task.findEnding()
	return task.With(workspace.Changes)
}

// With returns the task as it stands after some changes. Only its checks and its plan depend on them.
func (t *Task) With(changes Changes) *Task {
	task := *t
	task.Workspace.Changes = changes
	task.AllChecks = checksOf(t.Timeline, changes)
	task.Plan = task.findPlan()
	return &task
}

func findRecent(turns []timeline.Turn) timeline.Moment {
	for i := len(turns) - 1; i > 0; i-- {
		if prompt := turns[i].Prompt(); !turns[i-1].CutShort() && hasSubstance(prompt) {
			return prompt.At
		}
	}
	return timeline.Moment{}
}

// Children returns the subagents that were started since Recent.
func (t *Task) Children() []*timeline.Child {
	return slices.DeleteFunc(slices.Clone(t.Timeline.Children), func(child *timeline.Child) bool { return t.Recent.After(child.At) })
}

// recentEntries returns the entries from Recent on.
func (t *Task) recentEntries() []*timeline.Entry {
	return t.Entries[max(slices.IndexFunc(t.Entries, func(entry *timeline.Entry) bool { return entry.OpensTurn() && entry.At == t.Recent }), 0):]
}

// HasEvidence reports whether there is anything to recover.
func (t *Task) HasEvidence() bool { return t.Timeline.UsedTools || t.Goal != nil }

// last returns the latest entry that matches, or nil.
func (t *Task) last(matches func(*timeline.Entry) bool) *timeline.Entry {
	for _, entry := range slices.Backward(t.Entries) {
		if matches(entry) {
			return entry
		}
	}
	return nil
}

// Last returns the latest entry of a kind, or nil.
func (t *Task) Last(kind timeline.Kind) *timeline.Entry {
	return t.last(func(entry *timeline.Entry) bool { return entry.Kind == kind })
}

// isAct is true of a call that is neither bookkeeping nor one of this program's.
func isAct(entry *timeline.Entry) bool {
	return entry.Call != nil && entry.Call.Tool != history.Planner && !entry.Call.IsOurs()
}

// changesOf returns the edits that an entry made, if it is a call.
func changesOf(entry *timeline.Entry) []history.Edit {
	if entry.Call == nil {
		return nil
	}
	return entry.Call.Changes
}

// isInLastTurn reports whether something happened after the last turn began.
func (t *Task) isInLastTurn(at timeline.Moment) bool {
	prompt := t.Timeline.LastTurn().Prompt()
	return prompt == nil || at.After(prompt.At)
}
