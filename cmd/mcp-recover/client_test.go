package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

func buildBinary(tb testing.TB) string {
	tb.Helper()
	binary := filepath.Join(tb.TempDir(), "mcp-recover.exe")
	if output, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		tb.Fatalf("%v\n%s", err, output)
	}
	return binary
}

func TestTheOfficialClientRecoversInBothProtocolEras(t *testing.T) {
	binary := buildBinary(t)
	for _, protocol := range []string{"2026-07-28", "2025-11-25", "2024-11-05"} {
		t.Run(protocol, func(t *testing.T) {
			w := fixture.New(t)
			w.Interrupted("s1")
			server := exec.Command(binary)
			server.Dir, server.Env = w.Project, w.Env().Vars
			client := mcp.NewClient(&mcp.Implementation{Name: "claude-code", Version: "1"}, nil)
			session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: server}, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
			w.Must(err)
			defer func() { w.Must(session.Close()) }()
			if got := session.InitializeResult(); got.ProtocolVersion != protocol || got.Instructions == "" {
				t.Errorf("the server greeted with %+v", got)
			}
			checkOffer(w, session)
			reply, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "recover_session", Arguments: schemas.RecoverArgs{Intent: schemas.IntentContinue}})
			w.Must(err)
			var result schemas.Recovery
			structured, _ := json.Marshal(reply.StructuredContent)
			w.Must(json.Unmarshal(structured, &result))
			if result.Mode != schemas.ModeContinue || result.Past.Goal.Text != fixture.Goal {
				t.Errorf("got %s", structured)
			}
		})
	}
}

func checkOffer(w *fixture.World, session *mcp.ClientSession) {
	listed, err := session.ListTools(w.Context(), nil)
	w.Must(err)
	var writers []string
	for _, tool := range listed.Tools {
		if !tool.Annotations.ReadOnlyHint {
			writers = append(writers, tool.Name)
		}
	}
	if len(listed.Tools) != 10 || !slices.Equal(writers, []string{"compact_stats", "restore_edits", "save_recovery_note", "save_stream"}) {
		w.Errorf("%d tools, of which these write: %q", len(listed.Tools), writers)
	}
	for name, tool := range map[string]string{"recover": "recover_session", "resume": "resume_context"} {
		prompt, err := session.GetPrompt(w.Context(), &mcp.GetPromptParams{Name: name})
		w.Must(err)
		if text, ok := prompt.Messages[0].Content.(*mcp.TextContent); !ok || !strings.Contains(text.Text, tool) {
			w.Errorf("the prompt %s does not name %s", name, tool)
		}
	}
}
