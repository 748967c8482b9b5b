package cline

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// taskStream translates one task's UI records. They do not say how a call
// ended; only the next request does. So each step is held until that begins.
type taskStream struct {
	*reader
	kit.Stream
	api     apiLog
	applied func() jsonl.Value // the saved edits that the task's metadata lists

	now     time.Time // of the record in hand
	records int
	isCline bool // only Cline tells a call that needs approval from one that ran unasked
	step    step
	via     history.Via   // how words would reach the agent if the user spoke now
	lastEnd history.Event // the last TurnEnd that was held
}

func (r *reader) readTask(task history.Session) {
	for _, path := range task.Parts {
		_, first, _ := r.readFirst(r.ctx, path, "") // damage is reported when it is read
		r.subtasks = append(r.subtasks, subtask{path: path, brief: kit.BriefOf(first.Get("text").Text()), began: kit.Millis(first.Get("ts"))})
	}
	slices.SortStableFunc(r.subtasks, func(a, b subtask) int { return a.began.Compare(b.began) })
	s := &taskStream{reader: r, Stream: r.thread.Stream("")}
	r.top = &s.Stream
	s.Place(task.Dir, history.GitPlace{})
	s.read(task.Path)
	for len(r.subtasks) > 0 && r.ctx.Err() == nil {
		r.readSubtask(0, kit.Child{})
	}
}

func (s *taskStream) read(path string) {
	folder := filepath.Dir(path)
	s.isCline = strings.Contains(path, editor.Extensions()[0].Folder)
	s.applied = sync.OnceValue(func() jsonl.Value { return kit.ReadJSON(folder, metadataFile).Get("files_in_context") })
	translate := func(records *kit.List) {
		for record := range records.All {
			s.record(record)
		}
		s.sendStep(time.Time{}, jsonl.Value{})
	}
	s.problem(path, s.readList(s.ctx, folder, path, "", func(records *kit.List) {
		apiPath := filepath.Join(folder, apiFile)
		s.problem(apiPath, s.readList(s.ctx, folder, apiPath, "", func(messages *kit.List) {
			s.api = apiLog{messages: messages}
			s.api.advance()
			translate(records)
		}), true)
		if s.api.messages == nil { // the UI file has much of it too
			translate(records)
		}
	}), false)
	if s.Held() == "" {
		s.lastEnd = history.Event{}
	}
	s.CloseTurn()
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
	s.isCline = s.isCline || kind == "task" || record.Get("conversationHistoryIndex").Exists()
	if call := s.step.lastCall(); call != nil && !s.step.interrupted {
		call.ended = s.now
	}
	isFirstPrompt := kind == "task" || kind == "text" && s.records == 1 // it can look like a reply
	switch {
	case isFirstPrompt && s.Child != "":
	case isFirstPrompt, kind == "user_feedback":
		s.prompt(text.Ends(history.MaxOutput), record.Get("images").Len())
	case kind == "api_req_started": // a step is a model request, the reply and its calls
		s.startRequest(text.Embedded())
	default:
		s.reply(kind, record)
	}
	if s.step.isFull() {
		s.sendStep(s.now, jsonl.Value{})
	}
}

// reply translates what follows a request.
func (s *taskStream) reply(kind string, record jsonl.Value) {
	text := record.Get("text")
	whole := !record.Get("partial").Bool()
	switch kind {
	case "text":
		s.say(text.Ends(history.MaxOutput))
	case "reasoning":
		s.Inaccessible(history.Reasoning)
	case "completion_result": // a say with the closing message, then an ask without text
		s.say(strings.TrimSuffix(text.Ends(history.MaxOutput), "HAS_CHANGES")) // Cline's mark for "files changed"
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
			s.hold(history.Event{Kind: history.Compaction, Text: summary})
		}
	case "error_retry":
		s.endWith(requestFailure(text.Embedded().Get("errorMessage").Ends(maxSubject)))
	case "api_req_failed", "api_req_retry_delayed":
		// Roo also counts down here for the pause between requests that its user can set.
		if message := text.Ends(maxSubject); !strings.HasPrefix(message, "Rate limiting for") {
			s.endWith(requestFailure(message))
		}
	case "payment_required_prompt": // Kilo Code
		s.endWith(schemas.CauseUsageLimit, text.Embedded().Get("message").Ends(maxSubject))
	case "mistake_limit_reached":
		s.endWith(schemas.CauseAwaitingUser, "the client stopped the agent after repeated mistakes")
	case "auto_approval_max_req_reached":
		s.endWith(schemas.CauseAwaitingUser, "the client reached its limit of requests without approval")
	default:
		s.toolRecord(kind, record)
	}
}

func (s *taskStream) say(text string) {
	if strings.TrimSpace(text) != "" {
		s.hold(history.Event{Kind: history.Message, Text: text})
	}
}

// planReply reads the agent's turn in plan mode, which is {response, options, selected} or in early releases plain text.
func (s *taskStream) planReply(text jsonl.Value, whole bool) {
	details := text.Embedded()
	if details.IsObject() {
		text = details.Get("response")
	}
	response := text.Ends(history.MaxOutput)
	s.say(response)
	if !whole {
		return
	}
	s.step.planReply = response
	s.endWith(schemas.CauseAwaitingUser, "the agent is waiting in plan mode")
	if selected := details.Get("selected").Text(); selected != "" {
		s.via = history.Answered
		s.prompt(selected, 0)
	}
}

