// Package clients is the one table of supported coding clients.
package clients

import (
	"mcp-recover/evidence/history/claudecode"
	"mcp-recover/evidence/history/codex"
	"mcp-recover/evidence/history/copilotcli"
	"mcp-recover/evidence/history/geminicli"
	"mcp-recover/evidence/history/opencode"
	"mcp-recover/internal/client"
)

var table = []client.Client{
	{
		ID: "claude-code", Title: "Claude Code", Aliases: []string{"claude"}, Open: claudecode.New,
		MCPNames:     []string{"claude-code"},
		Programs:     []string{"claude"},
		StateFolders: []string{".claude"},
		Instructions: []string{"CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules"},
		Variables:    []string{"CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PROJECT_DIR_NAME"},
	},
	{
		ID: "codex", Title: "Codex", Open: codex.New,
		MCPNames:     []string{"codex"},
		Programs:     []string{"codex"},
		StateFolders: []string{".codex"},
		Instructions: []string{"AGENTS.md", "AGENTS.override.md"},
		Variables:    []string{"CODEX_HOME"},
	},
	{
		ID: "gemini-cli", Title: "Gemini CLI", Aliases: []string{"gemini"}, Open: geminicli.New,
		MCPNames:     []string{"gemini-cli"},
		Programs:     []string{"gemini"},
		StateFolders: []string{".gemini"},
		Instructions: []string{"GEMINI.md"},
		Variables:    []string{"GEMINI_CLI_HOME"},
	},
	{
		ID: "opencode", Title: "OpenCode", Open: opencode.New,
		MCPNames:     []string{"opencode"},
		Programs:     []string{"opencode"},
		StateFolders: []string{".opencode"},
		Variables:    []string{"OPENCODE_DB", "XDG_DATA_HOME"},
	},
	{
		ID: "copilot-cli", Title: "Copilot CLI", Aliases: []string{"copilot"}, Open: copilotcli.New,
		MCPNames:     []string{"copilot-cli"},
		Programs:     []string{"copilot"},
		StateFolders: []string{".copilot"},
		Instructions: []string{".github/copilot-instructions.md"},
		Variables:    []string{"COPILOT_HOME"},
	},
	{
		ID: "vscode", Title: "VS Code", Aliases: []string{"code"},
		MCPNames:     []string{"visual studio code", "code-server", "code - oss", "vscodium"},
		Instructions: []string{".github/instructions"},
		ResultBytes:  8192,
	},
	{
		ID: "cursor", Title: "Cursor",
		MCPNames:     []string{"cursor"},
		Programs:     []string{"cursor-agent"},
		StateFolders: []string{".cursor"},
		Instructions: []string{".cursorrules", ".cursor/rules"},
	},
	{
		ID: "cline", Title: "Cline", Aliases: []string{"roo", "roo-code"},
		MCPNames:     []string{"@cline/", "cline", "roo code"},
		Programs:     []string{"cline"},
		StateFolders: []string{".cline", ".roo"},
		Instructions: []string{".clinerules", ".roo/rules"},
		ResultBytes:  8000, CountsBothForms: true,
	},
	{
		ID: "qwen-code", Title: "Qwen Code", Aliases: []string{"qwen"},
		MCPNames:     []string{"qwen-cli"},
		Programs:     []string{"qwen"},
		StateFolders: []string{".qwen"},
		Instructions: []string{"QWEN.md"},
	},
	{
		ID: "pi", Title: "pi",
		MCPNames:     []string{"pi"},
		Programs:     []string{"pi"},
		StateFolders: []string{".pi"},
	},
	{
		ID: "kilo", Title: "Kilo",
		MCPNames:     []string{"kilo"},
		Programs:     []string{"kilo"},
		StateFolders: []string{".kilo"},
	},
	{
		ID: "droid", Title: "Droid", Aliases: []string{"factory"},
		MCPNames:     []string{"factory-cli"},
		Programs:     []string{"droid"},
		StateFolders: []string{".factory"},
	},
}
