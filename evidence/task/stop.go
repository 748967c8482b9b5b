package task

import (
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// findRunning picks, of the last turn's calls without a proper end, the one that says most about where the work stopped.
func (t *Task) findRunning() *timeline.Call {
	turn := t.Timeline.LastTurn()
	var lastStep timeline.Moment
	for _, entry := range turn.Entries {
		if entry.Kind == timeline.KindMessage || entry.Kind == timeline.KindCall {
			lastStep = entry.At
		}
	}
	var running *timeline.Call
	// The model is not asked again while a call in the foreground is open. So once it has
	// had a later call's result and gone on, an open one has only lost its result.
	isOvertaken := false
	for _, entry := range slices.Backward(turn.Entries) {
		call := entry.Call
		if call == nil {
			continue
		}
		wasCutOff := call.Status == history.CutOff && call.Ended.After(lastStep) && turn.CutShort()
		isOpen := !call.HasEnded() && slices.Contains(t.Timeline.Open, call) && (call.InBackground() || !isOvertaken)
		mayBeAwaited := !turn.CutShort() || call.At == lastStep
		if (wasCutOff || isOpen) && (mayBeAwaited || !isSideJob(call)) && weight(call) > weight(running) {
			running = call
		}
		isOvertaken = isOvertaken || call.HasEnded() && lastStep.After(call.Ended)
	}
	return running
}

// isSideJob is true for a call in the background that is neither a check nor a subagent, such as a server.
func isSideJob(call *timeline.Call) bool {
	return call.InBackground() && call.Run == nil && call.Tool != history.Delegate
}

func weight(call *timeline.Call) int {
	switch {
	case call == nil, call.Tool == history.Planner, call.IsOurs():
		return 0
	case isSideJob(call):
		return 1
	case call.InBackground():
		return 2
	case call.Tool == history.Other:
		return 3
	case call.Tool == history.Question:
		return 5
	}
	return 4
}

func (t *Task) findEnding() timeline.Ending {
	recorded := t.Timeline.LastTurn().Ending()
	isAsking := t.Running != nil && t.Running.Tool == history.Question && !t.Running.HasEnded()
	switch {
	case isAsking && (recorded == nil || recorded.Cause == schemas.CauseNone):
		return timeline.Ending{Cause: schemas.CauseAwaitingUser, At: t.Running.At}
	case recorded == nil:
		return timeline.Ending{Cause: schemas.CauseAbrupt}
	}
	return *recorded
}

// MidTurn reports whether the record ends inside a turn.
func (t *Task) MidTurn() bool {
	return t.Timeline.LastTurn().Ending() == nil && t.Ending.Cause != schemas.CauseAwaitingUser
}

// Finished reports whether the agent ended its turn with no call, subagent, step or check left open.
// Whether the work is done, only the conversation can tell.
func (t *Task) Finished() bool {
	isWaiting := t.Running != nil || t.unseenResult() != nil || t.unfinishedChild() != nil
	return t.Ending.Cause == schemas.CauseNone && !isWaiting && !t.Plan.HasOpenStep() && t.OpenCheck() == nil
}

// unseenResult returns a background job or a subagent that ended only after the agent's last turn had, or nil.
func (t *Task) unseenResult() *timeline.Call {
	if t.Ending.Cause != schemas.CauseNone {
		return nil
	}
	for _, entry := range slices.Backward(t.Timeline.LastTurn().Entries) {
		if call := entry.Call; call != nil && call.WasInBackground && call.Ended.After(t.Ending.At) {
			return call
		}
	}
	return nil
}

// OpenCheck returns the thread's latest check if it ran in the last turn and was cut off or failed, and else nil.
// A failure that a thread without edits has only looked at is not its own to mend.
func (t *Task) OpenCheck() *Check {
	last := t.AllChecks.Last()
	if last == nil || !last.Open || !t.isInLastTurn(last.At()) {
		return nil
	}
	hasEdited := len(t.Workspace.EditedAfter(t.Recent)) > 0
	if last.Outcome == schemas.OutcomeNoResult || last.Failed() && (hasEdited || t.NamedCheck().Text != "") {
		return last
	}
	return nil
}

// unfinishedChild returns a recent subagent that never reported, or nil. One whose failure the agent
// was told of and went on from does not count, nor one of which nothing at all is on record.
func (t *Task) unfinishedChild() *timeline.Child {
	lastCall := t.Last(timeline.KindCall)
	for _, child := range slices.Backward(t.Children()) {
		wasHeardOf := child.Call != nil && child.Call.HasEnded() && lastCall != nil && lastCall.At.After(child.Call.Ended)
		if !child.Finished() && child.ID != "" && (!wasHeardOf || len(child.Files) > 0) {
			return child
		}
	}
	return nil
}

// AwaitedCall returns the question or the request for permission that the thread stopped at, or nil.
func (t *Task) AwaitedCall() *timeline.Call {
	if t.Ending.Cause != schemas.CauseAwaitingUser {
		return nil
	}
	return t.Running
}

// ClosingQuestion returns the question with which the agent ended its last turn, if it did.
func (t *Task) ClosingQuestion() Quote { return closingQuestion(t.Timeline.LastTurn()) }

// WaitsForUser reports whether the thread stopped at a question or a proposal.
func (t *Task) WaitsForUser() bool {
	hasProposed := t.Plan.AwaitsApproval && t.Ending.Cause == schemas.CauseNone
	return hasProposed || t.Ending.Cause == schemas.CauseAwaitingUser || t.ClosingQuestion().Text != ""
}

// LastAction returns the last call that ran to its end, or nil.
func (t *Task) LastAction() *timeline.Call {
	for _, entry := range slices.Backward(t.Entries) {
		switch call := entry.Call; {
		case !isAct(entry) || !call.HasEnded():
		case call.Tool == history.Command && call.Status != history.CutOff && call.Status != history.Refused,
			call.Tool == history.Editor && len(call.Changes) > 0,
			(call.Tool == history.Other || call.Tool == history.Delegate) && call.Status == history.Succeeded && call.Text != "":
			return call
		}
	}
	return nil
}

// LastWords returns the agent's last message, unless it ended its turn and the user has replied.
func (t *Task) LastWords() Quote {
	for _, turn := range slices.Backward(t.Timeline.Turns) {
		switch message := turn.Last(timeline.KindMessage); {
		case message == nil:
		case turn.CutShort() || t.isInLastTurn(message.At):
			return quoteOf(message)
		default:
			return Quote{}
		}
	}
	return Quote{}
}

// Stage follows from the last turn's last act alone.
func (t *Task) Stage() schemas.Stage {
	act := t.last(isAct)
	switch {
	case act == nil || !t.isInLastTurn(act.At):
		return schemas.StageUnknown
	case act.Call.Run != nil:
		return schemas.StageValidation
	case act.Call.Tool == history.Editor || len(act.Call.Changes) > 0:
		return schemas.StageImplementation
	case act.Call.OnlyLooks() && len(t.Timeline.Files) == 0:
		return schemas.StageDiscovery
	}
	return schemas.StageUnknown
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
	if last := t.AllChecks.After(t.Recent).Last(); last != nil && last.Passed() && !last.Stale.Any() {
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
		case isSideJob(call):
			background = append(background, call.Line.Programs...)
		default:
			foreground = append(foreground, call.Line.Programs...)
		}
	}
	return foreground, background
}
