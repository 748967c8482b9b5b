package claudecode

import (
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// queue follows what arrives while the agent works. A release may record the
// delivery of one text as a queue operation, an attachment, a user record, or several of them.
type queue struct {
	waiting   []string
	dequeued  []string // about to come as a user record, unless the client is killed first
	removed   []string // given to the agent; an attachment may follow, and name the author
	delivered []string // sent as Queued prompts; forgotten where the same words again would be a new request
}

// maxQueued bounds each list; beyond it the oldest text is forgotten.
const maxQueued = 64

func appendLatest(list []string, text string) []string {
	return append(list[max(len(list)+1-maxQueued, 0):], text)
}

// without takes the first copy of text out of a list.
func without(list []string, text string) []string {
	if at := slices.Index(list, text); at >= 0 {
		return slices.Delete(list, at, at+1)
	}
	return list
}

// takeFirst returns "" if nothing waits.
func (q *queue) takeFirst() string {
	if len(q.waiting) == 0 {
		return ""
	}
	first := q.waiting[0]
	q.waiting = q.waiting[1:]
	return first
}

// arrived notes the texts of a user record, which may hold several queued ones, each on lines of its own.
func (q *queue) arrived(texts []string) {
	q.dequeued = nil
	if len(q.waiting) == 0 {
		return
	}
	record := "\n" + strings.TrimSpace(strings.Join(texts, "\n")) + "\n"
	q.waiting = slices.DeleteFunc(q.waiting, func(text string) bool { return strings.Contains(record, "\n"+text+"\n") })
}

func (r *reader) queueOperation(record jsonl.Value) {
	text := queuedText(record.Get("content"))
	switch string(record.Get("operation").Word()) {
	case "enqueue":
		r.queue.waiting = appendLatest(r.queue.waiting, text)
		r.queue.delivered = without(r.queue.delivered, kit.SortUserText(text, kit.Unmarked).Words)
	case "dequeue":
		r.queue.dequeued = appendLatest(r.queue.dequeued, r.queue.takeFirst())
	case "remove": // it was given to the agent
		if text == "" {
			text = r.queue.takeFirst()
		} else {
			r.queue.waiting = without(r.queue.waiting, text)
		}
		r.queue.removed = appendLatest(r.queue.removed, text)
	case "popAll": // the user took it back
		r.queue.waiting = nil
	}
}

func queuedText(content jsonl.Value) string {
	text := strings.TrimSpace(history.TextOf(content))
	if text == "" && kit.HasBlock(content, "image") {
		return kit.ImageOnly
	}
	return text
}

func (r *reader) queuedCommand(attachment jsonl.Value) {
	text := queuedText(attachment.Get("prompt"))
	if slices.Contains(r.queue.removed, text) {
		r.queue.removed = without(r.queue.removed, text)
	} else {
		r.queue.waiting = without(r.queue.waiting, text)
	}
	if isFromUser(attachment) && !attachment.Get("commandMode").Is("task-notification") {
		r.deliver(text, arrivalOf(attachment))
		return
	}
	r.notices(kit.SortUserText(text, kit.Unmarked).Notices)
}

// deliver passes on a text that arrived during a turn.
func (r *reader) deliver(text string, entry kit.Arrival) {
	sorted := kit.SortUserText(text, entry)
	r.notices(sorted.Notices)
	if r.Child != "" || !isRequest(sorted.Words) || slices.Contains(r.queue.delivered, sorted.Words) {
		return
	}
	r.settleCommand()
	r.queue.delivered = appendLatest(r.queue.delivered, sorted.Words)
	r.Prompt(history.Event{Via: history.Queued, Text: sorted.Words, Body: sorted.Preamble})
}

// deliverRemoved is called once no attachment can follow.
func (r *reader) deliverRemoved() {
	for _, text := range r.queue.removed {
		r.deliver(text, kit.Unmarked)
	}
	r.queue.removed = nil
}

// drainQueue delivers what the agent never got to see: the user still said it.
func (r *reader) drainQueue() {
	for _, text := range slices.Concat(r.queue.removed, r.queue.dequeued, r.queue.waiting) {
		r.deliver(text, kit.Unmarked)
	}
}
