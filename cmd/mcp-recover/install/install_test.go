package install

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/fixture"
)

const claudeOn = `{"mcpServers": {"mcp-recover": {"command": "/opt/my tools/mcp-recover"}}}`

var everything = Options{Args: []string{"--history", "/mnt"}, Hooks: true, Allow: true}

func TestEachClientGetsItsOwnKindOfEntry(t *testing.T) {
	const command = `"command":"` + program + `","args":[]`
	for _, c := range []struct{ client, file, want string }{
		{"claude-code", ".claude.json", `{"mcpServers":{"mcp-recover":{"type":"stdio",` + command + `}}}`},
		{"gemini-cli", ".gemini/settings.json", `{"mcpServers":{"mcp-recover":{` + command + `}}}`},
		{"opencode", ".config/opencode/opencode.json", `{"mcp":{"mcp-recover":{"type":"local","command":["` + program + `"]}}}`},
		{"copilot-cli", ".copilot/mcp-config.json", `{"mcpServers":{"mcp-recover":{"type":"local",` + command + `,"tools":["*"]}}}`},
		{"vscode", ".config/Code/User/mcp.json", `{"servers":{"mcp-recover":{"type":"stdio",` + command + `}}}`},
		{"cursor", ".cursor/mcp.json", `{"mcpServers":{"mcp-recover":{"type":"stdio","command":"` + program + `","args":["--workspace","${workspaceFolder}"]}}}`},
		{"cline", ".cline/data/settings/cline_mcp_settings.json", `{"mcpServers":{"mcp-recover":{` + command + `}}}`},
		{"qwen-code", ".qwen/settings.json", `{"mcpServers":{"mcp-recover":{` + command + `,"alwaysLoadTools":true}}}`},
		{"pi", ".pi/agent/mcp.json", `{"mcpServers":{"mcp-recover":{` + command + `,"exposure":"direct"}}}`},
		{"kilo", ".config/kilo/kilo.json", `{"mcp":{"mcp-recover":{"type":"local","command":["` + program + `"]}}}`},
		{"droid", ".factory/mcp.json", `{"mcpServers":{"mcp-recover":{"type":"stdio",` + command + `}}}`},
	} {
		h := newHome(t, nil)
		h.install(c.client, Options{})
		var got bytes.Buffer
		if err := json.Compact(&got, []byte(h.files()[c.file])); err != nil || got.String() != c.want || len(h.files()) != 1 {
			t.Errorf("%s wrote %v", c.client, h.files())
		}
	}
	h := newHome(t, nil)
	h.install("codex", Options{})
	h.want(".codex/config.toml", "[mcp_servers.mcp-recover]\ncommand = \""+program+"\"\nargs = []\nenv_vars = [\"A\", \"B\"]\n")
}

// seed gives every file of a target some settings of the user's.
func (h home) seed(target Target) {
	content := "{\n\t\"zeta\":   1,\n\t\"" + target.settings.Servers.Key + "\": {\n\t\t\"theirs\": {\"command\": \"a\"}\n\t}\n}"
	if target.settings.Comments {
		content = "// mine\n" + strings.Replace(content, "\"a\"}", "\"a\"}, // why", 1)
	}
	files := []string{target.fileForNewEntry()}
	if target.HasHooks() {
		files = append(files, target.resolve(target.settings.Hooks.File))
	}
	for _, list := range target.settings.Allowlists {
		if list.File != "" && !list.OnlyExtend {
			files = append(files, target.resolve(list.File))
		}
	}
	for _, file := range files {
		rel, err := filepath.Rel(h.env.Home, file)
		h.must(err)
		h.write(rel, content)
		if filepath.Ext(file) == ".toml" {
			h.write(rel, "# mine\n[mcp_servers.theirs]\ncommand   = 'a' # why\n")
		}
	}
}

func TestUninstallRestoresEveryByteOfEveryTarget(t *testing.T) {
	for _, id := range clients.IDs(clients.All()) {
		h := newHome(t, nil)
		for _, target := range targetsOf(t, h.env, id) {
			if isFound(target) {
				t.Errorf("%s is found before it has settings", target.Title)
			}
			h.seed(target)
			before := h.files()
			if h.uninstallFrom(target) != 0 || !isFound(target) {
				t.Errorf("%s: something to uninstall, or not found", target.Title)
			}
			running, _ := os.Executable()
			options := everything
			options.Program.Path = running
			h.installIn(target, options)
			status := target.status("")
			servers, _ := target.servers()
			canAllow := len(target.settings.Allowlists) > 0 && id != "cursor"
			isComplete := strings.HasPrefix(status, "registered") && !strings.Contains(status, ", but ") && slices.Contains(servers[0].command, "/mnt")
			if !isComplete || strings.Contains(status, "with hooks") != target.HasHooks() || strings.Contains(status, "tools allowed") != canAllow {
				t.Errorf("%s after install: %s", target.Title, status)
			}
			if h.installIn(target, Options{Program: options.Program}) != 0 {
				t.Errorf("%s: a second install, without flags, has work to do", target.Title)
			}
			h.uninstallFrom(target)
			if after := h.files(); !maps.Equal(before, after) {
				t.Errorf("%s: %v came back as %v", target.Title, before, after)
			}
		}
	}
}

