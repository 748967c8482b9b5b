// Package wire carries MCP over a pair of pipes, one JSON-RPC message a line.
//
// It stands in for mcp-go's stdio server, which has no cap on a line, takes no
// batches, answers cancelled requests, and cancels calls in flight as soon as
// its input ends. What a message means is still left to mcp-go.
package wire

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const (
	maxRunningCalls = 5
	drainLimit      = 30 * time.Second // how long open calls may go on after the input has ended
)

// connection is the state of one conversation with a client.
type connection struct {
	server  *server.MCPServer
	session *server.InProcessSession
	out     *output
	roots   *rootsAsker

	open       openRequests
	unanswered sync.WaitGroup
	flushing   sync.Mutex    // held while notifications are on their way out
	callSlots  chan struct{} // holds one value for each tool call that is running
}

// Serve answers the requests on in until it ends or ctx is cancelled. Requests
// that are open when in ends still get their answers, as `echo request | server` needs.
// mcpServer must offer nothing to subscribe to: notifications are sent only just before a response.
func Serve(ctx context.Context, mcpServer *server.MCPServer, in io.Reader, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	c := &connection{server: mcpServer, out: &output{to: out, onFailure: stop}, callSlots: make(chan struct{}, maxRunningCalls)}
	c.roots = newRootsAsker(c.out)
	// For a session without an id, mcp-go serves a repeated request id like any other.
	c.session = server.NewInProcessSessionWithHandlers("", nil, nil, c.roots)
	ctx = mcpServer.WithContext(ctx, c.session)

	readErr := c.readAll(ctx, in)
	c.roots.giveUp()
	defer time.AfterFunc(drainLimit, stop).Stop()
	c.unanswered.Wait()
	return errors.Join(readErr, c.out.failure())
}

// readAll returns nil when the input ends or ctx is cancelled.
func (c *connection) readAll(ctx context.Context, in io.Reader) error {
	lines := readLines(ctx, in)
	for {
		select {
		case <-ctx.Done():
			return nil
		case next := <-lines:
			if errors.Is(next.err, io.EOF) {
				return nil
			}
			if next.err != nil {
				return next.err
			}
			c.takeLine(ctx, next)
		}
	}
}

func (c *connection) takeLine(ctx context.Context, next line) {
	switch {
	case next.oversized:
		c.out.send(failure(leadingID(next.text), mcp.INVALID_REQUEST, "the request is larger than the 4 MB limit"))
	case next.text[0] == '[':
		c.takeBatch(ctx, next.text)
	default:
		response, answer := c.take(ctx, next.text)
		c.out.send(response)
		if answer != nil {
			c.unanswered.Go(func() { c.out.send(answer()) })
		}
	}
}

// flushNotifications sends what mcp-go has queued, such as the acknowledgement of a subscription.
func (c *connection) flushNotifications() {
	c.flushing.Lock()
	defer c.flushing.Unlock()
	for queue := c.session.ClientNotifications(); len(queue) > 0; {
		c.out.send(encode(<-queue))
	}
}
