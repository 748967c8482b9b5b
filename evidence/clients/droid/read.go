package droid

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// stream translates one conversation: the thread's own, or a child's.
type stream struct {
	*kit.Thread
	kit.Stream
	ending kit.Ending
	calls  kit.OpenCalls
	agents kit.Delegations

	steps       []history.Step // the last todo list that was sent
	notice      string         // the client's last notice since the agent's last reply
	isCompacted bool           // no reply has followed the last compaction
}

func newStream(thread *kit.Thread, child string) *stream {
	return &stream{Thread: thread, Stream: thread.Stream(child), calls: kit.OpenCalls{}}
}

func (s source) Read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	thread := kit.NewThread(emit)
	own := newStream(thread, "")
	file, _ := readHeader(ctx, session.Path) // damage is reported below
	file.path = session.Path
	file.dir = cmp.Or(file.dir, session.Dir)
	parts := s.partsOf(ctx, file, &thread.Report)
	for _, part := range parts {
		own.readPart(ctx, part)
	}
	own.ending.Send(&own.Stream)
	if !own.isCompacted && ctx.Err() == nil { // right after a compaction the figure is that of the request for the summary
		own.Usage(readSettings(session.Path).tokens, 0)
	}
	readChildren(ctx, thread, session.ID, subagentsOf(ctx, session, parts, len(thread.Children) > 0))
	return thread.Report
}

// readPart places all of a moved session's work in its last folder: the time of the move is not recorded.
func (s *stream) readPart(ctx context.Context, part part) {
	s.Place(part.currentDir(), history.GitPlace{})
	problems := jsonl.ScanFile(ctx, part.path, func(record jsonl.Record) bool {
		if !part.until.IsZero() && !record.Get("timestamp").Time().Before(part.until) {
			return false
		}
		s.translate(record.Value)
		return true
	})
	s.Report.Problems = append(s.Report.Problems, problems...)
}

func (s *stream) translate(record jsonl.Value) {
	s.Advance(record.Get("timestamp"))
	switch kind := record.Get("type"); string(kind.Word()) {
	case "message":
		s.message(record)
	case "agent_turn_outcome":
		s.outcome(record.Get("reason").Ends(maxNotice))
	case "compaction_state":
		s.compaction(record)
	case "todo_state":
		if todos := record.Get("todos"); todos.Exists() {
			s.plan(stepsOf(todos))
		}
	case "session_start", "session_end":
	default:
		s.Unrecognized(kind)
	}
}

func (s *stream) message(record jsonl.Value) {
	message := record.Get("message")
	isHook := message.Get("hookEventName").Exists() || record.Get("hookEventName").Exists()
	isSetup := strings.HasPrefix(string(record.Get("id").Word()), "session-launch:") // of a worktree, before the first prompt
	switch {
	case isHook || isSetup:
	case message.Get("role").Is("assistant"):
		s.reply(message)
	default:
		s.results(message.Get("content"))
		s.userText(record)
	}
}

// reply holds the turn as finished if the agent spoke and called nothing, since older releases record no outcome.
func (s *stream) reply(message jsonl.Value) {
	content := message.Get("content")
	if !isInConversation(message) {
		s.startCalls(content) // a script's calls are hidden from the model, but they happened
		s.noteNotice(history.TextOf(content))
		return
	}
	s.ending.Drop()
	s.notice = ""
	s.isCompacted = false
	spoke := s.Say(history.TextOf(content))
	if called := s.startCalls(content); spoke && !called {
		s.ending.Hold(&s.Stream, schemas.CauseNone, "")
	}
}

// isInConversation is false for what only the model saw, and for what only the user saw.
func isInConversation(message jsonl.Value) bool {
	visibility := message.Get("visibility")
	return !visibility.Exists() || visibility.Is("both")
}

func (s *stream) compaction(record jsonl.Value) {
	if record.Get("summaryKind").Is("provider_switch_serialization") {
		return // a change of model, for which the history was rewritten as text
	}
	s.isCompacted = true
	s.ending.Compaction(&s.Stream, record.Get("summaryText").Ends(history.MaxOutput))
	if branch := branchIn(record.Get("systemInfo", "gitInfo")); branch != "" {
		s.Place(s.Dir, history.GitPlace{Branch: branch})
	}
}

// branchIn reads "## main...origin/main [ahead 1]" from the git commands that the client ran for a summary.
func branchIn(commands jsonl.Value) string {
	for command := range commands.Items() {
		status, isStatus := strings.CutPrefix(command.Get("out").Ends(maxNotice), "## ")
		line, _, _ := strings.Cut(status, "\n")
		branch, _, _ := strings.Cut(line, "...")
		if isStatus && !strings.Contains(branch, " ") { // not "HEAD (no branch)"
			return branch
		}
	}
	return ""
}

// plan sends a todo list once, although the call and a todo_state both have it.
func (s *stream) plan(steps []history.Step) {
	if !slices.Equal(steps, s.steps) {
		s.steps = steps
		s.Plan(steps)
	}
}
