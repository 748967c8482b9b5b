package install

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/crashtest"
	"mcp-recover/schemas"
)

const program = "/opt/my tools/mcp-recover"

// fakeClient logs its arguments, and does what the real one would by moving a prepared file into place.
const fakeClient = `#!/bin/sh
(IFS='|'; echo "${0##*/}|$*") >> "$HOME/calls"
if [ -f "$HOME/complaint" ]; then cat "$HOME/complaint"; exit 3; fi
if [ -f "$HOME/next" ]; then mv "$HOME/next" "$HOME/$(cat "$HOME/target")"; fi
`

type home struct {
	*testing.T
	env host.Env
}

func newHome(t *testing.T, files map[string]string) home {
	if runtime.GOOS == "windows" {
		t.Skip("the fake clients are shell scripts")
	}
	dir, bin := t.TempDir(), t.TempDir()
	h := home{t, host.Env{Home: dir, Dir: dir, Vars: []string{"HOME=" + dir, "PATH=" + bin + ":/usr/bin:/bin"}}}
	for _, client := range []string{"claude", "codex", "gemini", "opencode", "copilot"} {
		h.must(os.WriteFile(filepath.Join(bin, client), []byte(fakeClient), 0o700))
	}
	for path, content := range files {
		h.write(path, content)
	}
	return h
}

func (h home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h home) path(name string) string { return filepath.Join(h.env.Home, name) }

func (h home) write(name, content string) {
	h.must(os.MkdirAll(filepath.Dir(h.path(name)), 0o700))
	h.must(os.WriteFile(h.path(name), []byte(content), 0o600))
}

func (h home) files() map[string]string {
	all, tree := map[string]string{}, os.DirFS(h.env.Home)
	h.must(fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := fs.ReadFile(tree, path)
			all[path] = string(content)
		}
		return err
	}))
	return all
}

func (h home) want(name, content string) {
	h.Helper()
	if got := h.files()[name]; got != content {
		h.Errorf("%s holds\n%s\nwant\n%s", name, got, content)
	}
}

func (h home) clientWillWrite(name, content string) {
	h.must(os.MkdirAll(filepath.Dir(h.path(name)), 0o700))
	h.write("target", name)
	h.write("next", content)
}

// apply returns the number of steps taken.
func (h home) apply(plan Plan, err error) int {
	h.Helper()
	h.must(err)
	for _, step := range plan.Steps {
		h.must(step.Apply(h.Context(), h.env))
	}
	return len(plan.Steps)
}

func (h home) status(id schemas.Client) Registration {
	h.Helper()
	status, err := Status(h.env, id)
	h.must(err)
	return status
}

const (
	jsonEntry = `{"mcpServers": {"mcp-recover": {"command": "/opt/my tools/mcp-recover", "args": ["--history", "/mnt"]}}}`
	claudeOn  = `{"mcpServers": {"mcp-recover": {"command": "/opt/my tools/mcp-recover"}}}`
)

func TestEachClientIsToldOnce(t *testing.T) {
	for _, c := range []struct {
		id                           schemas.Client
		config, written, add, remove string
	}{
		{
			schemas.ClientClaudeCode, ".claude.json", jsonEntry,
			"claude|mcp|add|--scope|user|mcp-recover|--|" + program + "|--history|/mnt\n", "claude|mcp|remove|--scope|user|mcp-recover\n",
		},
		{
			schemas.ClientCodex, ".codex/config.toml", "[mcp_servers.mcp-recover]\ncommand = '" + program + "'\nargs = ['--history', '/mnt']\n",
			"codex|mcp|add|mcp-recover|--|" + program + "|--history|/mnt\n", "codex|mcp|remove|mcp-recover\n",
		},
		{
			schemas.ClientGeminiCLI, ".gemini/settings.json", "// mine\n" + jsonEntry,
			"gemini|mcp|add|--scope|user|mcp-recover|" + program + "|--|--history|/mnt\n", "gemini|mcp|remove|--scope|user|mcp-recover\n",
		},
		{
			schemas.ClientOpenCode, ".config/opencode/opencode.json", `{"mcp": {"mcp-recover": {"command": ["` + program + `", "--history", "/mnt"]}}}`,
			"opencode|mcp|add|mcp-recover|--|" + program + "|--history|/mnt\n", "",
		},
		{
			schemas.ClientCopilotCLI, ".copilot/mcp-config.json", jsonEntry,
			"copilot|mcp|add|mcp-recover|--|" + program + "|--history|/mnt\n", "copilot|mcp|remove|mcp-recover\n",
		},
	} {
		t.Run(string(c.id), func(t *testing.T) {
			h, target := newHome(t, nil), string(c.id)
			options := Options{Program: program, Args: []string{"--history", "/mnt"}}
			if h.status(c.id).Registered || h.apply(Uninstall(h.env, target)) != 0 {
				t.Error("an empty home counts as installed")
			}
			h.clientWillWrite(c.config, c.written)
			h.apply(Install(h.env, target, options))
			if got := h.status(c.id); !got.Registered || got.Config != h.path(c.config) || !slices.Equal(got.Command, []string{program, "--history", "/mnt"}) {
				t.Errorf("status after install: %+v", got)
			}
			if h.apply(Install(h.env, target, options))+h.apply(Install(h.env, target, Options{Program: program})) != 0 {
				t.Error("a second install has work to do")
			}
			if c.remove != "" {
				h.clientWillWrite(c.config, "")
			}
			h.apply(Uninstall(h.env, target))
			h.want("calls", c.add+c.remove)
			if h.status(c.id).Registered {
				t.Error("still registered after uninstall")
			}
		})
	}
}

