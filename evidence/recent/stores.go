package recent

import (
	"path/filepath"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/schemas"
)

// store says which files change when a client's session goes on. The clients'
// readers know that too, but they start too slowly for the hook. A test holds the two together.
type store struct {
	client schemas.Client
	// folders start with ~ or a variable. One whose variable is not set is passed over.
	folders []string
	// logs and databases are patterns under each folder. A log is text whose path
	// holds the start of its session's id. Of a database, only its time can be read here.
	logs      []string
	databases []string
}

var stores = []store{
	{
		client:  "claude-code",
		folders: []string{"~/.claude", "$CLAUDE_CONFIG_DIR"},
		logs:    []string{"projects/*/*.jsonl"},
	},
	{
		client:  "codex",
		folders: codexFolders,
		logs:    []string{"sessions/*/*/*/*.jsonl", "archived_sessions/*.jsonl"},
	},
	{
		client:  "gemini-cli",
		folders: under([]string{"~", "~/.cache", "$GEMINI_CLI_HOME"}, ".gemini"),
		logs:    []string{"tmp/*/chats/session-*"},
	},
	{
		client:    "opencode",
		folders:   append(under(dataFolders, "opencode"), "$OPENCODE_DB"),
		databases: []string{"*.db", "*.db-wal", "storage/session/*/*.json"},
	},
	{
		client:    "kilo",
		folders:   append(under(dataFolders, "kilo"), "$KILO_DB"),
		databases: []string{"*.db", "*.db-wal"},
	},
	{
		client:  "copilot-cli",
		folders: []string{"~/.copilot", "$COPILOT_HOME"},
		logs:    []string{"session-state/*/events.jsonl", "session-state/*.jsonl"},
	},
	{
		client: "vscode",
		folders: append(under(settingsFolders, "Code", "Code - Insiders", "Code - OSS", "VSCodium"),
			"~/.local/share/code-server", "$XDG_DATA_HOME/code-server", "~/.var/app/com.visualstudio.code/config/Code", "$VSCODE_PORTABLE/user-data"),
		logs: []string{"User/workspaceStorage/*/chatSessions/*", "User/globalStorage/emptyWindowChatSessions/*"},
	},
	{
		client:    "cursor",
		folders:   under(settingsFolders, "Cursor"),
		databases: []string{"User/globalStorage/state.vscdb", "User/globalStorage/state.vscdb-wal"},
	},
	{
		client:    "cursor",
		folders:   []string{"~/.cursor", "~/.config/cursor", "$XDG_CONFIG_HOME/cursor", "$CURSOR_CONFIG_DIR", "$CURSOR_DATA_DIR"},
		logs:      []string{"projects/*/agent-transcripts/*.*", "projects/*/agent-transcripts/*/*.jsonl"},
		databases: []string{"chats/*/*/store.db", "chats/*/*/store.db-wal", "acp-sessions/*/store.db", "acp-sessions/*/store.db-wal"},
	},
	{
		client:  "cline",
		folders: []string{"~/.cline/data/sessions", "$CLINE_DIR/data/sessions", "$CLINE_DATA_DIR/sessions", "$CLINE_SESSION_DATA_DIR"},
		logs:    []string{"*/*.messages.json"},
	},
	{
		client: "cline",
		folders: append(under(extensionFolders, "saoudrizwan.claude-dev", "rooveterinaryinc.roo-cline", "kilocode.kilo-code"),
			"~/.cline/data", "$CLINE_DIR/data", "$CLINE_DATA_DIR"),
		logs: []string{"tasks/*/ui_messages.json"},
	},
	{
		client:  "qwen-code",
		folders: []string{"~/.qwen", "$QWEN_HOME", "$QWEN_RUNTIME_DIR"},
		logs:    []string{"projects/*/chats/*.jsonl"},
	},
	{
		client:  "pi",
		folders: []string{"~/.pi/agent/sessions", "$PI_CODING_AGENT_DIR/sessions", "$PI_CODING_AGENT_SESSION_DIR"},
		logs:    []string{"*/*.jsonl", "*.jsonl"},
	},
	{
		client:  "droid",
		folders: under([]string{"~", "$FACTORY_HOME_OVERRIDE"}, ".factory"),
		logs:    []string{"sessions/*/*.jsonl", "sessions/*.jsonl"},
	},
}

var (
	codexFolders    = []string{"~/.codex", "$CODEX_HOME"}
	dataFolders     = []string{"~/.local/share", "$XDG_DATA_HOME"}
	settingsFolders = []string{"~/.config", "~/Library/Application Support", "~/AppData/Roaming", "$XDG_CONFIG_HOME", "$APPDATA"}
	editorFolders   = append(under(settingsFolders, "Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"),
		"~/.vscode-server/data", "~/.vscode-server-insiders/data", "~/.vscodium-server/data",
		"~/.cursor-server/data", "~/.windsurf-server/data", "~/.local/share/code-server")
	extensionFolders = under(editorFolders, "User/globalStorage")
)

// under returns every name in every folder.
func under(folders []string, names ...string) []string {
	joined := make([]string, 0, len(folders)*len(names))
	for _, folder := range folders {
		for _, name := range names {
			joined = append(joined, folder+"/"+name)
		}
	}
	return joined
}

// expand returns the path that a folder of the table stands for, or "" if its variable is not set.
func expand(env host.Env, folder string) string {
	first, rest, _ := strings.Cut(folder, "/")
	if variable, isVariable := strings.CutPrefix(first, "$"); isVariable {
		first = env.Get(variable)
	}
	if first == "~" || strings.HasPrefix(first, "~/") {
		first = env.Home + first[1:]
	}
	if first == "" {
		return ""
	}
	return filepath.Join(first, rest)
}
