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
	if _, summary, ok := strings.Cut(message, "\n"); ok && strings.HasPrefix(message, "Another language model") {
		message = summary
	}
	r.Send(history.Event{Kind: history.Compaction, Text: message})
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
