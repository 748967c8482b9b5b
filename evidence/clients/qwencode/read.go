package qwencode

import (
	"context"
	"slices"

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
	shells map[string]string // a background command's id → its call

	trail       trail
	command     string // a slash command that the next prompt is the expansion of
	objective   string // of /goal
	agentsGoal  string // the objective that the agent proposed, which is not the user's words
	lastSummary string
}

func newStream(thread *kit.Thread, child string) *stream {
	return &stream{Thread: thread, Stream: thread.Stream(child), calls: kit.OpenCalls{}, shells: map[string]string{}}
}

// Read goes by the file's order, not by parentUuid, which can name a record that was never written.
func (source) Read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	thread := kit.NewThread(emit)
	own := newStream(thread, "")
	launch := ""
	thread.Scan(ctx, session.Path, func(record jsonl.Value) {
		if launch == "" {
			launch = record.Get("cwd").Text()
		}
		if base := record.Get("forkedFrom", "sessionId"); base.IsString() && !slices.ContainsFunc(thread.Report.Bases, base.Is) {
			history.AddOnce(&thread.Report.Bases, base.Text())
		}
		own.translate(record)
		own.trail.add(record.Get("uuid"))
	})
	own.ending.Send(&own.Stream)
	readChildren(ctx, thread, session, launch)
	return thread.Report
}

func (s *stream) translate(record jsonl.Value) {
	s.Advance(record.Get("timestamp"))
	s.Follow(record.Get("cwd"), record.Get("gitBranch"))
	switch kind := record.Get("type"); string(kind.Word()) {
	case "user":
		s.user(record)
	case "assistant":
		s.reply(record)
	case "tool_result":
		s.results(record)
	case "system":
		s.system(record)
	default:
		s.Unrecognized(kind)
	}
}

// reply holds the turn as finished if the agent spoke and called nothing: no record marks an ending.
func (s *stream) reply(record jsonl.Value) {
	s.command = ""
	s.ending.Drop()
	spoke := false
	called := false
	for part := range record.Get("message", "parts").Items() {
		switch call := part.Get("functionCall"); {
		case call.Exists():
			s.call(call)
			called = true
		case part.Get("thought").Bool():
			s.Inaccessible(kit.Reasoning)
		case s.Say(part.Get("text").Ends(history.MaxOutput)):
			spoke = true
		}
	}
	s.Usage(record.Get("usageMetadata", "promptTokenCount").Int(), record.Get("contextWindowSize").Int())
	if spoke && !called {
		s.ending.Hold(&s.Stream, schemas.CauseNone, "")
	}
}

var bookkeeping = []string{
	"agent_bootstrap", "agent_launch_prompt", "agent_retry", "agent_session_ready", "at_command", "attribution_snapshot",
	"background_task_completed", "branch_checkpoint", "custom_title", "file_history_snapshot", "goal_turn_end",
	"managed_session_commit_v1", "managed_session_event_v1", "managed_session_header_v1", "omni_recall", "parent_session",
	"session_artifact_event", "session_artifact_snapshot", "session_model", "session_source", "session_sources_snapshot",
	"user_text_elements",
}

func (s *stream) system(record jsonl.Value) {
	payload := record.Get("systemPayload")
	switch subtype := record.Get("subtype"); string(subtype.Word()) {
	case "ui_telemetry":
		s.telemetry(payload.Get("uiEvent"))
	case "turn_result":
		s.turnResult(payload)
	case "chat_compression":
		s.compression(payload)
	case "slash_command":
		s.slashCommand(payload)
	case "goal_state":
		s.goal(record)
	case "rewind":
		s.rewind(record.Get("parentUuid"))
	default:
		if !slices.ContainsFunc(bookkeeping, subtype.Is) {
			s.Unrecognized(subtype)
		}
	}
}
