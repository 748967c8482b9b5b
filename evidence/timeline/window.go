package timeline

import (
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/text"
)

// Memory must not grow with the transcript. The latest entries are kept whole.
// Older ones are thinned to an outline: the user's words, each turn's closing
// message, plans and summaries. When even that is too long, its middle goes.
const (
	wholeEntries   = 2500
	wholeBytes     = 3 << 20
	outlineEntries = 4000
	outlineBytes   = 3 << 20
	// openingEntries is how much of the start is never let go: it tends to set the rules.
	openingEntries = 60
	// outlineText is how much an outline keeps of a message, and a crowded one of a prompt.
	outlineText = 2000
	entryBytes  = 300 // an entry's own size, roughly
)

// window is the bounded list of a thread's entries.
type window struct {
	entries []*Entry
	outline int // how many entries at the start have been thinned
	added   int // entries since the last thinning
	grown   int // bytes since the last thinning
	total   int // bytes ever added

	lostTodos bool
}

func (w *window) add(entry *Entry) {
	if w.added >= wholeEntries || w.grown >= wholeBytes {
		w.thin()
	}
	w.entries = append(w.entries, entry)
	w.added++
	w.grow(entry.size())
}

// grow accounts for text that an entry gained after it was added.
func (w *window) grow(bytes int) {
	w.grown += bytes
	w.total += bytes
}

func (e *Entry) size() int {
	size := entryBytes + len(e.Text)
	for _, step := range e.Steps {
		size += len(step.Text) + 64
	}
	if e.Prompt != nil {
		size += len(e.Prompt.Body)
	}
	return size
}

// thin turns all but the entries added since the last thinning into outline.
func (w *window) thin() {
	end := len(w.entries) - w.added
	w.added = 0
	w.grown = 0
	if end == w.outline {
		return
	}
	thinned := w.entries[:w.outline:w.outline]
	for i := w.outline; i < end; i++ {
		entry := w.entries[i]
		switch {
		case entry.withdrawn:
		case i < openingEntries && entry.Kind == KindMessage, w.belongsInOutline(i):
			thinned = append(thinned, entry.shortened())
		default:
			thinned = appendGap(thinned, entry)
		}
	}
	thinned = w.bounded(thinned)
	w.outline = len(thinned)
	w.entries = append(thinned, w.entries[end:]...)
}

func (w *window) belongsInOutline(index int) bool {
	switch w.entries[index].Kind {
	case KindCall, KindReport:
		return false
	case KindMessage:
		next := w.entries[index+1]
		return next.Kind == KindEnd || next.OpensTurn()
	default:
		return true
	}
}

func (e *Entry) shortened() *Entry {
	if e.Kind == KindMessage {
		e.Text = text.Ends(e.Text, outlineText)
	}
	return e
}

// appendGap counts an entry in the gap that ends the list, which it opens if need be.
func appendGap(entries []*Entry, dropped *Entry) []*Entry {
	if len(entries) == 0 || entries[len(entries)-1].Kind != KindGap {
		entries = append(entries, &Entry{Kind: KindGap, At: dropped.At, Gap: &Gap{}})
	}
	gap := entries[len(entries)-1].Gap
	switch dropped.Kind {
	case KindPrompt:
		gap.Prompts++
	case KindMessage, KindReport, KindSummary, KindProposal:
		gap.Messages++
	case KindCall:
		gap.Calls++
		gap.Edits += min(len(dropped.Call.Changes), 1)
	case KindGap:
		gap.Prompts += dropped.Gap.Prompts
		gap.Messages += dropped.Gap.Messages
		gap.Calls += dropped.Gap.Calls
		gap.Edits += dropped.Gap.Edits
	default:
	}
	return entries
}

// bounded halves an outline that has grown too long. The user's words are the last to go.
func (w *window) bounded(outline []*Entry) []*Entry {
	if isWithin(outline, outlineEntries, outlineBytes) {
		return outline
	}
	current := currentOf(outline)
	outline = w.without(outline, len(outline)*3/4, func(entry *Entry) bool { return entry.Kind != KindPrompt && !current[entry] })
	for _, entry := range outline[:len(outline)*3/4] {
		if entry.Kind == KindPrompt && !current[entry] {
			entry.Text = text.Ends(entry.Text, outlineText)
			entry.Prompt.Body = text.Ends(entry.Prompt.Body, outlineText)
		}
	}
	for len(outline) > 2*openingEntries && !isWithin(outline, outlineEntries*3/4, outlineBytes*3/4) {
		before := len(outline)
		outline = w.without(outline, (len(outline)+openingEntries)/2, func(entry *Entry) bool { return entry.Kind == KindTodoChange || !current[entry] })
		if len(outline) == before {
			break
		}
	}
	for _, entry := range outline {
		if size := entry.size(); size > outlineBytes/openingEntries/2 && !current[entry] {
			entry.Text = text.Ends(entry.Text, outlineBytes/openingEntries/2)
		}
	}
	return outline
}

// currentOf finds what is still in force: the latest prompt, plan, summary and todo list, with the list's changes.
func currentOf(outline []*Entry) map[*Entry]bool {
	current := map[*Entry]bool{}
	seen := map[Kind]bool{}
	for _, entry := range slices.Backward(outline) {
		switch entry.Kind {
		case KindPrompt, KindProposal, KindSummary, KindTodos:
			current[entry] = !seen[entry.Kind]
			seen[entry.Kind] = entry.Kind != KindPrompt || entry.Prompt.Via == history.Typed
		case KindTodoChange:
			current[entry] = !seen[KindTodos]
		default:
		}
	}
	return current
}

// without replaces by gaps those entries between the opening and end for which drops is true.
func (w *window) without(outline []*Entry, end int, drops func(*Entry) bool) []*Entry {
	var kept []*Entry
	for i, entry := range outline {
		if i < openingEntries || i >= end || !drops(entry) {
			kept = append(kept, entry)
			continue
		}
		w.lostTodos = w.lostTodos || entry.Kind == KindTodoChange
		kept = appendGap(kept, entry)
	}
	return kept
}

func isWithin(entries []*Entry, count, bytes int) bool {
	for _, entry := range entries {
		bytes -= entry.size()
	}
	return len(entries) <= count && bytes >= 0
}

// turns splits the entries that were not withdrawn at each prompt that opens a turn.
func (w *window) turns() []Turn {
	entries := slices.DeleteFunc(w.entries, func(entry *Entry) bool { return entry.withdrawn })
	var turns []Turn
	start := 0
	for i := 1; i <= len(entries); i++ {
		if i == len(entries) || entries[i].OpensTurn() {
			turns = append(turns, Turn{Entries: entries[start:i:i]})
			start = i
		}
	}
	return turns
}
