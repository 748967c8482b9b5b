package cline

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// requestKind is the UI record that starts a step: a model request, the reply and its calls.
const requestKind = "api_req_started"

// taskStream translates one task's UI records. They do not say how a call
// ended; only the next request does. So each step is held until that begins.
type taskStream struct {
	*taskThread
	kit.Stream
	api     *apiLog
	applied appliedEdits

	now     time.Time // of the record in hand
	records int
	calls   int
	isCline bool // only Cline tells a call that needs approval from one that ran unasked
	step    step
	via     history.Via // how words would reach the agent if the user spoke now

	// Two TurnEnds that are held back. Each has no Cause while there is none.
	ending  history.Event // it closes the step
	failure history.Event // of the last request; it ends the turn unless a retry succeeds
	lastEnd history.Event // the last that was sent, while nothing has followed it
}

// taskThread is what a task and its subtasks share.
type taskThread struct {
	*reader
	top      *kit.Stream // the thread's own stream
	subtasks []subtask   // those not read yet, oldest first
}

func (r *reader) readTask(task history.Session) {
	t := &taskThread{reader: r, subtasks: subtasksAt(r.ctx, task.Parts)}
	s := t.newStream("")
	t.top = &s.Stream
	s.Place(task.Dir, history.GitPlace{})
	s.read(task.Path)
	for len(t.subtasks) > 0 {
		t.readSubtask(0, kit.Child{})
	}
}

func (t *taskThread) newStream(child string) *taskStream {
	return &taskStream{taskThread: t, Stream: t.Stream(child)}
}

func (s *taskStream) read(path string) {
	folder := filepath.Dir(path)
	records, err := s.openSettled(s.ctx, folder, path, "")
	if err != nil {
		s.Stream.Problem(path, err)
		return
	}
	defer records.close()
	s.api = s.openAPILog(folder)
	defer s.api.close()
	s.applied = appliedEdits{folder: folder}
	for record := range records.All {
		s.record(record)
	}
	s.finish()
	if err := records.Err(); err != nil {
		s.Stream.Problem(path, err)
	}
}

func kindOf(record jsonl.Value) jsonl.Value {
	if record.Get("type").Is("ask") {
		return record.Get("ask")
	}
	return record.Get("say")
}

// taskBookkeeping are the records that say nothing new.
var taskBookkeeping = []string{
	"api_req_finished", "api_req_retried", "api_req_deleted", "api_req_rate_limit_wait", "deleted_api_reqs",
	"checkpoint_created", "checkpoint_saved", "condense_context_error", "sliding_window_truncation",
	"error", "diff_error", "clineignore_error", "rooignore_error", "command_permission_denied",
	"browser_action", "browser_action_result", "browser_session_status", "codebase_search_result",
	"mcp_server_request_started", "mcp_notification", "load_mcp_documentation", "subagent_usage",
	"hook", "hook_status", "hook_output", "hook_output_stream", "conditional_rules_applied",
	"shell_integration_warning", "shell_integration_warning_with_suggestion", "too_many_tools_warning",
	"user_feedback_diff", "generate_explanation", "report_bug", "image", "info",
}

func (s *taskStream) record(record jsonl.Value) {
	s.now = kit.Later(s.now, kit.Millis(record.Get("ts")))
	s.records++
	kind := string(kindOf(record).Word())
	text := record.Get("text")
	if kind == "resume_task" || kind == "resume_completed_task" {
		// The client also adds this when it exits, so it says nothing of the turn.
		s.step.interrupted = true
		s.via = history.Typed
		return
	}
	s.step.extendLastCall(s.now)
	switch {
	case kind == "task" || kind == "text" && s.records == 1: // Roo's first prompt looks like a reply
		s.isCline = kind == "task"
		if s.Child == "" {
			s.prompt(text.Ends(history.MaxOutput))
		}
	case kind == "user_feedback":
		s.prompt(text.Ends(history.MaxOutput))
	case kind == requestKind:
		s.startRequest(text.Embedded())
	case s.reply(kind, record), s.toolRecord(kind, record), s.trouble(kind, text):
	case !slices.Contains(taskBookkeeping, kind):
		s.Stream.Unrecognized(kindOf(record))
	}
	if s.step.isFull() {
		s.sendStep(nextRequest{at: s.now})
	}
}

// reply translates what the agent says, and reports whether the record was of such a kind.
func (s *taskStream) reply(kind string, record jsonl.Value) bool {
	text := record.Get("text")
	whole := !record.Get("partial").Bool()
	switch kind {
	case "text":
		s.say(text.Ends(history.MaxOutput))
	case "reasoning":
		s.Stream.Inaccessible(kit.Reasoning)
	case "completion_result": // a say with the closing message, then an ask without text
		s.say(text.Ends(history.MaxOutput))
		if whole {
			s.endWith(schemas.CauseNone, "")
		}
	case "plan_mode_respond", "plan_mode_response":
		s.planReply(text, whole)
	case "new_task": // Cline offers to go on in a new task, with this summary
		s.say(text.Ends(history.MaxOutput))
		s.endWith(schemas.CauseAwaitingUser, "the agent offered to start a new task")
	case "task_progress":
		if steps := kit.Checklist(text.Ends(history.MaxOutput)); len(steps) > 0 {
			s.hold(history.Event{Kind: history.Plan, Steps: steps})
		}
	case "user_edit_todos":
		s.hold(history.Event{Kind: history.Plan, Steps: history.StepsOf(text.Embedded().Get("todos"), "content")})
	case "condense", "condense_context":
		summary := cmp.Or(record.Get("contextCondense", "summary").Ends(history.MaxOutput), text.Ends(history.MaxOutput))
		if whole {
			s.compaction(summary)
		}
	default:
		return false
	}
	return true
}

