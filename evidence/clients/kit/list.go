package kit

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mcp-recover/internal/jsonl"
)

const (
	maxListItem = 64 << 20
	maxListHead = 16 << 20
)

var (
	errNoList   = errors.New("it is damaged, or of an unknown format")
	errListRest = errors.New("only its start could be read: the rest is damaged or over the size limit")
)

// List reads the one long array of a JSON document, an item at a time. The
// caller pulls the items, and so can read two documents side by side.
type List struct {
	// Head is an object of the fields that come before the array.
	Head jsonl.Value

	ctx     context.Context
	items   *bufio.Scanner
	done    bool
	damaged int
}

// NewList starts on the array under a key of the document, or on the document
// itself if key is "". Input with a byte order mark may be UTF-16, as a
// redirection in Windows PowerShell writes it.
func NewList(ctx context.Context, document io.Reader, key string) (*List, error) {
	const readSize = 64 << 10
	input := transform.NewReader(bufio.NewReaderSize(document, readSize), unicode.BOMOverride(transform.Nop))
	decoder := json.NewDecoder(io.LimitReader(input, maxListHead))
	l := &List{ctx: ctx}
	if key != "" {
		l.Head = readHead(decoder, key)
	}
	if key != "" && !l.Head.Exists() || !opens(decoder, '[') {
		return nil, errNoList
	}
	// The decoder would check each item twice before jsonl does; cutting them apart is several times faster.
	l.items = bufio.NewScanner(io.MultiReader(decoder.Buffered(), input))
	l.items.Buffer(nil, maxListItem)
	l.items.Split((&itemSplitter{}).split)
	return l, nil
}

func opens(decoder *json.Decoder, bracket json.Delim) bool {
	token, err := decoder.Token()
	return err == nil && token == bracket
}

// readHead reads up to and including the key. The value is absent if the document has no such key.
func readHead(decoder *json.Decoder, key string) jsonl.Value {
	if !opens(decoder, '{') {
		return jsonl.Value{}
	}
	fields := []byte("{")
	for {
		token, _ := decoder.Token()
		name, isName := token.(string)
		if name == key {
			head, _ := jsonl.Parse(append(fields, '}'))
			return head
		}
		var value json.RawMessage
		if !isName || decoder.Decode(&value) != nil {
			return jsonl.Value{}
		}
		if len(fields) > 1 {
			fields = append(fields, ',')
		}
		fields = append(strconv.AppendQuote(fields, name), ':')
		fields = append(fields, value...)
	}
}

// itemSplitter cuts an array's content at its own commas. It keeps its place
// between calls, so that a long item is scanned once.
type itemSplitter struct {
	at       int
	depth    int
	inString bool
}

func (s *itemSplitter) split(data []byte, atEOF bool) (advance int, item []byte, err error) {
	for ; s.at < len(data); s.at++ {
		if s.inString {
			s.skipString(data)
			continue
		}
		switch char := data[s.at]; {
		case char == '"':
			s.inString = true
		case char == '{' || char == '[':
			s.depth++
		case s.depth > 0 && (char == '}' || char == ']'):
			s.depth--
		case s.depth == 0 && char == ']':
			return 0, data[:s.at], bufio.ErrFinalToken
		case s.depth == 0 && char == ',':
			item = data[:s.at]
			s.at = 0
			return len(item) + 1, item, nil
		}
	}
	if atEOF {
		return 0, nil, errListRest
	}
	return 0, nil, nil
}

// skipString moves to the next quote, or to the last byte if there is none.
// The quote ends the string unless an odd number of backslashes precedes it.
func (s *itemSplitter) skipString(data []byte) {
	quote := bytes.IndexByte(data[s.at:], '"')
	if quote < 0 {
		s.at = len(data) - 1
		return
	}
	s.at += quote
	backslashes := 0
	for data[s.at-backslashes-1] == '\\' {
		backslashes++
	}
	s.inString = backslashes%2 == 1
}

// Next returns the next item, which the caller may keep. One that is damaged is passed over. After the last, see Err.
func (l *List) Next() (item jsonl.Value, ok bool) {
	for !l.done {
		if l.ctx.Err() != nil || !l.items.Scan() {
			l.done = true
			break
		}
		text := bytes.TrimSpace(l.items.Bytes())
		if len(text) == 0 {
			continue
		}
		item, err := jsonl.Parse(bytes.Clone(text))
		if err == nil {
			return item, true
		}
		l.damaged++
	}
	return jsonl.Value{}, false
}

// All yields the remaining items.
func (l *List) All(yield func(jsonl.Value) bool) {
	for {
		item, ok := l.Next()
		if !ok || !yield(item) {
			return
		}
	}
}

// Err says why items were left out.
func (l *List) Err() error {
	switch {
	case l.ctx.Err() != nil:
		return l.ctx.Err()
	case l.items.Err() != nil:
		return errListRest
	case l.damaged > 0:
		return fmt.Errorf("%d damaged record(s) skipped", l.damaged)
	}
	return nil
}
