// Package install registers the server and its hooks with coding clients, for
// the current user, and takes them out again.
package install

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/schemas"
)

// name is what the server, its program and its plugin are called.
const name = "mcp-recover"

// A client says where a coding client keeps its settings and how it is told to change them.
type client struct {
	configs []string // the files that may list servers; a later one overrides an earlier one
	dialect dialect
	program string
	add     func(command []string) []string // arguments that register command
	remove  []string                        // arguments before the server's name; nil if there is no such command
	passed  []string                        // variables that the client withholds unless they are asked for
	note    string                          // what its user has to know after a first install

	hookFile  string // empty if the client cannot run the hook
	editTools string // matches the names of its edit tools
	hookNote  string
}

func clientFor(env host.Env, id schemas.Client) (client, error) {
	if env.Home == "" {
		return client{}, errors.New("the home folder is unknown: set HOME")
	}
	folder := func(variable string, fallback ...string) string {
		dir := cmp.Or(env.Get(variable), filepath.Join(env.Home, filepath.Join(fallback...)))
		if !filepath.IsAbs(dir) {
			return filepath.Join(env.Dir, dir)
		}
		return dir
	}
	switch id {
	case schemas.ClientClaudeCode:
		return client{
			configs: within(folder("CLAUDE_CONFIG_DIR"), ".claude.json"), dialect: jsonServers{key: "mcpServers"},
			program: "claude", add: afterDashes("--scope", "user"), remove: []string{"mcp", "remove", "--scope", "user"},
			hookFile:  filepath.Join(folder("CLAUDE_CONFIG_DIR", ".claude"), "settings.json"),
			editTools: "Edit|Write|MultiEdit|NotebookEdit",
		}, nil
	case schemas.ClientCodex:
		dir := folder("CODEX_HOME", ".codex")
		return client{
			configs: within(dir, "config.toml"), dialect: tomlServers{},
			program: "codex", add: afterDashes(), remove: []string{"mcp", "remove"}, passed: serverVariables,
			hookFile: filepath.Join(dir, "hooks.json"), editTools: "apply_patch|Bash", // a patch can also go through the shell
			hookNote: "Codex runs a hook only once you have trusted it: review them at its next start, or with /hooks.",
		}, nil
	case schemas.ClientGeminiCLI:
		return client{
			configs: within(folder("GEMINI_CLI_HOME"), ".gemini/settings.json"), dialect: jsonServers{key: "mcpServers", comments: true},
			program: "gemini", add: geminiAdd, remove: []string{"mcp", "remove", "--scope", "user"},
			note: "Gemini CLI starts servers only in folders that you have trusted.",
		}, nil
	case schemas.ClientOpenCode:
		dir := filepath.Join(folder("XDG_CONFIG_HOME", ".config"), "opencode")
		return client{
			configs: within(dir, "config.json", "opencode.json", "opencode.jsonc"),
			dialect: jsonServers{key: "mcp", comments: true, commandList: true},
			program: "opencode", add: afterDashes(),
		}, nil
	case schemas.ClientCopilotCLI:
		return client{
			configs: within(folder("COPILOT_HOME", ".copilot"), "mcp-config.json"), dialect: jsonServers{key: "mcpServers", comments: true},
			program: "copilot", add: afterDashes(), remove: []string{"mcp", "remove"},
		}, nil
	}
	return client{}, fmt.Errorf("%q is not one of %s", id, strings.Join(Targets(), ", "))
}

// serverVariables tell the server where each client's history is and how the user has tuned it.
var serverVariables = []string{
	"CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "OPENCODE_DB", "XDG_DATA_HOME",
	"HARNESS_COMPACT_INTERVAL", "HARNESS_COMPACT_THRESHOLD", "HARNESS_SESSION_ROLE", "PLAN_ID", "PWF_PLAN_ROOT",
}

// Targets lists the names that Install and Uninstall accept.
func Targets() []string { return schemas.Client("").Values() }

func within(dir string, names ...string) []string {
	paths := make([]string, len(names))
	for i, file := range names {
		paths[i] = filepath.Join(dir, file)
	}
	return paths
}

func afterDashes(flags ...string) func([]string) []string {
	return func(command []string) []string {
		return append(append(append([]string{"mcp", "add"}, flags...), name, "--"), command...)
	}
}

// geminiAdd differs because Gemini CLI wants the program before the dashes.
func geminiAdd(command []string) []string {
	args := []string{"mcp", "add", "--scope", "user", name, command[0]}
	if len(command) > 1 {
		args = append(append(args, "--"), command[1:]...)
	}
	return args
}
