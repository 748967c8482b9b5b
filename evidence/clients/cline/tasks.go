package cline

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// shown is one record of a task's UI file.
type shown struct {
	kind    string
	at      time.Time
	text    string
	details jsonl.Value // in place of text, where that is JSON
	images  int

	isAsk       bool // it was put to the user
	isPartial   bool // the model was still writing it
	isCompleted bool // it is a command that came to an end
}

// withDetails are the kinds whose text is JSON, in all but early releases.
var withDetails = []string{
	"api_req_started", "error_retry", "payment_required_prompt", "plan_mode_respond", "plan_mode_response",
	"followup", "subagent", "tool", "use_mcp_server", "use_subagents", "user_edit_todos",
}

func shownIn(record jsonl.Value) shown {
	r := shown{
		kind:        record.Get(record.Get("type").Text()).Ends(80),
		at:          kit.Millis(record.Get("ts")),
		images:      record.Get("images").Len(),
		isAsk:       record.Get("type").Is("ask"),
		isPartial:   record.Get("partial").Bool(),
		isCompleted: record.Get("commandCompleted").Bool(),
	}
	if slices.Contains(withDetails, r.kind) {
		r.details = record.Get("text").Embedded()
	}
	switch tool := r.details.Get("tool"); {
	case tool.Is("summarizeTask"):
		r.kind, r.text = "condense", r.details.Get("content").Ends(history.MaxOutput)
	case tool.Is("finishTask"): // a subtask asks whether it may hand its closing message back
		r.kind = "info"
	case !r.details.IsObject():
		r.text = cmp.Or(record.Get("contextCondense", "summary"), record.Get("text")).Ends(history.MaxOutput)
	}
	return r
}

// reopens is true for the record that a task gains when it is opened again. The client also adds one when it exits.
func (r shown) reopens() bool { return r.kind == "resume_task" || r.kind == "resume_completed_task" }

// family is what a task and its subtasks share.
type family struct {
	reader
	top      *kit.Stream
	subtasks []subtask // those that are not read yet, oldest first
}

// taskStream translates one task, a step at a time: a model request, the reply
// and its calls. The UI does not say how a call ended; only the next request does.
type taskStream struct {
	kit.Stream
	*family
	step
	api     apiLog
	applied func() jsonl.Value // the saved edits that the task's metadata lists
	isCline bool               // only Cline tells a call that needs approval from one that ran unasked
	lastEnd ending
}

// step is what is known of the step in hand.
type step struct {
	next      time.Time   // when the next began; zero after the last
	sent      request     // what the model was told then
	via       history.Via // how words would reach the agent if the user spoke now
	question  string      // the one that they would answer
	cancelled ending      // set if its request was cut short
	proposed  bool        // the user went on to approve its plan
}

type ending struct {
	cause schemas.Cause
	text  string
}

func (r reader) readTask(thread *kit.Thread) {
	s := &taskStream{Stream: thread.Stream(""), family: &family{reader: r}}
	s.top = &s.Stream
	for _, path := range thread.Session.Subagents {
		first := shownIn(r.first(path)) // damage is reported when it is read
		s.subtasks = append(s.subtasks, subtask{path: path, brief: kit.BriefOf(first.text), began: first.at})
	}
	slices.SortStableFunc(s.subtasks, func(a, b subtask) int { return a.began.Compare(b.began) })
	s.Place(thread.Session.Dir, history.GitPlace{})
	s.read(thread.Session.Path)
	for len(s.subtasks) > 0 && r.ctx.Err() == nil {
		s.readSubtask(0, kit.Child{})
	}
}

func (s *taskStream) read(path string) {
	const mostBytes, perRecord = 16 << 20, 256 // of a step; no real client writes more
	folder := filepath.Dir(path)
	s.isCline = strings.Contains(path, editor.Extensions()[0].Folder)
	s.applied = sync.OnceValue(func() jsonl.Value { return kit.ReadJSON(folder, metadataFile).Get("files_in_context") })
	records, messages := s.open(path, ""), s.open(filepath.Join(folder, apiFile), "")
	defer closeList(s.Thread, records, false)
	defer closeList(s.Thread, messages, true) // the UI file has much of it too
	s.api.messages = messages
	s.api.advance()

	var held []shown
	size := 0
	for record := range records.All {
		r := shownIn(record)
		s.isCline = s.isCline || r.kind == "task" || record.Get("conversationHistoryIndex").Exists()
		if held == nil && r.kind == "text" { // the first prompt can look like a reply
			r.kind = "task"
		}
		if size += perRecord + len(record.Get("text").Word()); len(held) > 0 && (r.kind == "api_req_started" || size > mostBytes) {
			s.sendStep(held, r)
			held, size = held[:0], 0
		}
		held = append(held, r)
	}
	if len(held) > 0 {
		s.sendStep(held, shown{})
	}
	if s.Held() == "" {
		s.lastEnd = ending{}
	}
	s.CloseTurn()
}

