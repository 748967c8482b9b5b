package task

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
	"mcp-recover/evidence/wording"
	"mcp-recover/schemas"
)

// findRunning picks, of the last turn's calls without a proper end, the one that says most about where the work stopped.
func (t *Task) findRunning() *timeline.Call {
	turn := t.Timeline.LastTurn()
	var lastStep timeline.Moment // a call that was cut off before this was put behind it
	for _, entry := range turn.Entries {
		if entry.Kind == timeline.KindMessage || entry.Kind == timeline.KindCall {
			lastStep = entry.At
		}
	}
	var running *timeline.Call
	for _, entry := range turn.Entries {
		if entry.Kind != timeline.KindCall {
			continue
		}
		call := entry.Call
		wasCutOff := call.Status == history.CutOff && call.Ended.After(lastStep) && turn.CutShort()
		isOpen := !call.HasEnded() && slices.Contains(t.Timeline.Open, call)
		mattersMost := weight(call) > 0 && (running == nil || weight(call) >= weight(running))
		if (wasCutOff || isOpen) && mattersMost {
			running = call
		}
	}
	return running
}

func weight(call *timeline.Call) int {
	isServer := call.InBackground() && call.Run == nil && call.Tool != history.Delegate
	switch {
	case isServer, call.Tool == history.Planner, call.IsOurs():
		return 0
	case call.InBackground():
		return 1
	case call.Tool == history.Other:
		return 2
	case call.Tool == history.Question:
		return 4
	}
	return 3
}

func (t *Task) findEnding() timeline.Ending {
	turn := t.Timeline.LastTurn()
	recorded := turn.Ending()
	endedItself := recorded != nil && recorded.Cause == schemas.CauseNone
	isAsking := t.Running != nil && t.Running.Tool == history.Question && !t.Running.HasEnded()
	closing := turn.Last(timeline.KindMessage)
	switch {
	case isAsking && (recorded == nil || endedItself):
		return timeline.Ending{Cause: schemas.CauseAwaitingUser, At: t.Running.At}
	case recorded == nil:
		return timeline.Ending{Cause: schemas.CauseAbrupt, Detail: "the record ends in mid-turn"}
	case endedItself && closing != nil && strings.HasSuffix(closing.Text, ":"):
		return timeline.Ending{Cause: schemas.CauseAbrupt, Detail: "the record ends as the agent announces an action"}
	}
	return *recorded
}

// MidTurn reports whether the record ends inside a turn.
func (t *Task) MidTurn() bool {
	return t.Timeline.LastTurn().Ending() == nil && t.Ending.Cause != schemas.CauseAwaitingUser
}

// Finished reports whether the agent ended its turn with nothing known to be left.
func (t *Task) Finished() bool {
	if t.Ending.Cause != schemas.CauseNone || t.Running != nil {
		return false
	}
	open := t.OpenCheck()
	checksSettled := open == nil || open.Outcome == schemas.OutcomeUnknown
	// A list that the agent stopped keeping is settled by a pass after the last edit.
	last := t.Checks.Last()
	listSettled := !t.Plan.Abandoned || last != nil && last.Passed() && len(last.Stale.Edited) == 0
	return checksSettled && listSettled && t.OpenStep() == nil && t.UnfinishedChild() == nil
}

// NothingLeft is Finished, except that a question to the user is something left.
func (t *Task) NothingLeft() bool { return t.Finished() && t.OpenQuestion().Text == "" }

// OpenCheck returns the task's latest failure that still stands, or else its last run if that showed nothing.
func (t *Task) OpenCheck() *Check {
	last := t.Checks.Last()
	if last != nil && last.Open && last.Outcome != schemas.OutcomeUnknown {
		return last
	}
	if failure := t.Checks.Failures().Last(); failure != nil || last == nil || !last.Open {
		return failure
	}
	return last
}

// UnfinishedChild returns a subagent of the task that edited files and never reported back, or nil.
func (t *Task) UnfinishedChild() *timeline.Child {
	for _, child := range slices.Backward(t.Children()) {
		if !child.Finished() && len(child.Files) > 0 {
			return child
		}
	}
	return nil
}

// OpenQuestion returns what the agent asked and the user has not answered.
func (t *Task) OpenQuestion() Quote {
	switch {
	case t.Ending.Cause == schemas.CauseAwaitingUser && t.Running != nil && t.Running.Tool != history.Question:
		return Quote{"Allow this call? " + cmp.Or(t.Running.Text, strings.Join(t.Running.Targets, ", "), t.Running.Name), t.Running.At}
	case t.Ending.Cause == schemas.CauseAwaitingUser && t.Running != nil:
		return Quote{t.Running.Text, t.Running.At}
	case t.Ending.Cause == schemas.CauseNone:
		return questionEnding(t.Timeline.LastTurn())
	}
	return Quote{}
}

