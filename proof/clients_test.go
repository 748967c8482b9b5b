//go:build proof && linux

package proof

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/clients"
)

// A release is one real client, with what points it at a scripted model.
// In files and vars, {url} stands for the model and {project} for the project's folder.
type release struct {
	name, client string
	bin          string   // the folder of its program, within the npm install
	list         []string // its command that lists servers
	listed       string   // what that says of a working one
	files        map[string]string
	vars         []string
	headless     []string // what replaces Start, if its TUI needs an account
	read         toolCall // how its model reads a handover, unless the client attaches it
}

const openCodeSettings = `// mine
{"model": "local/scripted", "enabled_providers": ["local"], "autoupdate": false, {permission}"provider": {"local": {
  "npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "{url}/v1", "apiKey": "unused"},
  "models": {"scripted": {"tool_call": true, "limit": {"context": 128000, "output": 8000}}}}}}
`

func readBy(tool, arguments string) toolCall { return toolCall{"call_read", tool, arguments} }

var mcpList = []string{"mcp", "list"}

var releases = []release{
	{
		name: "gemini-cli", client: "gemini", list: mcpList, listed: "Connected",
		files: map[string]string{
			".gemini/trustedFolders.json": `{"{project}": "TRUST_FOLDER"}`,
			".gemini/settings.json": `// mine
{"model": {"name": "gemini-2.5-pro"}, "general": {"enableAutoUpdate": false}, "security": {"auth": {"selectedType": "gemini-api-key"}}}`,
		},
		vars: []string{"GEMINI_API_KEY=unused", "GOOGLE_GEMINI_BASE_URL={url}"},
	},
	{
		name: "opencode-1", client: "opencode", list: mcpList, listed: "connected",
		read:  readBy("read", `{"filePath": "{file}"}`),
		files: map[string]string{".config/opencode/opencode.jsonc": openCodeSettings},
		vars:  []string{"OPENCODE_DISABLE_MODELS_FETCH=1"},
	},
	{
		name: "opencode-2", client: "opencode", bin: "opencode-2/node_modules/.bin", list: []string{"debug", "config"}, listed: "servers",
		read:  readBy("read", `{"path": "{file}"}`),
		files: map[string]string{".config/opencode/opencode.jsonc": openCodeSettings},
		vars:  []string{"OPENCODE_DISABLE_MODELS_FETCH=1"},
	},
	{
		name: "copilot-cli", client: "copilot", list: mcpList, listed: "(local)",
		read:  readBy("view", `{"path": "{file}"}`),
		files: map[string]string{".copilot/config.json": `{"trustedFolders": ["{project}"]}`},
		vars:  []string{"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_MODEL=scripted", "COPILOT_PROVIDER_BASE_URL={url}/v1"},
	},
	{
		name: "cline-3", client: "cline", list: []string{"config", "mcp"}, listed: "stdio",
		files: map[string]string{".cline/data/settings/providers.json": `{"version": 1, "lastUsedProvider": "openai-compatible", "providers": {"openai-compatible": {
  "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual",
  "settings": {"provider": "openai-compatible", "apiKey": "unused", "model": "scripted", "baseUrl": "{url}/v1"}}}}`},
		vars: []string{"CLINE_NO_AUTO_UPDATE=1", "CLINE_DISABLE_CLINE_PASS_NOTICE=1", "CLINE_SESSION_BACKEND_MODE=local"},
	},
	{
		name: "cline-2", client: "cline", bin: "cline-2/node_modules/.bin",
		files: map[string]string{
			".cline/data/secrets.json": `{"openAiApiKey": "unused"}`,
			".cline/data/globalState.json": `{"welcomeViewCompleted": true, "telemetrySetting": "disabled", "nativeToolCallEnabled": true, "openAiBaseUrl": "{url}/v1",
  "actModeApiProvider": "openai", "actModeOpenAiModelId": "gpt-5-scripted", "planModeApiProvider": "openai", "planModeOpenAiModelId": "gpt-5-scripted"}`,
		},
		vars: []string{"CLINE_NO_AUTO_UPDATE=1"},
	},
	{
		name: "qwen-code", client: "qwen", list: mcpList, listed: "Connected",
		files: map[string]string{".qwen/settings.json": `{"general": {"enableAutoUpdate": false}, "tools": {"approvalMode": "default"}, "security": {"auth": {"selectedType": "openai"}}}`},
		vars:  []string{"OPENAI_API_KEY=unused", "OPENAI_MODEL=scripted", "OPENAI_BASE_URL={url}/v1"},
	},
	{
		name: "pi", client: "pi", list: mcpList, listed: "direct",
		read: readBy("read", `{"path": "{file}"}`),
		files: map[string]string{
			".pi/agent/models.json":   `{"providers": {"local": {"baseUrl": "{url}/v1", "api": "openai-completions", "apiKey": "unused", "models": [{"id": "scripted"}]}}}`,
			".pi/agent/settings.json": `{"defaultProvider": "local", "defaultModel": "scripted"}`,
		},
		vars: []string{"PI_OFFLINE=1"},
	},
	{
		name: "kilo", client: "kilo", bin: "node_modules/@kilocode/cli-linux-x64/bin", list: mcpList, listed: "connected",
		read:  readBy("read", `{"filePath": "{file}"}`),
		files: map[string]string{".config/kilo/kilo.jsonc": openCodeSettings},
		vars:  []string{"KILO_DISABLE_MODELS_FETCH=1", "KILO_DISABLE_DEFAULT_PLUGINS=1", "KILO_TELEMETRY_LEVEL=off"},
	},
	{
		name: "droid", client: "droid", bin: "node_modules/@factory/cli-linux-x64/bin", list: mcpList, listed: "connected",
		files: map[string]string{".factory/settings.json": `{"cloudSessionSync": false, "customModels": [
  {"id": "custom:scripted", "model": "scripted", "provider": "generic-chat-completion-api", "baseUrl": "{url}/v1", "apiKey": "unused"}]}`},
		vars:     []string{"FACTORY_DROID_AUTO_UPDATE_ENABLED=false"},
		headless: []string{"exec", "-m", "custom:scripted", "Carry on with the hedge."},
	},
	{
		name: "kimi-code", client: "kimi",
		files: map[string]string{".kimi-code/config.toml": `default_model = "scripted"
providers.local = {type = "openai", base_url = "{url}/v1", api_key = "unused"}
models.scripted = {provider = "local", model = "scripted", max_context_size = 200000}`},
		headless: []string{"--prompt", "Carry on with the hedge."},
	},
	{
		name: "grok", client: "grok", list: mcpList, listed: "mcp-recover",
		read: readBy("read_file", `{"target_file": "{file}"}`),
		files: map[string]string{".grok/config.toml": `models.default = "scripted"
model.scripted = {model = "scripted", base_url = "{url}/v1", api_key = "unused"}
permission.allow = ["MCPTool(mcp-recover__recover_session)"]
`},
	},
}

