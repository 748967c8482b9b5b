package copilotcli

import (
	"cmp"
	"context"
	"mime"
	"path"
	"slices"
	"strings"
	"sync"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// family holds what a thread and its children share: they are all in one log.
type family struct {
	readers []*reader          // the thread's own first
	byName  map[string]*reader // the children, by agent id and by the parent's call
	todos   func() []history.Step
}

// reader translates one conversation: the thread's own, or a child's.
type reader struct {
	kit.Stream
	*family
	inTurn    bool
	waiting   bool // a model request is under way
	lastWords string
	verdict   history.Event // how the turn ends, if the agent closed its task without doing it
}

func translate(ctx context.Context, thread *kit.Thread) {
	own := &reader{Stream: thread.Stream(""), family: &family{byName: map[string]*reader{}}}
	own.readers = []*reader{own}
	own.todos = sync.OnceValue(func() []history.Step { return own.readTodos(ctx, folderOf(thread.Session.Path)) })
	isPlaced := false
	thread.Scan(ctx, thread.Session.Path, func(record jsonl.Value) {
		if !isPlaced && !record.Get("data", "context", "cwd").IsString() {
			own.Place(thread.Session.Dir, history.GitPlace{})
		}
		isPlaced = true
		own.readerOf(record).record(record)
	})
	if !own.waiting {
		own.Finish()
	}
}

// readerOf finds a record's conversation. Older releases mark a child's records by the parent's call alone, and its results not at all.
func (r *reader) readerOf(record jsonl.Value) *reader {
	kind, data := record.Get("type"), record.Get("data")
	call := data.Get("parentToolCallId").Text()
	if kind.Is("subagent.started") || kind.Is("subagent.completed") || kind.Is("subagent.failed") {
		call = data.Get("toolCallId").Text()
	}
	id := cmp.Or(record.Get("agentId").Text(), call)
	if kind.Is("tool.execution_complete") {
		return cmp.Or(r.caller(data.Get("toolCallId").Text()), r)
	}
	if id == "" {
		return r
	}
	if child := cmp.Or(r.byName[id], r.byName[call]); child != nil {
		return child
	}
	task := history.SubjectOf(data, "agentDescription", "agentName")
	child := &reader{Stream: r.Thread.Stream(id), family: r.family, inTurn: true}
	child.Advance(record.Get("timestamp"))
	child.Spawn(r.Children.Claim(id, call, task))
	r.byName[id] = child
	r.byName[cmp.Or(call, id)] = child
	r.readers = append(r.readers, child)
	return child
}

// caller returns the conversation in which a call is open, or nil.
func (f *family) caller(id string) *reader {
	for _, r := range f.readers {
		if r.IsOpen(id) {
			return r
		}
	}
	return nil
}

// groups start the types of records that are known, whether or not they say anything of the work.
var groups = []string{"assistant", "session", "model", "system", "tool", "subagent", "hook", "permission", "skill", "external_tool", "command", "pending_messages"}

func (r *reader) record(record jsonl.Value) {
	kind, data := record.Get("type"), record.Get("data")
	// A turn that was left open stopped at its last record, not now.
	if kind.Is("session.shutdown") {
		r.leave("the client shut down during the turn")
	} else if kind.Is("session.resume") && !data.Get("alreadyInUse").Bool() && !data.Get("sessionWasActive").Bool() {
		r.leave("the client was restarted during the turn")
	}
	r.Advance(record.Get("timestamp"))
	switch string(kind.Word()) {
	case "session.start", "session.resume":
		r.place(data.Get("context"))
	case "session.context_changed":
		r.place(data)
	case "user.message":
		r.user(record.Get("id").Text(), data)
	case "assistant.turn_start":
		r.inTurn = true
		r.waiting = true
		r.GoOn()
	case "assistant.message":
		r.reply(data)
	case "assistant.turn_end": // of one model request, not of the user's turn
		r.waiting = false
		r.closeTurn()
	case "tool.execution_start":
		r.call(data)
	case "tool.execution_complete":
		r.result(data)
	case "system.notification":
		if news := data.Get("kind"); news.Get("type").Is("shell_completed") && news.Get("exitCode").Exists() {
			r.LateResult(shellName(news.Get("shellId").Text()), kit.WithExit(news.Get("exitCode").Int()))
		}
	case "session.usage_record":
		r.Usage(data.Get("usage", "inputTokens").Int(), data.Get("usage", "maxPromptTokens").Int())
	case "session.compaction_complete":
		if data.Get("success").Bool() {
			r.Compact(data.Get("summaryContent").Ends(history.MaxOutput))
			r.Usage(data.Get("postCompactionTokens").Int(), 0)
		}
	case "session.task_complete":
		r.taskComplete(data)
	case "subagent.completed":
		r.childEnded(data, schemas.CauseNone, history.Succeeded)
	case "subagent.failed":
		r.childEnded(data, history.CauseOfError(0, data.Get("error").Text()), history.CutOff)
	case "session.error":
		r.failure(data)
	case "abort":
		r.abort(data.Get("reason").Text())
	default:
		if group, _, _ := strings.Cut(kind.Ends(80), "."); !slices.Contains(groups, group) {
			r.Unrecognized(kind)
		}
	}
}

func (r *reader) place(where jsonl.Value) {
	if dir := where.Get("cwd").Text(); dir != "" {
		r.Place(dir, history.GitPlace{Branch: where.Get("branch").Text(), Commit: where.Get("headCommit").Text()})
	}
}

func (r *reader) user(id string, data jsonl.Value) {
	// Skills, other agents and the autopilot also speak in the user's name, and say so.
	if from := data.Get("source").Text(); from != "" && from != "user" || data.Get("isAutopilotContinuation").Bool() {
		return
	}
	content := data.Get("content").Ends(history.MaxOutput)
	sorted := kit.SortUserText(content, kit.Unmarked)
	prompt := history.Event{ID: id, Text: sorted.Words, Body: sorted.Preamble}
	var attached []string
	for attachment := range data.Get("attachments").Items() {
		attached = append(attached, history.SubjectOf(attachment, "displayName", "path", "type"))
		file := attachment.Get("path").Text()
		if strings.HasPrefix(cmp.Or(attachment.Get("mimeType").Text(), mime.TypeByExtension(path.Ext(file))), "image/") {
			prompt.Images = append(prompt.Images, file)
		}
	}
	if strings.TrimSpace(content) == "" && len(attached) > 0 {
		prompt.Text = "(attached: " + strings.Join(attached, ", ") + ")"
	}
	if data.Get("delivery").Is("steering") {
		prompt.Via = history.Queued
	}
	if !strings.HasPrefix(prompt.Text, "<skill-context") && r.Prompt(prompt) {
		r.inTurn = true
		r.verdict = history.Event{}
	}
}

func (r *reader) reply(data jsonl.Value) {
	if data.Get("reasoningOpaque").Exists() || data.Get("encryptedContent").Exists() {
		r.Inaccessible(history.Reasoning)
	}
	r.say(data.Get("content"))
	r.GoOn()
	if data.Get("toolRequests").Len() == 0 {
		r.holdFinish()
	}
}

func (r *reader) say(content jsonl.Value) {
	if said := content.Ends(history.MaxOutput); r.Say(said) {
		r.lastWords = said
	}
}

// holdFinish notes the end of a turn that nothing cut short.
func (r *reader) holdFinish() { r.Hold(cmp.Or(r.verdict.Cause, schemas.CauseNone), r.verdict.Text) }

func (r *reader) closeTurn() {
	r.inTurn = r.inTurn && r.Held() == ""
	r.CloseTurn()
}

// endTurn does nothing between turns, where an error, as from a failed sign-in or hook, stops no work.
func (r *reader) endTurn(cause schemas.Cause, words string) {
	if r.inTurn {
		r.inTurn = false
		r.EndTurn(cause, words)
	}
}

func (r *reader) leave(how string) {
	r.closeTurn()
	r.endTurn(schemas.CauseAbrupt, how)
}

func (r *reader) failure(data jsonl.Value) {
	message := data.Get("message").Ends(history.MaxOutput)
	cause := history.CauseOfError(data.Get("statusCode").Int(), data.Get("errorType").Text()+" "+message)
	if data.Get("errorType").Is("context_limit") {
		cause = schemas.CauseContextOverflow
	}
	r.inTurn = r.inTurn || cause == schemas.CauseUsageLimit // A follower has not seen the turn begin.
	r.endTurn(cause, message)
}

// abort ends the calls under way, which get no completion of their own.
func (r *reader) abort(reason string) {
	cause := history.CauseOfError(0, reason) // such as autopilot_credit_limit
	if cause == schemas.CauseAPIError {
		cause = schemas.CauseUserInterrupt
	}
	if r.inTurn {
		r.CloseCalls(history.CutOff)
	}
	r.endTurn(cause, reason)
}

// taskComplete reads the autopilot's verdict on its task.
func (r *reader) taskComplete(data jsonl.Value) {
	r.say(data.Get("summary"))
	success := data.Get("success")
	switch outcome := data.Get("outcome"); {
	case outcome.Is("continue"): // the claim was rejected, and the work goes on
		return
	case outcome.Is("blocked"):
		r.verdict = history.Event{Cause: schemas.CauseAwaitingUser, Text: "the agent closed its task as blocked"}
	case success.Exists() && !success.Bool(), outcome.Exists() && !outcome.Is("completed"):
		r.verdict = history.Event{Cause: schemas.CauseUnknown, Text: "the agent closed its task as unsuccessful"}
	default:
		r.verdict = history.Event{}
	}
	r.holdFinish()
	r.closeTurn()
}

// childEnded also answers the call of a child that ran in the background, with its last words.
func (r *reader) childEnded(data jsonl.Value, cause schemas.Cause, status history.Status) {
	r.inTurn = r.inTurn || cause != schemas.CauseNone
	r.endTurn(cause, data.Get("error").Text())
	if call := data.Get("toolCallId").Text(); r.caller(call) == nil {
		for _, parent := range r.readers {
			parent.AdvanceTo(r.At)
			parent.LateResult(call, kit.WithText(status, r.lastWords))
		}
	}
}
