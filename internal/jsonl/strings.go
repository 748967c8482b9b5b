package jsonl

import (
	"bytes"
	"slices"
)

// Peek finds the first string under key in the start of a document that is too
// long to read whole. It does not know how deep the key lies.
func Peek(start []byte, key string) string {
	const space = " \t\r\n"
	for rest, found := start, true; found; {
		_, rest, found = bytes.Cut(rest, []byte(`"`+key+`"`))
		value, isKey := bytes.CutPrefix(bytes.TrimLeft(rest, space), []byte(":"))
		value, isString := bytes.CutPrefix(bytes.TrimLeft(value, space), []byte(`"`))
		if isKey && isString {
			if content, _, isClosed := cutString(value); isClosed {
				return decode(content)
			}
			break
		}
	}
	return ""
}

// StringAround decodes as much of the string around an offset as lies between two others, and returns where that ends.
func StringAround(data []byte, floor, at, limit int) (text string, end int) {
	start := at
	for {
		start = floor + bytes.LastIndexByte(data[floor:start], '"')
		if start < floor || !isEscaped(data, start) {
			break
		}
	}
	for end = at; end < limit && (data[end] != '"' || isEscaped(data, end)); {
		end++
	}
	content := bytes.TrimRight(data[start+1:end], `\`)
	if start < floor { // the cut may have fallen inside an escape
		content = bytes.TrimLeft(content, `\"`)
	}
	return decode(content), end
}

// decode reads what stands between a string's quotes.
func decode(content []byte) string {
	if bytes.IndexByte(content, '\\') < 0 {
		return validText(content)
	}
	parsed, _ := Parse(slices.Concat([]byte(`"`), content, []byte(`"`)))
	return parsed.Text()
}

// cutString divides text, which begins just inside a string, at the closing quote.
func cutString(text []byte) (content, rest []byte, isClosed bool) {
	for at := 0; ; at++ {
		found := bytes.IndexByte(text[at:], '"')
		if found < 0 {
			return text, nil, false
		}
		at += found
		if !isEscaped(text, at) {
			return text[:at], text[at+1:], true
		}
	}
}

func isEscaped(text []byte, at int) bool {
	backslashes := at - len(bytes.TrimRight(text[:at], `\`))
	return backslashes%2 == 1
}
