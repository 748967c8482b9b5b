package geminicli

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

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

// initOpening begins the instructions that /init stands for.
const initOpening = "You are an AI agent that brings the power of Gemini"

func (r *reader) user(record jsonl.Value, key uint64) {
	content := record.Get("content")
	event := history.Event{Kind: history.Prompt, Text: wordsOf(content), Images: kit.ImagesIn(content)}
	restarted := r.restarted
	switch {
	case strings.HasPrefix(event.Text, "User steering update:"):
		event.Via = history.Queued
		event.Text = history.Tagged(event.Text, "user_input")
	case strings.HasPrefix(event.Text, "<state_snapshot>"), restarted && strings.Contains(event.Text, "</state_snapshot>"):
		event.Kind = history.Compaction
		event.Text = history.Tagged(event.Text, "state_snapshot")
	case event.Text == "" && event.Images == nil, event.Text == "Please continue.", responseIn(content, jsonl.Value{}).Exists():
		return
	case r.Child != "": // older releases wrap the brief in instructions
		event.Text = cmp.Or(history.Tagged(event.Text, "objective"), event.Text)
	case strings.HasPrefix(event.Text, initOpening):
		event = kit.AsTyped(event, "/init")
	default:
		event = kit.AsTyped(event, cmp.Or(wordsOf(record.Get("displayContent")), r.command))
	}
	r.restarted = false
	r.command = ""
	event.At = record.Get("timestamp").Time()
	if event.Kind == history.Compaction && restarted {
		r.deliver(heldMessage{event, key})
	} else {
		r.hold(heldMessage{event, key})
	}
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

func (r *reader) hold(message heldMessage) {
	const (
		mostBytes = 8 << 20
		overhead  = 512
	)
	r.held = append(r.held, message)
	r.heldBytes += len(message.event.Text) + len(message.event.Body) + overhead
	if r.heldBytes > mostBytes {
		r.release()
	}
}

func (r *reader) release() {
	for _, message := range r.held {
		r.deliver(message)
	}
	r.held = nil
	r.heldBytes = 0
}

func (r *reader) dropCopies() {
	r.held = slices.DeleteFunc(r.held, func(message heldMessage) bool {
		before, sent := r.byText[keyOfText(message.event)]
		if sent {
			kit.Remember(&r.messages, message.key, progress{promptsBefore: before, said: true}, maxRemembered) // a rewind may name the copy
		}
		return sent || message.event.Kind == history.Message
	})
	r.release()
}

// keyOfText goes by what the model got, which is all that a copy has.
func keyOfText(event history.Event) uint64 {
	return maphash.String(seed, cmp.Or(event.Body, event.Text))
}

func (r *reader) deliver(message heldMessage) {
	event := message.event
	if event.Kind != history.Message && event.Via == history.Typed {
		r.closeFinishedTurn()
	}
	r.AdvanceTo(event.At)
	if event.Kind == history.Message {
		r.Reply(event.Text)
		return
	}
	kit.Remember(&r.byText, keyOfText(event), r.Standing, maxRemembered)
	if event.Kind == history.Compaction {
		r.Compact(event.Text)
		return
	}
	kit.Remember(&r.messages, message.key, progress{promptsBefore: r.Standing}, maxRemembered)
	if event.Via == history.Typed {
		r.settled = false
	}
	r.prompt(event)
}

func (r *reader) prompt(prompt history.Event) {
	if r.Number(prompt) && prompt.Via == history.Typed {
		r.opener = r.Standing - 1
	}
}

// rewind tells the user's /rewind from the client's own. The client takes back
// the turn under way when its request fails or is cancelled, and that task still stands.
func (r *reader) rewind(target jsonl.Value) {
	r.release()
	r.closeFinishedTurn()
	from, known := r.messages[kit.Key(target)]
	isClientsOwn := from.promptsBefore >= r.opener && !r.settled
	if known && from.promptsBefore < r.Standing && !isClientsOwn {
		r.settled = true
		r.RewindTo(from.promptsBefore)
	}
}

var seed = maphash.MakeSeed()
