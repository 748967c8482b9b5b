package geminicli

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

type promptState struct {
	count     uint32            // a prompt's id is the count before it
	withdrawn map[uint32]bool   // by a rewind
	byText    map[uint64]uint32 // what has been sent, to know a copy by
	held      []heldMessage
	heldBytes int
	restarted bool // the client began a new chat in this file, as it does to compact
}

// heldMessage is a message that may be a copy. When the client rebuilds its history it
// writes the kept messages again under new ids, and only then removes the originals.
type heldMessage struct {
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
	if event.Text == "" && hasPart(content, "inlineData") {
		event.Text = kit.ImageOnly
	}
	restarted := s.prompts.restarted
	switch {
	case strings.HasPrefix(event.Text, "User steering update:"):
		event.Via = history.Queued
		event.Text = history.Tagged(event.Text, "user_input")
	case strings.HasPrefix(event.Text, "<state_snapshot>"), restarted && strings.Contains(event.Text, "</state_snapshot>"):
		event.Kind = history.Compaction
		event.Text = history.Tagged(event.Text, "state_snapshot")
	case event.Text == "", event.Text == "Please continue.", hasPart(content, "functionResponse"):
		return
	default:
		// What was typed is recorded apart where the model got something else, as for a slash command.
		if typed := wordsOf(record.Get("displayContent")); typed != "" && typed != event.Text {
			event.Body = event.Text
			event.Text = typed
		}
	}
	s.prompts.restarted = false
	event.At = record.Get("timestamp").Time()
	if event.Kind == history.Compaction && restarted {
		s.deliver(heldMessage{event, key})
	} else {
		s.hold(heldMessage{event, key})
	}
}

func hasPart(content jsonl.Value, kind string) bool {
	for part := range content.Items() {
		if part.Get(kind).Exists() {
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
		if text != "" && !kit.HasAnyPrefix(text, injected) {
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

func (s *stream) hold(message heldMessage) {
	const (
		mostBytes = 8 << 20
		overhead  = 512
	)
	s.prompts.held = append(s.prompts.held, message)
	s.prompts.heldBytes += len(message.event.Text) + len(message.event.Body) + overhead
	if s.prompts.heldBytes > mostBytes {
		s.release()
	}
}

func (s *stream) release() {
	for _, message := range s.prompts.held {
		s.deliver(message)
	}
	s.prompts.held = nil
	s.prompts.heldBytes = 0
}

func (s *stream) dropCopies() {
	s.prompts.held = slices.DeleteFunc(s.prompts.held, func(message heldMessage) bool {
		before, sent := s.prompts.byText[s.keyOfText(message.event)]
		if sent {
			s.messages[message.key] = progress{promptsBefore: before, said: true} // a rewind may name the copy
		}
		return sent || message.event.Kind == history.Message
	})
	s.release()
}

// keyOfText goes by what the model got, which is all that a copy has.
func (s *stream) keyOfText(event history.Event) uint64 {
	return maphash.String(s.seed, cmp.Or(event.Body, event.Text))
}

func (s *stream) deliver(message heldMessage) {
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
	s.prompts.byText[s.keyOfText(event)] = s.prompts.count
	if event.Kind == history.Compaction {
		s.Send(event)
		return
	}
	s.messages[message.key] = progress{promptsBefore: s.prompts.count}
	if event.Via == history.Typed {
		s.turn = turnState{}
	}
	s.prompt(event)
}

func (s *stream) prompt(prompt history.Event) {
	if s.Child != "" || prompt.Text == "" {
		return
	}
	prompt.Kind = history.Prompt
	prompt.ID = strconv.Itoa(int(s.prompts.count))
	s.Send(prompt)
	if prompt.Via == history.Typed {
		s.turn.opener = s.prompts.count
	}
	s.prompts.count++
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
	isClientsOwn := first >= s.turn.opener && !s.turn.settled
	if !known || first >= s.prompts.count || isClientsOwn {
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
