package redact

import (
	"slices"
	"strings"
)

// escapeSpellings are the ways in which the escape character shows up in a transcript.
var escapeSpellings = []string{"\x1b", `\u001b`, `\u001B`, `\x1b`, `\x1B`, `\033`, `\e`, "^["}

// A colourCode was removed at an offset of the plain text. Removed is the length of it and all before it.
type colourCode struct{ at, removed int }

type colourCodes []colourCode

// stripColours removes a terminal's colour codes, which can stand anywhere, even inside a name.
func stripColours(text string) (plain string, codes colourCodes) {
	var out strings.Builder
	done := 0
	for at := 0; ; at++ {
		next := strings.IndexByte(text[at:], '[')
		if next < 0 {
			break
		}
		at += next
		if code, ok := colourCodeAround(text, at); ok {
			out.WriteString(text[done:code.start])
			done = code.end
			codes = append(codes, colourCode{at: out.Len(), removed: done - out.Len()})
		}
	}
	if codes == nil {
		return text, nil
	}
	out.WriteString(text[done:])
	return out.String(), codes
}

func colourCodeAround(text string, bracket int) (code span, ok bool) {
	last := skip(text, bracket+1, func(char byte) bool { return isDigit(char) || char == ';' })
	if !isOneOf(byteAt(text, last), "mK") {
		return span{}, false
	}
	for _, escape := range escapeSpellings {
		if strings.HasSuffix(text[:bracket], escape) {
			return span{bracket - len(escape), last + 1}, true
		}
	}
	return span{}, false
}

// restore moves spans of the plain text to their places in the coloured one.
func (c colourCodes) restore(spans []span) []span {
	for i, plain := range spans {
		spans[i] = span{plain.start + c.removedBefore(plain.start+1), plain.end + c.removedBefore(plain.end)}
	}
	return spans
}

func (c colourCodes) removedBefore(at int) int {
	after, _ := slices.BinarySearchFunc(c, at, func(code colourCode, at int) int { return code.at - at })
	if after == 0 {
		return 0
	}
	return c[after-1].removed
}
