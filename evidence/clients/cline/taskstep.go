package cline

import (
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// step is the events since the last request began.
type step struct {
	began   time.Time
	entries []entry
	bytes   int

	cancelReason string
	streamError  string
	planReply    string // what the agent said in plan mode
	interrupted  bool   // the task was closed and opened again since its last call
}

// entry is an event that waits to be sent.
type entry struct {
	at    time.Time
	event history.Event
	call  *taskCall // nil unless the event is a Call
}

func (s *step) add(next entry) {
	s.entries = append(s.entries, next)
	s.bytes += len(next.event.Text)
	for _, edit := range next.event.Edits {
		s.bytes += len(edit.Old) + len(edit.New)
	}
}

// isFull is true for a step that no real client writes; it is sent as it stands.
func (s *step) isFull() bool {
	const mostEntries, mostBytes = 1024, 16 << 20
	return len(s.entries) > mostEntries || s.bytes > mostBytes
}

func (s *step) lastCall() *taskCall {
	for _, held := range slices.Backward(s.entries) {
		if held.call != nil {
			return held.call
		}
	}
	return nil
}

func (s *step) finishesTurn() bool {
	return slices.ContainsFunc(s.entries, func(held entry) bool { return held.event.Cause == schemas.CauseNone })
}

func (s *step) extendLastCall(to time.Time) {
	if call := s.lastCall(); call != nil && !s.interrupted {
		call.ended = to
	}
}

func (s *taskStream) hold(event history.Event) { s.step.add(entry{at: s.now, event: event}) }

// nextRequest is the record that follows a step. It is zero after the last.
type nextRequest struct {
	at   time.Time
	text jsonl.Value // what was sent, in the releases that record it here
}

func (n nextRequest) exists() bool { return !n.at.IsZero() }

func (s *taskStream) sendStep(next nextRequest) {
	sent := s.api.requestAfter(s.step.began, next.at)
	if len(sent.reports) == 0 && next.text.IsString() {
		sent = requestFromText(next.text.Ends(history.MaxOutput))
	}
	s.notePlanApproval(sent)
	for i := range s.step.entries {
		held := &s.step.entries[i]
		s.At = kit.Later(s.At, held.at)
		switch {
		case held.call != nil:
			s.sendCall(held, sent.match(&held.event), next)
		case held.event.Kind == history.Prompt:
			s.sendPrompt(held.event, sent)
		default:
			s.send(held.event)
		}
	}
	s.sendUnshownFailures(sent)
	s.step = step{began: next.at}
}

func (s *taskStream) send(event history.Event) {
	s.lastEnd = history.Event{}
	if event.Kind == history.TurnEnd {
		s.lastEnd = event
	}
	s.Send(event)
}

// notePlanApproval turns a reply in plan mode into an approved plan if the user then switched to act mode.
func (s *taskStream) notePlanApproval(sent request) {
	switched := slices.ContainsFunc(sent.reports, func(told report) bool {
		return strings.HasPrefix(told.text, "[The user has switched to ACT MODE")
	})
	at := slices.IndexFunc(s.step.entries, func(held entry) bool {
		return held.event.Kind == history.Message && held.event.Text == s.step.planReply
	})
	if !switched || at < 0 {
		return
	}
	s.step.entries[at].event.Kind = history.Proposal
	s.hold(history.Event{Kind: history.Prompt, Via: history.Accepted, Text: kit.PlanAccepted})
}

func (s *taskStream) sendPrompt(prompt history.Event, sent request) {
	if strings.HasPrefix(prompt.Text, "/") || strings.Contains(prompt.Text, " /") {
		prompt.Body = sent.commandBody()
	}
	if s.Child == "" {
		s.send(prompt)
		return
	}
	// Roo's user can talk to a subtask. Their words belong to the thread, whose turn goes on.
	prompt.Via = history.Queued
	s.top.At = s.At
	s.top.Send(prompt)
}

// sendCall sends a call and, if it has one, its result. told is nil if the model got no report on it.
func (s *taskStream) sendCall(held *entry, told *report, next nextRequest) {
	event := held.event
	call := held.call
	if call.partial && told == nil && call.subagent == nil {
		return // it never ran
	}
	if told != nil && event.Tool == history.Command {
		event.Dir = told.dir
	}
	s.send(event)
	result, ended := s.resultOf(held, told, next)
	rejected := ended && (result.Status == history.Refused || result.Status == history.Failed)
	var childsEnd history.Event
	switch {
	case call.subagent != nil:
		s.sendSubagent(event, call.subagent)
	case event.Tool == history.Delegate && !rejected:
		childsEnd = s.readSubtaskOf(held, next)
	}
	if ended {
		result.Kind = history.Result
		result.ID = event.ID
		s.At = kit.Later(s.At, call.ended)
		s.send(result)
	} else if held == &s.step.entries[len(s.step.entries)-1] {
		s.endAtOpenCall(held, childsEnd)
	}
	if event.Tool == history.Planner && !rejected {
		s.Plan(call.steps)
	}
}

// resultOf reports false for a call that is still open where the records end.
func (s *taskStream) resultOf(held *entry, told *report, next nextRequest) (result history.Event, ended bool) {
	event := &held.event
	call := held.call
	if call.output != "" {
		result.Output = func() string { return call.output }
	}
	switch {
	case call.subagent != nil:
		return call.subagent.result(next)
	case event.Tool == history.Question && call.answered, event.Tool == history.Delegate && call.completed:
		return result, true
	case told != nil:
		result = told.result(event)
	case event.Tool == history.Other && call.completed:
		return result, true
	default:
		result.Status = history.Ended
	}
	if event.Tool == history.Editor && result.Status == history.Ended && s.applied.has(event.Edits[0].Path, held.at, next.at) {
		result.Status = history.Succeeded
		return result, true
	}
	if told == nil && !call.completed && s.step.interrupted {
		result.Status = history.CutOff
	}
	wentOn := next.exists() || call != s.step.lastCall() || s.step.finishesTurn()
	return result, told != nil || call.completed || wentOn
}

// endAtOpenCall ends the turn where the last record is a call that shows why.
func (s *taskStream) endAtOpenCall(held *entry, childsEnd history.Event) {
	switch {
	case childsEnd.Cause != "" && childsEnd.Cause != schemas.CauseNone:
		s.send(childsEnd) // a subtask takes its parent's place, so what stops it stops both
	case s.isCline && held.call.asked && held.event.Tool != history.Question:
		s.send(history.Event{Kind: history.TurnEnd, Cause: schemas.CauseAwaitingUser, Text: "a call was put to the user, and nothing shows that it ran"})
	}
}

// sendUnshownFailures sends the edits that failed before the UI had a record of them.
func (s *taskStream) sendUnshownFailures(sent request) {
	for _, told := range sent.reports {
		namesEdit := reportedTools[told.name] == history.Editor && told.subject != ""
		if told.taken || !namesEdit || told.coversSeveralFiles() {
			continue
		}
		call := history.Event{Kind: history.Call, ID: s.newCallID(), Tool: history.Editor, Name: told.name}
		call.Edits = []history.Edit{{Path: told.subject}}
		if result := told.result(&call); result.Status == history.Failed {
			result.Kind = history.Result
			result.ID = call.ID
			s.send(call)
			s.send(result)
		}
	}
}
