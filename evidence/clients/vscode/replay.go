package vscode

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"mcp-recover/internal/jsonl"
)

// operation is the kind of a log's line.
type operation int

const (
	replaceAll operation = iota // the document becomes v
	set                         // the value at the path k becomes v
	push                        // the array at k is cut to length i, if given, and gains the items of v
	remove                      // the value at k is deleted
)

// maxLost is how many items of an array may be missing because their lines were damaged.
const maxLost = 16

// openWhole indexes a file that holds one whole document, down to its requests.
func openWhole(ctx context.Context, file io.ReaderAt, size int64) (*document, error) {
	d := &document{ctx: ctx, file: file}
	d.root, d.err = d.locate(d.start(), size, 2)
	return d, ctx.Err()
}

func (d *document) start() int64 {
	const byteOrderMark = "\uFEFF"
	if first, _ := d.read(0, int64(len(byteOrderMark))); string(first) == byteOrderMark {
		return int64(len(first))
	}
	return 0
}

// replay applies a log's lines in order. A line that cannot be applied is
// counted as damaged; an unfinished last line is still being written, and is not.
func replay(ctx context.Context, file io.ReaderAt, size int64) (*document, error) {
	d := &document{ctx: ctx, file: file, root: node{opener: '{', isOpen: true, isChanged: true}}
	start := d.start()
	lines := bufio.NewReaderSize(io.NewSectionReader(file, start, size-start), windowSize)
	for end := start; end < size && ctx.Err() == nil; {
		piece, err := lines.ReadSlice('\n')
		isBlank := end == start && len(bytes.TrimSpace(piece)) == 0
		end += int64(len(piece))
		switch {
		case errors.Is(err, bufio.ErrBufferFull) && end < size:
			continue
		case err != nil && end < size:
			return d, shrunk(err)
		case isBlank || d.applyLine(start, end):
		case err == nil || bytes.IndexByte(piece, 0) >= 0: // zeros are what a crash leaves
			d.damaged++
			d.applyLastRecord(start, end)
		}
		start = end
	}
	d.err = nil // whatever failed so far is a damaged line
	return d, ctx.Err()
}

// applyLastRecord saves a whole record that was written right after a torn one, or after zeros.
func (d *document) applyLastRecord(start, end int64) {
	start = max(start, end-maxString)
	line, _ := d.read(start, end)
	line = bytes.Clone(bytes.TrimRight(line, "\x00\r\n"))
	for _, opening := range []string{`{"kind":0,"v":`, `{"kind":1,"k":`, `{"kind":2,"k":`, `{"kind":3,"k":`} {
		if at := bytes.LastIndex(line, []byte(opening)); at >= 0 && d.applyLine(start+int64(at), start+int64(len(line))) {
			return
		}
	}
}

func (d *document) applyLine(start, end int64) bool {
	line, err := d.locate(start, end, 3) // down to the requests of a whole state
	record := value{d, &line}
	kind := record.load("kind")
	if err != nil || !kind.Exists() || kind.IsString() {
		return false
	}
	given := record.get("v")
	if operation(kind.Int()) == replaceAll && d.open(given.node, '{') {
		d.root = *given.node
		return true
	}
	path := slices.Collect(record.load("k").Items())
	if len(path) == 0 || len(path) > maxDepth {
		return false
	}
	switch operation(kind.Int()) {
	case set, remove:
		target := d.reach(path)
		if target != nil {
			*target = given.closed(target.key)
		}
		return target != nil
	case push:
		return d.push(path, given, record.load("i"))
	default:
		return false
	}
}

func (d *document) push(path []jsonl.Value, items value, length jsonl.Value) bool {
	if items.exists() && !d.open(items.node, '[') {
		return false
	}
	target := d.reach(path)
	if target == nil || !d.change(target, '[') || length.Exists() && !target.resize(length.Int()) {
		return false
	}
	for _, item := range items.items() {
		target.members = append(target.members, item.closed(""))
	}
	return true
}

// closed forgets a value's members, so that memory does not grow with all that the log holds. An absent one becomes null.
func (v value) closed(key string) node {
	if !v.exists() {
		return node{key: key, opener: 'n'}
	}
	return node{key: key, start: v.node.start, end: v.node.end, opener: v.node.opener}
}

// reach returns the node at a path, or nil. It makes what is missing on the
// way, so that a lost line does not take the later changes to its value with it.
func (d *document) reach(path []jsonl.Value) *node {
	at := &d.root
	for _, step := range path {
		if step.IsString() {
			if !d.change(at, '{') {
				return nil
			}
			if at.field(step.Text()) == nil {
				at.members = append(at.members, node{key: step.Text(), opener: 'n'})
			}
			at = at.field(step.Text())
			continue
		}
		index := step.Int()
		if index < 0 || !d.change(at, '[') || !at.resize(max(index+1, len(at.members))) {
			return nil
		}
		at = &at.members[index]
	}
	return at
}

// change readies a node to be changed as an object or an array. A null becomes an empty one.
func (d *document) change(n *node, opener byte) bool {
	if n.opener == 'n' {
		*n = node{key: n.key, opener: opener, isOpen: true}
	}
	if !d.open(n, opener) {
		return false
	}
	n.isChanged = true
	return true
}

// resize cuts an array, or fills it up with nulls.
func (n *node) resize(length int) bool {
	if length < 0 || length > len(n.members)+maxLost {
		return false
	}
	for len(n.members) < length {
		n.members = append(n.members, node{opener: 'n'})
	}
	n.members = n.members[:length]
	return true
}
