package jsonl

import (
	"context"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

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
// parsed on two cores, but visits never overlap. An unfinished last line
// is a record still being written, and is passed over. A whole record that
// follows a torn one on the same line is read.
func Scan(ctx context.Context, input io.Reader, visit func(Record) bool) (Damage, error) {
	return scan(ctx, input, nil, visit)
}

func scan(ctx context.Context, input io.Reader, preview func(Value), visit func(Record) bool) (Damage, error) {
	s := &scanner{cutter: cutter{input: input}, preview: preview, visit: visit}
	var helper sync.WaitGroup
	// Most transcripts are small, and are done before help would pay.
	const bytesAlone = 1 << 20
	s.workWhile(ctx, func() bool { return s.offset < bytesAlone })
	if !s.drained && !s.stopped.Load() && runtime.GOMAXPROCS(0) > 1 {
		helper.Go(func() { s.workWhile(ctx, s.helpPays) })
	}
	s.workWhile(ctx, func() bool { return true })
	helper.Wait()
	if s.panicked != nil {
		panic(s.panicked)
	}
	return s.damage, s.err
}

// scanner's two workers take turns: one reads and parses a chunk while the other visits its own.
// No chunk changes cores, since fetching its values from another's cache can cost more than parsing them.
type scanner struct {
	reading sync.Mutex
	cutter
	issued int64

	visited  atomic.Int64 // chunks
	stalls   atomic.Int64 // waits that outlasted the polling
	stopped  atomic.Bool
	preview  func(Value)
	visit    func(Record) bool
	damage   Damage
	err      error
	panicked any
}

func (s *scanner) workWhile(ctx context.Context, goesOn func() bool) {
	c, _ := spareChunks.Get().(*chunk)
	defer spareChunks.Put(c)
	for goesOn() {
		s.await(s.reading.TryLock)
		if s.drained || s.stopped.Load() {
			s.reading.Unlock()
			return
		}
		s.fill(ctx, c)
		turn := s.issued
		s.issued++
		isHuge := cap(c.text) > hugeLine
		if !isHuge { // only one huge line is in memory at a time
			s.reading.Unlock()
		}
		c.parse()
		s.deliver(c, turn)
		s.visited.Add(1)
		if isHuge {
			*c = chunk{}
			s.reading.Unlock()
		}
	}
}

// await polls, because the other worker is usually done sooner than a sleeping core could be woken.
func (s *scanner) await(isDone func() bool) {
	const pollsPerYield, longestPoll = 2000, 500 * time.Microsecond
	for start := time.Now(); time.Since(start) < longestPoll; runtime.Gosched() {
		for range pollsPerYield {
			if isDone() {
				return
			}
		}
	}
	s.stalls.Add(1)
	for !isDone() {
		time.Sleep(longestPoll / 5)
	}
}

// helpPays turns false on a busy machine, where each worker keeps waiting for the other to be given a core.
func (s *scanner) helpPays() bool {
	const stallsAtStart, chunksPerStall = 8, 16
	return s.stalls.Load() <= stallsAtStart+s.visited.Load()/chunksPerStall
}

// deliver visits a chunk once its turn has come, and previews it until then.
func (s *scanner) deliver(c *chunk, turn int64) {
	isDue := func() bool { return s.visited.Load() == turn }
	defer func() {
		// A panic in the helper would end the process, so Scan raises it again in its caller.
		if cause := recover(); cause != nil {
			s.await(isDue)
			s.panicked = cause
			s.stopped.Store(true)
		}
	}()
	for i := 0; s.preview != nil && i < len(c.records) && !isDue(); i++ {
		s.preview(c.records[i].Value)
	}
	s.await(isDue)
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
