package claudecode

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

func (s *stream) assistant() {
	message := s.record.Get("message")
	s.settleCommand()
	s.deliverRemoved()
	s.queue.dequeued = nil
	if s.record.Get("isApiErrorMessage").Bool() {
		s.apiError(history.TextOf(message.Get("content")))
		return
	}
	if message.Get("model").Is("<synthetic>") {
		return
	}
	s.closeCompaction("")
	s.failed = false
	if base := s.record.Get("requestSessionId"); base.IsString() && !base.Is(s.session.ID) {
		s.addBase(base.Text()) // a fork copied this record
	}
	s.usage(contextSize(message.Get("usage")))
	content := message.Get("content")
	if content.IsString() {
		s.say(content, message)
	}
	for block := range content.Items() {
		switch string(block.Get("type").Word()) {
		case "text":
			s.say(block.Get("text"), message)
		case "tool_use":
			s.calls.announced = s.calls.announced[:0]
			s.Spoke = false
			s.call(block.Get("id").Text(), block)
		case "thinking", "redacted_thinking":
			s.Spoke = false
			s.Inaccessible(kit.Reasoning)
		}
	}
}

// say takes the agent's text for the end of its turn, unless more follows.
// stop_reason alone cannot tell: it is null in most real records.
func (s *stream) say(text, message jsonl.Value) {
	if s.Say(text.Ends(history.MaxOutput)) {
		s.Spoke = !message.Get("stop_reason").Is("tool_use")
	}
}

func (s *stream) usage(tokens int) {
	if tokens > 0 && tokens != s.tokens {
		s.tokens = tokens
		s.Usage(tokens, 0)
	}
}

func contextSize(usage jsonl.Value) int {
	cached := usage.Get("cache_creation_input_tokens").Int() + usage.Get("cache_read_input_tokens").Int()
	return cached + usage.Get("input_tokens").Int()
}

func (s *stream) apiError(text string) {
	end := history.Event{Cause: causeOf(s.record, text), Text: text}
	if seconds := s.record.Get("quotaLimits", "resetsAt").Int(); seconds > 0 && end.Cause == schemas.CauseUsageLimit {
		end.Limit = history.Limit{Percent: 100, ResetsAt: time.Unix(int64(seconds), 0)}
	}
	s.failed = true
	s.queue.forgetDelivered()
	s.EndTurnWith(end)
}

// limitWords serve releases that record no error code.
var limitWords = []string{"limit reached", "hit your", "out of extra usage"}

func causeOf(record jsonl.Value, text string) schemas.Cause {
	switch string(record.Get("apiError").Word()) {
	case "prompt_too_long":
		return schemas.CauseContextOverflow
	case "usage_limit_reached":
		return schemas.CauseUsageLimit
	}
	switch string(record.Get("error").Word()) {
	case "rate_limit":
		return history.CauseOfError(http.StatusTooManyRequests, text)
	case "billing_error":
		return schemas.CauseUsageLimit
	}
	cause := history.CauseOfError(0, text)
	lower := strings.ToLower(text)
	namesLimit := slices.ContainsFunc(limitWords, func(words string) bool { return strings.Contains(lower, words) })
	if cause == schemas.CauseAPIError && namesLimit {
		return schemas.CauseUsageLimit
	}
	return cause
}
