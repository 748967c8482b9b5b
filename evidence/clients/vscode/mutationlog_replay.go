package vscode

import (
	"bytes"
	"context"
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

// Replay applies a log's lines in order. A line that cannot be applied is
// counted in Damaged; an unfinished last line is still being written, and is not.
func Replay(ctx context.Context, file io.ReaderAt, size int64) (*Document, error) {
	d := &Document{scanner: newScanner(ctx, file), root: emptyContainer('{')}
	s := &d.scanner
	for start := int64(0); start < size && s.err == nil; {
		s.moveTo(start, size)
		isFinished := s.advanceTo('\n')
		end := s.at
		if !d.applyLine(start, end) && isFinished {
			d.Damaged++
			d.applyLastRecord(start, end)
		}
		start = end + 1
	}
	d.err = nil // whatever failed so far is a damaged line
	return d, s.err
}

func emptyContainer(opener byte) node { return node{opener: opener, isOpen: true, isChanged: true} }

func (d *Document) applyLine(start, end int64) bool {
	d.scanner.moveTo(start, end)
	if d.scanner.skip(&space); d.scanner.at == end {
		return true
	}
	record, err := d.scanner.scanAll(d.scanner.skipPadding(start, end), end)
	return err == nil && d.apply(Value{d, &record})
}

// applyLastRecord saves a whole record that was written right after a torn one.
func (d *Document) applyLastRecord(start, end int64) {
	start = max(start+1, end-maxString)
	line, _ := d.scanner.appendBytes(nil, min(start, end), end)
	for _, opening := range []string{`{"kind":1,"k":`, `{"kind":2,"k":`, `{"kind":3,"k":`} {
		if at := bytes.LastIndex(line, []byte(opening)); at >= 0 && d.applyLine(start+int64(at), end) {
			return
		}
	}
}

func (d *Document) apply(record Value) bool {
	kind := record.Get("kind").Load()
	if !kind.Exists() || kind.IsString() {
		return false
	}
	value := record.Get("v")
	if operation(kind.Int()) == replaceAll {
		if !value.open('{') {
			return false
		}
		d.root = *value.node
		return true
	}
	path := slices.Collect(record.Get("k").Load().Items())
	if len(path) == 0 || len(path) > maxDepth {
		return false
	}
	switch operation(kind.Int()) {
	case set:
		return d.set(path, value.node)
	case push:
		return d.push(path, value, record.Get("i").Load())
	case remove:
		return d.set(path, nil)
	default:
		return false
	}
}

// set makes the value null if there is none, which reads as absent.
func (d *Document) set(path []jsonl.Value, value *node) bool {
	target := d.reach(path)
	if target == nil {
		return false
	}
	if value == nil {
		value = &node{opener: 'n'}
	}
	value.key = target.key
	*target = *value
	return true
}

func (d *Document) push(path []jsonl.Value, items Value, length jsonl.Value) bool {
	if items.Exists() && !items.open('[') {
		return false
	}
	target := d.reach(path)
	if target == nil || !d.change(target, '[') {
		return false
	}
	if length.Exists() && !target.resize(length.Int()) {
		return false
	}
	if items.Exists() {
		target.members = append(target.members, items.node.members...)
	}
	return true
}

// reach returns the node at a path, or nil. It makes what is missing on the
// way, so that a lost line does not take the later changes to its value with it.
func (d *Document) reach(path []jsonl.Value) *node {
	at := &d.root
	for _, step := range path {
		if step.IsString() {
			if !d.change(at, '{') {
				return nil
			}
			key := string(step.Word())
			if at.field(key) == nil {
				at.members = append(at.members, node{key: key, opener: 'n'})
			}
			at = at.field(key)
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
func (d *Document) change(n *node, opener byte) bool {
	if n.opener == 'n' {
		key := n.key
		*n = emptyContainer(opener)
		n.key = key
	}
	if !(Value{d, n}).open(opener) {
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
