package timeline

import (
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	// Beyond maxChildren the earliest are forgotten, finished ones first.
	maxChildren = 200

	maxChildFiles = 20
	maxChildTask  = 160
	maxChildWords = 16 << 10
)

// Child is a subagent, known from the call that started it, from its own events, or both.
type Child struct {
	ID   string // "" if none of its own events was found
	Task string
	At   Moment
	Call *Call // nil if the call is not on record
	// Ending is how its own record ends, or "" while its turn is open.
	Ending schemas.Cause
	// Returned is when the parent was told that it had finished, or zero.
	Returned Moment
	// Reported is true if its answer is among the parent's entries.
	Reported    bool
	LastWords   string
	LastWordsAt Moment
	Files       []string
	LastEdit    Moment
}

// Finished reports whether the child is known to have ended its work.
func (c *Child) Finished() bool {
	return c.Ending == schemas.CauseNone || c.Ending == "" && !c.Returned.IsZero()
}

// IsOpen reports whether the child's own record is there and breaks off in mid-turn.
func (c *Child) IsOpen() bool { return c.ID != "" && c.Ending == "" && c.Returned.IsZero() }

func (r *Recorder) addChild(child *Child) *Child {
	children := r.timeline.Children
	if len(children) == maxChildren {
		// One that has finished matters least.
		gone := max(slices.IndexFunc(children, (*Child).Finished), 0)
		children = slices.Delete(children, gone, gone+1)
	}
	children = append(children, child)
	r.timeline.Children = children
	return child
}

func (r *Recorder) childNamed(id string) *Child {
	for _, child := range slices.Backward(r.timeline.Children) {
		if child.ID == id {
			return child
		}
	}
	return r.addChild(&Child{ID: id})
}

func (r *Recorder) childOfCall(id string) *Child {
	for _, child := range slices.Backward(r.timeline.Children) {
		if child.Call != nil && child.Call.ID == id {
			return child
		}
	}
	return nil
}

func (r *Recorder) childEvent(event *history.Event, at Moment) {
	switch event.Kind {
	case history.Spawn:
		r.spawn(event, at)
	case history.Message:
		child := r.childNamed(event.Child)
		child.LastWords = text.Ends(strings.TrimSpace(event.Text), maxChildWords)
		child.LastWordsAt = at
	case history.TurnEnd:
		child := r.childNamed(event.Child)
		child.Ending = event.Cause
		r.stopWaiting(func(call *Call) bool { return call == child.Call && call.InBackground() })
	default:
	}
}

// spawn links a child's own events to the call that it names, or else to the first call without any.
func (r *Recorder) spawn(event *history.Event, at Moment) {
	for _, child := range r.timeline.Children {
		if child.ID == "" && (event.ID == "" || child.Call.ID == event.ID) {
			child.ID = event.Child
			return
		}
	}
	child := r.childNamed(event.Child)
	child.Task = text.FirstWords(event.Text, maxChildTask)
	child.At = at
}

func (r *Recorder) endDelegation(call *Call, result *history.Event) {
	child := r.childOfCall(call.ID)
	neverStarted := result.Status == history.Refused || result.Status == history.Failed
	switch {
	case child == nil:
	case child.ID == "" && neverStarted:
		r.timeline.Children = slices.DeleteFunc(r.timeline.Children, func(other *Child) bool { return other == child })
	case result.Status == history.Succeeded:
		r.report(child, result, call.Ended)
	}
}

// lateReport takes a further answer from a child whose call is no longer open, as a teammate sends.
func (r *Recorder) lateReport(result *history.Event, at Moment) {
	if child := r.childOfCall(result.ID); child != nil && result.Status == history.Succeeded && !at.InChild() {
		r.report(child, result, at)
	}
}

func (r *Recorder) report(child *Child, result *history.Event, at Moment) {
	child.Returned = at
	if answer := strings.TrimSpace(result.Printed()); answer != "" {
		child.Reported = true
		r.addText(KindReport, answer, at)
	}
}

func (c *Child) noteEdit(file string, at Moment) {
	c.LastEdit = at
	if len(c.Files) < maxChildFiles && !slices.Contains(c.Files, file) {
		c.Files = append(c.Files, file)
	}
}
