package copilotcli

import (
	"maps"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
	"mcp-recover/schemas"
)

func (s *stream) user(data jsonl.Value) {
	// Skills, other agents and the autopilot also speak in the user's name, and say so.
	if from := data.Get("source").Text(); from != "" && from != "user" || data.Get("isAutopilotContinuation").Bool() {
		return
	}
	text := strings.TrimSpace(data.Get("content").Ends(history.MaxOutput))
	if s.child != "" || text == "" || strings.HasPrefix(text, "<skill-context") {
		return
	}
	prompt := history.Event{Kind: history.Prompt, ID: s.record.Get("id").Text(), Text: text}
	if data.Get("delivery").Is("steering") {
		prompt.Via = history.Queued
	} else {
		s.closeTurn()
	}
	s.inTurn = true
	s.send(prompt)
}

func (s *stream) reply(data jsonl.Value) {
	if data.Get("reasoningOpaque").Exists() || data.Get("encryptedContent").Exists() {
		s.Inaccessible(sourcekit.Reasoning)
	}
	s.say(data.Get("content"))
	s.spoke = true
	for range data.Get("toolRequests").Items() {
		s.spoke = false
	}
}

func (s *stream) say(content jsonl.Value) {
	if text := content.Ends(history.MaxOutput); strings.TrimSpace(text) != "" {
		s.send(history.Event{Kind: history.Message, Text: text})
	}
}

func (s *stream) failure(data jsonl.Value) {
	text := data.Get("message").Ends(history.MaxOutput)
	cause := history.CauseOfError(data.Get("statusCode").Int(), data.Get("errorType").Text()+" "+text)
	if data.Get("errorType").Is("context_limit") {
		cause = schemas.CauseContextOverflow
	}
	// An error between turns, as from a failed sign-in or hook, stopped no work.
	if s.inTurn {
		s.endTurn(cause, text)
	}
}

// abort ends the calls under way, which get no completion of their own.
func (s *stream) abort(reason string) {
	if !s.inTurn {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(s.open)) {
		if call := s.open[id]; call.in == s {
			delete(s.open, id)
			s.send(history.Event{Kind: history.Result, ID: id, Status: history.CutOff})
		}
	}
	s.endTurn(schemas.CauseUserInterrupt, reason)
}

func (s *stream) leave(how string) {
	if s.closeTurn(); s.inTurn {
		s.record = jsonl.Value{} // the turn stopped at its last event, not now
		s.endTurn(schemas.CauseAbrupt, how)
	}
}

func (s *stream) closeTurn() {
	if s.spoke {
		s.endTurn(schemas.CauseNone, "")
	}
}

func (s *stream) endTurn(cause schemas.Cause, text string) {
	s.inTurn, s.spoke = false, false
	s.send(history.Event{Kind: history.TurnEnd, Cause: cause, Text: text})
}
