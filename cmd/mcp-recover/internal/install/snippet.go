package install

import (
	"encoding/json"
	"fmt"
	"slices"
)

const (
	cursor = "cursor"
	vscode = "vscode"
)

// An editor has no command that registers a server, so its user pastes a snippet.
type editor struct{ key, place string }

func editorFor(target string) (editor, bool) {
	switch target {
	case cursor:
		return editor{"mcpServers", "~/.cursor/mcp.json, or .cursor/mcp.json in a project"}, true
	case vscode:
		return editor{"servers", `.vscode/mcp.json in a project, or the file that "MCP: Open User Configuration" opens`}, true
	}
	return editor{}, false
}

// snippet passes the editor's workspace variable, since it may start the server outside the project.
func (e editor) snippet(command []string) string {
	type entry struct {
		Type    string   `json:"type"`
		Command string   `json:"command"`
		Args    []string `json:"args"`
	}
	args := slices.Concat([]string{"--workspace", "${workspaceFolder}"}, command[1:])
	// Strings always encode.
	out, _ := json.MarshalIndent(map[string]map[string]entry{e.key: {name: {"stdio", command[0], args}}}, "", "  ")
	return fmt.Sprintf("%s\n", out)
}
