package clients_test

import (
	"slices"
	"testing"

	"mcp-recover/evidence/clients"
)

func TestFind(t *testing.T) {
	all := []clients.Client{{ID: "claude-code", Aliases: []string{"claude"}}, {ID: "codex"}}
	for name, want := range map[string]string{"claude": "claude-code", "Claude-Code": "claude-code", "codex": "codex"} {
		if got, err := clients.Find(all, name); err != nil || string(got.ID) != want {
			t.Errorf("%s gave %q (%v), want %s", name, got.ID, err, want)
		}
	}
	if _, err := clients.Find(all, "code"); err == nil || err.Error() != `"code" is not one of claude-code, codex` {
		t.Errorf("a part of a name gave %v", err)
	}
}

func TestAPromptStaysText(t *testing.T) {
	start := clients.Start{Program: "gemini", Args: []string{"-i"}}
	for prompt, want := range map[string]string{
		"Carry on with this.": "Carry on with this.",
		"Élague les haies":    "Élague les haies",
		"update":              "Task: update",
		"update\n":            "Task: update\n",
		"--yolo and go":       "Task: --yolo and go",
		"/logout now":         "Task: /logout now",
		"!rm -r build":        "Task: !rm -r build",
		" @notes.md says":     "Task:  @notes.md says",
	} {
		if got := start.Arguments(prompt); !slices.Equal(got, []string{"-i", want}) {
			t.Errorf("%q gave %q", prompt, got)
		}
	}
}
