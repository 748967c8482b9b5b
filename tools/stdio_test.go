package tools

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func TestACancelledCallIsStoppedAndNotAnswered(t *testing.T) {
	in, client := io.Pipe()
	var out strings.Builder
	stdio := &pipes{in: bufio.NewReader(in), out: &out}
	mcpServer := server.NewMCPServer("test", "1", server.WithToolHandlerMiddleware(stdio.outliveInput(t.Context())))
	mcpServer.AddTool(mcp.NewTool("recover_session"), func(ctx context.Context, _ mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		_, _ = io.WriteString(client, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`+"\n")
		<-ctx.Done()
		return mcp.NewToolResultText("stopped"), client.Close()
	})
	go func() { _, _ = io.WriteString(client, callLine(1, "{}")) }()
	if err := server.NewStdioServer(mcpServer).Listen(t.Context(), stdio, stdio); err != nil || out.Len() > 0 {
		t.Errorf("error %v, output %s", err, &out)
	}
}

// FuzzServe checks that any input gets only JSON back, and that the server ends.
func FuzzServe(f *testing.F) {
	for _, seed := range []string{greeting, "{no\n\n7\n", `[{"id":1}]`, `{"jsonrpc":"2.0","id":{},"method":"ping"}`, callLine(1, "7")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		var out strings.Builder
		if err := newDesk(t).Serve(t.Context(), "test", strings.NewReader(input), &out); err != nil {
			t.Error(err)
		}
		for line := range strings.Lines(out.String()) {
			if !json.Valid([]byte(line)) {
				t.Errorf("got %q", line)
			}
		}
	})
}
