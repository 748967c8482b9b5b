package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// testServer has two tools: sleep, which takes so many milliseconds, and roots, which asks for them.
func testServer() *server.MCPServer {
	s := server.NewMCPServer("test", "1", server.WithToolCapabilities(false))
	s.AddTool(mcp.NewTool("sleep"), func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		select {
		case <-ctx.Done():
			return mcp.NewToolResultText("stopped"), nil
		case <-time.After(time.Duration(request.GetInt("ms", 0)) * time.Millisecond):
			return mcp.NewToolResultText("slept"), nil
		}
	})
	s.AddTool(mcp.NewTool("roots"), func(ctx context.Context, _ mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		listed, err := s.RequestRoots(ctx, mcp.ListRootsRequest{})
		if err != nil {
			return mcp.NewToolResultText("none"), nil
		}
		return mcp.NewToolResultText(fmt.Sprint(len(listed.Roots), " roots")), nil
	})
	return s
}

func hello(revision string) string {
	return `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"` + revision + `","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
}

func ping(id string) string { return `{"jsonrpc":"2.0","id":` + id + `,"method":"ping"}` }

func sleep(id string, ms int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":"tools/call","params":{"name":"sleep","arguments":{"ms":%d},"_meta":{"progressToken":7}}}`, id, ms)
}

func cancel(id string) string {
	return `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + id + `}}`
}

func batch(members ...string) string { return "[" + strings.Join(members, ",") + "]" }

const (
	pause    = "(a second and a half)"
	askRoots = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"roots"}}`
	listen   = `{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},"_meta":{` +
		`"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`
)

// exchange sends the lines and closes the input. It returns the gist of each
// line that came back, and how long the server lived by a made-up clock.
func exchange(t *testing.T, lines ...string) (replies []string, lived time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		in, client := io.Pipe()
		go func() {
			for _, line := range lines {
				if line == pause {
					time.Sleep(1500 * time.Millisecond)
				} else {
					_, _ = io.WriteString(client, line+"\n")
				}
			}
			_ = client.Close()
		}()
		var out bytes.Buffer
		started := time.Now()
		if err := Serve(t.Context(), testServer(), in, &out); err != nil {
			t.Error(err)
		}
		lived = time.Since(started)
		synctest.Wait()
		for line := range bytes.Lines(out.Bytes()) {
			replies = append(replies, gist(t, line))
		}
	})
	return replies, lived
}

// gist is a message's method, or its id with its error code or its text.
func gist(t *testing.T, encoded []byte) string {
	var members []json.RawMessage
	if json.Unmarshal(encoded, &members) == nil {
		var gists []string
		for _, member := range members {
			gists = append(gists, gist(t, member))
		}
		return batch(gists...)
	}
	var m struct {
		ID     json.RawMessage
		Method string
		Error  struct{ Code int }
		Result struct{ Content []struct{ Text string } }
	}
	if err := json.Unmarshal(encoded, &m); err != nil {
		t.Fatalf("%s: %v", encoded, err)
	}
	switch {
	case m.Method != "":
		return m.Method
	case m.Error.Code != 0:
		return fmt.Sprintf("%s %d", m.ID, m.Error.Code)
	case len(m.Result.Content) > 0:
		return fmt.Sprintf("%s %s", m.ID, m.Result.Content[0].Text)
	}
	return string(m.ID) + " ok"
}

