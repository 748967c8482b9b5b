package codex

import (
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

type turnState struct {
	isMarked     bool // this release writes turn markers
	awaitsPrompt bool
	compacted    bool
	proposed     bool
	reviewed     bool
	limit        history.Limit
	end          history.Event // how the last turn ended; zero while one is open
}

func (s *stream) eventMessage(payload jsonl.Value) {
	switch string(payload.Get("type").Word()) {
	case "item_completed":
		s.item(payload.Get("item"))
	case "token_count":
		s.tokenCount(payload)
	case "task_started":
		s.taskStarted()
		s.usage(history.Event{Window: payload.Get("model_context_window").Int()})
	case "user_message":
		withImage := hasItems(payload.Get("images")) || hasItems(payload.Get("local_images"))
		s.userMessage(payload.Get("message").Ends(history.MaxOutput), withImage)
	case "thread_goal_updated":
		s.goalUpdated(payload.Get("goal"))
	case "entered_review_mode":
		s.enterReview(payload)
	case "exited_review_mode":
		s.exitReview(payload)
	case "patch_apply_end":
		s.fileChange(payload.Get("call_id").Text(), payload.Get("changes"), payload.Get("success").Bool())
	case "sub_agent_activity":
		s.childActivity(payload.Get("event_id").Text(), payload)
	case "task_complete":
		s.taskComplete(payload)
	case "turn_aborted":
		reason := payload.Get("reason").Text()
		s.endTurn(history.Event{Cause: causeOfAbort(reason), Text: reason})
	case "thread_rolled_back":
		s.rewindTo(max(len(s.prompts.openers)-payload.Get("num_turns").Int(), 0))
	}
}

func hasItems(list jsonl.Value) bool {
	for range list.Items() {
		return true
	}
	return false
}

func (s *stream) taskStarted() {
	s.turn.isMarked = true
	s.turn.awaitsPrompt = true
	s.turn.compacted = false
	s.turn.proposed = false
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
	s.sayFindings()
	failure := payload.Get("error")
	end := history.Event{Cause: schemas.CauseNone}
	switch {
	case failure.Exists():
		end.Text = failure.Get("message").Text()
		end.Cause = causeOfError(failure.Get("codex_error_info"), end.Text)
	case payload.Get("last_agent_message").Exists():
	case s.Spoke && (s.paginated || s.turn.reviewed):
	case s.turn.compacted:
		return // a /compact turn says nothing of how the work stopped
	case s.turn.limit.Percent >= 100:
		end = limitReached()
	default:
		end = history.Event{Cause: schemas.CauseUnknown, Text: "the turn ended without a reply or a recorded error"}
	}
	s.endTurn(end)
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

func (s *stream) endTurn(end history.Event) {
	if end.Cause == schemas.CauseUsageLimit && s.turn.limit.Percent >= 100 {
		end.Limit = s.turn.limit
	}
	end.Kind = history.TurnEnd
	s.turn.end = end
	s.turn.reviewed = false
	s.review = reviewState{}
	s.goal.isFresh = false
	s.EndTurnWith(end)
}

// closeUnmarkedTurn ends the turn in releases that write no markers.
func (s *stream) closeUnmarkedTurn() {
	switch {
	case s.turn.isMarked || s.turn.end.Cause != "":
	case s.Spoke:
		s.endTurn(history.Event{Cause: schemas.CauseNone})
	case s.turn.limit.Percent >= 100:
		s.endTurn(limitReached())
	}
}
