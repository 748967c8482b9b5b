package clients

// folderPermission ends its key in a wildcard, so that it is added to the user's own rule and does not replace it.
const folderPermission = `{"external_directory*": {"{folder}/*": "allow"}}`

// How each terminal client is opened. The proof tries these with the real ones.
var (
	startClaude = Start{
		Program: "claude", Mention: ByPath, Reopens: true,
		Grant:           Grant{Argument: "--allowedTools=Read(/{folder}/*)"}, // --add-dir would ask for trust
		SessionVariable: "CLAUDE_CODE_SESSION_ID",
		Markers: []string{
			"CLAUDECODE", "AI_AGENT", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CLAUDE_EFFORT", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH",
			"CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_CHILD_NOTES_DIR", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
			"CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN",
		},
	}
	startCodex = Start{
		Program: "codex", Alone: []string{"--no-daemon"}, Reopens: true,
		SessionVariable: "CODEX_THREAD_ID", Markers: []string{"CODEX_SESSION_ID"},
	}
	startGemini = Start{
		Program: "gemini", Args: []string{"-i"}, Grant: Grant{Argument: "--include-directories={folder}"}, Mention: ByPath, HidesLimit: true,
		SessionVariable: "GEMINI_SESSION_ID", Markers: []string{"GEMINI_CLI"},
	}
	startOpenCode = Start{
		Program: "opencode", RecordsRetries: true, Args: []string{"--prompt"}, Grant: Grant{Variable: "OPENCODE_PERMISSION=" + folderPermission},
		Markers: []string{"OPENCODE", "OPENCODE_PID", "AGENT"},
	}
	startCopilot = Start{
		Program: "copilot", Reopens: true, Args: []string{"-i"}, Grant: Grant{Argument: "--add-dir={folder}"},
		SessionVariable: "COPILOT_AGENT_SESSION_ID",
	}
	startCursor = Start{Program: "cursor-agent", HidesLimit: true, Markers: []string{"CURSOR_AGENT"}}
	startCline  = Start{Program: "cline", Args: []string{"--tui"}, Mention: FromProject}
	startQwen   = Start{
		Program: "qwen", Reopens: true, Args: []string{"-i"}, Grant: Grant{Argument: "--include-directories={folder}"}, Mention: ByPath,
		SessionVariable: "QWEN_CODE_SESSION_ID", Markers: []string{"QWEN_CODE"},
	}
	startPi = Start{
		Program: "pi", RecordsRetries: true, Reopens: true,
		SessionVariable: "PI_SESSION_ID", Markers: []string{"PI_SESSION_FILE", "PI_CODING_AGENT"},
	}
	startKilo = Start{
		Program: "kilo", RecordsRetries: true, Args: []string{"--prompt"}, Grant: Grant{Variable: "KILO_PERMISSION=" + folderPermission},
		Markers: []string{"KILO", "KILO_PID", "KILO_RUN_ID"},
	}
	startDroid       = Start{Program: "droid"}
	startAntigravity = Start{
		Program: "agy", Args: []string{"-i"}, Grant: Grant{Argument: "--add-dir={folder}"}, HidesLimit: true,
		SessionVariable: "ANTIGRAVITY_CONVERSATION_ID", Markers: []string{"ANTIGRAVITY_AGENT"},
	}
	// Kimi Code takes a first prompt only in a mode that approves every call, so it has no Program.
	startKimi = Start{SessionVariable: "KIMI_CODE_SESSION_ID", Markers: []string{"KIMI_CODE_WORKSPACE_ID"}}
	startGrok = Start{
		Program: "grok", Reopens: true,
		SessionVariable: "GROK_SESSION_ID", Markers: []string{"GROK_AGENT"},
	}
)