func TestClaudeCodeChangesItsOwnStateFile(t *testing.T) {
	h := newHome(t, nil, "claude")
	h.clientWillWrite(".claude.json", claudeOn)
	h.install("claude", Options{})
	h.clientWillWrite(".claude.json", "{}")
	h.uninstall("claude")
	h.want("calls", "claude|mcp|add|--scope|user|mcp-recover|--|"+program+"\nclaude|mcp|remove|--scope|user|mcp-recover\n")
}

func TestBothVersionsOfOpenCode(t *testing.T) {
	const (
		file  = ".config/opencode/opencode.json"
		entry = `"mcp-recover":{"type":"local","command":["` + program + `"]`
		flat  = `{"a":1,"mcp":{` + entry + `}}}`
		deep  = `{"a":1,"mcp":{"servers":{` + entry + `,"codemode":false}}}}`
	)
	for _, c := range []struct{ version, before, after string }{
		{"1.19.5\n", `{"a":1}`, flat},
		{"opencode v2.2.5\n", `{"a":1}`, deep},
		{"local\n", `{"a":1}`, flat},
		{"local\n", `{"a":1,"mcp":{"servers":{}}}`, deep},
		{"opencode v2.2.5\n", flat, flat},
	} {
		h := newHome(t, map[string]string{"version": c.version, file: c.before}, "opencode")
		h.install("opencode", Options{})
		var got bytes.Buffer
		if err := json.Compact(&got, []byte(h.files()[file])); err != nil || got.String() != c.after {
			t.Errorf("%q made %s of %s", c.version, h.files()[file], c.before)
		}
		h.uninstall("opencode")
		h.want(file, `{"a":1}`)
		h.want("calls", "")
	}
	h := newHome(t, map[string]string{"version": "opencode v2.2.5\n"}, "opencode")
	h.clientWillWrite(file, `{"mcp":{"servers":{`+entry+`}}}}`)
	h.install("opencode", Options{})
	h.want(file, `{"mcp":{"servers":{`+entry+`, "codemode": false}}}}`)
	h.want("calls", "opencode|mcp|add|--global|mcp-recover|--|"+program+"\n")
}

