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
	found, _ := headedReport(text)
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
	if !strings.HasPrefix(text, "[") {
		return report{text: text}, false
	}
	header, body, closes := strings.Cut(text[1:], "] Result:")
	name, subject, _ := strings.Cut(header, " ")
	if !closes || name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") != "" {
		return report{text: text}, false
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
	text = "\n\n" + strings.ReplaceAll(text, "[Tool]\n[", "[")
	// Backwards, so that each report is all that is left from its header on.
	const opening = "\n\n["
	for end := len(text); end > 0; {
		at := max(strings.LastIndex(text[:end], opening), 0)
		if _, isReport := headedReport(strings.TrimPrefix(text[at:end], "\n\n")); isReport {
			found, _ := headedReport(text[at+len("\n\n"):])
			sent.reports = append(sent.reports, found)
			text = text[:at]
		}
		end = at
	}
	slices.Reverse(sent.reports)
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
