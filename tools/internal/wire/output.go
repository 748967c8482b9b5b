package wire

import (
	"encoding/json"
	"io"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

// output writes whole lines, from any goroutine.
type output struct {
	to        io.Writer
	onFailure func()

	mu  sync.Mutex
	err error
}

// send writes one encoded message. It does nothing for nil, or once a write has failed.
func (o *output) send(encoded []byte) {
	if encoded == nil {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil {
		return
	}
	_, o.err = o.to.Write(append(encoded, '\n'))
	if o.err != nil {
		o.onFailure()
	}
}

func (o *output) failure() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.err
}

// encode returns nil for a message that JSON cannot hold.
func encode(message mcp.JSONRPCMessage) []byte {
	encoded, _ := json.Marshal(message)
	return encoded
}

// failure is an encoded error response. A nil id is sent as null.
func failure(id json.RawMessage, code int, text string) []byte {
	return encode(struct {
		Version string                  `json:"jsonrpc"`
		ID      json.RawMessage         `json:"id"`
		Error   mcp.JSONRPCErrorDetails `json:"error"`
	}{mcp.JSONRPC_VERSION, id, mcp.JSONRPCErrorDetails{Code: code, Message: text}})
}
