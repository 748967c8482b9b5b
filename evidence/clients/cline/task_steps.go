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
	next    time.Time // when the next request began; zero after the last
	entries []*entry
	bytes   int

	cancelled   history.Event // the TurnEnd of a request that was cut short
	planReply   string        // what the agent said in plan mode
	interrupted bool          // the task was closed and opened again since its last call
}

// entry is an event that waits to be sent. The other fields are what the UI records show of a call.
type entry struct {
	history.Event
	ended     time.Time // the last record that came while it was the latest call
	partial   bool      // the model was still writing it
	asked     bool      // it was put to the user
	answered  bool      // the user replied in words
	completed bool      // the UI shows that it came to an end
	output    string    // as the UI shows it
	question  string    // as it was asked, without its options
	progress  string    // a subagent's: pending, running, completed or failed; "" before it starts
}

func (s *taskStream) hold(event history.Event) *entry {
	event.At = s.now
	s.step.entries = append(s.step.entries, &entry{Event: event})
	s.step.bytes += len(event.Text)
	for _, edit := range event.Edits {
		s.step.bytes += len(edit.Old) + len(edit.New)
	}
	return s.step.entries[len(s.step.entries)-1]
}

// isFull is true for a step that no real client writes; it is sent as it stands.
func (s *step) isFull() bool {
	const mostEntries, mostBytes = 1024, 16 << 20
	return len(s.entries) > mostEntries || s.bytes > mostBytes
}

func (s *step) lastCall() *entry {
	for _, held := range slices.Backward(s.entries) {
		if held.Kind == history.Call {
			return held
		}
	}
	return nil
}

// sendStep is given the next request's time and, in the releases that record it in the UI, its text.
func (s *taskStream) sendStep(next time.Time, text jsonl.Value) {
	s.step.next = next
	sent := s.api.requestAfter(s.step.began, next)
	if len(sent.reports) == 0 && text.IsString() {
		sent = requestFromText(text.Ends(history.MaxOutput))
	}
	s.notePlanApproval(sent)
	for _, held := range s.step.entries {
		s.AdvanceTo(held.At)
		switch held.Kind {
		case history.Call:
			s.sendCall(held, sent.match(&held.Event))
		case history.Prompt:
			s.sendPrompt(held.Event, sent)
		default:
			s.send(held.Event)
		}
	}
	s.sendUnshownFailures(sent)
	s.holdCancellation()
	s.step = step{began: next}
}

func (s *taskStream) send(event history.Event) {
	switch event.Kind {
	case history.TurnEnd:
		// An error without words does not replace one that has them.
		if event.Cause != schemas.CauseAPIError || event.Text != "" || s.Held() == "" {
			s.lastEnd = event
			s.Hold(event.Cause, event.Text)
		}
	case history.Compaction:
		s.Compact(event.Text)
	case history.Plan:
		s.Send(event)
	default:
		s.GoOn()
		s.Send(event)
	}
}

// holdCancellation gives way to an error: giving up on its retries also counts as cancelling.
func (s *taskStream) holdCancellation() {
	if end := s.step.cancelled; end.Cause != "" && s.Held() == "" {
		end.Kind = history.TurnEnd
		s.send(end)
	}
	s.step.cancelled = history.Event{}
}

// notePlanApproval turns a reply in plan mode into an approved plan if the user then switched to act mode.
func (s *taskStream) notePlanApproval(sent request) {
	switched := slices.ContainsFunc(sent.reports, func(told report) bool {
		return strings.HasPrefix(told.text, "[The user has switched to ACT MODE")
	})
	at := slices.IndexFunc(s.step.entries, func(held *entry) bool { return held.Kind == history.Message && held.Text == s.step.planReply })
	if !switched || at < 0 {
		return
	}
	s.step.entries[at].Kind = history.Proposal
	s.hold(history.Event{Kind: history.Prompt, Via: history.Accepted, Text: kit.PlanAccepted})
}

func (s *taskStream) sendPrompt(prompt history.Event, sent request) {
	if strings.HasPrefix(prompt.Text, "/") || strings.Contains(prompt.Text, " /") {
		prompt.Body = sent.commandBody()
	}
	if prompt.Via == history.Typed {
		s.holdCancellation()
	}
	if s.Prompt(prompt) || s.Child == "" {
		return
	}
	// Roo's user can talk to a subtask. Their words belong to the thread, whose turn goes on.
	prompt.Via = history.Queued
	s.top.At = s.At
	s.top.Prompt(prompt)
}

// sendCall sends a call and, if it has one, its result. told is nil if the model got no report on it.
func (s *taskStream) sendCall(call *entry, told *report) {
	if call.partial && told == nil && call.Name != subagentsTool {
		return // it never ran
	}
	if told != nil && call.Tool == history.Command {
		call.Dir = told.dir
	}
	open, _ := s.Take(s.Call(call.Event).ID)
	open.Steps = nil // the list counts also where no result is on record
	result, ended := s.resultOf(call, told)
	rejected := ended && (result.Status == history.Refused || result.Status == history.Failed)
	var childsEnd history.Event
	if call.Name == subagentsTool {
		result, ended = s.sendSubagent(open.ID, call)
	} else if call.Tool == history.Delegate && !rejected {
		childsEnd = s.readSubtaskOf(open, call.At)
	}
	switch isLast := call == s.step.entries[len(s.step.entries)-1]; {
	case ended:
		s.AdvanceTo(call.ended)
		s.Result(open, result)
	case isLast && childsEnd.Cause != "" && childsEnd.Cause != schemas.CauseNone:
		s.send(childsEnd) // a subtask takes its parent's place, so what stops it stops both
	case isLast && s.isCline && call.asked && call.Tool != history.Question:
		s.Hold(schemas.CauseAwaitingUser, "a call was put to the user, and nothing shows that it ran")
	}
	if call.Tool == history.Planner && !rejected {
		s.Plan(call.Steps)
	}
}

// resultOf reports false for a call that is still open where the records end.
func (s *taskStream) resultOf(call *entry, told *report) (result history.Event, ended bool) {
	isShown := call.completed && (call.Tool == history.Delegate || call.Tool == history.Other && told == nil)
	if isShown || call.Tool == history.Question && call.answered {
		return kit.WithText(history.Succeeded, call.output), true
	}
	result = kit.WithText(history.Ended, call.output)
	if told != nil {
		result = told.result(&call.Event)
	}
	switch {
	case call.Tool == history.Editor && result.Status == history.Ended && s.wasSaved(editedPath(&call.Event), call.At):
		result.Status = history.Succeeded
		return result, true
	case told != nil, call.completed:
		return result, true
	case s.step.interrupted:
		result.Status = history.CutOff
	}
	finishesTurn := func(held *entry) bool { return held.Cause == schemas.CauseNone }
	return result, !s.step.next.IsZero() || call != s.step.lastCall() || slices.ContainsFunc(s.step.entries, finishesTurn)
}

// sendUnshownFailures sends the edits that failed before the UI had a record of them.
func (s *taskStream) sendUnshownFailures(sent request) {
	for _, told := range sent.reports {
		namesEdit := reportedTools[told.name] == history.Editor && told.subject != ""
		if told.taken || !namesEdit || told.coversSeveralFiles() {
			continue
		}
		call := history.Event{Tool: history.Editor, Name: told.name, Edits: []history.Edit{{Path: told.subject}}}
		if result := told.result(&call); result.Status == history.Failed && s.Held() == "" {
			s.CallWithResult(call, result)
		}
	}
}
