package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"mcp-recover/evidence/host"
)

// runSetup runs a command in an empty home, as a program that is linked from PATH.
func runSetup(t *testing.T, args ...string) (stdout, home, link string, err error) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs a symlink")
	}
	home, link = t.TempDir(), filepath.Join(t.TempDir(), "mcp-recover")
	self, _ := os.Executable()
	if err := os.Symlink(self, link); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	root := newRoot(host.Env{Home: home, Dir: home, Vars: []string{"PATH=" + filepath.Dir(link)}})
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(new(bytes.Buffer))
	err = root.ExecuteContext(t.Context())
	return out.String(), home, link, err
}

func TestInstallDryRunOnlySpeaks(t *testing.T) {
	stdout, home, link, err := runSetup(t, "install", "codex", "--hooks", "--dry-run")
	written, _ := os.ReadDir(home)
	if err != nil || len(written) > 0 || !strings.HasPrefix(stdout, "Would run codex mcp add mcp-recover -- "+link+"\n") || !strings.Contains(stdout, "hooks.json") {
		t.Errorf("error %v, wrote %v, printed:\n%s", err, written, stdout)
	}
}

func TestInstallPrintsASnippetForEditors(t *testing.T) {
	for editor, key := range map[string]string{"cursor": "mcpServers", "vscode": "servers"} {
		stdout, _, link, err := runSetup(t, "install", editor, "--history", "/mnt/laptop")
		var snippet map[string]map[string]struct {
			Command string
			Args    []string
		}
		if err != nil || json.Unmarshal([]byte(stdout), &snippet) != nil {
			t.Fatalf("%s: error %v, printed:\n%s", editor, err, stdout)
		}
		if entry := snippet[key]["mcp-recover"]; entry.Command != link || strings.Join(entry.Args, " ") != "--workspace ${workspaceFolder} --history /mnt/laptop" {
			t.Errorf("%s: got %+v", editor, entry)
		}
	}
}

func TestInstallExplainsBadArguments(t *testing.T) {
	for line, want := range map[string]string{
		"install":                     "takes one client: claude-code,",
		"uninstall claude":            `"claude" is not one of claude-code,`,
		"install opencode --hooks":    "claude-code and codex only",
		"install cursor --hooks":      "claude-code and codex only",
		"install codex --workspace .": "all of your projects",
		"install codex --hooks":       "codex is not on PATH",
	} {
		_, home, _, err := runSetup(t, strings.Fields(line)...)
		if written, _ := os.ReadDir(home); err == nil || !strings.Contains(err.Error(), want) || len(written) > 0 {
			t.Errorf("%s: error %v, wrote %v", line, err, written)
		}
	}
}
