package tools

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/rs/zerolog"

	"mcp-recover/internal/fixture"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

const greeting = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}` + "\n"

func callLine(id int, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"recover_session","arguments":%s}}`+"\n", id, arguments)
}

// converse returns the server's messages by id. It waits for the answer to the
// greeting, sends the rest and ends the input at once, as `echo request | mcp-recover` does.
func converse(w *fixture.World, service *Service, greeting, rest string) map[string]string {
	in, client := io.Pipe()
	answers, out := io.Pipe()
	go func() { _ = out.CloseWithError(service.Serve(w.Context(), "test", in, out)) }()
	_, err := io.WriteString(client, greeting)
	w.Must(err)
	reader := bufio.NewReader(answers)
	first, err := reader.ReadString('\n')
	w.Must(err)
	go func() {
		_, err := io.WriteString(client, rest)
		_ = client.CloseWithError(err)
	}()
	others, err := io.ReadAll(reader)
	w.Must(err)
	replies := map[string]string{}
	for line := range strings.Lines(first + string(others)) {
		var reply struct{ ID json.RawMessage }
		w.Must(json.Unmarshal([]byte(line), &reply))
		replies[string(reply.ID)] = line
	}
	return replies
}

func TestABadRequestCostsThatRequestOnly(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("s1")
	replies := converse(w, &Service{Env: w.Env()}, greeting, "{not json\n\n"+
		callLine(1, `{"query":"`+strings.Repeat("x", 4<<20)+`"}`)+
		callLine(2, `{"max_tokens":"many"}`)+
		callLine(3, `{"sesion_id":"s1"}`)+
		callLine(4, `{"query":`+strings.Repeat("[", 2000)+strings.Repeat("]", 2000)+`}`)+
		callLine(5, `{"query":null,"max_tokens":2000.0,"wait_for_previous":false}`))
	wantWithin(t, "the reply to junk", replies["null"], "-32700")
	wantWithin(t, "the reply to a huge request", replies["1"], "4 MB limit")
	wantWithin(t, "the reply to a wrong type", replies["2"], "max_tokens: want a whole number")
	wantWithin(t, "the reply to a wrong name", replies["3"], "the arguments are intent, ")
	wantWithin(t, "the reply to deep nesting", replies["4"], `"isError":true`)
	wantWithin(t, "the last reply", replies["5"], `"session_id":"s1"`)
}

func TestAPanicIsAToolErrorAndLogsNoText(t *testing.T) {
	var log bytes.Buffer
	broken := RecoverSession
	broken.run = func(context.Context, *call, schemas.RecoverArgs) (*schemas.Recovery, error) { panic("recovered text") }
	tool := broken.serve(&Service{Workspace: t.TempDir(), Log: zerolog.New(&log)})
	reply, err := tool.Handler(t.Context(), mcp.CallToolRequest{})
	if err != nil || !reply.IsError || strings.Contains(log.String(), "recovered text") || !strings.Contains(log.String(), "call failed") {
		t.Errorf("reply %+v, error %v, log %s", reply, err, &log)
	}
}

func TestACancelledCallEndsWithoutAnAnswer(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("s1")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if result, err := RecoverSession.Call(ctx, &Service{Env: w.Env()}, takeOver); err == nil {
		t.Errorf("got %s", render.JSON(result))
	}
}

func TestWhatAModelIsToldStaysSmall(t *testing.T) {
	total := 0
	for _, tool := range (&Service{}).tools() {
		var schema bytes.Buffer
		if err := json.Compact(&schema, tool.Tool.RawInputSchema); err != nil {
			t.Fatal(tool.Tool.Name, err)
		}
		total += render.Tokens([]byte(tool.Tool.Name + " " + tool.Tool.Description + " " + schema.String()))
	}
	if t.Logf("%d tokens", total); total >= 2500 {
		t.Error("names, descriptions and input schemas must stay under 2,500 tokens")
	}
	for _, tool := range []string{"recover_session", "resume_context"} {
		wantWithin(t, "the first 250 characters of the instructions", instructions[:250], tool)
	}
}
