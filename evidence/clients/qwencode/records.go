package qwencode

import (
	"cmp"
	"context"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// reader translates one conversation: the thread's own, or a child's.
type reader struct {
	kit.Stream
	standingAt  map[uint64]int // how many prompts stood after each record, since a rewind names only the last one that it keeps
	command     string         // a slash command that the next prompt is the expansion of
	objective   string         // of /goal
	agentsGoal  string         // the objective that the agent proposed, which is not the user's words
	lastSummary string
}

// read goes by the file's order, not by parentUuid, which can name a record that was never written.
func read(ctx context.Context, stream kit.Stream, path string) {
	const maxRemembered = 200_000 // records; a rewind to one that was forgotten is reported
	r := reader{Stream: stream}
	r.Scan(ctx, path, func(record jsonl.Value) {
		r.Base(record.Get("forkedFrom", "sessionId").Text())
		r.record(record)
		kit.Remember(&r.standingAt, kit.Key(record.Get("uuid")), r.Standing, maxRemembered)
	})
	switch status := kit.ReadBeside(path, ".meta.json").Get("status").Text(); status { // only a child has one
	case "running": // also after a kill; a child's text and its calls are separate records, so text proves no ending
		r.GoOn()
	case "completed", "cancelled", "failed":
		r.HoldReason(status, "the subagent failed")
	}
	r.Finish()
}

func (r *reader) record(record jsonl.Value) {
	r.Advance(record.Get("timestamp"))
	r.Follow(record.Get("cwd"), record.Get("gitBranch"))
	switch kind := record.Get("type"); string(kind.Word()) {
	case "user":
		r.user(record)
	case "assistant":
		r.reply(record)
	case "tool_result":
		for part := range record.Get("message", "parts").Items() {
			if function := part.Get("functionResponse"); function.Exists() {
				r.result(function, record.Get("toolCallResult"))
			}
		}
	case "system":
		r.system(record)
	default:
		r.Unrecognized(kind)
	}
}

func (r *reader) reply(record jsonl.Value) {
	r.command = ""
	r.GoOn()
	for part := range record.Get("message", "parts").Items() {
		switch call := part.Get("functionCall"); {
		case call.Exists():
			r.call(call)
		case part.Get("thought").Bool():
			r.Inaccessible(history.Reasoning)
		default:
			r.Reply(part.Get("text").Ends(history.MaxOutput))
		}
	}
	r.Usage(record.Get("usageMetadata", "promptTokenCount").Int(), record.Get("contextWindowSize").Int())
}

var bookkeeping = []string{
	"agent_bootstrap", "agent_launch_prompt", "agent_retry", "agent_session_ready", "at_command", "attribution_snapshot",
	"background_task_completed", "branch_checkpoint", "custom_title", "file_history_snapshot", "goal_turn_end",
	"managed_session_commit_v1", "managed_session_event_v1", "managed_session_header_v1", "omni_recall", "parent_session",
	"session_artifact_event", "session_artifact_snapshot", "session_model", "session_source", "session_sources_snapshot",
	"user_text_elements",
}

func (r *reader) system(record jsonl.Value) {
	payload := record.Get("systemPayload")
	switch subtype := record.Get("subtype"); string(subtype.Word()) {
	case "ui_telemetry":
		r.telemetry(payload.Get("uiEvent"))
	case "turn_result":
		r.turnResult(payload)
	case "chat_compression":
		r.compression(payload)
	case "slash_command":
		r.slashCommand(payload)
	case "goal_state":
		r.goal(record)
	case "rewind":
		last := record.Get("parentUuid") // null for a rewind to the start
		if kept, isKnown := r.standingAt[kit.Key(last)]; !last.Exists() {
			r.RewindTo(0)
		} else if isKnown {
			r.RewindTo(kept)
		} else {
			r.Inaccessible(history.RewoundPrompts)
		}
	default:
		r.Unrecognized(subtype, bookkeeping...)
	}
}

func (r *reader) user(record jsonl.Value) {
	command := r.command
	r.command = ""
	subtype := record.Get("subtype")
	provenance := record.Get("provenance") // older releases record none
	isInjected := provenance.Exists() && !provenance.Is("real_user") && r.Child == ""
	switch {
	case subtype.Is("goal_runtime"):
		r.GoOn() // the client starts turn after turn for a goal: it is one piece of work
	case isInjected, subtype.Is("notification"), subtype.Is("cron"):
		r.CloseTurn()
		r.promptOf(record, "") // for its notices
	default:
		prompt := r.promptOf(record, command)
		if subtype.Is("mid_turn_user_message") {
			prompt.Via = history.Queued
		}
		r.Number(prompt)
	}
}

// promptOf returns the user's words, and reads the notices among them. command is the slash command that they are the expansion of, if any.
func (r *reader) promptOf(record jsonl.Value, command string) history.Event {
	var words, preambles []string
	parts := record.Get("message", "parts")
	for part := range parts.Items() {
		said := strings.TrimSpace(part.Get("text").Ends(history.MaxOutput))
		if strings.HasPrefix(said, "--- Content from referenced files ---") { // the rest is what an @ attached
			break
		}
		if !strings.HasPrefix(said, "<qwen:user-prompt-submit-context>") { // a hook's
			sorted := kit.SortUserText(said, kit.Unmarked)
			r.notices(sorted.Notices)
			words = append(words, sorted.Words)
			preambles = append(preambles, sorted.Preamble)
		}
	}
	prompt := history.Event{Text: kit.JoinLines(words...), Body: kit.JoinLines(preambles...), Images: kit.ImagesIn(parts)}
	shown := strings.TrimSpace(record.Get("systemPayload", "displayText").Ends(history.MaxOutput))
	if command == "" && shown != "" && strings.HasSuffix(prompt.Text, shown) {
		prompt.Text = shown // without what the client put before it
	}
	return kit.AsTyped(prompt, cmp.Or(command, shown))
}

// slashCommand notes a command that stands for a prompt. Its expansion follows as an ordinary user record.
func (r *reader) slashCommand(payload jsonl.Value) {
	if !payload.Get("phase").Is("invocation") {
		return
	}
	r.command = ""
	if payload.Get("sentToModel").Bool() {
		r.command = strings.TrimSpace(payload.Get("rawCommand").Ends(history.MaxOutput))
	}
}

// goal sends an objective that the user set with /goal. Each later state repeats it.
func (r *reader) goal(record jsonl.Value) {
	objective := strings.TrimSpace(record.Get("systemPayload", "snapshot", "goal", "objective").Ends(history.MaxOutput))
	isNew := objective != r.objective || record.Get("systemPayload", "cause").Is("create")
	r.objective = objective
	if isNew && objective != r.agentsGoal {
		r.Number(history.Event{Text: objective, IsGoal: true})
	}
}

// compression reads a shortened context. /compress-fast only trims tool output:
// its history opens with the first prompt or the last summary, and it is no compaction.
func (r *reader) compression(payload jsonl.Value) {
	summary := summaryIn(payload.Get("compressedHistory"))
	isTrim := payload.Get("info", "triggerReason").Is("manual") && (summary == "" || summary == r.lastSummary)
	if !isTrim {
		r.lastSummary = summary
		r.Compact(summary)
	}
	r.Usage(payload.Get("info", "newTokenCount").Int(), 0)
}

// summaryIn returns the summary that opens a compressed history, without the client's words around it.
func summaryIn(messages jsonl.Value) string {
	for message := range messages.Items() {
		said := history.TextOf(message.Get("parts"))
		if snapshot := history.Tagged(said, "state_snapshot"); snapshot != "" {
			return snapshot
		}
		if summary, _, found := strings.Cut(said, "Resume the prior task using the summary above."); found {
			return strings.TrimSpace(summary)
		}
		if message.Get("role").Is("model") {
			break // start-up context may come first, but no reply
		}
	}
	return ""
}

const maxError = 4096

// telemetry is read for failed requests only, which leave no other trace. The rest repeats other records.
func (r *reader) telemetry(event jsonl.Value) {
	// After a finished turn, the request was for a title or a suggestion.
	if !event.Get("event.name").Is("qwen-code.api_error") || r.Held() == schemas.CauseNone {
		return
	}
	// The thread's requests are "<session>########3", and a child's "<session>#<agent>#3".
	if id := event.Get("prompt_id").Text(); event.Get("subagent_name").Exists() || id != "" && !strings.Contains(id, "########") {
		return
	}
	r.HoldError(event.Get("status_code").Int(), event.Get("error_message").Ends(maxError))
}

// turnResult reads the ending that the client records when it runs as a server.
func (r *reader) turnResult(payload jsonl.Value) {
	switch state := payload.Get("state"); {
	case state.Is("completed") && r.Held() == "" && payload.Get("stopReason").Is("end_turn"):
		r.Hold(schemas.CauseNone, "")
	case state.Is("cancelled"):
		r.Hold(schemas.CauseUserInterrupt, "")
	case state.Is("error") && r.Held() != schemas.CauseUsageLimit: // telemetry has the request's status, and so knows better
		r.HoldError(0, payload.Get("error", "message").Ends(maxError))
	}
}
