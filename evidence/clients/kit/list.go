package kit

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

const (
	maxListHead = 16 << 20
	maxListItem = 64 << 20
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
	Path string

	file    *os.File
	ctx     context.Context
	input   jsonl.Skimmer
	err     error // io.EOF after the closing bracket
	damaged int
	isSound bool // the latest item was
}

// OpenList starts on the array under a key of a file, which must lie under root, or on the
// document itself if key is "". A list that cannot be opened is empty, and Close says why.
// A file with a byte order mark may be UTF-16, as a redirection in Windows PowerShell writes it.
func OpenList(ctx context.Context, root, path, key string) *List {
	l := &List{Path: path, ctx: ctx}
	if l.file, _, l.err = files.Open(root, path); l.err != nil {
		return l
	}
	l.input.Reset(transform.NewReader(bufio.NewReaderSize(l.file, 64<<10), unicode.BOMOverride(transform.Nop)), 0)
	if key != "" && !l.readHead(key) || l.input.Take() != '[' {
		l.err = errNoList
	}
	return l
}

// readHead reads up to and including the key, and reports whether the document has it.
func (l *List) readHead(key string) bool {
	if l.input.Peek() != '{' {
		return false
	}
	head, separator := []byte("{"), ""
	for name := range l.input.Members {
		if name == key {
			l.Head, _ = jsonl.Parse(append(head, '}'))
			return l.Head.Exists()
		}
		value, fits := l.input.Read(maxListHead - len(head))
		if !fits {
			break
		}
		head = fmt.Appendf(head, `%s"%s":%s`, separator, name, value)
		separator = ","
	}
	return false
}

// Next returns the next item, which the caller may keep. One that is damaged is passed over. After the last, see Close.
func (l *List) Next() (item jsonl.Value, ok bool) { return l.next(new(jsonl.Parser)) }

func (l *List) next(parser *jsonl.Parser) (item jsonl.Value, ok bool) {
	for l.err == nil && l.ctx.Err() == nil {
		isEmpty := l.input.Peek() == ']'
		text, fits := l.input.Read(maxListItem)
		if after := l.input.Take(); !fits || after == jsonl.End {
			l.err = errListRest
		} else if after == ']' {
			l.err = io.EOF
		}
		if isEmpty || !fits {
			break
		}
		item, err := parser.Parse(text)
		if l.isSound = err == nil; l.isSound {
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

// ReachedEnd reports whether the last item was read, whatever was lost before it.
func (l *List) ReachedEnd() bool { return errors.Is(l.err, io.EOF) && (l.isSound || l.damaged == 0) }

// Close says why items were left out.
func (l *List) Close() error {
	l.file.Close()
	switch {
	case l.ctx.Err() != nil:
		return l.ctx.Err()
	case l.err != nil && !errors.Is(l.err, io.EOF):
		return l.err
	case l.damaged > 0:
		return fmt.Errorf("%d damaged record(s) skipped", l.damaged)
	}
	return nil
}
