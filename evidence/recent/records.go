package recent

import (
	"strings"

	"mcp-recover/internal/jsonl"
)

// role is the part that a record plays in a turn. Only the clients that run the
// hook are told apart: Claude Code, Codex and Gemini CLI.
type role int

const (
	bookkeeping role = iota
	prompt           // the user's, so the hook ran for it
	reply            // the model's own
	finish           // the agent ended its turn by choice
	otherStep        // a result, an error, or text that the client put in
)

func roleOf(record jsonl.Value) role {
	switch string(record.Get("type").Word()) {
	case "assistant":
		return roleOfClaudeReply(record)
	case "user":
		if record.Get("message").Exists() {
			return roleOfClaudeUser(record)
		}
		return roleOfGeminiUser(record)
	case "gemini":
		if record.Get("tokens").IsObject() {
			return reply
		}
		return otherStep
	case "response_item", "event_msg":
		return roleOfCodexPayload(record.Get("payload"))
	}
	return bookkeeping
}

func roleOfClaudeReply(record jsonl.Value) role {
	switch {
	case record.Get("message", "model").Is("<synthetic>"), record.Get("isSidechain").Bool():
		return otherStep
	case record.Get("message", "stop_reason").Is("end_turn"):
		return finish
	}
	return reply
}

func roleOfClaudeUser(record jsonl.Value) role {
	for block := range record.Get("message", "content").Items() {
		if block.Get("type").Is("tool_result") {
			return otherStep
		}
	}
	origin := record.Get("origin", "kind")
	isInjected := record.Get("isMeta").Bool() || record.Get("isCompactSummary").Bool() || record.Get("isSidechain").Bool()
	if isInjected || origin.Exists() && !origin.Is("human") {
		return otherStep
	}
	return prompt
}

func roleOfGeminiUser(record jsonl.Value) role {
	for part := range record.Get("content").Items() {
		if text := part.Get("text"); text.IsString() && !strings.HasPrefix(text.Ends(64), "<") {
			return prompt
		}
	}
	return otherStep
}

func roleOfCodexPayload(payload jsonl.Value) role {
	switch string(payload.Get("type").Word()) {
	case "user_message":
		return prompt
	case "item_completed":
		if payload.Get("item", "type").Is("UserMessage") {
			return prompt
		}
	case "message":
		if payload.Get("role").Is("assistant") {
			return reply
		}
	case "function_call", "custom_tool_call":
		return reply
	case "task_complete":
		if payload.Get("last_agent_message").IsString() && !payload.Get("error").IsObject() {
			return finish
		}
		return otherStep
	case "task_started", "turn_aborted":
		return otherStep
	}
	return bookkeeping
}