// sendStep is also given the record that begins the next step, if there is one.
func (s *taskStream) sendStep(records []shown, next shown) {
	s.step = step{next: next.at, sent: s.api.requestAfter(records[0].at, next.at)}
	if copied := next.details.Get("request"); len(s.sent.reports) == 0 && copied.IsString() {
		s.sent = requestFromText(copied.Ends(history.MaxOutput))
	}
	for i, r := range records {
		switch {
		case r.reopens():
			s.via = history.Typed
		case slices.Contains(bookkeeping, r.kind):
		case slices.Contains(callKinds, r.kind):
			s.sendCalls(r, records[i+1:])
		default:
			s.record(r)
		}
	}
	if s.proposed {
		s.Prompt(history.Event{Via: history.Accepted, Text: kit.PlanAccepted})
	}
	s.sendUnshownFailures()
	s.holdCancellation()
}

// bookkeeping are the kinds of record that say nothing new.
var bookkeeping = []string{
	"api_req_finished", "api_req_retried", "api_req_deleted", "api_req_rate_limit_wait", "deleted_api_reqs",
	"checkpoint_created", "checkpoint_saved", "condense_context_error", "sliding_window_truncation",
	"error", "diff_error", "clineignore_error", "rooignore_error", "command_permission_denied",
	"browser_action", "browser_action_result", "browser_session_status", "codebase_search_result",
	"mcp_server_request_started", "mcp_notification", "load_mcp_documentation", "subagent_usage",
	"hook", "hook_status", "hook_output", "hook_output_stream", "conditional_rules_applied",
	"shell_integration_warning", "shell_integration_warning_with_suggestion", "too_many_tools_warning",
	"user_feedback_diff", "generate_explanation", "report_bug", "image", "info",
}

// waits are the kinds of record after which the client waits for the user, with the reason.
var waits = map[string]string{
	"plan_mode_respond":             "the agent is waiting in plan mode",
	"plan_mode_response":            "the agent is waiting in plan mode",
	"new_task":                      "the agent offered to start a new task",
	"mistake_limit_reached":         "the client stopped the agent after repeated mistakes",
	"auto_approval_max_req_reached": "the client reached its limit of requests without approval",
}

func (s *taskStream) record(r shown) {
	s.AdvanceTo(r.at)
	switch r.kind {
	case "task":
		if s.Child == "" {
			s.prompt(r.text, r.images)
		}
	case "user_feedback":
		s.prompt(r.text, r.images)
	case "api_req_started":
		s.startRequest(r.details)
	case "text":
		s.say(r.text)
	case "reasoning":
		s.Inaccessible(history.Reasoning)
	case "completion_result": // a say with the closing message, then an ask without text
		s.say(strings.TrimSuffix(r.text, "HAS_CHANGES")) // Cline's mark for "files changed"
		if !r.isPartial {
			s.end(ending{cause: schemas.CauseNone})
		}
	case "plan_mode_respond", "plan_mode_response", "new_task", "mistake_limit_reached", "auto_approval_max_req_reached":
		s.wait(r)
	case "task_progress":
		if steps := kit.Checklist(r.text); len(steps) > 0 {
			s.Plan(steps)
		}
	case "user_edit_todos":
		s.Plan(history.StepsOf(r.details.Get("todos"), "content"))
	case "condense", "condense_context":
		if !r.isPartial {
			s.Compact(r.text)
		}
	case "error_retry":
		s.end(requestFailure(r.details.Get("errorMessage").Ends(maxSubject)))
	case "api_req_failed", "api_req_retry_delayed":
		// Roo also counts down here for the pause between requests that its user can set.
		if !strings.HasPrefix(r.text, "Rate limiting for") {
			s.end(requestFailure(r.text))
		}
	case "payment_required_prompt": // Kilo Code
		s.end(ending{schemas.CauseUsageLimit, r.details.Get("message").Ends(maxSubject)})
	case "command_output":
		s.via = history.Queued
	case "mcp_server_response", "subtask_result": // read with their call
	default:
		history.AddOnce(&s.Report.Unrecognized, r.kind)
	}
}

func (s *taskStream) say(text string) {
	if s.Say(text) {
		s.GoOn()
	}
}