func TestAnEntryIsUpdatedInPlace(t *testing.T) {
	allButOne := tomlStrings(missing([]string{"CODEX_HOME"}, serverVariables)...)
	for name, c := range map[string]struct{ target, file, before, after string }{
		"json": {
			"claude-code", ".claude.json",
			`{"z": 1e400, "mcpServers": {"mine": {"env": {"A": "<b>"}, "command": "/old/mcp-recover", "args": ["--log-level", "debug"]}}, "a": 2}`,
			`{"z": 1e400, "mcpServers": {"mine": {"env": {"A": "<b>"}, "command": "` + program + `", "args": ["--log-level", "debug"]}}, "a": 2}`,
		},
		"toml": {
			"codex", ".codex/config.toml",
			"note = '''\n[mcp_servers.mcp-recover]\ncommand = 1'''\n[mcp_servers.\"mcp-recover\"] # mine\nenv_vars = [\n 'CODEX_HOME', # why\n]\ncommand='mcp-recover' # old\ntool_timeout_sec = 9\n",
			"note = '''\n[mcp_servers.mcp-recover]\ncommand = 1'''\n[mcp_servers.\"mcp-recover\"] # mine\nenv_vars = [" + allButOne + ", \n 'CODEX_HOME', # why\n]\ncommand=\"" + program + "\" # old\ntool_timeout_sec = 9\n",
		},
		"toml with CRLF": {
			"codex", ".codex/config.toml",
			"[mcp_servers.mcp-recover]\r\ncommand = '" + program + "' # here\r\n[other]\r\n",
			"[mcp_servers.mcp-recover]\r\ncommand = '" + program + "' # here\r\nenv_vars = [" + tomlStrings(serverVariables...) + "]\r\n[other]\r\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t, map[string]string{c.file: c.before})
			h.apply(Install(h.env, c.target, Options{Program: program}))
			h.want(c.file, c.after)
			h.want("calls", "")
		})
	}
}

func TestWhatCannotBeUnderstoodIsLeftAlone(t *testing.T) {
	for _, c := range []struct{ target, file, content string }{
		{"claude-code", ".claude.json", `{"mcpServers": {`},
		{"claude-code", ".claude.json", `{"mcpServers": []}`},
		{"claude-code", ".claude.json", `{"mcpServers": {"mcp-recover": {"command": "docker", "args": ["run"]}}}`},
		{"claude-code", ".claude/settings.json", "// a comment\n{}"},
		{"claude-code", ".claude/settings.json", `[]`},
		{"claude-code", ".claude/settings.json", `{"hooks": []}`},
		{"claude-code", ".claude/settings.json", `{"hooks": {"SessionEnd": {}}}`},
		{"codex", ".codex/config.toml", "model = \n"},
		{"codex", ".codex/config.toml", "mcp_servers = { mcp-recover = { command = 'mcp-recover' } }\n"},
		{"codex", ".codex/hooks.json", "{,}"},
		{"gemini-cli", ".gemini/settings.json", strings.Repeat("[", 5<<20)},
		{"opencode", ".config/opencode/config.json", "/* open"},
		{"copilot-cli", ".copilot/mcp-config.json", "\xff\xfe{\x00}\x00"},
	} {
		h := newHome(t, map[string]string{c.file: c.content})
		before := h.files()
		_, err := Install(h.env, c.target, Options{Program: program, Hooks: c.target == "claude-code" || c.target == "codex"})
		if err == nil || !strings.Contains(err.Error(), h.path(c.file)) || !maps.Equal(before, h.files()) {
			t.Errorf("%s holding %.40q: got error %v", c.file, c.content, err)
		}
	}
}

