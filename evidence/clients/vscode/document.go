package vscode

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"mcp-recover/internal/jsonl"
)

// Why a document or a value could not be read.
var (
	errSyntax   = errors.New("it is cut short, damaged or over the size limits")
	errTooLarge = errors.New("a value is over the size limit")
)

const (
	maxValue   = 16 << 20 // of what load returns, after long strings were shortened
	maxString  = 2 << 20  // how much of a string is loaded: half from each end
	maxMembers = 1 << 17  // of one array or object
	maxDepth   = 300
	windowSize = 128 << 10
)

// document is a chat's JSON, with the changes that were replayed on it. One
// request can be larger than memory allows, so a value stays in the file, and
// only its place is known, until it is loaded. It is for one goroutine.
type document struct {
	root    node
	damaged int   // lines of a log that could not be applied
	err     error // the first reason why a value that exists was given as absent

	ctx     context.Context
	file    io.ReaderAt
	skimmer jsonl.Skimmer
	window  []byte // the part of the file that was read last
	loaded  []byte // reused from one value to the next
	base    int64  // where the window begins
}

// node locates one value in the file.
type node struct {
	start, end int64
	key        string // if it is a member of an object
	members    []node
	opener     byte // the value's first byte
	isOpen     bool // members is filled in
	isChanged  bool // members no longer agree with the bytes from start to end
}

var closers = map[byte]byte{'{': '}', '[': ']'}

func (n *node) isContainer() bool { return n.opener == '{' || n.opener == '[' }

func (n *node) field(key string) *node {
	if at := slices.IndexFunc(n.members, func(member node) bool { return member.key == key }); at >= 0 {
		return &n.members[at]
	}
	return nil
}

// locate finds the one value between start and end, and its members down to so many levels. After damage it has what was found.
func (d *document) locate(start, end int64, levels int) (node, error) {
	d.skimmer.Reset(io.NewSectionReader(d.file, start, end-start), start)
	found := d.next(levels)
	if d.skimmer.IsDamaged || d.skimmer.Peek() != jsonl.End {
		return found, errSyntax
	}
	return found, nil
}

func (d *document) next(levels int) node {
	found := node{opener: d.skimmer.Peek()}
	found.start = d.skimmer.Offset
	found.isOpen = levels > 0 && found.isContainer()
	if !found.isOpen {
		d.skimmer.Skip()
		found.end = d.skimmer.Offset
		return found
	}
	for key := range d.skimmer.Members {
		member := d.next(levels - 1)
		member.key = key
		if found.isOpen = found.isOpen && len(found.members) < maxMembers; found.isOpen {
			found.members = append(found.members, member)
		} else {
			found.members = nil // such as an image, stored byte by byte
		}
		if d.ctx.Err() != nil {
			break
		}
	}
	found.end = d.skimmer.Offset
	return found
}

// open fills in the members of a container of this sort, and theirs: few are asked for alone.
func (d *document) open(n *node, opener byte) bool {
	if n == nil || n.opener != opener {
		return false
	}
	if !n.isOpen {
		found, err := d.locate(n.start, n.end, 2)
		n.isOpen, n.members = found.isOpen, found.members
		if err != nil || !n.isOpen {
			d.err = cmp.Or(d.err, err, errTooLarge)
		}
	}
	return n.isOpen
}

// read returns a part of the file, which is valid until the next call.
func (d *document) read(start, end int64) ([]byte, error) {
	if start < d.base || end > d.base+int64(len(d.window)) {
		size := max(int(end-start), windowSize)
		d.window = slices.Grow(d.window[:0], size)[:size]
		size, err := d.file.ReadAt(d.window, start)
		d.window = d.window[:size]
		d.base = start
		if int64(size) < end-start {
			return nil, shrunk(err)
		}
	}
	return d.window[start-d.base : end-d.base], nil
}

func shrunk(err error) error {
	if errors.Is(err, io.EOF) {
		return errors.New("it changed while it was read; try again")
	}
	return err
}

// value is a place in a document. Its zero value is absent.
type value struct {
	document *document
	node     *node
}

func (v value) exists() bool { return v.node != nil && v.node.opener != 'n' }

func (v value) get(keys ...string) value {
	for _, key := range keys {
		if !v.document.open(v.node, '{') {
			return value{}
		}
		v.node = v.node.field(key)
	}
	return v
}

// items returns the elements of an array, or the values of an object.
func (v value) items() []value {
	if !v.document.open(v.node, '[') && !v.document.open(v.node, '{') {
		return nil
	}
	items := make([]value, len(v.node.members))
	for i := range items {
		items[i] = value{v.document, &v.node.members[i]}
	}
	return items
}

// discard frees what is known of a value that will not be read again. It becomes null.
func (v value) discard() { *v.node = node{key: v.node.key, opener: 'n'} }

// load reads the value under the keys into memory. Of a string over 2 MB it keeps both ends.
func (v value) load(keys ...string) jsonl.Value { return v.get(keys...).loadWith(jsonl.Parse) }

func (v value) loadWith(parse func([]byte) (jsonl.Value, error)) jsonl.Value {
	if !v.exists() {
		return jsonl.Value{}
	}
	text, err := v.document.appendJSON(v.document.loaded[:0], v.node, 0)
	v.document.loaded = text
	loaded, syntaxErr := parse(text)
	v.document.err = cmp.Or(v.document.err, err, syntaxErr)
	return loaded
}

// embedded loads JSON that is stored inside a string, with nothing cut.
func (v value) embedded() jsonl.Value {
	if !v.exists() || v.node.opener != '"' {
		return v.load()
	}
	text, err := v.document.read(v.node.start, v.node.end)
	v.document.err = cmp.Or(v.document.err, err)
	whole, _ := jsonl.Parse(text)
	return whole.Embedded()
}

func (d *document) appendJSON(text []byte, n *node, depth int) ([]byte, error) {
	size := n.end - n.start
	switch {
	case len(text) > maxValue || depth > maxDepth:
		return nil, errTooLarge
	case n.opener == 'n':
		return append(text, "null"...), nil
	case n.isContainer() && (n.isChanged || size > maxString):
		return d.appendMembers(text, n, depth)
	case size > maxString:
		return d.appendEnds(text, n)
	}
	whole, err := d.read(n.start, n.end)
	return append(text, whole...), err
}

func (d *document) appendMembers(text []byte, n *node, depth int) (_ []byte, err error) {
	if !d.open(n, n.opener) {
		return nil, errSyntax
	}
	text = append(text, n.opener)
	for i := range n.members {
		if i > 0 {
			text = append(text, ',')
		}
		if n.opener == '{' {
			text = append(text, `"`+n.members[i].key+`":`...)
		}
		if text, err = d.appendJSON(text, &n.members[i], depth+1); err != nil {
			return nil, err
		}
	}
	return append(text, closers[n.opener]), nil
}

// appendEnds cuts a string at spaces, which split neither an escape nor a secret.
func (d *document) appendEnds(text []byte, n *node) ([]byte, error) {
	head, headErr := d.read(n.start+1, n.start+maxString/2)
	text = append(text, '"')
	text = append(text, head[:bytes.LastIndexByte(head, ' ')+1]...)
	text = append(text, `\n…\n`...)
	tail, tailErr := d.read(n.end-maxString/2, n.end)
	_, tail, _ = bytes.Cut(tail[:max(bytes.LastIndexByte(tail, '"'), 0)], []byte(" "))
	text = append(text, tail...)
	return append(text, '"'), cmp.Or(headErr, tailErr)
}
