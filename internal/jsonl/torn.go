package jsonl

import (
	"bytes"
	"slices"
)

// salvage reads the whole record at the end of a damaged line, which begins at text[from].
// A writer that is killed leaves half a line, and the next one appends to it.
// It reports whether anything on the line was lost.
func (c *chunk) salvage(line []byte, from int) (lost bool) {
	zeroed := bytes.IndexByte(line, 0) >= 0
	line = bytes.TrimRight(line, "\x00 \t\r\n")
	start := lastObjectStart(line)
	if start == 0 && zeroed {
		c.addRecord(line, from)
	}
	if start <= 0 {
		return true
	}
	torn := bytes.TrimRight(line[:start], "\x00 \t\r")
	if isMember(torn, line[start:]) {
		return true
	}
	lackedOnlyNewline := c.addRecord(torn, from)
	return !c.addRecord(line[start:], from+start) || !lackedOnlyNewline || zeroed
}

// lastObjectStart matches the closing brace at the end of a line, reading
// backwards so that the damage does not matter. It returns -1 if there is no match.
func lastObjectStart(line []byte) int {
	if !bytes.HasSuffix(line, []byte("}")) {
		return -1
	}
	depth := 0
	inString := false
	for at, char := range slices.Backward(line) {
		switch {
		case char == '"' && !isEscaped(line, at):
			inString = !inString
		case inString:
		case char == '}':
			depth++
		case char == '{' && depth == 1:
			return at
		case char == '{':
			depth--
		}
	}
	return -1
}

// isMember reports whether object may be just a part of the torn record, as
// {"a":1} is in `{"message":{"a":1}`. One that opens with the same two keys is taken for the next record.
func isMember(torn, object []byte) bool {
	if !bytes.Contains(object, []byte(`"`)) {
		return true
	}
	expectsValue := bytes.ContainsAny(torn[len(torn)-1:], ":,[") && !endsInString(torn)
	return expectsValue && !opensAlike(torn, object)
}

func endsInString(text []byte) bool {
	for {
		_, inside, isOpened := bytes.Cut(text, []byte(`"`))
		_, rest, isClosed := cutString(inside)
		if !isClosed {
			return isOpened
		}
		text = rest
	}
}

// opensAlike compares the first two keys of an object with those of a torn one, whose first value must be a scalar.
func opensAlike(torn, object []byte) bool {
	first, second := firstKeys(torn)
	otherFirst, otherSecond := firstKeys(object)
	return len(second) > 0 && bytes.Equal(first, otherFirst) && bytes.Equal(second, otherSecond)
}

func firstKeys(object []byte) (first, second []byte) {
	first, rest, _ := bytes.Cut(object, []byte(":"))
	_, rest, _ = bytes.Cut(rest, []byte(","))
	second, _, _ = bytes.Cut(rest, []byte(":"))
	return first, second
}
