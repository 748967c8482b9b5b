package qwencode

import (
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// compression reads a shortened context. /compress-fast only trims tool output:
// its history opens with the first prompt or the last summary, and it is no compaction.
func (s *stream) compression(payload jsonl.Value) {
	summary := summaryIn(payload.Get("compressedHistory"))
	isManual := payload.Get("info", "triggerReason").Is("manual")
	isTrim := isManual && (summary == "" || summary == s.lastSummary)
	if !isTrim {
		s.lastSummary = summary
		s.ending.Compaction(&s.Stream, summary)
	}
	s.Usage(payload.Get("info", "newTokenCount").Int(), 0)
}

// summaryIn returns the summary that opens a compressed history, without the client's words around it.
func summaryIn(messages jsonl.Value) string {
	const trailer = "Resume the prior task using the summary above."
	for message := range messages.Items() {
		text := history.TextOf(message.Get("parts"))
		if snapshot := history.Tagged(text, "state_snapshot"); snapshot != "" {
			return snapshot
		}
		if summary, _, found := strings.Cut(text, trailer); found {
			return strings.TrimSpace(summary)
		}
		if message.Get("role").Is("model") {
			break // start-up context may come first, but no reply
		}
	}
	return ""
}
