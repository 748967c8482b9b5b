package tools

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"mcp-recover/schemas"
)

func TestAClientIsRecognisedByWholeWords(t *testing.T) {
	for name, want := range map[string]schemas.Client{
		"pi":                            "pi",
		"pi-agent":                      "pi",
		"pilot":                         "",
		"codex-mcp-client":              "codex",
		"Visual Studio Code - Insiders": "vscode",
		"@cline/core":                   "cline",
		"clinear":                       "",
		"factory-cli":                   "droid",
		"":                              "",
	} {
		wantSame(t, name, recogniseClient(strings.ToLower(name)).ID, want)
	}
}

// toolReply is a tools/call result as a client gets it.
type toolReply struct {
	Content           []struct{ Text string }
	StructuredContent json.RawMessage
	whole             string
}

// readAs calls read_evidence in the name of a client.
func (d desk) readAs(client, arguments string) toolReply {
	line := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read_evidence","arguments":%s}}`, arguments)
	replies := converse(d.w, d.Service, strings.Replace(greeting, "test", client, 1), line)
	var response struct{ Result json.RawMessage }
	d.w.Must(json.Unmarshal([]byte(replies["1"]), &response))
	reply := toolReply{whole: string(response.Result)}
	d.w.Must(json.Unmarshal(response.Result, &reply))
	return reply
}

func TestTheDefaultBudgetIsWhatTheClientPassesOnWhole(t *testing.T) {
	d := newDesk(t)
	d.put("long.md", strings.Repeat("Standard harmonic analysis predicts tomorrow's tidal currents reliably. ", 900))
	const read = `{"path":"long.md"}`
	if size := len(d.readAs("unknown", read).StructuredContent); size <= 8192 {
		t.Errorf("a client without a limit got only %d bytes", size)
	}
	if size := len(d.readAs("Visual Studio Code", read).StructuredContent); size > 8192 || size < 7000 {
		t.Errorf("VS Code got %d bytes", size)
	}
	if size := len(d.readAs("Visual Studio Code", `{"path":"long.md","max_tokens":5000}`).StructuredContent); size < 15000 {
		t.Errorf("VS Code asked for more, and got %d bytes", size)
	}
	if cline := d.readAs("@cline/core", read); len(cline.whole) > 8000 || len(cline.StructuredContent) < 7000 {
		t.Errorf("Cline got %d bytes of %d", len(cline.StructuredContent), len(cline.whole))
	}
	wantWithin(t, "the text for Roo Code", d.readAs("Roo Code", read).Content[0].Text, "harmonic")
}
