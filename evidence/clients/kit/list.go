package kit

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mcp-recover/internal/jsonl"
)

// maxStreamed is the most of a streamed document that is in memory at a time.
const maxStreamed = 64 << 20

var (
	errNoList   = errors.New("it is damaged, or of an unknown format")
	errListRest = errors.New("only its start could be read: the rest is damaged or over the size limit")
)

// Decoder streams a JSON document that is too large to parse whole. Reset readies it.
type Decoder struct {
	jsontext.Decoder
	input boundedInput
}

// Reset starts on another input, with the same buffers.
func (d *Decoder) Reset(input io.Reader) {
	if d.input.buffered == nil {
		d.input = boundedInput{decoder: &d.Decoder, buffered: bufio.NewReaderSize(nil, 64<<10)}
	}
	d.input.buffered.Reset(input)
	d.input.offset = 0
	d.Decoder.Reset(&d.input, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// boundedInput fails where a decoder would grow its buffer without a limit.
type boundedInput struct {
	decoder  *jsontext.Decoder
	buffered *bufio.Reader
	offset   int64
}

func (b *boundedInput) Read(into []byte) (int, error) {
	if b.offset-b.decoder.InputOffset() >= maxStreamed {
		return 0, errListRest
	}
	size, err := b.buffered.Read(into)
	b.offset += int64(size)
	return size, err
}

// List reads the one long array of a JSON document, an item at a time. The
// caller pulls the items, and so can read two documents side by side.
type List struct {
	// Head is an object of the fields that come before the array.
	Head jsonl.Value

	ctx     context.Context
	decoder Decoder
	err     error
	damaged int
}

// NewList starts on the array under a key of the document, or on the document
// itself if key is "". Input with a byte order mark may be UTF-16, as a
// redirection in Windows PowerShell writes it.
func NewList(ctx context.Context, document io.Reader, key string) (*List, error) {
	l := &List{ctx: ctx}
	l.decoder.Reset(transform.NewReader(bufio.NewReaderSize(document, 64<<10), unicode.BOMOverride(transform.Nop)))
	if key != "" && !l.readHead(key) || !l.opens('[') {
		return nil, errNoList
	}
	return l, nil
}

func (l *List) opens(bracket jsontext.Kind) bool {
	token, err := l.decoder.ReadToken()
	return err == nil && token.Kind() == bracket
}

// readHead reads up to and including the key, and reports whether the document has it.
func (l *List) readHead(key string) bool {
	const longest = 16 << 20
	if !l.opens('{') {
		return false
	}
	head := []byte("{")
	for separator := ""; len(head) < longest; separator = "," {
		name, err := l.decoder.ReadValue()
		if err != nil {
			return false
		}
		if string(name) == `"`+key+`"` {
			l.Head, _ = jsonl.Parse(append(head, '}'))
			return true
		}
		head = fmt.Appendf(head, "%s%s:", separator, name)
		value, err := l.decoder.ReadValue()
		if err != nil {
			return false
		}
		head = append(head, value...)
	}
	return false
}

// Next returns the next item, which the caller may keep. One that is nested too deep is passed over. After the last, see Err.
func (l *List) Next() (item jsonl.Value, ok bool) { return l.next(new(jsonl.Parser)) }

func (l *List) next(parser *jsonl.Parser) (item jsonl.Value, ok bool) {
	for l.err == nil && l.ctx.Err() == nil && l.decoder.PeekKind() != ']' {
		var text []byte
		if text, l.err = l.decoder.ReadValue(); l.err != nil {
			break
		}
		if item, err := parser.Parse(text); err == nil {
			return item, true
		}
		l.damaged++
	}
	return jsonl.Value{}, false
}

// All yields the remaining items, each valid until the next.
func (l *List) All(yield func(jsonl.Value) bool) {
	var parser jsonl.Parser
	for {
		item, ok := l.next(&parser)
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
	case l.err != nil:
		return errListRest
	case l.damaged > 0:
		return fmt.Errorf("%d damaged record(s) skipped", l.damaged)
	}
	return nil
}
