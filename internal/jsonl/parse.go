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
