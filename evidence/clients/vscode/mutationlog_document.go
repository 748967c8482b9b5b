package vscode

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"

	"mcp-recover/internal/jsonl"
)

// Why a document or a value could not be read.
var (
	ErrSyntax   = errors.New("not valid JSON")
	ErrTooLarge = errors.New("a value is over the size limit")
)

const (
	// maxValue bounds what Value.Load returns, after long strings were shortened.
	maxValue = 16 << 20
	// maxString is how much of a string is loaded: half from each end.
	maxString = 2 << 20
)

// Document is a JSON value in a file, with the changes that were replayed on it. It is for one goroutine.
type Document struct {
	// Damaged counts the lines of a log that could not be applied.
	Damaged int

	scanner scanner
	root    node
	err     error
}

// Open indexes a file that holds one whole document.
func Open(ctx context.Context, file io.ReaderAt, size int64) (*Document, error) {
	d := &Document{scanner: newScanner(ctx, file)}
	start := d.scanner.skipPadding(0, size)
	root, err := d.scanner.scanAll(start, size)
	d.root = root
	return d, err
}

// Root returns the whole document.
func (d *Document) Root() Value { return Value{d, &d.root} }

// Err returns the first reason why a Value that exists was given as absent.
func (d *Document) Err() error { return d.err }

func (d *Document) succeeded(err error) bool {
	if d.err == nil {
		d.err = err
	}
	return err == nil
}

// Value is a place in a Document. Its zero value is absent.
type Value struct {
	document *Document
	node     *node
}

// Exists reports whether the value is present and not null.
func (v Value) Exists() bool { return v.node != nil && v.node.opener != 'n' }

// IsArray reports whether the value is an array.
func (v Value) IsArray() bool { return v.node != nil && v.node.opener == '[' }

// Get follows object keys.
func (v Value) Get(keys ...string) Value {
	for _, key := range keys {
		if !v.open('{') {
			return Value{}
		}
		v.node = v.node.field(key)
	}
	return v
}

// Fields yields an object's keys and values.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if !v.open('{') {
			return
		}
		for i := range v.node.members {
			member := &v.node.members[i]
			if !yield(member.key, Value{v.document, member}) {
				return
			}
		}
	}
}

// Items returns an array's elements.
func (v Value) Items() []Value {
	if !v.open('[') {
		return nil
	}
	items := make([]Value, len(v.node.members))
	for i := range items {
		items[i] = Value{v.document, &v.node.members[i]}
	}
	return items
}

// Discard frees what is known of a value that will not be read again. It becomes null.
func (v Value) Discard() {
	if v.node != nil {
		*v.node = node{key: v.node.key, opener: 'n'}
	}
}

func (v Value) open(opener byte) bool {
	return v.node != nil && v.node.opener == opener && v.document.succeeded(v.document.scanner.open(v.node))
}

// Load reads the value into memory. Of a string over 2 MB it keeps both ends.
func (v Value) Load() jsonl.Value {
	if !v.Exists() {
		return jsonl.Value{}
	}
	text, err := v.document.appendJSON(nil, v.node)
	if !v.document.succeeded(err) {
		return jsonl.Value{}
	}
	value, err := jsonl.Parse(text)
	v.document.succeeded(err)
	return value
}

func (d *Document) appendJSON(text []byte, n *node) ([]byte, error) {
	size := n.end - n.start
	switch {
	case n.opener == 'n':
		return append(text, "null"...), nil
	case n.opener == '"' && size > maxString:
		return d.appendEnds(text, n)
	case n.isContainer() && (n.isChanged || size > maxString):
		return d.appendMembers(text, n)
	case int64(len(text))+size > maxValue:
		return nil, ErrTooLarge
	}
	return d.scanner.appendBytes(text, n.start, n.end)
}

func (d *Document) appendMembers(text []byte, n *node) ([]byte, error) {
	err := d.scanner.open(n)
	if err != nil {
		return nil, err
	}
	text = append(text, n.opener)
	for i := range n.members {
		if i > 0 {
			text = append(text, ',')
		}
		if n.opener == '{' {
			text = append(text, `"`+n.members[i].key+`":`...)
		}
		if text, err = d.appendJSON(text, &n.members[i]); err != nil {
			return nil, err
		}
		if len(text) > maxValue {
			return nil, ErrTooLarge
		}
	}
	return append(text, closerOf(n.opener)), nil
}

// appendEnds cuts a string at spaces, which split neither an escape nor a secret.
func (d *Document) appendEnds(text []byte, n *node) ([]byte, error) {
	head, headErr := d.scanner.appendBytes(nil, n.start+1, n.start+maxString/2)
	tail, tailErr := d.scanner.appendBytes(nil, n.end-maxString/2, n.end-1)
	_, tail, _ = bytes.Cut(tail, []byte(" "))
	text = append(text, '"')
	text = append(text, head[:bytes.LastIndexByte(head, ' ')+1]...)
	text = append(text, `\n…\n`...)
	text = append(text, tail...)
	return append(text, '"'), errors.Join(headErr, tailErr)
}
