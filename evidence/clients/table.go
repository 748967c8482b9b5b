// Package clients is the one table of supported coding clients.
package clients

import (
	"slices"

	"mcp-recover/evidence/clients/antigravity"
	"mcp-recover/evidence/clients/claudecode"
	"mcp-recover/evidence/clients/cline"
	"mcp-recover/evidence/clients/codex"
	"mcp-recover/evidence/clients/copilotcli"
	"mcp-recover/evidence/clients/cursor"
	"mcp-recover/evidence/clients/droid"
	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/geminicli"
	"mcp-recover/evidence/clients/grok"
	"mcp-recover/evidence/clients/kimicode"
	"mcp-recover/evidence/clients/opencode"
	"mcp-recover/evidence/clients/pi"
	"mcp-recover/evidence/clients/qwencode"
	"mcp-recover/evidence/clients/vscode"
)

// folderPermission ends its key in a wildcard, so that it is added to the user's own rule and does not replace it.
const folderPermission = `{"external_directory*": {"{folder}/*": "allow"}}`

var table = []Client{
	{
		ID: "claude-code", Title: "Claude Code", Aliases: []string{"claude"}, Open: claudecode.New, ResumesAtReset: true,
		Start: Start{
			Program: "claude", Mention: ByPath, Reopens: true,
			Grant:           Grant{Argument: "--allowedTools=Read(/{folder}/*)"}, // --add-dir would ask for trust
			SessionVariable: "CLAUDE_CODE_SESSION_ID",
			Markers: []string{
				"CLAUDECODE", "AI_AGENT", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CLAUDE_EFFORT", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH",
				"CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_CHILD_NOTES_DIR", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
				"CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN",
			},
		},
		MCPNames:     []string{"claude-code"},
		Programs:     []string{"claude"},
		StateFolders: []string{".claude"},
		Instructions: []string{"CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules"},
		Variables:    []string{"CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PROJECT_DIR_NAME"},
		ResultBytes:  45_000,
		Settings: []Settings{{
			Folder: "$CLAUDE_CONFIG_DIR|~/.claude",
			Servers: Servers{
				Files: []Path{".config.json|$CLAUDE_CONFIG_DIR/.claude.json|~/.claude.json"}, Key: "mcpServers", Type: "stdio",
				Add:    []string{"mcp", "add", "--scope", "user"},
				Remove: []string{"mcp", "remove", "--scope", "user"},
			},
			Hooks: Hooks{File: "settings.json", Events: []HookEvent{
				{Name: "SessionStart"},
				{Name: "UserPromptSubmit"},
				{Name: "PostToolUse", Matcher: "Edit|Write|MultiEdit|NotebookEdit"},
				{Name: "SessionEnd"},
			}},
			Allowlists: []Allowlist{{File: "settings.json", Keys: []string{"permissions", "allow"}, Rule: "mcp__{server}__{tool}"}},
			PluginFile: "settings.json",
			Switches: []Switch{
				{Keys: []string{"projects", "{project}", "disabledMcpServers"}, When: Lists},
				{File: "settings.json", Keys: []string{"disableAllHooks"}, JSON: "true", OfHooks: true},
			},
		}},
	},
	{
		ID: "codex", Title: "Codex", Open: codex.New,
		Start: Start{
			Program: "codex", Alone: []string{"--no-daemon"}, Reopens: true,
			SessionVariable: "CODEX_THREAD_ID", Markers: []string{"CODEX_SESSION_ID"},
		},
		MCPNames:     []string{"codex"},
		Programs:     []string{"codex"},
		StateFolders: []string{".codex"},
		Instructions: []string{"AGENTS.md", "AGENTS.override.md"},
		Variables:    []string{"CODEX_HOME"},
		ResultBytes:  40_000,
		Settings: []Settings{{
			Folder:  "$CODEX_HOME|~/.codex",
			Servers: Servers{Files: []Path{"config.toml"}, Format: TOMLTable, Key: "mcp_servers", KeyRequired: true},
			Hooks: Hooks{
				File: "hooks.json",
				Events: []HookEvent{
					{Name: "SessionStart"},
					{Name: "UserPromptSubmit"},
					{Name: "PostToolUse", Matcher: "apply_patch|Bash"}, // a patch can also go through the shell
					{Name: "SessionEnd"},
				},
				Note: "Codex runs a hook only once you have trusted it: review them at its next start, or with /hooks.",
			},
			Switches: []Switch{{Keys: []string{"features", "hooks"}, JSON: "false", OfHooks: true}},
		}},
	},
	{
		ID: "gemini-cli", Title: "Gemini CLI", Aliases: []string{"gemini"}, Open: geminicli.New,
		Start: Start{
			Program: "gemini", Args: []string{"-i"}, Grant: Grant{Argument: "--include-directories={folder}"}, Mention: ByPath, HidesLimit: true,
			SessionVariable: "GEMINI_SESSION_ID", Markers: []string{"GEMINI_CLI"},
		},
		MCPNames:     []string{"gemini-cli"},
		Programs:     []string{"gemini"},
		StateFolders: []string{".gemini"},
		Instructions: []string{"GEMINI.md"},
		Variables:    []string{"GEMINI_CLI_HOME"},
		ResultBytes:  40_000,
		Settings: []Settings{{
			Folder: "$GEMINI_CLI_HOME/.gemini|~/.gemini", Comments: true,
			Guest:   "antigravity-cli|antigravity-ide|antigravity",
			Servers: Servers{Files: []Path{"settings.json"}, Key: "mcpServers"},
			Hooks: Hooks{File: "settings.json", Events: []HookEvent{
				{Name: "SessionStart"},
				{Name: "BeforeAgent"},
				{Name: "AfterTool", Matcher: "write_file|replace"},
				{Name: "SessionEnd"},
			}},
			Allowlists: []Allowlist{{File: "settings.json", Keys: []string{"tools", "allowed"}, Rule: "mcp_{server}_{tool}", Retired: true}},
			Policy:     "policies/mcp-recover.toml",
			Switches: []Switch{
				{Keys: []string{"mcp", "allowed"}, When: Omits},
				{Keys: []string{"mcp", "excluded"}, When: Lists},
				{File: "mcp-server-enablement.json", Keys: []string{"{server}", "enabled"}, JSON: "false"},
				{Keys: []string{"hooksConfig", "enabled"}, JSON: "false", OfHooks: true},
				{Keys: []string{"hooksConfig", "disabled"}, When: Lists, OfHooks: true},
			},
			Note: "Gemini CLI starts servers only in folders that you have trusted.",
		}},
	},
	{
		ID: "opencode", Title: "OpenCode", Open: opencode.New, ResumesAtReset: true,
		Start: Start{
			Program: "opencode", RecordsRetries: true, Args: []string{"--prompt"}, Grant: Grant{Variable: "OPENCODE_PERMISSION=" + folderPermission},
			Markers: []string{"OPENCODE", "OPENCODE_PID", "AGENT"},
		},
		MCPNames:     []string{"opencode"},
		Programs:     []string{"opencode", "opencode2"},
		StateFolders: []string{".opencode"},
		Instructions: []string{"AGENTS.md", "CLAUDE.md"},
		Variables:    []string{"OPENCODE_DB", "XDG_DATA_HOME"},
		ResultBytes:  51_200,
		Settings: []Settings{{
			Folder: "$XDG_CONFIG_HOME/opencode|~/.config/opencode", Comments: true,
			Servers: Servers{
				Files: []Path{"opencode.json", "opencode.jsonc"}, OldFiles: []Path{"config.json"},
				Format: CommandList, Key: "mcp", Type: "local",
				Newer: &NewerServers{
					Major: 2, Key: "servers", Add: []string{"mcp", "add", "--global"},
					Needs: []Field{{Key: "codemode", JSON: "false"}},
				},
			},
			Allowlists: []Allowlist{{Keys: []string{"permission"}, Rule: "{server}_{tool}", Verdict: "allow"}},
		}},
	},
	// Before copilot-cli, whose reader would also accept the second log that VS Code keeps of a chat.
	{
		ID: "vscode", Title: "VS Code", Aliases: []string{"code"}, Open: vscode.New,
		MCPNames:     []string{"visual studio code", "code-server", "code - oss", "vscodium"},
		Instructions: []string{"AGENTS.md", ".github/copilot-instructions.md", ".github/instructions"},
		Variables:    []string{"VSCODE_PORTABLE", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "APPDATA"},
		ResultBytes:  8192,
		Settings: inEach(editor.Of(editor.VSCode), Settings{
			Comments: true,
			Servers: Servers{
				Files: []Path{"mcp.json"}, Key: "servers", KeyRequired: true, Type: "stdio",
				Snippet: `.vscode/mcp.json in a project, or the file that "MCP: Open User Configuration" opens`,
			},
			HasProfiles: true,
			Switches: []Switch{
				{File: "settings.json", Keys: []string{"chat.mcp.access"}, JSON: `"none"`},
				{File: "settings.json", Keys: []string{"chat.mcp.enabled"}, JSON: "false"},
			},
		}),
	},
	{
		ID: "copilot-cli", Title: "Copilot CLI", Aliases: []string{"copilot"}, Open: copilotcli.New,
		Start: Start{
			Program: "copilot", Reopens: true, Args: []string{"-i"}, Grant: Grant{Argument: "--add-dir={folder}"},
			SessionVariable: "COPILOT_AGENT_SESSION_ID",
		},
		MCPNames:     []string{"copilot-cli"},
		Programs:     []string{"copilot"},
		StateFolders: []string{".copilot"},
		Instructions: []string{"AGENTS.md", ".github/copilot-instructions.md", ".github/instructions"},
		Variables:    []string{"COPILOT_HOME"},
		ResultBytes:  20_000,
		Settings: []Settings{{
			Folder: "$COPILOT_HOME|~/.copilot", Comments: true,
			Servers: Servers{
				Files: []Path{"mcp-config.json"}, Key: "mcpServers", KeyRequired: true, Type: "local",
				Needs: []Field{{Key: "tools", JSON: `["*"]`}},
			},
			Switches: []Switch{{File: "settings.json", Keys: []string{"disabledMcpServers"}, When: Lists}},
		}},
	},
	{
		ID: "cursor", Title: "Cursor", Aliases: []string{"cursor-agent"}, Open: cursor.New,
		Start:        Start{Program: "cursor-agent", HidesLimit: true, Markers: []string{"CURSOR_AGENT"}},
		MCPNames:     []string{"cursor"},
		Programs:     []string{"cursor-agent"},
		StateFolders: []string{".cursor"},
		Instructions: []string{"AGENTS.md", ".cursorrules", ".cursor/rules"},
		Variables:    []string{"CURSOR_CONFIG_DIR", "CURSOR_DATA_DIR", "XDG_CONFIG_HOME", "APPDATA"},
		Settings: []Settings{{
			Folder: "~/.cursor", Comments: true,
			Servers: Servers{
				Files: []Path{"mcp.json"}, Key: "mcpServers", KeyRequired: true, Type: "stdio",
				Args:    []string{"--workspace", "${workspaceFolder}"},
				Snippet: "~/.cursor/mcp.json, or .cursor/mcp.json in a project",
			},
			Allowlists: []Allowlist{
				// A new list here would override the one in the editor's own settings.
				{File: "permissions.json", Keys: []string{"mcpAllowlist"}, Rule: "{server}:{tool}", OnlyExtend: true},
				{
					File: "$CURSOR_CONFIG_DIR/cli-config.json|$XDG_CONFIG_HOME/cursor/cli-config.json|cli-config.json",
					Keys: []string{"permissions", "allow"}, Rule: "Mcp({server}:{tool})", OnlyExtend: true,
				},
			},
			AllowNote: "Unless permissions.json has an mcpAllowlist, the editor keeps its list to itself: allow the tools in Cursor Settings.",
		}},
	},
	{
		ID: "cline", Title: "Cline", Aliases: []string{"roo", "roo-code", "zoo", "zoo-code"}, Open: cline.New,
		Start:        Start{Program: "cline", Args: []string{"--tui"}, Mention: FromProject},
		MCPNames:     []string{"@cline/", "cline", "roo code", "zoo code"},
		Programs:     []string{"cline"},
		StateFolders: []string{".cline", ".roo"},
		Instructions: []string{"AGENTS.md", ".clinerules", ".cline/rules", ".roorules", ".roo/rules"},
		Variables:    []string{"CLINE_DIR", "CLINE_DATA_DIR", "CLINE_SESSION_DATA_DIR", "XDG_CONFIG_HOME", "APPDATA"},
		ResultBytes:  8000, CountsBothForms: true,
		Settings: slices.Concat(
			[]Settings{{
				Folder:     "$CLINE_DATA_DIR|$CLINE_DIR/data|~/.cline/data",
				Servers:    Servers{Files: []Path{"$CLINE_MCP_SETTINGS_PATH|settings/cline_mcp_settings.json"}, Key: "mcpServers", KeyRequired: true},
				Allowlists: []Allowlist{{Keys: []string{"mcpServers", "{server}", "autoApprove"}, Rule: "{tool}"}},
			}},
			extensionSettings(),
		),
	},
	{
		ID: "qwen-code", Title: "Qwen Code", Aliases: []string{"qwen"}, Open: qwencode.New,
		Start: Start{
			Program: "qwen", Reopens: true, Args: []string{"-i"}, Grant: Grant{Argument: "--include-directories={folder}"}, Mention: ByPath,
			SessionVariable: "QWEN_CODE_SESSION_ID", Markers: []string{"QWEN_CODE"},
		},
		MCPNames:     []string{"qwen-cli"},
		Programs:     []string{"qwen"},
		StateFolders: []string{".qwen"},
		Instructions: []string{"AGENTS.md", "QWEN.md"},
		Variables:    []string{"QWEN_HOME", "QWEN_RUNTIME_DIR"},
		ResultBytes:  28_000,
		Settings: []Settings{{
			Folder: "$QWEN_HOME|~/.qwen", Comments: true,
			Servers:    Servers{Files: []Path{"settings.json"}, Key: "mcpServers", Needs: []Field{{Key: "alwaysLoadTools", JSON: "true"}}},
			Switches:   []Switch{{Keys: []string{"mcp", "allowed"}, When: Omits}, {Keys: []string{"mcp", "excluded"}, When: Lists}},
			Allowlists: []Allowlist{{File: "settings.json", Keys: []string{"permissions", "allow"}, Rule: "mcp__{server}__{tool}"}},
		}},
	},
	{
		ID: "pi", Title: "pi", Open: pi.New,
		Start: Start{
			Program: "pi", RecordsRetries: true, Reopens: true,
			SessionVariable: "PI_SESSION_ID", Markers: []string{"PI_SESSION_FILE", "PI_CODING_AGENT"},
		},
		MCPNames:     []string{"pi"},
		Programs:     []string{"pi"},
		StateFolders: []string{".pi"},
		Instructions: []string{"AGENTS.md", "AGENTS.override.md", "CLAUDE.md", ".pi/SYSTEM.md", ".pi/APPEND_SYSTEM.md"},
		Variables:    []string{"PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"},
		ResultBytes:  20_000,
		Settings: []Settings{{
			Folder: "$PI_CODING_AGENT_DIR|~/.pi/agent",
			Servers: Servers{
				Files: []Path{"mcp.json"}, Key: "mcpServers", KeyRequired: true,
				Needs: []Field{{Key: "exposure", JSON: `"direct"`}},
			},
		}},
	},
	{
		ID: "kilo", Title: "Kilo", Aliases: []string{"kilocode"}, Open: opencode.NewKilo, ResumesAtReset: true,
		Start: Start{
			Program: "kilo", RecordsRetries: true, Args: []string{"--prompt"}, Grant: Grant{Variable: "KILO_PERMISSION=" + folderPermission},
			Markers: []string{"KILO", "KILO_PID", "KILO_RUN_ID"},
		},
		MCPNames:     []string{"kilo"},
		Programs:     []string{"kilo", "kilocode"},
		StateFolders: []string{".kilo", ".kilocode"},
		Instructions: []string{"AGENTS.md", ".kilo/rules", ".kilocode/rules", ".kilocoderules"},
		Variables:    []string{"KILO_DB", "XDG_DATA_HOME"},
		ResultBytes:  51_200,
		Settings: []Settings{{
			Folder: "$XDG_CONFIG_HOME/kilo|~/.config/kilo", Comments: true,
			Servers: Servers{
				Files: []Path{"kilo.json", "kilo.jsonc"}, OldFiles: []Path{"config.json", "opencode.json", "opencode.jsonc"},
				Format: CommandList, Key: "mcp", Type: "local",
			},
			Allowlists: []Allowlist{{Keys: []string{"permission"}, Rule: "{server}_{tool}", Verdict: "allow"}},
		}},
	},
	{
		ID: "droid", Title: "Droid", Aliases: []string{"factory"}, Open: droid.New,
		Start:        Start{Program: "droid"},
		MCPNames:     []string{"factory-cli"},
		Programs:     []string{"droid"},
		StateFolders: []string{".factory"},
		Instructions: []string{"AGENTS.md", "CLAUDE.md"},
		Variables:    []string{"FACTORY_HOME_OVERRIDE"},
		ResultBytes:  40_000,
		Settings: []Settings{{
			Folder: "$FACTORY_HOME_OVERRIDE/.factory|~/.factory", Comments: true,
			Servers: Servers{Files: []Path{"mcp.json"}, Key: "mcpServers", KeyRequired: true, Type: "stdio"},
		}},
	},
	{
		ID: "antigravity", Title: "Antigravity", Aliases: []string{"agy"}, Open: antigravity.New,
		Start: Start{
			Program: "agy", Args: []string{"-i"}, Grant: Grant{Argument: "--add-dir={folder}"}, HidesLimit: true,
			SessionVariable: "ANTIGRAVITY_CONVERSATION_ID", Markers: []string{"ANTIGRAVITY_AGENT"},
		},
		MCPNames:     []string{"antigravity"},
		Programs:     []string{"agy"},
		StateFolders: []string{".antigravitycli"},
		Instructions: []string{"AGENTS.md", "GEMINI.md", ".agents/rules", ".agent/rules"},
		Settings: []Settings{{
			Folder:  "~/.gemini/antigravity-cli|~/.gemini/antigravity-ide|~/.gemini/antigravity",
			Servers: Servers{Files: []Path{"~/.gemini/config/mcp_config.json"}, Key: "mcpServers", KeyRequired: true},
			Allowlists: []Allowlist{
				{File: "~/.gemini/antigravity-cli/settings.json", Keys: []string{"permissions", "allow"}, Rule: "mcp({server}/{tool})"},
			},
			AllowNote: "That list is the CLI's. In the editor and the desktop app, allow the tools when you are first asked.",
		}},
	},
	{
		ID: "kimi-code", Title: "Kimi Code", Aliases: []string{"kimi"}, Open: kimicode.New,
		// It takes a first prompt only in a mode that approves every call, so it has no Program.
		Start:        Start{SessionVariable: "KIMI_CODE_SESSION_ID", Markers: []string{"KIMI_CODE_WORKSPACE_ID"}},
		MCPNames:     []string{"kimi-code"},
		Programs:     []string{"kimi-code", "kimi"},
		StateFolders: []string{".kimi-code"},
		Instructions: []string{"AGENTS.md", ".kimi-code/AGENTS.md"},
		Variables:    []string{"KIMI_CODE_HOME"},
		ResultBytes:  50_000,
		Settings: []Settings{{
			Folder:    "$KIMI_CODE_HOME|~/.kimi-code",
			Servers:   Servers{Files: []Path{"mcp.json"}, Key: "mcpServers", KeyRequired: true},
			AllowNote: `Kimi Code's rules are in its config.toml: add a [[permission.rules]] with decision = "allow" and pattern = "mcp__mcp-recover__recover_session".`,
		}},
	},
	{
		ID: "grok", Title: "Grok Build", Aliases: []string{"grok-build"}, Open: grok.New,
		Start: Start{
			Program: "grok", Reopens: true,
			SessionVariable: "GROK_SESSION_ID", Markers: []string{"GROK_AGENT"},
		},
		MCPNames:     []string{"grok"},
		Programs:     []string{"grok"},
		StateFolders: []string{".grok"},
		Instructions: []string{"AGENTS.md", "AGENT.md", "CLAUDE.md", "CLAUDE.local.md", ".grok/rules", ".claude/rules", ".cursor/rules"},
		Variables:    []string{"GROK_HOME"},
		ResultBytes:  20_000,
		Settings: []Settings{{
			Folder:    "$GROK_HOME|~/.grok",
			Servers:   Servers{Files: []Path{"config.toml"}, Format: TOMLTable, Key: "mcp_servers", KeyRequired: true},
			Switches:  []Switch{{Keys: []string{"disabled_mcp_servers"}, When: Lists}},
			AllowNote: `Choose "Always allow" when Grok Build first asks about a tool.`,
		}},
	},
}