func (s *taskStream) endWith(cause schemas.Cause, text string) {
	s.hold(history.Event{Kind: history.TurnEnd, Cause: cause, Text: text})
	s.via = history.Typed
}

func (s *taskStream) prompt(text string, images int) {
	if call := s.step.lastCall(); call != nil && s.via == history.Answered {
		call.answered = true
		text = kit.AnswerTo(call.question, text)
	}
	s.hold(history.Event{Kind: history.Prompt, Via: s.via, Text: strings.TrimSpace(text), Images: make([]string, images)})
}

func (s *taskStream) startRequest(request jsonl.Value) {
	s.sendStep(s.now, request.Get("request"))
	s.via = history.Typed
	// The client writes back into this record how the step was cut short.
	streamError := request.Get("streamingFailedMessage").Ends(maxSubject)
	if streamError != "" {
		s.endWith(requestFailure(streamError))
	}
	if reason := request.Get("cancelReason"); reason.Is("user_cancelled") {
		s.step.cancelled.Cause = schemas.CauseUserInterrupt
	} else if reason.Exists() {
		s.step.cancelled.Cause, s.step.cancelled.Text = requestFailure(streamError)
	}
}

// requestFailure reads an error of the classic store. Cline
// records {message, status, code} as JSON; Roo records text that begins with the status.
func requestFailure(recorded string) (cause schemas.Cause, message string) {
	details, _ := jsonl.Parse([]byte(recorded))
	message, _, _ = strings.Cut(cmp.Or(details.Get("message").Text(), recorded), "<retry_timer>")
	words := strings.Fields(message)
	status := details.Get("status").Int()
	if status == 0 && len(words) > 0 {
		status, _ = strconv.Atoi(strings.TrimSuffix(words[0], ":"))
	}
	if len(words) > 1 && words[0] == words[1] { // Roo puts the status before a message that has it already
		words = words[1:]
	}
	return causeOfError(status, recorded), strings.Join(words, " ")
}

// subtask is one of Roo's children, which has a task folder of its own.
type subtask struct {
	path  string // of its UI file
	brief string
	began time.Time
}

// readSubtaskOf reads the subtask that a call started, if it is there, and returns how it ended.
// The store links a subtask to its parent but not to the call, which the brief or else the time tells.
func (s *taskStream) readSubtaskOf(call kit.OpenCall, called time.Time) history.Event {
	at := slices.IndexFunc(s.subtasks, func(child subtask) bool { return child.brief == call.Text })
	if at < 0 {
		at = slices.IndexFunc(s.subtasks, func(child subtask) bool {
			return !child.began.Before(called) && (s.step.next.IsZero() || child.began.Before(s.step.next))
		})
	}
	if at < 0 {
		return history.Event{}
	}
	child := s.readSubtask(at, kit.Child{Call: call.ID, Task: call.Text})
	s.AdvanceTo(child.At)
	return child.lastEnd
}

func (r *reader) readSubtask(index int, as kit.Child) *taskStream {
	child := r.subtasks[index]
	r.subtasks = slices.Delete(r.subtasks, index, index+1)
	s := &taskStream{reader: r, Stream: r.thread.Stream(filepath.Base(filepath.Dir(child.path)))}
	s.At = child.began
	as.Task = cmp.Or(as.Task, child.brief)
	s.Spawn(as)
	s.read(child.path)
	return s
}

// subagentsTool starts Cline's children. They only read, and leave nothing but their progress and answer in the parent.
const subagentsTool = "use_subagents"

// subagents reads the request {prompts} for subagents, and the record of their progress {items}, which is rewritten as they work.
func (s *taskStream) subagents(record, details jsonl.Value) {
	calls := slices.DeleteFunc(slices.Clone(s.step.entries), func(held *entry) bool { return held.Name != subagentsTool })
	add := func(prompt jsonl.Value) {
		calls = append(calls, s.holdCall(record, history.Event{Tool: history.Delegate, Name: subagentsTool, Text: kit.BriefOf(prompt.Text())}))
	}
	for prompt := range details.Get("prompts").Items() {
		add(prompt)
	}
	items := slices.Collect(details.Get("items").Items())
	for i := len(calls); i < len(items); i++ {
		add(items[i].Get("prompt"))
	}
	for i, item := range items {
		call := calls[len(calls)-len(items)+i]
		call.asked = false
		call.progress = item.Get("status").Text()
		call.output = cmp.Or(item.Get("result").Ends(history.MaxOutput), item.Get("error").Ends(history.MaxOutput))
	}
}

// sendSubagent returns the result of its call. ended is false if it may still be at work.
func (s *taskStream) sendSubagent(id string, call *entry) (result history.Event, ended bool) {
	if call.progress == "" {
		return kit.WithStatus(history.Refused), !s.step.next.IsZero()
	}
	child := s.thread.Stream("subagent-" + id)
	child.At = s.At
	child.Spawn(kit.Child{Call: id, Task: call.Text})
	switch call.progress {
	case "completed":
		child.Say(call.output)
		child.EndTurn(schemas.CauseNone, "")
		return kit.WithText(history.Succeeded, call.output), true
	case "failed":
		child.EndTurn(requestFailure(call.output))
		return kit.WithText(history.Failed, call.output), true
	}
	return kit.WithStatus(history.CutOff), !s.step.next.IsZero()
}