// wait reads one of the waits. A reply in plan mode is {response, selected}, and
// is a plan that the user approved if they went on by switching to act mode.
func (s *taskStream) wait(r shown) {
	response := cmp.Or(r.details.Get("response").Ends(history.MaxOutput), r.text)
	isPlan := strings.HasPrefix(r.kind, "plan_mode")
	if isPlan && s.sent.switchesToActMode() {
		s.proposed = true
		s.Propose(response)
	} else if isPlan || r.kind == "new_task" {
		s.say(response)
	}
	if r.isPartial {
		return
	}
	s.end(ending{schemas.CauseAwaitingUser, waits[r.kind]})
	if selected := r.details.Get("selected").Text(); selected != "" {
		s.via = history.Answered
		s.prompt(selected, 0)
	}
}

func (s *taskStream) prompt(text string, images int) {
	prompt := history.Event{Via: s.via, Text: strings.TrimSpace(text), Images: make([]string, images)}
	if strings.HasPrefix(prompt.Text, "/") || strings.Contains(text, " /") {
		prompt.Body = s.sent.commandBody()
	}
	if s.via == history.Answered {
		prompt.Text = kit.AnswerTo(s.question, text)
	}
	if s.via == history.Typed {
		s.holdCancellation()
	}
	if !s.Prompt(prompt) && s.Child != "" {
		// Roo's user can talk to a subtask. Their words belong to the thread, whose turn goes on.
		prompt.Via = history.Queued
		s.top.At = s.At
		s.top.Prompt(prompt)
	}
}

// startRequest reads how the step was cut short, which the client writes back into the record that began it.
func (s *taskStream) startRequest(request jsonl.Value) {
	streamError := request.Get("streamingFailedMessage").Ends(maxSubject)
	if streamError != "" {
		s.end(requestFailure(streamError))
	}
	if reason := request.Get("cancelReason"); reason.Is("user_cancelled") {
		s.cancelled.cause = schemas.CauseUserInterrupt
	} else if reason.Exists() {
		s.cancelled = requestFailure(streamError)
	}
}

// holdCancellation gives way to an error: giving up on its retries also counts as cancelling.
func (s *taskStream) holdCancellation() {
	if s.cancelled.cause != "" && s.Held() == "" {
		s.end(s.cancelled)
	}
	s.cancelled = ending{}
}

// end holds the turn's ending. An error without words does not replace one that has them.
func (s *taskStream) end(end ending) {
	s.via = history.Typed
	if end != (ending{cause: schemas.CauseAPIError}) || s.Held() == "" {
		s.lastEnd = end
		s.Hold(end.cause, end.text)
	}
}

// requestFailure reads an error. Cline records {message, status, code} as JSON; Roo records text that begins with the status.
func requestFailure(recorded string) ending {
	details, _ := jsonl.Parse([]byte(recorded))
	message, _, _ := strings.Cut(cmp.Or(details.Get("message").Text(), recorded), "<retry_timer>")
	words := strings.Fields(message)
	status := cmp.Or(details.Get("status").Int(), kit.StatusIn(message))
	if len(words) > 1 && words[0] == words[1] { // Roo puts the status before a message that has it already
		words = words[1:]
	}
	return ending{causeOfError(status, recorded), strings.Join(words, " ")}
}

// subtask is one of Roo's children, which has a task folder of its own.
type subtask struct {
	path  string // of its UI file
	brief string
	began time.Time
}

// readSubtaskOf reads the subtask that a call started, if it is there, and returns how it ended.
// The store links a subtask to its parent but not to the call, which the brief or else the time tells.
func (s *taskStream) readSubtaskOf(call kit.OpenCall) ending {
	at := slices.IndexFunc(s.subtasks, func(child subtask) bool { return child.brief == call.Text })
	if at < 0 {
		at = slices.IndexFunc(s.subtasks, func(child subtask) bool { return s.isWithinStep(child.began, s.At) })
	}
	if at < 0 {
		return ending{}
	}
	child := s.readSubtask(at, kit.Child{Call: call.ID, Task: call.Text})
	s.AdvanceTo(child.At)
	return child.lastEnd
}

func (s *step) isWithinStep(at, since time.Time) bool {
	return !at.Before(since) && (s.next.IsZero() || !at.After(s.next))
}

func (s *taskStream) readSubtask(index int, as kit.Child) *taskStream {
	task := s.subtasks[index]
	s.subtasks = slices.Delete(s.subtasks, index, index+1)
	child := &taskStream{Stream: s.Thread.Stream(filepath.Base(filepath.Dir(task.path))), family: s.family}
	child.At = task.began
	as.Task = cmp.Or(as.Task, task.brief)
	child.Spawn(as)
	child.read(task.path)
	return child
}
