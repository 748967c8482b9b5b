package codex

import (
	"strconv"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/schemas"
)

type turnState struct {
	marked       bool // this release writes turn markers
	awaitsPrompt bool
	compacted    bool
	serial       int
	limit        history.Limit
	end          history.Event // how the last turn ended
}

func (s *stream) eventMessage(payload jsonl.Value) {
	switch string(payload.Get("type").Word()) {
	case "item_completed":
		s.item(payload.Get("item"))
	case "token_count":
		s.tokenCount(payload)
	case "task_started":
		s.turn.marked, s.turn.awaitsPrompt, s.turn.compacted = true, true, false
		s.usage(history.Event{Window: payload.Get("model_context_window").Int()})
	case "user_message":
		s.prompt(payload.Get("message").Ends(history.MaxOutput))
	case "patch_apply_end":
		s.fileChange(payload.Get("call_id").Text(), payload.Get("changes"), payload.Get("success").Bool())
	case "task_complete":
		s.taskComplete(payload)
	case "turn_aborted":
		s.endTurn(history.Event{Cause: schemas.CauseUserInterrupt, Text: payload.Get("reason").Text()})
	case "thread_rolled_back":
		s.rewindTo(max(len(s.prompts)-payload.Get("num_turns").Int(), 0))
	}
}

func (s *stream) prompt(text string) {
	if _, request, ok := strings.Cut(text, "## My request for Codex:"); ok {
		text = request
	}
	if text = strings.TrimSpace(text); text == "" || s.Child != "" {
		return
	}
	if !s.turn.marked {
		s.finish()
	}
	s.turn.serial++
	prompt := history.Event{Kind: history.Prompt, ID: strconv.Itoa(s.turn.serial), Text: text}
	switch {
	case s.turn.marked && !s.turn.awaitsPrompt:
		prompt.Via = history.Queued
	case text == "Implement the plan.":
		prompt.Via = history.Accepted
	}
	if prompt.Via != history.Queued {
		s.prompts = append(s.prompts, prompt.ID)
	}
	s.turn.awaitsPrompt, s.turn.end = false, history.Event{}
	s.Send(prompt)
}

func (s *stream) message(text string) {
	before, _, proposes := strings.Cut(text, "<proposed_plan>")
	s.Spoke = true
	s.Say(before)
	if proposes {
		s.Send(history.Event{Kind: history.Proposal, Text: history.Tagged(text, "proposed_plan")})
	}
}

func (s *stream) compacted(message string) {
	s.turn.compacted = true
	if message == "" {
		s.Inaccessible("the compaction summary (encrypted)")
	}
	if _, summary, ok := strings.Cut(message, "\n"); ok && strings.HasPrefix(message, "Another language model") {
		message = summary
	}
	s.Send(history.Event{Kind: history.Compaction, Text: message})
}

func (s *stream) tokenCount(payload jsonl.Value) {
	info := payload.Get("info")
	usage := history.Event{Tokens: info.Get("last_token_usage", "input_tokens").Int(), Window: info.Get("model_context_window").Int()}
	for _, name := range [...]string{"primary", "secondary"} {
		limit := payload.Get("rate_limits", name)
		if percent := limit.Get("used_percent").Float(); percent > usage.Limit.Percent || percent >= 100 {
			usage.Limit = history.Limit{Percent: percent, ResetsAt: unixTime(limit.Get("resets_at"))}
			s.turn.limit = usage.Limit
		}
	}
	s.usage(usage)
}

func (s *stream) usage(usage history.Event) {
	usage.Kind = history.Usage
	if usage.Tokens > 0 || usage.Window > 0 || usage.Limit.Percent > 0 {
		s.Send(usage)
	}
}

func (s *stream) taskComplete(payload jsonl.Value) {
	failure := payload.Get("error")
	end := history.Event{Text: failure.Get("message").Text()}
	switch code := failure.Get("codex_error_info"); {
	case code.Is("usage_limit_exceeded"):
		end.Cause = schemas.CauseUsageLimit
	case code.Is("context_window_exceeded"):
		end.Cause = schemas.CauseContextOverflow
	case failure.Exists():
		end.Cause = schemas.CauseAPIError
	case payload.Get("last_agent_message").Exists() || s.Spoke && s.paginated:
		end.Cause = schemas.CauseNone
	case s.turn.compacted:
		return // a /compact turn says nothing of how the work stopped
	case s.turn.limit.Percent >= 100:
		end = limitReached()
	default:
		end = history.Event{Cause: schemas.CauseUnknown, Text: "the turn ended without a reply or a recorded error"}
	}
	s.endTurn(end)
}

// limitReached stands in for the error that releases before 0.145 did not store.
func limitReached() history.Event {
	return history.Event{Cause: schemas.CauseUsageLimit, Text: "the rate limit stood at 100%"}
}

func (s *stream) endTurn(end history.Event) {
	if end.Cause == schemas.CauseUsageLimit && s.turn.limit.Percent >= 100 {
		end.Limit = s.turn.limit
	}
	end.Kind = history.TurnEnd
	s.turn.end = end
	s.EndTurnWith(end)
}

// finish closes the turn in releases that write no markers.
func (s *stream) finish() {
	switch {
	case s.turn.marked || s.turn.end.Cause != "":
	case s.Spoke:
		s.endTurn(history.Event{Cause: schemas.CauseNone})
	case s.turn.limit.Percent >= 100:
		s.endTurn(limitReached())
	}
}
