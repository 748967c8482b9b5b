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
		Start:        client.Start{Program: "claude"},
		MCPNames:     []string{"claude-code"},
		Programs:     []string{"claude"},
		StateFolders: []string{".claude"},
		Instructions: []string{"CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules"},
		Variables:    []string{"CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PROJECT_DIR_NAME"},
		ResultBytes:  45_000,
	},
	{
		ID: "codex", Title: "Codex", Open: codex.New,
		Start:        client.Start{Program: "codex"},
		MCPNames:     []string{"codex"},
		Programs:     []string{"codex"},
		StateFolders: []string{".codex"},
		Instructions: []string{"AGENTS.md", "AGENTS.override.md"},
		Variables:    []string{"CODEX_HOME"},
		ResultBytes:  40_000,
	},
	{
		ID: "gemini-cli", Title: "Gemini CLI", Aliases: []string{"gemini"}, Open: geminicli.New,
		Start:        client.Start{Program: "gemini", Args: []string{"-i"}},
		MCPNames:     []string{"gemini-cli"},
		Programs:     []string{"gemini"},
		StateFolders: []string{".gemini"},
		Instructions: []string{"GEMINI.md"},
		Variables:    []string{"GEMINI_CLI_HOME"},
		ResultBytes:  40_000,
	},
	{
		ID: "opencode", Title: "OpenCode", Open: opencode.New,
		Start:        client.Start{Program: "opencode", Args: []string{"--prompt"}},
		MCPNames:     []string{"opencode"},
		Programs:     []string{"opencode", "opencode2"},
		StateFolders: []string{".opencode"},
		Instructions: []string{"AGENTS.md", "CLAUDE.md"},
		Variables:    []string{"OPENCODE_DB", "XDG_DATA_HOME"},
		ResultBytes:  51_200,
	},
	{
		ID: "copilot-cli", Title: "Copilot CLI", Aliases: []string{"copilot"}, Open: copilotcli.New,
		Start:        client.Start{Program: "copilot", Args: []string{"-i"}},
		MCPNames:     []string{"copilot-cli"},
		Programs:     []string{"copilot"},
		StateFolders: []string{".copilot"},
		Instructions: []string{"AGENTS.md", ".github/copilot-instructions.md", ".github/instructions"},
		Variables:    []string{"COPILOT_HOME"},
	},
	{
		ID: "vscode", Title: "VS Code", Aliases: []string{"code"},
		MCPNames:     []string{"visual studio code", "code-server", "code - oss", "vscodium"},
		Instructions: []string{"AGENTS.md", ".github/copilot-instructions.md", ".github/instructions"},
		Variables:    []string{"VSCODE_PORTABLE", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "APPDATA"},
		ResultBytes:  8192,
	},
	{
		ID: "cursor", Title: "Cursor", Aliases: []string{"cursor-agent"},
		Start:        client.Start{Program: "cursor-agent"},
		MCPNames:     []string{"cursor"},
		Programs:     []string{"cursor-agent"},
		StateFolders: []string{".cursor"},
		Instructions: []string{"AGENTS.md", ".cursorrules", ".cursor/rules"},
		Variables:    []string{"CURSOR_CONFIG_DIR", "CURSOR_DATA_DIR", "XDG_CONFIG_HOME", "APPDATA"},
	},
	{
		ID: "cline", Title: "Cline", Aliases: []string{"roo", "roo-code"},
		Start:        client.Start{Program: "cline", Args: []string{"--tui"}},
		MCPNames:     []string{"@cline/", "cline", "roo code"},
		Programs:     []string{"cline"},
		StateFolders: []string{".cline", ".roo"},
		Instructions: []string{"AGENTS.md", ".clinerules", ".cline/rules", ".roorules", ".roo/rules"},
		Variables:    []string{"CLINE_DIR", "CLINE_DATA_DIR", "CLINE_SESSION_DATA_DIR", "XDG_CONFIG_HOME", "APPDATA"},
		ResultBytes:  8000, CountsBothForms: true,
	},
	{
		ID: "qwen-code", Title: "Qwen Code", Aliases: []string{"qwen"},
		Start:        client.Start{Program: "qwen", Args: []string{"-i"}},
		MCPNames:     []string{"qwen-cli"},
		Programs:     []string{"qwen"},
		StateFolders: []string{".qwen"},
		Instructions: []string{"AGENTS.md", "QWEN.md"},
		Variables:    []string{"QWEN_HOME", "QWEN_RUNTIME_DIR"},
	},
	{
		ID: "pi", Title: "pi",
		Start:        client.Start{Program: "pi"},
		MCPNames:     []string{"pi"},
		Programs:     []string{"pi"},
		StateFolders: []string{".pi"},
		Instructions: []string{"AGENTS.md", "AGENTS.override.md", "CLAUDE.md", ".pi/SYSTEM.md", ".pi/APPEND_SYSTEM.md"},
		Variables:    []string{"PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"},
		ResultBytes:  20_000,
	},
	{
		ID: "kilo", Title: "Kilo", Aliases: []string{"kilocode"},
		Start:        client.Start{Program: "kilo", Args: []string{"--prompt"}},
		MCPNames:     []string{"kilo"},
		Programs:     []string{"kilo", "kilocode"},
		StateFolders: []string{".kilo", ".kilocode"},
		Instructions: []string{"AGENTS.md", ".kilo/rules", ".kilocode/rules", ".kilocoderules"},
		Variables:    []string{"KILO_DB", "XDG_DATA_HOME"},
		ResultBytes:  51_200,
	},
	{
		ID: "droid", Title: "Droid", Aliases: []string{"factory"},
		Start:        client.Start{Program: "droid"},
		MCPNames:     []string{"factory-cli"},
		Programs:     []string{"droid"},
		StateFolders: []string{".factory"},
		Instructions: []string{"AGENTS.md", "CLAUDE.md"},
		Variables:    []string{"FACTORY_HOME_OVERRIDE"},
		ResultBytes:  40_000,
	},
}
