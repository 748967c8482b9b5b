// Package jsonl reads transcripts: lines of JSON, parsed on several cores and
// visited in order. A string is decoded only when a reader asks for it.
package jsonl

import (
	"bytes"
	"errors"

	"github.com/valyala/fastjson"
)

// maxValues bounds a document's memory, since each value takes about 100 bytes once parsed.
const maxValues = 1 << 20

// ErrSyntax is returned for text that is not one JSON value within the limits.
// It stands in for the parser's own errors, which quote the text.
var ErrSyntax = errors.New("not valid JSON")

// Parser reuses its memory from one document to the next. Its zero value is ready.
type Parser struct{ parser fastjson.Parser }

// Parse reads one JSON value, which is valid until the next call. It copies text.
// It accepts a little that encoding/json would not, such as control characters in a string.
func (p *Parser) Parse(text []byte) (Value, error) {
	if hasTooManyValues(text) {
		return Value{}, ErrSyntax
	}
	parsed, err := p.parser.ParseBytes(text)
	if err != nil {
		return Value{}, ErrSyntax
	}
	return Value{parsed}, nil
}

// Parse reads one JSON value that may be kept. In a loop, a Parser is faster.
func Parse(text []byte) (Value, error) { return new(Parser).Parse(text) }

func hasTooManyValues(text []byte) bool {
	if len(text) < 2*maxValues {
		return false
	}
	values := 1
	for len(text) > 0 {
		var structure []byte
		structure, text, _ = bytes.Cut(text, []byte(`"`))
		values += bytes.Count(structure, []byte(","))
		_, text, _ = cutString(text)
	}
	return values > maxValues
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

// Peek finds the first string under key in the start of a document that is too
// long to read whole. It does not know how deep the key lies.
func Peek(start []byte, key string) string {
	const space = " \t\r\n"
	for rest, found := start, true; found; {
		_, rest, found = bytes.Cut(rest, []byte(`"`+key+`"`))
		value, isKey := bytes.CutPrefix(bytes.TrimLeft(rest, space), []byte(":"))
		value = bytes.TrimLeft(value, space)
		if isKey && bytes.HasPrefix(value, []byte(`"`)) {
			_, after, _ := cutString(value[1:])
			parsed, _ := Parse(value[:len(value)-len(after)])
			return parsed.Text()
		}
	}
	return ""
}