// TestInstallInEveryClient opens each client as its row says, and presses no
// key: a permission prompt would keep the result from reaching the model.
func TestInstallInEveryClient(t *testing.T) {
	for name, configure := range map[string]func(*machine) *agent{"claude-code": claudeCodeThatAsks, "codex": codexThatAsks} {
		t.Run(name, func(t *testing.T) { isolated(t, func(m *machine) { firstCallOfAgent(configure(m)) }) })
	}
	for _, r := range releases {
		t.Run(r.name, func(t *testing.T) { isolated(t, r.firstCall) })
	}
}

func claudeCodeThatAsks(m *machine) *agent {
	a := claudeCode(m)
	m.write(filepath.Join(m.home, ".claude", "settings.json"), `{"permissions": {"defaultMode": "default"}}`)
	return a
}

func codexThatAsks(m *machine) *agent {
	a := codex(m)
	asking := strings.NewReplacer(`"never"`, `"on-request"`, "danger-full-access", "workspace-write").Replace(codexConfig)
	m.write(filepath.Join(m.home, ".codex", "config.toml"), fmt.Sprintf(asking, a.model.url, encode(m.project)))
	return a
}

func firstCallOfAgent(a *agent) {
	r := release{client: string(a.client), list: mcpList}
	r.install(a.machine)
	a.model.script(reply{find: "recover_session"}, reply{call: &call{"recover_session", []byte("{}")}}, reply{say: "Done."})
	a.terminal = a.open(r.client, slices.Concat(a.argv, r.start(a.machine).Arguments(openingPrompt))...)
	a.until("the model's replies to be used", a.model.played)
	a.wantText("the conversation", string(a.model.lastRequest()), openingPrompt)
	a.wantText("the result", a.model.lastResult(a.model.lastRequest()), emptyRecovery)
	r.uninstall(a.machine)
}

