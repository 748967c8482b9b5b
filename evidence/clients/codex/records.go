package codex

import (
	"context"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// family holds what all the files of one thread share.
type family struct {
	files   func() []rollout
	visited map[string]bool
}

// reader translates one conversation: the thread's own, or a child's.
type reader struct {
	kit.Stream
	*family
	paginated bool              // commands and edits have items of their own
	shell     string            // the one that commands run in, unless they name another
	proposed  string            // the text of the last Proposal
	scripts   map[string]script // by call id, and by cell id once a script has yielded
	parser    jsonl.Parser      // of a call's arguments
	prompts   promptState
	goal      goalState
	review    reviewState
	turn      turnState
}

func (s source) translate(ctx context.Context, thread *kit.Thread) {
	// A file that the user named need not lie in this home.
	root := s.root
	for _, folder := range []string{"/sessions/", "/archived_sessions/"} {
		if before, _, isInside := kit.CutLast(thread.Session.Path, filepath.FromSlash(folder)); isInside {
			root = before
		}
	}
	shared := &family{files: sync.OnceValue(func() []rollout { return rollouts(root, kit.Glob) }), visited: map[string]bool{}}
	thread.Preview = preview
	own := reader{Stream: thread.Stream(""), family: shared}
	own.read(ctx, thread.Session.Path)
	if thread.ReadsTail() {
		return
	}
	for child := range thread.Children.All() {
		if path, found := shared.newest(func(file rollout) bool { return file.thread == child.ID }); found {
			r := reader{Stream: thread.Stream(child.ID), family: shared}
			r.Spawn(child)
			r.read(ctx, path)
		}
	}
}

func (f *family) newest(matches func(rollout) bool) (string, bool) {
	for _, file := range slices.Backward(f.files()) {
		if matches(file) {
			return file.path, true
		}
	}
	return "", false
}

func (r *reader) read(ctx context.Context, path string) {
	r.readFile(ctx, path, heir{cut: math.MaxInt})
	r.sayFindings()
	r.closeUnmarkedTurn()
}

// heir is a rollout that builds on another.
type heir struct {
	thread string
	cut    int // the first ordinal that it does not inherit
}

// readFile reads a rollout after its base. If its heir is the same thread, the records
// past the cut were rewound: they are read for their edits and then withdrawn.
func (r *reader) readFile(ctx context.Context, path string, next heir) {
	if r.visited[path] {
		return
	}
	r.visited[path] = true
	meta := kit.Look(ctx, path, readMeta)
	if !meta.isChild && !r.ReadsTail() {
		r.readBase(ctx, path, meta)
	}
	r.paginated = meta.paginated
	kept := math.MaxInt
	r.ScanWhile(ctx, path, func(record jsonl.Record) bool {
		switch ordinal := record.Get("ordinal").Int(); {
		case ordinal >= next.cut && next.thread != meta.ID:
			return false
		case ordinal >= next.cut:
			r.releasePrompt()
			kept = min(kept, r.Standing)
		case ordinal < meta.ownStart && record.Offset > 0:
			return true
		}
		r.translate(record.Value, meta.ID)
		return true
	})
	r.releasePrompt()
	r.RewindTo(kept)
}

func (r *reader) readBase(ctx context.Context, path string, meta meta) {
	r.Base(meta.forkedFrom)
	if meta.base == "" {
		return
	}
	if base, found := r.newest(func(file rollout) bool { return file.own == meta.base }); found {
		r.readFile(ctx, base, heir{thread: meta.ID, cut: meta.baseEnd})
	} else {
		r.Note(history.Problem{Kind: history.BaseMissing, Path: path})
	}
}

func (r *reader) translate(record jsonl.Value, thread string) {
	if r.prompts.held != nil && !isContext(record) {
		r.releasePrompt()
	}
	payload := record.Get("payload")
	r.Advance(record.Get("timestamp"))
	switch string(record.Get("type").Word()) {
	case "response_item":
		r.responseItem(payload)
	case "event_msg":
		r.eventMessage(payload)
	case "session_meta":
		if id := payload.Get("id").Text(); id == thread {
			r.prompts.entry = arrivalOf(payload.Get("originator").Text())
			r.place(payload.Get("cwd").Text(), payload.Get("git"))
		} else if r.Child == "" {
			r.Base(id)
		}
	case "turn_context":
		r.place(payload.Get("cwd").Text(), jsonl.Value{})
	case "token_usage_record":
		r.usage(history.Event{Tokens: payload.Get("usage", "input_tokens").Int()})
	case "compacted":
		r.compacted(payload.Get("message").Ends(history.MaxOutput))
	case "world_state", "inter_agent_communication_metadata":
	default:
		r.bareRecord(record)
	}
}

// bareRecord reads release 0.29, whose lines have no envelope and no time of their own.
func (r *reader) bareRecord(record jsonl.Value) {
	switch {
	case isBareHeader(record):
		r.place("", record.Get("git"))
		r.At = time.Time{}
	case record.Get("payload").Exists():
		r.Unrecognized(record.Get("type"))
	case record.Get("role").Is("user"):
		text := strings.TrimSpace(history.TextOf(record.Get("content")))
		if strings.HasPrefix(text, "<environment_context>") {
			r.place(history.Tagged(text, "cwd"), jsonl.Value{})
		} else if !strings.HasPrefix(text, "# AGENTS.md instructions") {
			r.userMessage(text, kit.ImagesIn(record.Get("content")))
		}
	case record.Get("type").Exists():
		r.responseItem(record)
	}
}

func (r *reader) place(dir string, git jsonl.Value) {
	if dir != r.Dir || git.Exists() {
		r.Place(dir, history.GitPlace{
			Branch: git.Get("branch").Text(),
			Commit: git.Get("commit_hash").Text(),
			Remote: git.Get("repository_url").Text(),
		})
	}
}

func (r *reader) responseItem(item jsonl.Value) {
	switch kind := item.Get("type"); string(kind.Word()) {
	case "message":
		if role := item.Get("role"); role.Is("assistant") {
			r.message(history.TextOf(item.Get("content")))
		} else if role.Is("user") {
			r.injectedMessage(item.Get("content"))
		}
	case "function_call":
		arguments, _ := r.parser.Parse(item.Get("arguments").Word())
		r.functionCall(item.Get("call_id").Text(), nameOf(item), arguments)
	case "local_shell_call":
		r.functionCall(item.Get("call_id").Text(), "shell", item.Get("action"))
	case "custom_tool_call":
		r.customCall(item.Get("call_id").Text(), item.Get("name").Text(), item.Get("input").Text())
	case "function_call_output", "custom_tool_call_output":
		r.output(item.Get("call_id").Text(), item.Get("output"))
	case "web_search_call":
		r.CallWithResult(tools.Call("", "web_search", item.Get("action")), history.Event{}) // its findings are not recorded
	case "agent_message":
		r.agentMessage(item)
	case "reasoning":
		r.Inaccessible(history.Reasoning)
	default:
		r.Unrecognized(kind, "additional_tools", "configuration_update", "tool_search_call", "tool_search_output",
			"compaction", "ghost_snapshot", "image_generation_call")
	}
}

func (r *reader) eventMessage(payload jsonl.Value) {
	switch string(payload.Get("type").Word()) {
	case "item_completed":
		r.item(payload.Get("item"))
	case "token_count":
		r.tokenCount(payload)
	case "task_started":
		r.taskStarted()
		r.usage(history.Event{Window: payload.Get("model_context_window").Int()})
	case "user_message":
		images := make([]string, payload.Get("images").Len())
		for file := range payload.Get("local_images").Items() {
			images = append(images, file.Text())
		}
		r.userMessage(payload.Get("message").Ends(history.MaxOutput), images)
	case "thread_goal_updated":
		r.goalUpdated(payload.Get("goal"))
	case "entered_review_mode":
		r.enterReview(payload)
	case "exited_review_mode":
		r.exitReview(payload)
	case "patch_apply_end":
		r.fileChange(payload.Get("call_id").Text(), payload.Get("changes"), payload.Get("success").Bool())
	case "mcp_tool_call_end":
		result := payload.Get("result")
		r.mcpCall(payload.Get("call_id").Text(), payload.Get("invocation"), result.Get("Ok"), result.Get("Err"))
	case "sub_agent_activity":
		r.childActivity(payload.Get("event_id").Text(), payload)
	case "task_complete":
		r.taskComplete(payload)
	case "turn_aborted":
		reason := payload.Get("reason").Text()
		r.endTurn(history.Event{Cause: causeOfAbort(reason), Text: reason})
	case "thread_rolled_back":
		r.RewindTo(r.Standing - payload.Get("num_turns").Int())
	}
}

// item reads the client's own record of something finished. It outranks what a call's output says.
func (r *reader) item(item jsonl.Value) {
	switch kind := item.Get("type"); string(kind.Word()) {
	case "UserMessage":
		r.userMessage(history.TextOf(item.Get("content")), kit.ImagesIn(item.Get("content")))
	case "CommandExecution":
		if !item.Get("source").Is("user_shell") {
			r.commandExecution(item)
		}
	case "FileChange":
		r.fileChange(item.Get("id").Text(), item.Get("changes"), item.Get("status").Is("completed"))
	case "Plan":
		r.propose(item.Get("text").Ends(history.MaxOutput))
	case "McpToolCall":
		r.mcpCall(item.Get("id").Text(), item, item.Get("result"), item.Get("error", "message"))
	case "SubAgentActivity":
		r.childActivity(item.Get("id").Text(), item)
	case "CollabAgentToolCall":
		r.collaboration(item)
	case "EnteredReviewMode":
		r.enterReview(item)
	case "ExitedReviewMode":
		r.exitReview(item)
	case "AgentMessage", "Reasoning", "ContextCompaction", "WebSearch", "ImageView", "ImageGeneration", "HookPrompt", "DynamicToolCall":
	default:
		history.AddOnce(&r.Report.Unrecognized, "item "+kind.Ends(80))
	}
}

type turnState struct {
	isMarked     bool // this release writes turn markers
	awaitsPrompt bool
	spoke        bool // the agent has said something since its last call
	compacted    bool
	proposed     bool
	reviewed     bool
	limit        history.Limit
	end          history.Event // how the last turn ended; zero while one is open
}

func (r *reader) taskStarted() {
	r.turn.isMarked = true
	r.turn.awaitsPrompt = true
	r.turn.compacted = false
	r.turn.proposed = false
}

func (r *reader) compacted(message string) {
	r.turn.compacted = true
	if message == "" {
		r.Inaccessible(history.EncryptedSummary)
	}
	r.Compact(kit.WithoutFirstLines(message, "Another language model"))
}

func (r *reader) tokenCount(payload jsonl.Value) {
	info := payload.Get("info")
	usage := history.Event{Tokens: info.Get("last_token_usage", "input_tokens").Int(), Window: info.Get("model_context_window").Int()}
	for _, name := range [...]string{"primary", "secondary"} {
		limit := payload.Get("rate_limits", name)
		if percent := limit.Get("used_percent").Float(); percent > usage.Limit.Percent || percent >= 100 {
			usage.Limit = history.Limit{Percent: percent, ResetsAt: unixTime(limit.Get("resets_at"))}
			r.turn.limit = usage.Limit
		}
	}
	r.usage(usage)
}

func (r *reader) usage(usage history.Event) {
	usage.Kind = history.Usage
	if usage.Tokens > 0 || usage.Window > 0 || usage.Limit.Percent > 0 {
		r.Send(usage)
	}
}

func (r *reader) taskComplete(payload jsonl.Value) {
	r.sayFindings()
	failure := payload.Get("error")
	end := history.Event{Cause: schemas.CauseNone}
	switch {
	case failure.Exists():
		end.Text = failure.Get("message").Text()
		end.Cause = causeOfError(failure.Get("codex_error_info"), end.Text)
	case payload.Get("last_agent_message").Exists():
	case r.turn.spoke && (r.paginated || r.turn.reviewed):
	case r.turn.compacted:
		return // a /compact turn says nothing of how the work stopped
	case r.turn.limit.Percent >= 100:
		end = limitReached()
	default:
		end = history.Event{Cause: schemas.CauseUnknown, Text: "the turn ended without a reply or a recorded error"}
	}
	r.endTurn(end)
}

// causeOfError goes by the code, which is a word or an object with one key, and by the message only if there is none.
func causeOfError(code jsonl.Value, message string) schemas.Cause {
	name := code.Text()
	for key := range code.Fields() {
		name = key
	}
	switch name {
	case "", "other":
		return history.CauseOfError(0, message)
	case "rate_limit_exceeded": // too many requests a minute; no allowance is used up
		return schemas.CauseAPIError
	}
	return history.CauseOfError(0, name)
}

func causeOfAbort(reason string) schemas.Cause {
	switch reason {
	case "", "interrupted", "replaced", "review_ended":
		return schemas.CauseUserInterrupt
	}
	if cause := history.CauseOfError(0, reason); cause != schemas.CauseAPIError {
		return cause
	}
	return schemas.CauseUnknown
}

// limitReached stands in for the error that releases before 0.145 did not store.
func limitReached() history.Event {
	return history.Event{Cause: schemas.CauseUsageLimit, Text: "the rate limit stood at 100%"}
}

func (r *reader) endTurn(end history.Event) {
	if end.Cause == schemas.CauseUsageLimit && r.turn.limit.Percent >= 100 {
		end.Limit = r.turn.limit
	}
	end.Kind = history.TurnEnd
	r.turn.end = end
	r.turn.reviewed = false
	r.turn.spoke = false
	r.review = reviewState{}
	r.goal.isFresh = false
	r.EndTurnWith(end)
}

// closeUnmarkedTurn ends the turn in releases that write no markers.
func (r *reader) closeUnmarkedTurn() {
	switch {
	case r.turn.isMarked || r.turn.end.Cause != "":
	case r.turn.spoke:
		r.endTurn(history.Event{Cause: schemas.CauseNone})
	case r.turn.limit.Percent >= 100:
		r.endTurn(limitReached())
	}
}