func (s *taskStream) say(text string) {
	if strings.TrimSpace(text) != "" {
		s.failure = history.Event{}
		s.hold(history.Event{Kind: history.Message, Text: text})
	}
}

func (s *taskStream) compaction(summary string) {
	s.holdEnding()
	s.hold(history.Event{Kind: history.Compaction, Text: summary})
}

// planReply reads the agent's turn in plan mode, which is {response, options, selected} or in early releases plain text.
func (s *taskStream) planReply(text jsonl.Value, whole bool) {
	details := text.Embedded()
	response := text.Ends(history.MaxOutput)
	if details.IsObject() {
		response = details.Get("response").Ends(history.MaxOutput)
	}
	s.say(response)
	if !whole {
		return
	}
	s.step.planReply = response
	s.endWith(schemas.CauseAwaitingUser, "the agent is waiting in plan mode")
	if selected := details.Get("selected").Text(); selected != "" {
		s.via = history.Answered
		s.prompt(selected)
	}
}

// trouble translates a failed request or a halt, and reports whether the record was of such a kind.
func (s *taskStream) trouble(kind string, text jsonl.Value) bool {
	switch kind {
	case "error_retry":
		s.fail(text.Embedded().Get("errorMessage").Ends(maxSubject))
	case "api_req_failed":
		s.fail(text.Ends(maxSubject))
	case "api_req_retry_delayed":
		// Roo also counts down here for the pause between requests that its user can set.
		if message := text.Ends(maxSubject); !strings.HasPrefix(message, "Rate limiting for") {
			s.fail(message)
		}
	case "payment_required_prompt": // Kilo Code
		s.failure = history.Event{Kind: history.TurnEnd, Cause: schemas.CauseUsageLimit, Text: text.Embedded().Get("message").Ends(maxSubject)}
	case "mistake_limit_reached":
		s.endWith(schemas.CauseAwaitingUser, "the client stopped the agent after repeated mistakes")
	case "auto_approval_max_req_reached":
		s.endWith(schemas.CauseAwaitingUser, "the client reached its limit of requests without approval")
	default:
		return false
	}
	return true
}

// fail notes a failed request. One without words does not replace one that has them.
func (s *taskStream) fail(recorded string) {
	if recorded != "" || s.failure.Cause == "" {
		s.failure = requestFailure(recorded)
	}
	s.via = history.Typed
}

func (s *taskStream) endWith(cause schemas.Cause, text string) {
	s.failure = history.Event{}
	s.ending = history.Event{Kind: history.TurnEnd, Cause: cause, Text: text}
	s.via = history.Typed
}

func (s *taskStream) prompt(text string) {
	via := s.via
	if via == history.Typed {
		s.closeRequest()
		s.holdFailure()
	}
	s.holdEnding()
	if call := s.step.lastCall(); call != nil && via == history.Answered {
		call.answered = true
		text = answerTo(call.question, text)
	}
	text = strings.TrimSpace(text)
	if text != "" {
		s.hold(history.Event{Kind: history.Prompt, Via: via, Text: text})
	}
}

func (s *taskStream) startRequest(request jsonl.Value) {
	s.closeRequest()
	s.holdEnding()
	s.sendStep(nextRequest{at: s.now, text: request.Get("request")})
	s.step.cancelReason = request.Get("cancelReason").Text()
	s.step.streamError = request.Get("streamingFailedMessage").Ends(maxSubject)
	s.via = history.Typed
	if s.step.streamError != "" {
		s.fail(s.step.streamError)
	}
}

// closeRequest applies what the step's first record says of its end, which the client writes back into it.
func (s *taskStream) closeRequest() {
	reason := s.step.cancelReason
	s.step.cancelReason = ""
	switch {
	case reason == "" || s.failure.Cause != "" || s.ending.Cause != "":
		// Giving up on the retries after an error also counts as cancelling; the error says more.
	case reason == "user_cancelled":
		s.endWith(schemas.CauseUserInterrupt, "")
	default:
		s.fail(s.step.streamError)
	}
}

func (s *taskStream) holdEnding() {
	if s.ending.Cause != "" {
		s.hold(s.ending)
		s.ending = history.Event{}
	}
}

func (s *taskStream) holdFailure() {
	if s.failure.Cause != "" {
		s.hold(s.failure)
		s.failure = history.Event{}
	}
}

func (s *taskStream) finish() {
	s.closeRequest()
	s.holdEnding()
	s.holdFailure()
	s.sendStep(nextRequest{})
}
