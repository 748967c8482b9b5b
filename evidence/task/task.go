// Package task finds the task in hand in a finished timeline: its goal, the
// user's directions, its plan and where it stopped. It goes by position first
// and by words only where position cannot tell. It is pure.
package task

import (
	"slices"

	"mcp-recover/evidence/timeline"
)

// Quote is recorded text and where it stands. Its zero value is no text.
type Quote struct {
	Text string
	At   timeline.Moment
}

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

	Goal       *Request // nil if none is on record
	Directions []Request
	// Start is when the task was set, and is zero if that is not on record.
	Start   timeline.Moment
	Entries []*timeline.Entry // from Start on
	// EarlierGoals are those of the few tasks before, oldest first.
	EarlierGoals []Quote
	Plan         Plan

	// AllChecks are the thread's. Checks are those that measure this task's work.
	AllChecks Checks
	Checks    Checks

	Ending timeline.Ending
	// Running is the call that the thread stopped in, or nil.
	Running *timeline.Call
}

// Of derives the task in hand.
func Of(t *timeline.Timeline, workspace Workspace) *Task {
	task := &Task{Timeline: t, Workspace: workspace, AllChecks: ChecksOf(t, workspace.Changes)}
	todos := replayTodos(t.Turns)
	task.findRequests(boundaries{t.Turns, todos})
	task.Checks = task.ownChecks()
	task.Running = task.findRunning()
	task.Ending = task.findEnding()
	task.Plan = task.findPlan(todos)
	return task
}

// Edited lists the files that were edited for the task, the latest first.
func (t *Task) Edited() []string { return t.Workspace.EditedAfter(t.Start) }

// ownChecks leaves out runs that only looked: a failure seen during a review is not the task's to repair.
func (t *Task) ownChecks() Checks {
	during := t.AllChecks.After(t.Start)
	if len(during) == 0 || len(t.Edited()) > 0 || t.CheckNamedByUser().Text != "" {
		return during
	}
	return nil
}

// Children returns the subagents that were started for the task.
func (t *Task) Children() []*timeline.Child {
	return slices.DeleteFunc(slices.Clone(t.Timeline.Children), func(child *timeline.Child) bool { return t.Start.After(child.At) })
}

// HasEvidence reports whether there is anything to recover.
func (t *Task) HasEvidence() bool { return t.Timeline.UsedTools || t.Goal != nil }

func (t *Task) last(matches func(*timeline.Entry) bool) *timeline.Entry {
	for _, entry := range slices.Backward(t.Entries) {
		if matches(entry) {
			return entry
		}
	}
	return nil
}
