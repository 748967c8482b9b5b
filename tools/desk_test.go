package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcp-recover/evidence/history/claudecode"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/workspace"
)

// desk is a project folder and a home folder, for the tools that read a project's own files.
type desk struct {
	*Service
	t *testing.T
}

func newDesk(t *testing.T) desk {
	return desk{&Service{Env: host.Env{Home: workspace.Resolve(t.TempDir()), Dir: workspace.Resolve(t.TempDir())}}, t}
}

func (d desk) put(path, text string) {
	d.t.Helper()
	d.succeeds(os.MkdirAll(filepath.Dir(d.absolute(path)), 0o755))
	d.succeeds(os.WriteFile(d.absolute(path), []byte(text), 0o644))
}

// text returns "" for a missing file.
func (d desk) text(path string) string {
	data, _ := os.ReadFile(d.absolute(path))
	return string(data)
}

func (d desk) succeeds(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d desk) claudeFolder() string { return "~/.claude/projects/" + claudecode.FolderName(d.Env.Dir) }

// record writes session s1, which was given the prompt and wrote plot.go.
func (d desk) record(prompt string) {
	d.put("plot.go", "package plot\n")
	var lines strings.Builder
	for i, message := range []struct{ role, rest string }{
		{"user", fmt.Sprintf(`"content": %q`, prompt)},
		{"assistant", fmt.Sprintf(`"usage": {"input_tokens": 130000}, "content": [{"type": "tool_use", "id": "t1", "name": "Write", "input": {"file_path": %q, "content": "package plot\n"}}]`, d.absolute("plot.go"))},
		{"user", `"content": [{"type": "tool_result", "tool_use_id": "t1", "content": "File created"}]`},
	} {
		fmt.Fprintf(&lines, `{"type": %[1]q, "uuid": "u%[2]d", "sessionId": "s1", "cwd": %[3]q, "timestamp": "2026-03-01T10:00:0%[2]dZ", "message": {"role": %[1]q, %[4]s}}`+"\n",
			message.role, i, d.Env.Dir, message.rest)
	}
	d.put(d.claudeFolder()+"/s1.jsonl", lines.String())
}

func deskToken() string { return "ghp" + "_" + strings.Repeat("Zq7", 12) }
