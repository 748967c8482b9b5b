// Package text cuts the middle out of a text. A request often ends in its
// constraint and a log in its error, so both ends matter.
package text

import (
	"strings"
	"unicode/utf8"

	"mcp-recover/internal/redact"
)

// CutMark stands where the middle was left out.
const CutMark = " […] "

// Ends returns text, or if it is longer than limit bytes its start, Mark and
// its end, within limit. It never cuts inside a word of ASCII, so that a secret
// is either whole, where the redactor knows it, or absent.
func Ends(text string, limit int) string { return ends(text, limit, limit) }

// ends gives up as many as slack bytes at each cut to keep a word whole.
func ends(text string, limit, slack int) string {
	if len(text) <= limit {
		return text
	}
	room := max(limit-len(CutMark), 0)
	head := room * 3 / 5
	tail := len(text) - room*2/5
	if lineEnd := strings.IndexByte(text[tail:], '\n'); lineEnd >= 0 && lineEnd < room/8 {
		tail += lineEnd
	}
	head = boundaryNear(text, head, -1, slack)
	tail = boundaryNear(text, tail, 1, slack)
	return strings.TrimSpace(strings.TrimSpace(text[:head]) + CutMark + strings.TrimSpace(text[tail:]))
}

// boundaryNear walks from an offset to the next place to cut at, and stays put if that is more than slack away.
func boundaryNear(text string, from, step, slack int) int {
	for at := from; (at-from)*step <= max(slack, utf8.UTFMax); at += step {
		if at == 0 || at == len(text) || isBoundary(text, at) {
			return at
		}
	}
	return from
}

// Redacted is Ends for text that will be shown. It redacts first, since a cut
// can part a secret from the name that gives it away, and looks at no more of
// a long text than it needs for that.
func Redacted(text string, limit int) string {
	return ends(redact.Text(Ends(text, 2*limit+context)), limit, longestWord)
}

const (
	// context is how much more of a text is redacted than can be shown.
	context = 2000
	// Once a text is redacted, a longer word, such as a path, may be cut.
	longestWord = 24
)

// Line is Redacted for a text folded onto one line.
func Line(text string, limit int) string {
	return ends(strings.Join(strings.Fields(Redacted(text, 2*limit)), " "), limit, longestWord)
}

// isBoundary accepts white space, and the start of any other script's
// character, since some scripts are written without spaces.
func isBoundary(text string, at int) bool {
	next := text[at]
	return next <= ' ' || next >= utf8.RuneSelf && utf8.RuneStart(next)
}
