package wire

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/mark3labs/mcp-go/mcp"
)

// message is as much of a request, notification or response as routing needs.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method mcp.MCPMethod   `json:"method"`
	Params routing         `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  json.RawMessage `json:"error"`
}

// routing holds the parameters that concern the transport.
type routing struct {
	RequestID json.RawMessage `json:"requestId"` // of a cancellation
	Meta      struct {
		ProgressToken json.RawMessage `json:"progressToken"`
	} `json:"_meta"`
}

// work answers a request. It returns the encoded response, or nil if there is to be none.
type work func() []byte

// take deals with one message. It returns a response that is ready, or work
// that must be run once, or neither.
func (c *connection) take(ctx context.Context, text []byte) ([]byte, work) {
	var m message
	// A member of the wrong type is left empty here, for mcp-go to complain of.
	if _, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &m)); broken {
		return failure(nil, mcp.PARSE_ERROR, "the line is not JSON"), nil
	}
	key, validID := idKey(m.ID)
	switch {
	case m.Method == "" && (m.Result != nil || m.Error != nil):
		c.roots.deliver(key, m.Result)
		return nil, nil
	case m.ID != nil && !validID:
		return failure(nil, mcp.INVALID_REQUEST, "a request's id must be a string or a number"), nil
	case m.Method == "":
		return failure(m.ID, mcp.INVALID_REQUEST, "a request must be an object with a method"), nil
	case m.ID == nil:
		c.takeNotification(m)
		return nil, nil
	case m.Method == mcp.MethodInitialize:
		// The requests behind it must find the client's name and revision on record.
		return c.handle(ctx, m, text), nil
	}
	return nil, c.takeRequest(ctx, key, m, text)
}

// takeNotification acts on a cancellation. The server needs no other notification.
func (c *connection) takeNotification(m message) {
	if key, ok := idKey(m.Params.RequestID); ok && m.Method == mcp.MethodNotificationCancelled {
		c.open.cancel(key)
	}
}

func (c *connection) takeRequest(ctx context.Context, key string, m message, text []byte) work {
	ctx, finish := c.open.add(ctx, key)
	return func() []byte {
		defer finish()
		if m.Method == mcp.MethodToolsCall {
			defer reportProgress(ctx, c.out, m.Params.Meta.ProgressToken)()
			c.callSlots <- struct{}{}
			defer func() { <-c.callSlots }()
		}
		if cancelledByClient(ctx) {
			return nil
		}
		response := c.handle(ctx, m, text)
		if cancelledByClient(ctx) {
			return nil
		}
		return response
	}
}

// handle has mcp-go answer a request.
func (c *connection) handle(ctx context.Context, m message, text []byte) (response []byte) {
	defer func() {
		if recover() != nil {
			response = failure(m.ID, mcp.INTERNAL_ERROR, "internal error")
		}
	}()
	reply := c.server.HandleMessage(ctx, text)
	c.flushNotifications()
	if reply == nil {
		return failure(m.ID, mcp.INVALID_REQUEST, "a request cannot have a result")
	}
	return withRootsParams(encode(reply))
}

// idKey gives equal ids one spelling: 1.0 is 1, and "\u0061" is "a". Null is no id in MCP.
func idKey(raw json.RawMessage) (key string, ok bool) {
	var id mcp.RequestId
	if json.Unmarshal(raw, &id) != nil || id.IsNil() {
		return "", false
	}
	return id.String(), true
}
