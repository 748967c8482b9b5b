package geminicli

import (
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
)

type promptState struct {
	count     uint32            // a prompt's id is the count before it
	withdrawn map[uint32]bool   // by a rewind
	byText    map[uint64]uint32 // what has been sent, to know a copy by
	held      []held
	heldBytes int
	restarted bool // the client began a new chat in this file, as it does to compact
}

// held is a message that may be a copy. When the client rebuilds its history it
// writes the kept messages again under new ids, and only then removes the originals.
type held struct {
	event history.Event
	key   uint64
}

// injected opens text that the client wrote in the user's name.
var injected = []string{
	"<session_context>", "<hook_context>", "This is the Gemini CLI.", "System: ", "[System: ", "[SYSTEM: ",
	"I ran the following shell command:", "Here is the user's editor context", "Here is a summary of changes in the user's editor context",
}

func (s *stream) user(record jsonl.Value, key uint64) {
	content := record.Get("content")
	event := history.Event{Kind: history.Prompt, Text: wordsOf(content)}
	restarted := s.prompts.restarted
	switch {
	case strings.HasPrefix(event.Text, "User steering update:"):
		event.Via, event.Text = history.Queued, history.Tagged(event.Text, "user_input")
	case strings.HasPrefix(event.Text, "<state_snapshot>"), restarted && strings.Contains(event.Text, "</state_snapshot>"):
		event.Kind, event.Text = history.Compaction, history.Tagged(event.Text, "state_snapshot")
	case event.Text == "", event.Text == "Please continue.", hasResponse(content):
		return
	}
	s.prompts.restarted = false
	event.At = record.Get("timestamp").Time()
	if event.Kind == history.Compaction && restarted {
		s.deliver(held{event, key})
	} else {
		s.hold(held{event, key})
	}
}

func hasResponse(content jsonl.Value) bool {
	for part := range content.Items() {
		if part.Get("functionResponse").Exists() {
			return true
		}
	}
	return false
}

// wordsOf leaves out injected parts, thoughts, and the files that an @ attached.
func wordsOf(content jsonl.Value) string {
	var words []string
	add := func(value jsonl.Value) (more bool) {
		text, _, attaches := strings.Cut(value.Ends(history.MaxOutput), "--- Content from referenced files ---")
		text = strings.TrimSpace(text)
		if text != "" && !sourcekit.HasAnyPrefix(text, injected) {
			words = append(words, text)
		}
		return !attaches
	}
	add(content)
	for part := range content.Items() {
		if !part.Get("thought").Bool() && !add(part.Get("text")) {
			break
		}
	}
	return strings.Join(words, "\n")
}

func (s *stream) hold(message held) {
	const mostBytes, overhead = 8 << 20, 512
	s.prompts.held = append(s.prompts.held, message)
	if s.prompts.heldBytes += len(message.event.Text) + overhead; s.prompts.heldBytes > mostBytes {
		s.release()
	}
}

func (s *stream) release() {
	for _, message := range s.prompts.held {
		s.deliver(message)
	}
	s.prompts.held, s.prompts.heldBytes = nil, 0
}

func (s *stream) dropCopies() {
	s.prompts.held = slices.DeleteFunc(s.prompts.held, func(message held) bool {
		before, sent := s.prompts.byText[maphash.String(s.seed, message.event.Text)]
		if sent {
			s.messages[message.key] = progress{promptsBefore: before, said: true} // a rewind may name the copy
		}
		return sent || message.event.Kind == history.Message
	})
	s.release()
}

func (s *stream) deliver(message held) {
	event := message.event
	if event.Kind != history.Message && event.Via == history.Typed {
		s.closeTurn()
	}
	if event.At.After(s.At) {
		s.At = event.At
	}
	if event.Kind == history.Message {
		s.say(event.Text)
		return
	}
	s.prompts.byText[maphash.String(s.seed, event.Text)] = s.prompts.count
	if event.Kind == history.Compaction {
		s.Send(event)
		return
	}
	s.messages[message.key] = progress{promptsBefore: s.prompts.count}
	if event.Via == history.Typed {
		s.turn = turnState{}
	}
	s.prompt(event.Via, event.Text)
}

func (s *stream) prompt(via history.Via, text string) {
	if s.Child == "" && text != "" {
		s.Send(history.Event{Kind: history.Prompt, ID: strconv.Itoa(int(s.prompts.count)), Via: via, Text: text})
		if via == history.Typed {
			s.turn.opener = s.prompts.count
		}
		s.prompts.count++
	}
}

// rewind tells the user's /rewind from the client's own. The client takes back
// the turn under way when its request fails or is cancelled, and that task still stands.
func (s *stream) rewind(target jsonl.Value) {
	s.release()
	s.closeTurn()
	from, known := s.messages[s.key(target)]
	first := from.promptsBefore
	for s.prompts.withdrawn[first] {
		first++
	}
	if !known || first >= s.prompts.count || first >= s.turn.opener && !s.turn.settled {
		return
	}
	if s.prompts.withdrawn == nil {
		s.prompts.withdrawn = map[uint32]bool{}
	}
	for id := first; id < s.prompts.count; id++ {
		s.prompts.withdrawn[id] = true
	}
	s.turn.settled = true
	s.Send(history.Event{Kind: history.Rewind, ID: strconv.Itoa(int(first))})
}
