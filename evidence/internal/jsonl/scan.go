package jsonl

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
)

const (
	maxLine   = 64 << 20
	chunkSize = 256 << 10 // small enough to be indexed while still in the CPU's cache
)

// Damage counts what a scan could not use.
type Damage struct {
	Malformed int // lines that are not a JSON object
	TooLong   int // lines over 64 MB
}

// Record is one line's object. It is valid only until the visit returns.
type Record struct {
	Value
	Offset int64 // of the line in the input
}

// chunk is a run of whole lines.
type chunk struct {
	document
	offset  int64
	records []Record
	damage  Damage
	err     error
}

var chunks = sync.Pool{New: func() any { return &chunk{document: document{text: make([]byte, 0, chunkSize)}} }}

// Scan visits each object in order until visit returns false. Lines are
// indexed on several cores, but visits never overlap. An unfinished last line
// is a record still being written, and is passed over.
func Scan(ctx context.Context, input io.Reader, visit func(Record) bool) (Damage, error) {
	s := &scanner{input: input, visit: visit}
	s.turnChanged.L = &s.visiting
	// Most transcripts are small: help is called only once a second chunk is due.
	if s.step(ctx) {
		var helpers sync.WaitGroup
		for range min(runtime.GOMAXPROCS(0), 4) - 1 {
			helpers.Go(func() { s.work(ctx) })
		}
		s.work(ctx)
		helpers.Wait()
	}
	if s.panicked != nil {
		panic(s.panicked)
	}
	return s.damage, s.err
}

// scanner's workers each read a chunk, index it, and wait their turn to visit it.
type scanner struct {
	reading sync.Mutex
	input   io.Reader
	carry   []byte // the start of a line that the last chunk cut
	offset  int64
	issued  int
	drained bool

	visiting    sync.Mutex
	turnChanged sync.Cond
	turn        int
	visit       func(Record) bool
	stopped     bool
	damage      Damage
	err         error
	panicked    any
}

func (s *scanner) work(ctx context.Context) {
	for more := true; more; {
		more = s.step(ctx)
	}
}

func (s *scanner) step(ctx context.Context) (more bool) {
	c, _ := chunks.Get().(*chunk)
	s.reading.Lock()
	if s.drained {
		s.reading.Unlock()
		chunks.Put(c)
		return false
	}
	ticket := s.issued
	s.issued++
	s.fill(ctx, c)
	last := s.drained
	if oversized := cap(c.text) > 16*chunkSize; oversized {
		// Holding back the other workers keeps one huge line in memory at a time.
		defer s.reading.Unlock()
	} else {
		s.reading.Unlock()
		defer chunks.Put(c)
	}
	c.indexLines()
	return s.deliver(ticket, c) && !last
}

// fill reads until the chunk ends in a whole line.
func (s *scanner) fill(ctx context.Context, c *chunk) {
	c.text, c.offset, c.damage, c.err = append(c.text[:0], s.carry...), s.offset, Damage{}, nil
	for skipping := false; ; {
		if len(c.text) == cap(c.text) {
			c.text = append(make([]byte, 0, min(4*cap(c.text), maxLine)), c.text...)
		}
		from := len(c.text)
		n, err := readFull(ctx, s.input, c.text[from:min(cap(c.text), from+chunkSize)])
		c.text = c.text[:from+n]
		if skipping {
			_, rest, ended := bytes.Cut(c.text, []byte("\n"))
			c.offset += int64(len(c.text) - len(rest))
			c.text, skipping = append(c.text[:0], rest...), !ended
		}
		if err != nil {
			if s.drained = true; !errors.Is(err, io.EOF) {
				c.err = err
			}
			return
		}
		if end := bytes.LastIndexByte(c.text[from:], '\n'); end >= 0 {
			end += from + 1
			s.carry, s.offset, c.text = append(s.carry[:0], c.text[end:]...), c.offset+int64(end), c.text[:end]
			return
		}
		if len(c.text) >= maxLine {
			c.damage.TooLong++
			c.offset += int64(len(c.text))
			c.text, skipping = c.text[:0], true
		}
	}
}

// readFull differs from io.ReadFull in keeping a decompressor's unexpected EOF apart from a plain end.
func readFull(ctx context.Context, input io.Reader, buffer []byte) (n int, err error) {
	for err = ctx.Err(); n < len(buffer) && err == nil; {
		var read int
		read, err = input.Read(buffer[n:])
		n += read
	}
	return n, err
}

func (c *chunk) indexLines() {
	c.nodes, c.records = c.nodes[:0], c.records[:0]
	for start, end := 0, 0; start < len(c.text); start = end + 1 {
		length := bytes.IndexByte(c.text[start:], '\n')
		if end = start + length; length < 0 {
			end = len(c.text)
		}
		// A crash can leave NUL bytes before the next record, and an editor a BOM.
		from := start
		if c.text[start] != '{' {
			from = end - len(bytes.TrimLeft(c.text[start:end], "\x00\uFEFF \t\r"))
		}
		root := uint32(len(c.nodes))
		switch {
		case from < end && c.text[from] == '{' && c.index(from, end):
			c.records = append(c.records, Record{Value{&c.document, root}, c.offset + int64(start)})
		case length >= 0 && len(bytes.TrimSpace(c.text[start:end])) > 0:
			c.damage.Malformed++
		}
	}
}

func (s *scanner) deliver(ticket int, c *chunk) (more bool) {
	s.visiting.Lock()
	for s.turn != ticket {
		s.turnChanged.Wait()
	}
	defer func() {
		// A panic in a helper would end the process, so Scan raises it again in its caller.
		if cause := recover(); cause != nil {
			s.panicked, s.stopped = cause, true
		}
		s.turn++
		s.visiting.Unlock()
		s.turnChanged.Broadcast()
	}()
	if s.stopped {
		return false
	}
	s.damage.Malformed += c.damage.Malformed
	s.damage.TooLong += c.damage.TooLong
	s.err = c.err
	for _, record := range c.records {
		if !s.visit(record) {
			s.stopped = true
			return false
		}
	}
	return true
}
