package jsonl

import (
	"context"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
)

// window is how many chunks may be read ahead of the one being visited.
const window = 4

// Damage counts what a scan could not use.
type Damage struct {
	Malformed int // lines that are not a JSON object, or where zeros stand for lost bytes
	TooLong   int // lines over 64 MB
	UnreadMB  int // between the ends of a file that is over the size limit
}

// Record is one line's object. It is valid only until the visit returns.
type Record struct {
	Value
	Offset int64 // of the line in the input

	line []byte
}

// Raw returns the record as it was written, at no cost.
func (r Record) Raw() []byte { return r.line }

// Scan visits each object in order until visit returns false. Lines are
// parsed on several cores, but visits never overlap. An unfinished last line
// is a record still being written, and is passed over. A whole record that
// follows a torn one on the same line is read.
func Scan(ctx context.Context, input io.Reader, visit func(Record) bool) (Damage, error) {
	s := &scanner{cutter: cutter{input: input, permit: make(chan struct{}, 1)}, free: make(chan *chunk, window), visit: visit}
	// Most transcripts are small, and are done before help would pay.
	more := true
	for more && s.offset < 8*chunkSize {
		more = s.step(ctx)
	}
	if more {
		var helpers sync.WaitGroup
		for range min(runtime.GOMAXPROCS(0), window) - 1 {
			helpers.Go(func() { s.work(ctx) })
		}
		s.work(ctx)
		helpers.Wait()
	}
	for range s.taken {
		spareChunks.Put(<-s.free)
	}
	if s.panicked != nil {
		panic(s.panicked)
	}
	return s.damage, s.err
}

// scanner's workers each read a chunk and parse it. Whoever completes the next
// chunk in order visits it and any that are ready behind it, so that no worker
// sleeps while there is reading to do.
type scanner struct {
	reading sync.Mutex
	cutter
	issued int
	taken  int // from spareChunks
	free   chan *chunk

	queueing sync.Mutex
	ready    [window]*chunk
	turn     int
	visiting bool

	stopped  atomic.Bool
	visit    func(Record) bool
	damage   Damage
	err      error
	panicked any
}

func (s *scanner) work(ctx context.Context) {
	for more := true; more; {
		more = s.step(ctx)
	}
}

func (s *scanner) step(ctx context.Context) (more bool) {
	s.reading.Lock()
	if s.drained || s.stopped.Load() {
		s.reading.Unlock()
		return false
	}
	c := s.freeChunk()
	s.next(ctx, c)
	ticket := s.issued
	s.issued++
	more = !s.drained
	s.reading.Unlock()
	c.parse()
	s.submit(ticket, c)
	return more && !s.stopped.Load()
}

// freeChunk waits while the whole window is in use.
func (s *scanner) freeChunk() *chunk {
	if len(s.free) > 0 || s.taken == window {
		return <-s.free
	}
	s.taken++
	c, _ := spareChunks.Get().(*chunk)
	return c
}

func (s *scanner) submit(ticket int, c *chunk) {
	s.queueing.Lock()
	defer s.queueing.Unlock()
	s.ready[ticket%window] = c
	for !s.visiting && s.ready[s.turn%window] != nil {
		c = s.ready[s.turn%window]
		s.ready[s.turn%window] = nil
		s.visiting = true
		s.queueing.Unlock()
		s.deliver(c)
		s.queueing.Lock()
		s.turn++
		s.visiting = false
		s.release(c)
		s.free <- c
	}
}

func (s *scanner) deliver(c *chunk) {
	defer func() {
		// A panic in a helper would end the process, so Scan raises it again in its caller.
		if cause := recover(); cause != nil {
			s.panicked = cause
			s.stopped.Store(true)
		}
	}()
	if s.stopped.Load() {
		return
	}
	s.damage.Malformed += c.damage.Malformed
	s.damage.TooLong += c.damage.TooLong
	s.err = c.err
	for _, record := range c.records {
		if !s.visit(record) {
			s.stopped.Store(true)
			return
		}
	}
}
