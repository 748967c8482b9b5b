package redact

import "unicode/utf8"

// margin is how far from a cut the redaction of a part can differ from that of the
// whole. It is several times the longest distance over which any rule looks.
const margin = 16 << 10

// Start returns a prefix of Text(text), and reads little more of text than that
// takes. The prefix is all of it, or has at least size bytes.
func Start(text string, size int) string {
	start, _ := redactStart(text, size)
	return start
}

// Ends is Text, except that of a huge text it reads and returns only the start
// and the end: at least size bytes of each, with an ellipsis between.
func Ends(text string, size int) string {
	if len(text)/4 <= size+margin {
		return Text(text)
	}
	start, isWhole := redactStart(text, size)
	if isWhole {
		return start
	}
	end, isWhole := redactEnd(text, size)
	if isWhole {
		return end
	}
	return start + ellipsis + end
}

// redactStart widens its window until enough is left of it, since secrets shrink.
func redactStart(text string, size int) (start string, isWhole bool) {
	size = min(max(size, 0), len(text))
	for window := size + 2*margin; window < len(text); window *= 4 {
		if safe := Text(text[:runeStart(text, window)]); len(safe) > size+margin {
			return safe[:runeStart(safe, size+utf8.UTFMax)], false
		}
	}
	return Text(text), true
}

func redactEnd(text string, size int) (end string, isWhole bool) {
	size = min(max(size, 0), len(text))
	for window := size + 2*margin; window < len(text); window *= 4 {
		// A secret of any length may have begun before the window, so its first word is left out.
		start := skip(text, runeStart(text, len(text)-window), isVisible)
		if safe := Text(text[start:]); len(safe) > size+margin {
			return safe[runeStart(safe, len(safe)-size-1):], false
		}
	}
	return Text(text), true
}

// runeStart moves back to the first byte of the character at the offset.
func runeStart(text string, at int) int {
	for limit := max(at-utf8.UTFMax+1, 0); at > limit && !utf8.RuneStart(text[at]); {
		at--
	}
	return at
}
