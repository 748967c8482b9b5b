package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

var errNoRoots = errors.New("the client did not list its roots")

// rootsAsker sends roots/list, the only request that the server makes, and waits for the response.
type rootsAsker struct {
	out        *output
	inputEnded chan struct{}

	mu      sync.Mutex
	lastID  int64
	waiting map[string]chan json.RawMessage // by the request's idKey
}

func newRootsAsker(out *output) *rootsAsker {
	return &rootsAsker{out: out, inputEnded: make(chan struct{}), waiting: map[string]chan json.RawMessage{}}
}

// ListRoots implements server.RootsHandler. The caller sets the time limit.
func (r *rootsAsker) ListRoots(ctx context.Context, _ mcp.ListRootsRequest) (*mcp.ListRootsResult, error) {
	response := make(chan json.RawMessage, 1)
	r.mu.Lock()
	r.lastID++
	id := r.lastID
	key := mcp.NewRequestId(id).String()
	r.waiting[key] = response
	r.mu.Unlock()
	defer r.deliver(key, nil)

	r.out.send(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":"roots/list"}`, id))
	var result json.RawMessage
	select {
	case <-ctx.Done():
	case result = <-response:
	case <-r.inputEnded:
		if len(response) > 0 { // it was among the last lines
			result = <-response
		}
	}
	var roots mcp.ListRootsResult
	if json.Unmarshal(result, &roots) != nil {
		return nil, errNoRoots
	}
	return &roots, nil
}

// deliver ends the wait for a response, whose result is nil if it is an error. A late one is dropped.
func (r *rootsAsker) deliver(key string, result json.RawMessage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if response, ok := r.waiting[key]; ok {
		response <- result
		delete(r.waiting, key)
	}
}

// giveUp ends every wait, now and later, since no response can come.
func (r *rootsAsker) giveUp() { close(r.inputEnded) }

// withRootsParams gives a roots/list request inside a result the optional empty
// params, without which the Go SDK's client fails. No quoted text can match, as its quotes are escaped.
func withRootsParams(response []byte) []byte {
	return bytes.Replace(response, []byte(`{"method":"roots/list"}`), []byte(`{"method":"roots/list","params":{}}`), 1)
}
