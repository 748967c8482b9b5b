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
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"mcp-recover/internal/text"
)

const (
	maxLine     = 4 << 20
	tooLongLine = `{"jsonrpc":"2.0","id":%s,"error":{"code":-32600,"message":"the request is larger than the 4 MB limit"}}` + "\n"
)

// errCancelled marks the response to a cancelled call, which the client no longer expects.
var errCancelled = errors.New("cancelled by the client")

// pipes stand between the client and mcp-go's stdio server, which has no limit
// on a line, answers cancelled calls, and cancels every call when its input ends.
type pipes struct {
	in         *bufio.Reader
	unread     []byte // of the current line
	inputEnded atomic.Bool

	writing sync.Mutex
	out     io.Writer
}

// Read passes on the lines that are neither blank nor too long.
func (p *pipes) Read(buffer []byte) (int, error) {
	for len(p.unread) == 0 {
		line, tooLong, err := readLine(p.in)
		switch {
		case tooLong:
			_, _ = fmt.Fprintf(p, tooLongLine, leadingID(line))
		case len(bytes.TrimSpace(line)) > 0:
			p.unread = line
		case err != nil:
			p.inputEnded.Store(true)
			return 0, err
		}
	}
	size := copy(buffer, p.unread)
	p.unread = p.unread[size:]
	return size, nil
}

// readLine returns only the start of a line that is too long.
func readLine(in *bufio.Reader) (line []byte, tooLong bool, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var piece []byte
		piece, err = in.ReadSlice('\n')
		tooLong = tooLong || len(line)+len(piece) > maxLine
		if !tooLong {
			line = append(line, piece...)
		}
	}
	return line, tooLong, err
}

var idMember = text.Regexp(`^\{[^{]*?"id"\s*:\s*(-?[1-9]\d{0,17}|0|"[^"\\\x00-\x1f]{0,100}")\s*,`)

func leadingID(start []byte) json.RawMessage {
	if match := idMember().FindSubmatch(start[:min(len(start), 1024)]); match != nil {
		return match[1]
	}
	return json.RawMessage("null")
}

// Write takes one whole message. Quoted text cannot match what it looks for, since its quotes are escaped.
func (p *pipes) Write(message []byte) (int, error) {
	if bytes.Contains(message, []byte(`"message":"`+errCancelled.Error()+`"`)) {
		return len(message), nil
	}
	// The Go SDK's client fails on a request for roots that lacks the optional params.
	mended := bytes.Replace(message, []byte(`{"method":"roots/list"}`), []byte(`{"method":"roots/list","params":{}}`), 1)
	p.writing.Lock()
	defer p.writing.Unlock()
	_, err := p.out.Write(mended)
	return len(message), err
}

// outliveInput lets calls finish after the input has ended, as `echo request | mcp-recover` needs.
// They still stop when the client cancels them, or when serving ends.
func (p *pipes) outliveInput(serving context.Context) server.ToolHandlerMiddleware {
	return func(handle server.ToolHandlerFunc) server.ToolHandlerFunc {
		return func(requested context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			ctx, cancel := context.WithCancel(context.WithoutCancel(requested))
			defer cancel()
			defer context.AfterFunc(serving, cancel)()
			defer context.AfterFunc(requested, func() {
				if !p.inputEnded.Load() {
					cancel()
				}
			})()
			result, err := handle(ctx, request)
			if ctx.Err() != nil {
				return nil, errCancelled
			}
			return result, err
		}
	}
}
