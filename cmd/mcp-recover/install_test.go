package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"mcp-recover/cmd/mcp-recover/install"
	"mcp-recover/evidence/host"
	"mcp-recover/tools"
)

// runSetup runs a command in an empty home, as a program that is linked from PATH.
func runSetup(t *testing.T, args ...string) (stdout, home, link string, err error) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs a symlink")
	}
	home = t.TempDir()
	link = filepath.Join(t.TempDir(), "mcp-recover")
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
	stdout, home, link, err := runSetup(t, "install", "codex", "--hooks", "--write", "--dry-run")
	written, _ := os.ReadDir(home)
	if err != nil || len(written) > 0 || !strings.HasPrefix(stdout, "Codex\n  Would edit "+home+"/.codex/config.toml to start "+link+"\n") || !strings.Contains(stdout, "hooks.json") {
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
		"install":                          "no coding client was found",
		"install codex claude":             "takes one client",
		"uninstall claud":                  `"claud" is not one of claude-code,`,
		"install opencode --hooks":         "only with claude-code, codex, gemini-cli",
		"install cursor --hooks":           "only with claude-code, codex, gemini-cli",
		"install cursor --allow-read-only": "needs --write",
		"install codex --workspace .":      "all of your projects",
		"install codex --hooks":            "Codex is not on PATH",
	} {
		_, home, _, err := runSetup(t, strings.Fields(line)...)
		if written, _ := os.ReadDir(home); err == nil || !strings.Contains(err.Error(), want) || len(written) > 0 {
			t.Errorf("%s: error %v, wrote %v", line, err, written)
		}
	}
}

// A tool that starts to write must leave the list, and a new one that only reads must join it.
func TestTheAllowedToolsAreThoseThatOnlyRead(t *testing.T) {
	const requests = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
`
	var out bytes.Buffer
	service := tools.Service{Env: host.Env{Home: t.TempDir()}}
	if err := service.Serve(t.Context(), "1", strings.NewReader(requests), &out); err != nil {
		t.Fatal(err)
	}
	var reply struct{ Result mcp.ListToolsResult }
	for line := range bytes.Lines(out.Bytes()) {
		if err := json.Unmarshal(line, &reply); err != nil {
			t.Fatal(err)
		}
	}
	if len(reply.Result.Tools) == 0 {
		t.Fatalf("no tools in %s", &out)
	}
	for _, tool := range reply.Result.Tools {
		if allowed := slices.Contains(install.ReadOnlyTools, tool.Name); allowed != *tool.Annotations.ReadOnlyHint {
			t.Errorf("%s: allowed is %v, but its readOnlyHint is not", tool.Name, allowed)
		}
	}
}