func TestOpenCodeRemovalKeepsComments(t *testing.T) {
	const file = ".config/opencode/opencode.jsonc"
	h := newHome(t, map[string]string{file: "{\n  \"mcp\": {\n    \"a\": {}, // mine\n    \"mcp-recover\": {\"enabled\": false},\n    // theirs\n    \"b\": {},\n  },\n}\n"})
	if !h.status(schemas.ClientOpenCode).Disabled {
		t.Error("the entry is not reported as switched off")
	}
	h.apply(Uninstall(h.env, "opencode"))
	h.want(file, "{\n  \"mcp\": {\n    \"a\": {}, // mine\n    // theirs\n    \"b\": {},\n  },\n}\n")
}

func TestSettingsFollowTheClientsVariables(t *testing.T) {
	for id, c := range map[schemas.Client]struct{ variable, file string }{
		schemas.ClientClaudeCode: {"CLAUDE_CONFIG_DIR", ".claude.json"},
		schemas.ClientCodex:      {"CODEX_HOME", "config.toml"},
		schemas.ClientGeminiCLI:  {"GEMINI_CLI_HOME", ".gemini/settings.json"},
		schemas.ClientOpenCode:   {"XDG_CONFIG_HOME", "opencode/opencode.jsonc"},
		schemas.ClientCopilotCLI: {"COPILOT_HOME", "mcp-config.json"},
	} {
		h := newHome(t, nil)
		h.env.Vars = append(h.env.Vars, c.variable+"="+h.path("moved"))
		if got, want := h.status(id).Config, h.path("moved/"+c.file); got != want {
			t.Errorf("%s: looked at %s, want %s", id, got, want)
		}
	}
}

func TestThePluginCountsAsInstalled(t *testing.T) {
	h := newHome(t, map[string]string{".claude/settings.json": `{"enabledPlugins": {"mcp-recover@mcp-recover": true}}`})
	if got := h.status(schemas.ClientClaudeCode); !got.Registered || !got.Plugin || !got.Hooks {
		t.Errorf("status: %+v", got)
	}
	if h.apply(Install(h.env, "claude-code", Options{Program: program, Hooks: true})) != 0 {
		t.Error("install would register everything a second time")
	}
}

func TestAClientsFailureIsPassedOn(t *testing.T) {
	h := newHome(t, map[string]string{"complaint": "managed policy forbids it"})
	plan, err := Install(h.env, "claude-code", Options{Program: program})
	h.must(err)
	if err := plan.Steps[0].Apply(t.Context(), h.env); err == nil || !strings.Contains(err.Error(), "managed policy forbids it") {
		t.Errorf("got %v", err)
	}
	if err := plan.Steps[0].Apply(t.Context(), host.Env{}); err == nil || !strings.Contains(err.Error(), "claude is not on PATH") {
		t.Errorf("got %v", err)
	}
}

func TestHooksAreWrittenThroughASymlinkWithItsMode(t *testing.T) {
	h := newHome(t, map[string]string{".claude.json": claudeOn, "dotfiles/settings.json": "{}\n", ".claude/other": ""})
	target := h.path("dotfiles/settings.json")
	h.must(os.Chmod(target, 0o664))
	h.must(os.Symlink(target, h.path(".claude/settings.json")))
	h.apply(Install(h.env, "claude-code", Options{Program: program, Hooks: true}))
	info, err := os.Stat(target)
	h.must(err)
	if files := h.files(); info.Mode().Perm() != 0o664 || len(files) != 4 || !strings.Contains(files["dotfiles/settings.json"], `"'`+program+`' hook"`) {
		t.Errorf("mode %v, files %v", info.Mode(), files)
	}
	if !h.status(schemas.ClientClaudeCode).Hooks {
		t.Error("the hooks are not reported")
	}
	h.apply(Uninstall(h.env, "claude-code"))
	h.want("dotfiles/settings.json", "{}\n")
}

func TestKillLeavesTheOldConfigOrTheNew(t *testing.T) { crashtest.Kill(t, writeConfig) }
