package jsonl

import (
	"bytes"
	"iter"
	"slices"
	"sync"
	"time"
)

const (
	firstTail = 8 << 10
	maxTail   = 8 << 20
)

// Edges is a transcript that is open for a look at its start and its end,
// which is all that a listing needs. What it returns is valid until Close.
type Edges struct {
	path       string
	file       rawFile
	start, end []byte
	last       document
}

var spareEdges = sync.Pool{New: func() any { return &Edges{} }}

// OpenEdges opens a regular file, and reads up to size bytes of its start.
func OpenEdges(path string, size int) (*Edges, error) {
	file, err := openRaw(path)
	if err != nil {
		return nil, err
	}
	e, _ := spareEdges.Get().(*Edges)
	e.path = path
	e.file = file
	e.start = slices.Grow(e.start[:0], size)[:size]
	n, err := file.readAt(e.start, 0)
	if err != nil {
		e.Close()
		return nil, err
	}
	e.start = e.start[:n]
	return e, nil
}

// Close closes the file.
func (e *Edges) Close() {
	e.file.close()
	spareEdges.Put(e)
}

// Start returns the start of the transcript, decompressed.
func (e *Edges) Start() []byte {
	if !e.isCompressed() {
		return e.start
	}
	start, _ := Start(e.path, cap(e.start)) // damage is reported when the file is read
	return start
}

func (e *Edges) isCompressed() bool { return bytes.HasPrefix(e.start, zstdMagic) }

// FileTime returns the file's own time, for a transcript whose records have none.
func (e *Edges) FileTime() time.Time {
	_, modified := e.file.stat()
	return modified
}

// Backward yields the records from the last one up, each valid until the next.
// It reads more only as they are asked for, and no further than 8 MB from the
// end. It passes over damaged lines, and yields nothing of a compressed file.
func (e *Edges) Backward() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if e.isCompressed() {
			return
		}
		size, _ := e.file.stat()
		unread := size // the lines before this offset are still to come
		for span := int64(firstTail); unread > 0 && size-unread+span <= maxTail; span *= 2 {
			from := max(unread-span, 0)
			e.end = slices.Grow(e.end[:0], int(unread-from))[:unread-from]
			if n, err := e.file.readAt(e.end, from); err != nil || n < len(e.end) {
				return
			}
			for rest := e.end; len(rest) > 0; {
				start := bytes.LastIndexByte(rest[:len(rest)-1], '\n') + 1
				if start == 0 && from > 0 {
					break // the line may begin earlier
				}
				if e.index(rest[start:]) && !yield(Value{doc: &e.last}) {
					return
				}
				rest = rest[:start]
				unread = from + int64(start)
			}
		}
	}
}

func (e *Edges) index(line []byte) bool {
	e.last.text = bytes.TrimLeft(line, beforeRecord)
	e.last.nodes = e.last.nodes[:0]
	return bytes.HasPrefix(e.last.text, []byte("{")) && e.last.index(0, len(e.last.text))
}
