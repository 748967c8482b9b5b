package text

import "strings"

// Around returns text[from:to] with the whole words within so many bytes before and after it.
// An Ellipsis stands for what is left out.
func Around(text string, from, to, before, after int) string {
	start := max(from-before, 0)
	for start > 0 && start < from && !isBoundary(text, start) {
		start++
	}
	end := min(to+after, len(text))
	for end < len(text) && end > to && !isBoundary(text, end) {
		end--
	}
	words := strings.TrimSpace(text[start:end])
	if start > 0 {
		words = Ellipsis + words
	}
	if end < len(text) {
		words += Ellipsis
	}
	return words
}
