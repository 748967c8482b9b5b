package main

import (
	"io"
	"strings"
	"testing"

	"mcp-recover/evidence/host"
	"mcp-recover/evidence/project/compact"
	"mcp-recover/tools"
)

func TestASubagentsEditCountsButItsWindowDoesNot(t *testing.T) {
	project := t.TempDir()
	for _, rest := range []string{
		`"context_window":{"context_window_size":800000}`,
		`"context_window":{"context_window_size":64000},"agent_id":"b7"`,
	} {
		payload := `{"hook_event_name":"PostToolUse","session_id":"s1","tool_name":"Write",` + rest + `}`
		if err := answerHook(t.Context(), &tools.Service{Env: host.Env{Dir: project}}, strings.NewReader(payload), io.Discard); err != nil {
			t.Fatal(err)
		}
	}
	got, err := compact.Counter{Root: project, Session: "s1"}.Read(0)
	if err != nil || got.Count != 2 || got.Window != 800000 {
		t.Errorf("%+v, %v", got, err)
	}
}
