package claudecode

import (
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
	"mcp-recover/schemas"
)

func (s *stream) assistant() {
	message := s.record.Get("message")
	s.prompts.command = nil
	if message.Get("model").Is("<synthetic>") || s.record.Get("isApiErrorMessage").Bool() {
		if s.record.Get("isApiErrorMessage").Bool() {
			s.apiError(history.TextOf(message.Get("content")))
		}
		return
	}
	s.closeCompaction("")
	s.failed = false
	if base := s.record.Get("requestSessionId"); base.IsString() && !base.Is(s.session.ID) && history.ValidID(base.Text()) {
		history.AddOnce(&s.Report.Bases, base.Text())
	}
	usage := message.Get("usage")
	s.usage(usage.Get("input_tokens").Int() + usage.Get("cache_creation_input_tokens").Int() + usage.Get("cache_read_input_tokens").Int())
	content := message.Get("content")
	if content.IsString() {
		s.say(content, message)
	}
	for block := range content.Items() {
		switch string(block.Get("type").Word()) {
		case "text":
			s.say(block.Get("text"), message)
		case "tool_use":
			s.calls.announced = nil
			s.Spoke = false
			s.call(block.Get("id").Text(), block)
		case "thinking", "redacted_thinking":
			s.Spoke = false
			s.Inaccessible(sourcekit.Reasoning)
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

// limitTexts serve releases that record no error code.
var limitTexts = []string{"limit reached", "hit your", "spending cap"}

func (s *stream) apiError(text string) {
	end := history.Event{Cause: history.CauseOfError(0, text), Text: text}
	if end.Cause == schemas.CauseAPIError && slices.ContainsFunc(limitTexts, func(words string) bool { return strings.Contains(strings.ToLower(text), words) }) {
		end.Cause = schemas.CauseUsageLimit
	}
	switch code := s.record.Get("error"); {
	case s.record.Get("apiError").Is("prompt_too_long"):
		end.Cause = schemas.CauseContextOverflow
	case code.Is("rate_limit"), code.Is("billing_error"):
		end.Cause = schemas.CauseUsageLimit
	}
	if seconds := s.record.Get("quotaLimits", "resetsAt").Int(); seconds > 0 {
		end.Limit = history.Limit{Percent: 100, ResetsAt: time.Unix(int64(seconds), 0)}
	}
	s.failed = true
	s.EndTurnWith(end)
}
