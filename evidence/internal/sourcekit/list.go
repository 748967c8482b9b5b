package sourcekit

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mcp-recover/evidence/internal/jsonl"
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
	input   io.LimitedReader
	decoder *json.Decoder
	done    bool
	err     error
}

// NewList starts on the array under a key of the document, or on the document
// itself if key is "". Input with a byte order mark may be UTF-16, as a
// redirection in Windows PowerShell writes it.
func NewList(ctx context.Context, document io.Reader, key string) (*List, error) {
	l := &List{ctx: ctx}
	l.input.R = transform.NewReader(document, unicode.BOMOverride(transform.Nop))
	l.input.N = maxListHead
	l.decoder = json.NewDecoder(&l.input)
	if key != "" && !l.readHead(key) {
		return nil, errNoList
	}
	if !l.opens('[') {
		return nil, errNoList
	}
	return l, nil
}

func (l *List) opens(bracket json.Delim) bool {
	token, err := l.decoder.Token()
	return err == nil && token == bracket
}

func (l *List) readHead(key string) (found bool) {
	if !l.opens('{') {
		return false
	}
	head := []byte("{")
	for {
		token, _ := l.decoder.Token()
		name, isName := token.(string)
		if name == key {
			l.Head, _ = jsonl.Parse(append(head, '}'))
			return true
		}
		var value json.RawMessage
		if !isName || l.decoder.Decode(&value) != nil {
			return false
		}
		if len(head) > 1 {
			head = append(head, ',')
		}
		head = append(strconv.AppendQuote(head, name), ':')
		head = append(head, value...)
	}
}

// Next returns the next item, which the caller may keep. After the last, see Err.
func (l *List) Next() (item jsonl.Value, ok bool) {
	if l.done {
		return jsonl.Value{}, false
	}
	raw, err := l.nextRaw()
	if raw == nil {
		l.done = true
		l.err = err
		return jsonl.Value{}, false
	}
	item, _ = jsonl.Parse(raw)
	return item, true
}

func (l *List) nextRaw() (json.RawMessage, error) {
	if err := l.ctx.Err(); err != nil {
		return nil, err
	}
	l.input.N = maxListItem
	if !l.decoder.More() {
		if _, err := l.decoder.Token(); err != nil {
			return nil, errListRest
		}
		return nil, nil
	}
	var raw json.RawMessage
	if l.decoder.Decode(&raw) != nil {
		return nil, errListRest
	}
	return raw, nil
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

// Err says why the items ended before the array did.
func (l *List) Err() error { return l.err }