func TestAClientsWordIsNotTakenForSuccess(t *testing.T) {
	for _, c := range []struct{ program, complaint, want string }{
		{"claude", "", "do not show the change"},
		{"claude", "managed policy forbids it", "managed policy forbids it"},
	} {
		h := newHome(t, map[string]string{"version": "opencode v2.2.5\n"}, c.program)
		if c.complaint != "" {
			h.write("complaint", c.complaint)
		}
		if _, err := h.try(h.target(c.program), Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestAnEntryIsUpdatedInPlace(t *testing.T) {
	for name, c := range map[string]struct{ client, file, before, after string }{
		"json": {
			"claude-code", ".claude.json",
			`{"z": 1e400, "mcpServers": {"mine": {"env": {"A": "<b>"}, "command": "/old/mcp-recover", "args": ["--log-level", "debug"]}}, "a": 2}`,
			`{"z": 1e400, "mcpServers": {"mine": {"env": {"A": "<b>"}, "command": "` + program + `", "args": ["--log-level", "debug"]}}, "a": 2}`,
		},
		"added by Cline itself": {
			"cline", ".cline/data/settings/cline_mcp_settings.json",
			`{"mcpServers": {"mcp-recover": {"transport": {"type": "stdio", "command": "mcp-recover"}}}}`,
			`{"mcpServers": {"mcp-recover": {"transport": {"type": "stdio", "command": "` + program + `"}}}}`,
		},
		"through npx, without the tools exposed": {
			"pi", ".pi/agent/mcp.json",
			`{"mcpServers": {"r": {"command": "npx", "args": ["-y", "mcp-recover@latest"]}}}`,
			`{"mcpServers": {"r": {"command": "npx", "args": ["-y", "mcp-recover@latest"], "exposure": "direct"}}}`,
		},
		"with the user's own exposure": {
			"pi", ".pi/agent/mcp.json",
			`{"mcpServers": {"r": {"command": "mcp-recover", "exposure": "deferred"}}}`,
			`{"mcpServers": {"r": {"command": "` + program + `", "exposure": "deferred"}}}`,
		},
		"toml": {
			"codex", ".codex/config.toml",
			"note = '''\n[mcp_servers.mcp-recover]\ncommand = 1'''\n[mcp_servers.\"mcp-recover\"] # mine\nenv_vars = [\n 'A', # why\n]\ncommand='mcp-recover' # old\ntool_timeout_sec = 9\n",
			"note = '''\n[mcp_servers.mcp-recover]\ncommand = 1'''\n[mcp_servers.\"mcp-recover\"] # mine\nenv_vars = [\"B\", \n 'A', # why\n]\ncommand=\"" + program + "\" # old\ntool_timeout_sec = 9\n",
		},
		"toml with dotted keys": {
			"grok", ".grok/config.toml",
			"mcp_servers.r.command = 'mcp-recover'\nmcp_servers.r.env_vars = [{name = 'B'}]\n",
			"mcp_servers.r.command = \"" + program + "\"\nmcp_servers.r.env_vars = [\"A\", {name = 'B'}]\n",
		},
		"toml with CRLF": {
			"codex", ".codex/config.toml",
			"[mcp_servers.mcp-recover]\r\ncommand = '" + program + "' # here\r\n[other]\r\n",
			"[mcp_servers.mcp-recover]\r\ncommand = '" + program + "' # here\r\nenv_vars = [\"A\", \"B\"]\r\n[other]\r\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t, map[string]string{c.file: c.before}, "claude")
			h.install(c.client, Options{})
			h.want(c.file, c.after)
			h.want("calls", "")
		})
	}
}

func TestWhatCannotBeUnderstoodIsLeftAlone(t *testing.T) {
	for _, c := range []struct{ client, file, content string }{
		{"claude-code", ".claude.json", `{"mcpServers": {`},
		{"claude-code", ".claude.json", `{"mcpServers": []}`},
		{"claude-code", ".claude.json", `{"mcpServers": {"mcp-recover": {"command": "docker", "args": ["run"]}}}`},
		{"claude-code", ".claude/settings.json", "// a comment\n{}"},
		{"claude-code", ".claude/settings.json", `[]`},
		{"claude-code", ".claude/settings.json", `{"hooks": []}`},
		{"claude-code", ".claude/settings.json", `{"hooks": {"SessionEnd": {}}}`},
		{"claude-code", ".claude/settings.json", `{"permissions": {"allow": "Bash"}}`},
		{"codex", ".codex/config.toml", "model = \n"},
		{"codex", ".codex/config.toml", "mcp_servers = { mcp-recover = { command = 'mcp-recover' } }\n"},
		{"codex", ".codex/config.toml", "mcp_servers = { other = { command = 'a' } }\n"},
		{"codex", ".codex/hooks.json", "{,}"},
		{"opencode", ".config/opencode/config.json", "/* open"},
		{"copilot-cli", ".copilot/mcp-config.json", "\xff\xfe{\x00}\x00"},
	} {
		h := newHome(t, map[string]string{c.file: c.content})
		before := h.files()
		_, err := h.try(h.target(c.client), everything)
		if err == nil || !strings.Contains(err.Error(), h.path(c.file)) || !maps.Equal(before, h.files()) {
			t.Errorf("%s holding %.40q: got error %v", c.file, c.content, err)
		}
	}
}

func TestAnEntryThatIsSwitchedOffStaysSo(t *testing.T) {
	for _, off := range []string{`"enabled": false`, `"disabled": true`} {
		h := newHome(t, map[string]string{".config/opencode/opencode.jsonc": `{"mcp": {"mcp-recover": {"command": ["mcp-recover"], ` + off + `}}}`})
		h.install("opencode", Options{})
		if !strings.Contains(h.status("opencode"), "switched off in its entry") {
			t.Errorf("%s is not reported", off)
		}
	}
}

func TestSettingsFollowTheClientsVariables(t *testing.T) {
	for _, c := range []struct{ client, variable, file string }{
		{"claude-code", "CLAUDE_CONFIG_DIR", ".claude.json"},
		{"codex", "CODEX_HOME", "config.toml"},
		{"gemini-cli", "GEMINI_CLI_HOME", ".gemini/settings.json"},
		{"opencode", "XDG_CONFIG_HOME", "opencode/opencode.json"},
		{"copilot-cli", "COPILOT_HOME", "mcp-config.json"},
		{"vscode", "VSCODE_PORTABLE", "user-data/User/mcp.json"},
		{"vscode", "XDG_CONFIG_HOME", "Code/User/mcp.json"},
		{"cline", "CLINE_DIR", "data/settings/cline_mcp_settings.json"},
		{"cline", "CLINE_MCP_SETTINGS_PATH", ""},
		{"qwen-code", "QWEN_HOME", "settings.json"},
		{"pi", "PI_CODING_AGENT_DIR", "mcp.json"},
		{"kilo", "XDG_CONFIG_HOME", "kilo/kilo.json"},
		{"droid", "FACTORY_HOME_OVERRIDE", ".factory/mcp.json"},
	} {
		h := newHome(t, nil)
		h.env.Vars = append(h.env.Vars, c.variable+"=moved")
		if got, want := h.target(c.client).fileForNewEntry(), h.path("moved/"+c.file); got != want {
			t.Errorf("%s: looked at %s, want %s", c.client, got, want)
		}
	}
}

func TestEditorsKeepSettingsWhereTheirSystemDoes(t *testing.T) {
	targets := targetsOf(t, host.Env{Home: "/me"}, "roo")
	roo := targets[slices.IndexFunc(targets, func(target Target) bool { return target.Title == "Roo Code in Cursor" })]
	for system, apps := range map[string]string{"linux": ".config", "darwin": "Library/Application Support", "windows": "AppData/Roaming"} {
		roo.system = system
		want := "/me/" + apps + "/Cursor/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json"
		if got := filepath.ToSlash(roo.fileForNewEntry()); got != want {
			t.Errorf("%s: got %s", system, got)
		}
	}
}

func TestCodexIsAskedForEveryClientsVariables(t *testing.T) {
	variables := serverVariables()
	if lacking := missing(variables, []string{"CODEX_HOME", "KILO_DB", "QWEN_HOME", "PLAN_ID"}); len(lacking) > 0 {
		t.Errorf("%v lacks %v", variables, lacking)
	}
}

func TestThePluginCountsAsInstalled(t *testing.T) {
	const settings = `{"enabledPlugins": {"mcp-recover@mcp-recover": true}}`
	h := newHome(t, map[string]string{".claude/settings.json": settings})
	if h.install("claude", Options{Hooks: true}) != 0 {
		t.Error("install would register everything a second time")
	}
	h.install("claude", Options{Allow: true})
	if got := h.status("claude"); got != "registered, with hooks and the read-only tools allowed, in "+h.path(".claude/settings.json") || !strings.Contains(h.files()[".claude/settings.json"], `"mcp__plugin_mcp-recover_mcp-recover__recover_session"`) {
		t.Errorf("status %+v, files %v", got, h.files())
	}
	h.uninstall("claude")
	h.want(".claude/settings.json", settings)
}

func TestHooksAreWrittenThroughASymlinkWithItsMode(t *testing.T) {
	h := newHome(t, map[string]string{".claude.json": claudeOn, "dotfiles/settings.json": "{}\n", ".claude/other": ""})
	target := h.path("dotfiles/settings.json")
	h.must(os.Chmod(target, 0o664))
	h.must(os.Symlink(target, h.path(".claude/settings.json")))
	h.install("claude", Options{Hooks: true})
	info, err := os.Stat(target)
	h.must(err)
	if files := h.files(); info.Mode().Perm() != 0o664 || len(files) != 4 || !strings.Contains(files["dotfiles/settings.json"], `"'`+program+`' hook"`) {
		t.Errorf("mode %v, files %v", info.Mode(), files)
	}
	h.uninstall("claude")
	h.want("dotfiles/settings.json", "{}\n")
}

func TestKillLeavesTheOldConfigOrTheNew(t *testing.T) {
	fixture.KillWriter(t, func(path string, data []byte) error {
		return editConfig(path, func([]byte) ([]byte, error) { return data, nil })
	})
}

func TestAntigravitysFolderIsNoSignOfGeminiCLI(t *testing.T) {
	h := newHome(t, map[string]string{".gemini/GEMINI.md": "Be brief.\n"})
	if !isFound(h.target("gemini")) {
		t.Error("Gemini CLI is not found by a folder of its own")
	}
	h.write(".gemini/antigravity/installation_id", "1\n")
	if isFound(h.target("gemini")) || !isFound(h.target("antigravity")) {
		t.Error("Antigravity alone should be found")
	}
	h.write(".gemini/settings.json", "{}\n")
	if !isFound(h.target("gemini")) {
		t.Error("Gemini CLI is not found by its settings")
	}
}