// LastAction returns the task's last call that ran to its end, or nil.
func (t *Task) LastAction() *timeline.Call {
	entry := t.last(func(entry *timeline.Entry) bool {
		call := entry.Call
		if entry.Kind != timeline.KindCall || !call.HasEnded() || call.IsOurs() {
			return false
		}
		switch call.Tool {
		case history.Command:
			return call.Status != history.CutOff && call.Status != history.Refused
		case history.Editor:
			return len(call.Changes) > 0
		case history.Other, history.Delegate:
			return call.Status == history.Succeeded && call.Text != ""
		default:
			return false
		}
	})
	if entry == nil {
		return nil
	}
	return entry.Call
}

// LastWords returns the agent's last message, unless it was a question that the user has answered.
func (t *Task) LastWords() Quote {
	message := t.last(func(entry *timeline.Entry) bool { return entry.Kind == timeline.KindMessage })
	if message == nil {
		return Quote{}
	}
	if slices.ContainsFunc(t.Directions, func(request Request) bool { return request.InReplyTo != "" && request.At.After(message.At) }) {
		return Quote{}
	}
	return Quote{message.Text, message.At}
}

// Announcement returns what the agent said that it would do, if no call followed.
func (t *Task) Announcement() Quote {
	last := t.last(func(entry *timeline.Entry) bool {
		return entry.Kind == timeline.KindMessage || entry.Kind == timeline.KindCall || entry.Kind == timeline.KindPrompt
	})
	if last == nil || last.Kind != timeline.KindMessage {
		return Quote{}
	}
	sentence := wording.LastSentence(last.Text)
	if !wording.Read(sentence).Match(wording.Intent) && !strings.HasSuffix(sentence, ":") {
		return Quote{}
	}
	return Quote{sentence, last.At}
}

// Stage says how far the task had come.
func (t *Task) Stage() schemas.Stage {
	edited := len(t.Edited()) > 0
	last := t.AllChecks.After(t.Start).Last()
	switch {
	case !(timeline.Turn{Entries: t.Entries}).UsedTools():
		return schemas.StageUnknown
	case edited && t.Finished():
		return schemas.StageHandoff
	case t.OpenCheck() != nil, edited && last != nil && !last.Stale.Any():
		return schemas.StageValidation
	case edited, t.Running != nil && t.Running.Tool == history.Editor:
		return schemas.StageImplementation
	case t.Finished():
		return schemas.StageReview
	}
	return schemas.StageDiscovery
}

// AtBoundary reports whether the work is between two things: a check has just
// passed, or the plan is all done or not yet begun.
func (t *Task) AtBoundary() bool {
	count := map[schemas.StepStatus]int{}
	for _, step := range t.Plan.Steps {
		count[step.Status]++
	}
	if t.OpenCheck() != nil || count[schemas.StepInProgress] > 0 {
		return false
	}
	if last := t.AllChecks.After(t.Start).Last(); last != nil && last.Passed() && !last.Stale.Any() {
		return true
	}
	steps := len(t.Plan.Steps)
	return steps > 0 && (count[schemas.StepPending] == steps || count[schemas.StepDone] == steps)
}

// IsRealWork reports whether the thread did something, or was given a task and stopped by its API before it could.
func (t *Task) IsRealWork() bool {
	blocked := t.Ending.Cause == schemas.CauseUsageLimit || t.Ending.Cause == schemas.CauseAPIError
	return t.Timeline.UsedTools || blocked && t.HasRequest()
}

// HasRequest reports whether the goal is more than a greeting.
func (t *Task) HasRequest() bool { return t.Goal != nil && isSubstantial(t.Goal.Text) }

// EarlierCutAt returns when a turn before the last was last cut short in its work, or the zero moment.
func (t *Task) EarlierCutAt() timeline.Moment {
	turns := t.Timeline.Turns
	for _, turn := range slices.Backward(turns[:max(len(turns)-1, 0)]) {
		if turn.UsedTools() && turn.CutShort() {
			return turn.Entries[len(turn.Entries)-1].At
		}
	}
	return timeline.Moment{}
}

// Unended returns the words of each program whose end the thread never saw.
// background holds those that it meant to leave running, which may be servers.
func (t *Task) Unended() (foreground, background [][]string) {
	calls := t.Timeline.Open
	if t.Running != nil && t.Running.HasEnded() { // it was cut off, which need not have ended it
		calls = append(slices.Clone(calls), t.Running)
	}
	for _, call := range calls {
		switch {
		case call.Line == nil:
		case call.InBackground() && call.Run == nil:
			background = append(background, call.Line.Programs...)
		default:
			foreground = append(foreground, call.Line.Programs...)
		}
	}
	return foreground, background
}