var exchanges = []struct {
	name  string
	lines []string
	want  string
	ms    time.Duration // until the server ends
}{
	{"a call outlives the input", []string{sleep("1", 900)}, "1 slept", 900},
	{"an id with escapes", []string{sleep(`"\u0061\/b"`, 5)}, `"a/b" slept`, 5},
	{"an id with a point", []string{sleep("1.0", 5)}, "1 slept", 5},
	{"a long id", []string{sleep("12345678901234567890123", 5)}, "12345678901234567890123 slept", 5},
	{"a repeated id", []string{sleep("1", 5), sleep("1", 9)}, "1 slept; 1 slept", 9},
	{"ids that are none", []string{sleep("null", 5), ping("{}"), ping("true")}, "null -32600; null -32600; null -32600", 0},
	{"junk", []string{"{no", "", "[1,", "7", `{"id":2}`, ping("3")}, "null -32700; null -32700; null -32600; 2 -32600; 3 ok", 0},
	{"a huge line", []string{`{"id":4,"x":"` + strings.Repeat("x", maxLine) + `"}`, ping("5")}, "4 -32600; 5 ok", 0},
	{"progress", []string{sleep("1", 2500)}, "notifications/progress; notifications/progress; 1 slept", 2500},
	{"a cancelled call", []string{sleep("1", 9000), pause, cancel("1.0"), pause, ping("2")}, "notifications/progress; 2 ok", 3000},
	{"cancelled at once", []string{sleep("1", 9000), cancel("1")}, "", 0},
	{"another id is cancelled", []string{sleep("1", 5), cancel(`"1"`), cancel("null")}, "1 slept", 5},
	{"cancelled after its answer", []string{sleep("1", 5), pause, cancel("1"), sleep("1", 5)}, "1 slept; 1 slept", 1505},
	{"a call that never ends", []string{strings.Replace(sleep("1", 99_000), "progressToken", "x", 1)}, "1 stopped", 30_000},
	{"a subscription", []string{listen}, "notifications/subscriptions/acknowledged; 1 ok", 0},
	{"a batch", []string{hello("2025-03-26"), batch(sleep("1", 5), "7", cancel("9"), ping("2"))}, `"hello" ok; [1 slept,null -32600,2 ok]`, 5},
	{"cancelled in a batch", []string{hello("2025-03-26"), batch(sleep("1", 900), ping("2")), cancel("1")}, `"hello" ok; [2 ok]`, 0},
	{"a batch of notifications", []string{hello("2025-03-26"), batch(cancel("1"))}, `"hello" ok`, 0},
	{"an empty batch", []string{hello("2025-03-26"), batch()}, `"hello" ok; null -32600`, 0},
	{"too long a batch", []string{hello("2025-03-26"), batch(slices.Repeat([]string{ping("1")}, 2*maxBatch)...)}, `"hello" ok; null -32600`, 0},
	{"a batch in a later revision", []string{hello("2025-06-18"), batch(ping("1")), ping("2")}, `"hello" ok; null -32600; 2 ok`, 0},
	{"roots", []string{askRoots, pause, `{"jsonrpc":"2.0","id":1,"result":{"roots":[{"uri":"file:///a"}]}}`}, "roots/list; 1 1 roots", 1500},
	{"roots refused", []string{askRoots, pause, `{"jsonrpc":"2.0","id":1,"error":{"code":-32601}}`, pause}, "roots/list; 1 none", 3000},
	{"roots never listed", []string{askRoots, pause}, "roots/list; 1 none", 1500},
	{"a response to nothing", []string{`{"jsonrpc":"2.0","id":8,"error":{"code":-1}}`}, "", 0},
}

func TestExchanges(t *testing.T) {
	for _, c := range exchanges {
		replies, lived := exchange(t, c.lines...)
		if got := strings.Join(replies, "; "); got != c.want || lived != c.ms*time.Millisecond {
			t.Errorf("%s: got %q after %v, want %q", c.name, got, lived, c.want)
		}
	}
}

func TestCallsRunFiveAtATime(t *testing.T) {
	replies, lived := exchange(t, slices.Repeat([]string{sleep("1", 10)}, 200)...)
	if len(replies) != 200 || lived != 400*time.Millisecond {
		t.Errorf("%d replies after %v", len(replies), lived)
	}
}

func TestAFailedWriteEndsTheServer(t *testing.T) {
	in, client := io.Pipe()
	defer func() { _ = client.Close() }()
	closed, out := io.Pipe()
	_ = closed.Close()
	go func() { _, _ = io.WriteString(client, ping("1")+"\n") }()
	if err := Serve(t.Context(), testServer(), in, out); !errors.Is(err, io.ErrClosedPipe) {
		t.Error(err)
	}
}

// FuzzServe checks that any input gets only JSON back, and that the server ends.
func FuzzServe(f *testing.F) {
	for _, c := range exchanges {
		if input := strings.Join(c.lines, "\n"); len(input) < 1000 {
			f.Add(input)
		}
	}
	f.Fuzz(func(t *testing.T, input string) {
		if _, lived := exchange(t, input); lived > drainLimit+2*time.Second {
			t.Errorf("it lived %v", lived)
		}
	})
}
