package copilotcli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// reader holds what a thread and its children share: they are all in one log.
type reader struct {
	*kit.Thread
	out      kit.Stream // one for all conversations, which share the log's clock
	record   jsonl.Value
	own      *stream
	children map[string]*stream // by agent id and by the parent's call
	open     map[string]openCall
	shells   map[string]string  // a shell that outlived its call → that call
	detached map[string]*stream // the call of a child that runs in the background → who made it
	todos    func() []history.Step
	draft    history.Draft
}

// stream is one conversation: the thread's own, or a child's.
type stream struct {
	*reader
	child      string
	inTurn     bool
	waiting    bool // a model request is under way
	spoke      bool // the last reply asked for no tool
	lastWords  string
	unfinished schemas.Cause // how the turn ends, if the agent closed its task without doing it
}

func (source) Read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	r := &reader{
		Thread:   kit.NewThread(emit),
		children: map[string]*stream{},
		open:     map[string]openCall{},
		shells:   map[string]string{},
		detached: map[string]*stream{},
	}
	r.out = r.Stream("")
	r.own = &stream{reader: r}
	r.todos = sync.OnceValue(func() []history.Step { return r.readTodos(ctx, folderOf(session)) })
	placed := false
	r.Scan(ctx, session.Path, func(record jsonl.Value) {
		if !placed && !record.Get("data", "context", "cwd").IsString() {
			r.own.send(history.Event{Kind: history.Place, Dir: session.Dir})
		}
		placed = true
		r.record = record
		r.translate(record.Get("type"), record.Get("data"))
	})
	r.record = jsonl.Value{}
	if !r.own.waiting {
		r.own.closeTurn()
	}
	return r.Report
}

// send dates an event by the record in hand. Records that send nothing leave the time as it was.
func (s *stream) send(event history.Event) {
	s.out.Advance(s.record.Get("timestamp"))
	s.out.Child = s.child
	s.out.Send(event)
}

// streamOf finds a record's conversation. Older releases mark a child's records by the parent's call alone.
func (r *reader) streamOf(kind, data jsonl.Value) *stream {
	call := data.Get("parentToolCallId").Text()
	if kind.Is("subagent.started") || kind.Is("subagent.completed") || kind.Is("subagent.failed") {
		call = data.Get("toolCallId").Text()
	}
	id := cmp.Or(r.record.Get("agentId").Text(), call)
	if id == "" {
		return r.own
	}
	if child := cmp.Or(r.children[id], r.children[call]); child != nil {
		return child
	}
	child := &stream{reader: r, child: id, inTurn: true}
	r.children[id] = child
	r.children[cmp.Or(call, id)] = child
	child.send(history.Event{Kind: history.Spawn, ID: call, Text: cmp.Or(r.open[call].text, history.SubjectOf(data, "agentDescription", "agentName"))})
	return child
}

// families start the types of records that are known, whether or not they say anything of the work.
var families = []string{"assistant", "session", "model", "system", "tool", "subagent", "hook", "permission", "skill", "external_tool", "command", "pending_messages"}

func (r *reader) translate(kind, data jsonl.Value) {
	s := r.streamOf(kind, data)
	switch string(kind.Word()) {
	case "session.start":
		s.place(data.Get("context"))
	case "session.resume":
		if !data.Get("alreadyInUse").Bool() && !data.Get("sessionWasActive").Bool() {
			s.leave("the client was restarted during the turn")
		}
		s.place(data.Get("context"))
	case "session.context_changed":
		s.place(data)
	case "session.shutdown":
		s.leave("the client shut down during the turn")
	case "user.message":
		s.user(data)
	case "assistant.turn_start":
		s.inTurn = true
		s.waiting = true
		s.spoke = false
	case "assistant.message":
		s.reply(data)
	case "assistant.turn_end": // of one model request, not of the user's turn
		s.waiting = false
		s.closeTurn()
	case "tool.execution_start":
		s.call(data)
	case "tool.execution_complete":
		s.result(data)
	case "system.notification":
		s.notification(data.Get("kind"))
	case "session.usage_record":
		s.usage(data.Get("usage", "inputTokens").Int(), data.Get("usage", "maxPromptTokens").Int())
	case "session.compaction_complete":
		if data.Get("success").Bool() {
			s.send(history.Event{Kind: history.Compaction, Text: data.Get("summaryContent").Ends(history.MaxOutput)})
			s.usage(data.Get("postCompactionTokens").Int(), 0)
		}
	case "session.task_complete":
		s.taskComplete(data)
	case "subagent.completed":
		s.childCompleted(data.Get("toolCallId").Text())
	case "subagent.failed":
		s.endTurn(history.CauseOfError(0, data.Get("error").Text()), data.Get("error").Text())
	case "session.error":
		s.failure(data)
	case "abort":
		s.abort(data.Get("reason").Text())
	default:
		if family, _, _ := strings.Cut(kind.Ends(80), "."); !slices.Contains(families, family) {
			r.Unrecognized(kind)
		}
	}
}

func (s *stream) place(where jsonl.Value) {
	if where.Get("cwd").IsString() {
		git := history.GitPlace{Branch: where.Get("branch").Text(), Commit: where.Get("headCommit").Text()}
		s.send(history.Event{Kind: history.Place, Dir: where.Get("cwd").Text(), Git: git})
	}
}

func (s *stream) usage(tokens, window int) {
	if tokens > 0 {
		s.send(history.Event{Kind: history.Usage, Tokens: tokens, Window: window})
	}
}
