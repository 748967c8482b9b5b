package text

import (
	"strings"
	"unicode/utf8"
)

// Ellipsis stands where text was left out.
const Ellipsis = "…"

// Clip returns the start of text in at most limit bytes plus Mark. The result
// does not share memory with a longer text.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := max(limit, 0)
	for end > 0 && !isWordBoundary(text, end) {
		end--
	}
	return strings.TrimRight(text[:end], " \t\r\n") + Ellipsis
}

// WordEnds keeps the first and last lines of text, about limit bytes in all.
func WordEnds(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	_, tail, _ := strings.Cut(text[len(text)-limit/2:], "\n")
	return Clip(text, limit-len(tail)) + "\n" + tail
}

// FirstWords folds text onto one line and clips it.
func FirstWords(text string, limit int) string {
	return Clip(strings.Join(strings.Fields(Clip(text, limit*4)), " "), limit)
}

// isWordBoundary accepts white space, and any non-ASCII rune so that scripts
// written without spaces can be cut.
func isWordBoundary(text string, at int) bool {
	next := text[at]
	return next <= ' ' || next >= utf8.RuneSelf && utf8.RuneStart(next)
}
