package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"
	"sync"
	"time"

	"mcp-recover/internal/files"
)

const (
	firstTail    = 8 << 10
	maxTail      = 8 << 20
	maxFirstLine = 16 << 20
)

// Edges is a transcript that is open for a look at its start and its end,
// which is all that a listing needs. What it returns is valid until Close.
type Edges struct {
	file       *os.File
	info       fs.FileInfo
	wanted     int // bytes of the start
	start, end []byte
	parser     Parser
}

var spareEdges = sync.Pool{New: func() any { return &Edges{} }}

// OpenEdges opens a regular file, and reads up to size bytes of its start.
func OpenEdges(path string, size int) (*Edges, error) {
	file, info, err := files.OpenRegular(path)
	if err != nil {
		return nil, err
	}
	e, _ := spareEdges.Get().(*Edges)
	e.file = file
	e.info = info
	e.wanted = size
	size = int(min(int64(size), info.Size()))
	e.start = slices.Grow(e.start[:0], size)[:size]
	n, err := file.ReadAt(e.start, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		e.Close()
		return nil, err
	}
	e.start = e.start[:n]
	return e, nil
}

// Close closes the file.
func (e *Edges) Close() {
	_ = e.file.Close() // nothing was written
	spareEdges.Put(e)
}

// Start returns up to size bytes from the start of a transcript, decompressed.
func Start(path string, size int) ([]byte, error) {
	e, err := OpenEdges(path, size)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	return bytes.Clone(e.Start()), nil
}

// Start returns the start of the transcript, decompressed. Damage is reported when the file is scanned.
func (e *Edges) Start() []byte {
	if !e.isCompressed() {
		return e.start
	}
	decoder, err := newDecoder(io.NewSectionReader(e.file, 0, e.info.Size()))
	if err != nil {
		return nil
	}
	defer decoder.Close()
	start, _ := io.ReadAll(io.LimitReader(decoder, int64(e.wanted)))
	return start
}

func (e *Edges) isCompressed() bool { return bytes.HasPrefix(e.start, zstdMagic) }

// FileTime returns the file's own time, for a transcript whose records have none.
func (e *Edges) FileTime() time.Time { return e.info.ModTime() }

// Forward yields the first records, each valid until the next, and an absent
// value for a damaged line. Unlike Scan, it parses no more than is asked for.
func (e *Edges) Forward() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		size := int64(len(e.start))
		input := io.MultiReader(bytes.NewReader(e.start), io.NewSectionReader(e.file, size, e.info.Size()-size))
		if e.isCompressed() {
			decoder, err := newDecoder(input)
			if err != nil {
				return
			}
			defer decoder.Close()
			input = decoder
		}
		lines := bufio.NewScanner(input)
		e.end = slices.Grow(e.end[:0], firstTail)
		lines.Buffer(e.end, maxFirstLine)
		lines.Split(droppingLongLines())
		for lines.Scan() {
			line := bytes.TrimLeft(lines.Bytes(), beforeRecord)
			if record, _ := e.parser.Parse(line); len(line) > 0 && !yield(record) {
				return
			}
		}
	}
}

// droppingLongLines splits at line ends. Of a line that fills the buffer only the
// end is kept, which reads as damage. It gives up on a file that is one huge line.
func droppingLongLines() bufio.SplitFunc {
	dropped := 0
	return func(data []byte, atEOF bool) (advance int, line []byte, err error) {
		advance, line, err = bufio.ScanLines(data, atEOF)
		if advance == 0 && len(data) >= maxFirstLine && dropped < maxLine {
			dropped += len(data)
			return len(data), nil, nil
		}
		return advance, line, err
	}
}

// Backward yields the records from the last one up, each valid until the next.
// It reads more only as they are asked for, and no further than 8 MB from the
// end. It passes over damaged lines, and yields nothing of a compressed file.
func (e *Edges) Backward() iter.Seq[Value] { return e.BackwardWith("", maxTail) }

// BackwardWith is Backward for the records whose text holds a marker, within reach bytes of the end.
func (e *Edges) BackwardWith(marker string, reach int64) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if e.isCompressed() {
			return
		}
		size := e.info.Size()
		unread := size // the lines before this offset are still to come
		for span := int64(firstTail); unread > 0 && size-unread+span <= reach; span *= 2 {
			from := max(unread-span, 0)
			e.end = slices.Grow(e.end[:0], int(unread-from))[:unread-from]
			if _, err := e.file.ReadAt(e.end, from); err != nil {
				return
			}
			first := 0
			if from > 0 { // the first line may begin earlier
				cut, _, _ := bytes.Cut(e.end, []byte("\n"))
				first = min(len(cut)+1, len(e.end))
			}
			if !e.yieldBackward(e.end[first:], []byte(marker), yield) {
				return
			}
			unread = from + int64(first)
		}
	}
}

func (e *Edges) yieldBackward(lines, marker []byte, yield func(Value) bool) (more bool) {
	if !bytes.Contains(lines, marker) {
		return true
	}
	for _, line := range slices.Backward(slices.Collect(bytes.Lines(lines))) {
		if bytes.Contains(line, marker) {
			record, _ := e.parser.Parse(bytes.TrimLeft(line, beforeRecord))
			if record.IsObject() && !yield(record) {
				return false
			}
		}
	}
	return true
}