// configure leaves OpenCode's and Kilo's permissions as they come, unless permission sets them.
func (r release) configure(m *machine, permission string) *firstCallModel {
	model := m.startFirstCallModel(r.read)
	fill := strings.NewReplacer("{url}", model.url, "{project}", m.project, "{permission}", permission).Replace
	for file, content := range r.files {
		m.write(filepath.Join(m.home, file), fill(content))
	}
	for _, variable := range r.vars {
		m.vars = append(m.vars, fill(variable))
	}
	m.putFirstOnPath(r.bin)
	return model
}

func (r release) firstCall(m *machine) {
	model := r.configure(m, `"permission": {"*": "ask"}, `)
	r.install(m)
	start := r.start(m)
	args := start.Arguments(openingPrompt)
	if r.headless != nil {
		args = r.headless
	}
	screen := m.open(r.client, append([]string{cmp.Or(start.Program, r.client)}, args...)...)
	screen.until("the result to reach the model", func() bool { return model.heard("with the hedge.", `\"`+emptyRecovery+`\"`) })
	r.uninstall(m)
}

func (m *machine) putFirstOnPath(bin string) {
	at := slices.IndexFunc(m.vars, func(variable string) bool { return strings.HasPrefix(variable, "PATH=") })
	m.vars[at] = "PATH=" + filepath.Join(*clientsDir, bin) + ":" + strings.TrimPrefix(m.vars[at], "PATH=")
}

func (r release) start(m *machine) clients.Start {
	row, err := clients.Find(clients.All(), r.client)
	m.must(err)
	return row.Start
}

func (r release) servers(m *machine) string {
	if r.list == nil {
		return ""
	}
	return m.run(append([]string{r.start(m).Program}, r.list...)...)
}

func (r release) install(m *machine) {
	m.wantText("install", m.run("mcp-recover", "install", r.client, "--allow-read-only"), "Installed.")
	if r.list != nil {
		m.wantText("the client's list", r.servers(m), "mcp-recover", r.listed)
	}
	m.wantText("the second install", m.run("mcp-recover", "install", r.client, "--allow-read-only"), "nothing changed")
}

func (r release) uninstall(m *machine) {
	m.wantText("uninstall", m.run("mcp-recover", "uninstall", r.client), "Uninstalled.")
	// OpenCode 2's service takes a moment to read its settings again.
	terminal{machine: m}.until("the client's list to lose the server", func() bool { return !strings.Contains(r.servers(m), "mcp-recover") })
	m.wantText("the project's status", m.run("git", "status", "--short", "--branch")+"end", "## main\nend")
}

func releaseNamed(name string) release {
	return releases[slices.IndexFunc(releases, func(r release) bool { return r.name == name })]
}

func TestHookAtStartInGemini(t *testing.T) {
	isolated(t, func(m *machine) {
		first := claudeCode(m)
		workUntilLimit(first)
		first.quit()
		model := releaseNamed("gemini-cli").configure(m, "")
		m.run("mcp-recover", "install", "gemini", "--hooks")
		screen := m.open("gemini", "gemini")
		screen.await("Type your message")
		screen.enter("Good morning.")
		screen.until("the hook to tell the model of the other thread", func() bool { return model.heard("Good morning.", "claude-code session") })
	})
}

// Without a settings file, OpenCode 2 is set up by its own command, which by default writes into the project.
func TestInstallInNewOpenCode2(t *testing.T) {
	isolated(t, func(m *machine) {
		r := releaseNamed("opencode-2")
		m.putFirstOnPath(r.bin)
		r.install(m)
		settings, err := os.ReadFile(filepath.Join(m.home, ".config", "opencode", "opencode.json"))
		m.must(err)
		m.wantText("the user's settings", string(settings), `"servers"`, `"mcp-recover"`)
		r.uninstall(m)
	})
}
