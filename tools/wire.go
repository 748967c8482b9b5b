package tools

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"mcp-recover/internal/lazy"
)

const (
	maxRequest = 4 << 20
	drainLimit = 30 * time.Second
)

// wire stands between the pipes and mcp-go, which has no cap on a line and
// cancels calls in flight as soon as its input ends.
type wire struct {
	in       *bufio.Reader
	line     []byte
	stopped  <-chan struct{}
	answered chan struct{}

	mu   sync.Mutex
	out  io.Writer
	open map[string]bool // ids of requests not yet answered
}

func newWire(ctx context.Context, in io.Reader, out io.Writer) *wire {
	return &wire{in: bufio.NewReaderSize(in, 64<<10), out: out, stopped: ctx.Done(), answered: make(chan struct{}, 1), open: map[string]bool{}}
}

type envelope struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
}

func (w *wire) Read(p []byte) (int, error) {
	for len(w.line) == 0 {
		line, oversized, err := w.nextLine()
		switch {
		case oversized:
			w.refuse(line)
		case len(bytes.TrimSpace(line)) > 0:
			w.admit(line)
		case err != nil:
			w.drain()
			return 0, err
		}
	}
	n := copy(p, w.line)
	w.line = w.line[n:]
	return n, nil
}

// nextLine returns only the start of an oversized line, and discards the rest.
func (w *wire) nextLine() (line []byte, oversized bool, err error) {
	for {
		piece, err := w.in.ReadSlice('\n')
		if oversized = oversized || len(line)+len(piece) > maxRequest; !oversized {
			line = append(line, piece...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, oversized, err
		}
	}
}

func (w *wire) admit(line []byte) {
	var request envelope
	if json.Unmarshal(line, &request) == nil && request.Method == "tools/call" && request.ID != nil {
		w.mu.Lock()
		w.open[string(request.ID)] = true
		w.mu.Unlock()
	}
	w.line = append(bytes.TrimRight(line, "\r\n"), '\n')
}

var leadingID = lazy.Regexp(`^[^{]*\{[^{]*?"id"\s*:\s*(-?\d{1,18}|"[\w-]{0,100}")`)

func (w *wire) refuse(start []byte) {
	id := []byte("null")
	if match := leadingID().FindSubmatch(start[:min(len(start), 1024)]); match != nil {
		id = match[1]
	}
	// A broken pipe shows in mcp-go's next write.
	_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32600,"message":"the request is larger than the 4 MB limit"}}`+"\n", id)
}

// drain waits for open calls, so that `echo request | mcp-recover` gets its answer.
func (w *wire) drain() {
	deadline := time.After(drainLimit)
	for {
		w.mu.Lock()
		waiting := len(w.open)
		w.mu.Unlock()
		if waiting == 0 {
			return
		}
		select {
		case <-w.answered:
		case <-w.stopped:
			return
		case <-deadline:
			return
		}
	}
}

// Write relies on mcp-go writing each message in one call.
func (w *wire) Write(p []byte) (int, error) {
	var reply envelope
	_ = json.Unmarshal(p, &reply)
	w.mu.Lock()
	defer w.mu.Unlock()
	n, err := w.out.Write(p)
	delete(w.open, string(reply.ID))
	select {
	case w.answered <- struct{}{}:
	default:
	}
	return n, err
}
