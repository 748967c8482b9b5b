package geminicli

import (
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

type turnState struct {
	opener  uint32 // the prompt that began it
	ended   bool
	settled bool // it ended in a way after which the client keeps its prompt
}

// stockReplies are written by the client in the model's name.
var stockReplies = []string{
	"",
	"Got it. Thanks for the additional context!",
	"Got it. Thanks for the context!",
	"[The previous response was interrupted before it completed.]",
}

// isSynthetic is true of what the client wrote from its history and not from a response.
func isSynthetic(reply jsonl.Value) bool {
	return !reply.Get("content").IsString() && !reply.Get("tokens").Exists() && !reply.Get("toolCalls").Exists()
}

func (s *stream) reply(record jsonl.Value, key uint64, done *progress) {
	text := ""
	if content := record.Get("content"); !done.said && content.IsString() {
		text = strings.TrimSpace(content.Ends(history.MaxOutput))
	} else if !done.said {
		text = wordsOf(content)
	}
	speaks := !slices.Contains(stockReplies, text)
	done.said = done.said || speaks
	if isSynthetic(record) {
		if speaks {
			s.hold(heldMessage{history.Event{Kind: history.Message, At: record.Get("timestamp").Time(), Text: text}, key})
		}
		return
	}
	s.advance(record)
	if len(record.Get("thoughts").Raw()) > len("[]") {
		s.Inaccessible(kit.Reasoning)
	}
	if tokens := record.Get("tokens", "input").Int(); tokens > 0 && !done.counted {
		done.counted = true
		s.Usage(tokens, windowOf(record.Get("model")))
	}
	if speaks {
		s.say(text)
	}
	s.toolCalls(record.Get("toolCalls"))
}

// windowOf gives the window that the client assumes, since it stores none.
func windowOf(model jsonl.Value) int {
	if strings.HasPrefix(model.Text(), "gemini-") {
		return 1 << 20
	}
	return 0
}

func (s *stream) say(text string) {
	s.Spoke = true
	s.turn.ended = false
	s.Send(history.Event{Kind: history.Message, Text: text})
}

// notice reads what the client showed the user. Most errors there are not the model's.
func (s *stream) notice(record jsonl.Value) {
	s.release()
	text := strings.TrimSpace(history.TextOf(record.Get("content")))
	var cause schemas.Cause
	switch {
	case record.Get("type").Is("error") && strings.Contains(text, "API Error"):
		cause = history.CauseOfError(0, text)
		s.turn.ended = false
	case strings.HasPrefix(text, "Request cancelled"), strings.HasPrefix(text, "User cancelled the request"):
		cause = schemas.CauseUserInterrupt
	case strings.HasPrefix(text, "Sending this message") && strings.Contains(text, "context window"):
		cause = schemas.CauseContextOverflow
	default:
		return
	}
	s.advance(record)
	s.endTurn(cause, text)
}

func (s *stream) closeTurn() {
	if s.Spoke {
		s.turn.settled = true
		s.endTurn(schemas.CauseNone, "")
	}
}

func (s *stream) endTurn(cause schemas.Cause, text string) {
	if !s.turn.ended {
		s.EndTurn(cause, text)
	}
	s.Spoke = false
	s.turn.ended = true
}
