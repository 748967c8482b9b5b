package cline

import (
	"cmp"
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

	cancelled   history.Event // the TurnEnd of a request that was cut short
	planReply   string        // what the agent said in plan mode
	interrupted bool          // the task was closed and opened again since its last call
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
		s.AdvanceTo(held.at)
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
	s.holdCancellation()
	s.step = step{began: next.at}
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
func (s *taskStream) sendCall(held *entry, told *report, next nextRequest) {
	event, call := &held.event, held.call
	if call.partial && told == nil && call.subagent == nil {
		return // it never ran
	}
	if told != nil && event.Tool == history.Command {
		event.Dir = told.dir
	}
	open, _ := s.Take(s.Call(*event).ID)
	result, ended := s.resultOf(held, told, next)
	rejected := ended && (result.Status == history.Refused || result.Status == history.Failed)
	var childsEnd history.Event
	switch {
	case call.subagent != nil:
		s.sendSubagent(open, call.subagent)
	case event.Tool == history.Delegate && !rejected:
		childsEnd = s.readSubtaskOf(open, held.at, next)
	}
	switch isLast := held == &s.step.entries[len(s.step.entries)-1]; {
	case ended:
		s.AdvanceTo(call.ended)
		s.Result(open, result)
	case isLast && childsEnd.Cause != "" && childsEnd.Cause != schemas.CauseNone:
		s.send(childsEnd) // a subtask takes its parent's place, so what stops it stops both
	case isLast && s.isCline && call.asked && event.Tool != history.Question:
		s.Hold(schemas.CauseAwaitingUser, "a call was put to the user, and nothing shows that it ran")
	}
	if event.Tool == history.Planner && !rejected {
		s.Plan(call.steps)
	}
}

// resultOf reports false for a call that is still open where the records end.
func (s *taskStream) resultOf(held *entry, told *report, next nextRequest) (result history.Event, ended bool) {
	event := &held.event
	call := held.call
	result = kit.Printing(result, call.output)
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
	if event.Tool == history.Editor && result.Status == history.Ended && s.wasSaved(editedPath(event), held.at, next.at) {
		result.Status = history.Succeeded
		return result, true
	}
	if told == nil && !call.completed && s.step.interrupted {
		result.Status = history.CutOff
	}
	wentOn := next.exists() || call != s.step.lastCall() || s.step.finishesTurn()
	return result, told != nil || call.completed || wentOn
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

// report is what the client told the model about one call.
type report struct {
	name    string // of the tool, as the model knows it
	subject string // the command, or text that names the files
	dir     string // where a command ran, if the model chose that
	text    string
	isError bool
	taken   bool // a call has been matched with it
}

// request is what the client sent to the model after a step.
type request struct {
	reports []report
	other   []string // prompts, reminders and the like
}

// apiLog reads a task's API file in step with its UI file.
type apiLog struct {
	messages *kit.List
	next     jsonl.Value // absent at the end, and if there is no file
}

func (l *apiLog) advance() {
	for more := true; more; {
		l.next, more = l.messages.Next()
		if l.next.IsObject() && !l.next.Get("isSummary").Bool() {
			return
		}
	}
}

func (l *apiLog) atReply() bool { return l.next.Get("role").Is("assistant") }

// requestAfter returns the user messages that follow the model's reply in the
// step between two times. A zero until is no bound. Messages of early releases
// have no time, and are passed over.
func (l *apiLog) requestAfter(since, until time.Time) request {
	for l.next.Exists() && kit.Millis(l.next.Get("ts")).Before(since) {
		l.advance()
	}
	var reply jsonl.Value
	if l.atReply() && (until.IsZero() || !kit.Millis(l.next.Get("ts")).After(until)) {
		reply = l.next.Get("content")
		l.advance()
	}
	var sent request
	for l.next.Exists() && !l.atReply() {
		sent.addMessage(l.next.Get("content"), reply)
		l.advance()
	}
	if !reply.Exists() {
		sent.reports = nil // they answer an earlier step
	}
	return sent
}

func (r *request) addMessage(content, reply jsonl.Value) {
	if content.IsString() {
		r.addText(content.Ends(history.MaxOutput), reply)
	}
	for block := range content.Items() {
		switch kind := block.Get("type"); {
		case kind.Is("text"):
			r.addText(block.Get("text").Ends(history.MaxOutput), reply)
		case kind.Is("tool_result"):
			r.reports = append(r.reports, nativeReport(block, reply))
		}
	}
}

// addText reads a text block. A result is one with a header; early releases put its text in the next block.
func (r *request) addText(text string, reply jsonl.Value) {
	last := len(r.reports) - 1
	found, isReport := headedReport(text)
	switch {
	case isReport:
		if found.name == "execute_command" {
			found.dir = history.Tagged(history.TextOf(reply), "cwd")
		}
		r.reports = append(r.reports, found)
	case last >= 0 && r.reports[last].text == "":
		r.reports[last].text = text
	default:
		r.other = append(r.other, text)
	}
}

func nativeReport(block, reply jsonl.Value) report {
	text := history.TextOf(block.Get("content"))
	found, headed := headedReport(text)
	if !headed {
		found = report{text: text}
	}
	found.isError = block.Get("is_error").Bool()
	for use := range reply.Items() {
		if use.Get("type").Is("tool_use") && use.Get("id").Text() == block.Get("tool_use_id").Text() {
			input := use.Get("input")
			found.name = use.Get("name").Text()
			found.subject = cmp.Or(history.SubjectOf(input, "command", "regex", "path", "file_path", "absolutePath"), found.subject)
			found.dir = input.Get("cwd").Ends(maxSubject)
		}
	}
	return found
}

// headedReport reads "[execute_command for 'make'] Result:\nTEXT". Some headers have no subject.
func headedReport(text string) (found report, ok bool) {
	rest, opens := strings.CutPrefix(text, "[")
	if !opens {
		return found, false
	}
	header, body, closes := strings.Cut(rest, "] Result:")
	name, subject, _ := strings.Cut(header, " ")
	isToolName := name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") == ""
	if !closes || !isToolName {
		return found, false
	}
	found = report{name: name, text: strings.TrimSpace(body)}
	if quoted, isQuoted := strings.CutPrefix(subject, "for '"); isQuoted {
		found.subject = strings.TrimSuffix(quoted, "'")
	}
	return found, true
}

// requestTrailers begin what the client appends to the results in a request.
var requestTrailers = []string{"\n<environment_details>", "\n# task_progress ", "\n# TODO LIST UPDATE"}

// requestFromText reads the copy of a request in a UI record: its blocks, joined by empty lines.
func requestFromText(text string) request {
	for _, trailer := range requestTrailers {
		text, _, _ = kit.CutLast(text, trailer)
	}
	sent := request{other: []string{text}}
	pieces := strings.Split("\n\n"+strings.ReplaceAll(text, "[Tool]\n[", "["), "\n\n[")
	var body []string // of the last report
	closeReport := func() {
		if last := len(sent.reports) - 1; last >= 0 {
			sent.reports[last].text = strings.TrimSpace(strings.Join(body, "\n\n["))
		}
	}
	for _, piece := range pieces[1:] {
		if found, isReport := headedReport("[" + piece); isReport {
			closeReport()
			sent.reports = append(sent.reports, found)
			body = []string{found.text}
		} else {
			body = append(body, piece)
		}
	}
	closeReport()
	return sent
}

// commandBody returns what a slash command stood for, which only the request has.
func (r request) commandBody() string {
	texts := r.other
	for _, told := range r.reports {
		if reportedTools[told.name] == history.Question {
			texts = append(texts, told.text)
		}
	}
	for _, text := range texts {
		for _, tag := range []string{"explicit_instructions", "command"} { // Cline's, and Roo's
			_, rest, _ := strings.Cut(text, "<"+tag+" ")
			_, rest, _ = strings.Cut(rest, ">")
			if body, _, closed := strings.Cut(rest, "</"+tag+">"); closed {
				return strings.TrimSpace(body)
			}
		}
	}
	return ""
}
