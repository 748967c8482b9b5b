package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

const (
	batchRevision = "2025-03-26" // the only revision of MCP that has batches
	maxBatch      = 1000
)

// takeBatch answers an array of messages with one array of their responses.
func (c *connection) takeBatch(ctx context.Context, text []byte) {
	members, refusal := c.splitBatch(text)
	if refusal != nil {
		c.out.send(refusal)
		return
	}
	responses := make([][]byte, len(members))
	var working sync.WaitGroup
	for i, member := range members {
		response, answer := c.take(ctx, member)
		responses[i] = response
		if answer != nil {
			working.Go(func() { responses[i] = answer() })
		}
	}
	c.unanswered.Go(func() {
		working.Wait()
		responses = slices.DeleteFunc(responses, func(response []byte) bool { return response == nil })
		if len(responses) > 0 {
			c.out.send(fmt.Appendf(nil, "[%s]", bytes.Join(responses, []byte(","))))
		}
	})
}

// splitBatch returns a batch's messages, or the one error response that answers all of it.
func (c *connection) splitBatch(text []byte) (members []json.RawMessage, refusal []byte) {
	// Decoding into an array drops what does not fit, so two million members cost no memory.
	var slots [maxBatch + 1]json.RawMessage
	if json.Unmarshal(text, &slots) != nil {
		return nil, failure(nil, mcp.PARSE_ERROR, "the line is not JSON")
	}
	if c.session.ProtocolVersion() != batchRevision {
		return nil, failure(nil, mcp.INVALID_REQUEST, "only protocol revision "+batchRevision+" has batches; send one message a line")
	}
	members = slices.DeleteFunc(slots[:], func(slot json.RawMessage) bool { return slot == nil })
	if len(members) == 0 || len(members) > maxBatch {
		return nil, failure(nil, mcp.INVALID_REQUEST, fmt.Sprintf("a batch holds 1 to %d messages", maxBatch))
	}
	return members, nil
}
