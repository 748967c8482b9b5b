// Package text cuts long texts and outlines Markdown. Until a text is redacted it is never cut inside a word, so that
// a secret is either whole, where the redactor knows it, or absent. No result shares memory with a longer text.
package text

import (
	"strings"
	"unicode/utf8"

	"mcp-recover/internal/redact"
)

const (
	// Ellipsis stands where the start or the end was left out.
	Ellipsis = "…"
	// CutMark stands where the middle was left out.
	CutMark = " […] "

	// context is how much more of a text is redacted than can be shown.
	context = 2000
	// Once a text is redacted, a longer word, such as a path, may be cut.
	longestWord = 24
)

// Clip returns the start of text, in at most limit bytes and an Ellipsis.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return start(text, max(limit, 0), limit)
}

// FirstWords is Clip for a text folded onto one line.
func FirstWords(text string, limit int) string { return Clip(OneLine(Clip(text, limit*4)), limit) }

// Shorten is Clip for a text that is already redacted. It keeps within limit, inside a word if it must.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return start(text, max(limit-len(Ellipsis), 0), limit/2)
}

// Ends returns text, or its start, CutMark and its end, within limit bytes.
// A request often ends in its constraint and a log in its error, so both ends matter.
func Ends(text string, limit int) string { return ends(text, limit, limit) }

// Redacted is Ends for text that will be shown. It redacts first, since a cut
// can part a secret from the name that gives it away, and looks at no more of
// a long text than it needs for that.
func Redacted(text string, limit int) string {
	return ends(redact.Text(Ends(text, 2*limit+context)), limit, longestWord)
}

// Line is Redacted for a text folded onto one line.
func Line(text string, limit int) string {
	return ends(OneLine(Redacted(text, 2*limit)), limit, longestWord)
}

// Around returns text[from:to] with the whole words within so many bytes before and after it.
func Around(text string, from, to, before, after int) string {
	first := min(cutPoint(text, max(from-before, 0), 1, before), from)
	last := max(cutPoint(text, min(to+after, len(text)), -1, after), to)
	words := strings.TrimSpace(text[first:last])
	if first > 0 {
		words = Ellipsis + words
	}
	if last < len(text) {
		words += Ellipsis
	}
	return words
}

func start(text string, end, slack int) string {
	return strings.TrimRight(text[:cutPoint(text, end, -1, slack)], " \t\r\n") + Ellipsis
}

func ends(text string, limit, slack int) string {
	if len(text) <= limit {
		return text
	}
	room := max(limit-len(CutMark), 0)
	tail := len(text) - room*2/5
	if lineEnd := strings.IndexByte(text[tail:], '\n'); lineEnd >= 0 && lineEnd < room/8 {
		tail += lineEnd
	}
	head := strings.TrimSpace(text[:cutPoint(text, room*3/5, -1, slack)])
	return strings.TrimSpace(head + CutMark + strings.TrimSpace(text[cutPoint(text, tail, 1, slack):]))
}

// cutPoint walks from an offset to the next end of a word, or to that of a character if no word ends within slack bytes.
// A word may end before any character of three bytes or more, since such scripts are often written without spaces.
func cutPoint(text string, from, step, slack int) int {
	const leadOfThreeBytes = 0xE0
	for at := from; (at-from)*step <= slack; at += step {
		if at == 0 || at == len(text) || text[at] <= ' ' || text[at] >= leadOfThreeBytes {
			return at
		}
	}
	for from > 0 && from < len(text) && !utf8.RuneStart(text[from]) {
		from += step
	}
	return from
}
