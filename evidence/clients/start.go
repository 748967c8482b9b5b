package clients

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Start is how a terminal client is opened for a person. It never holds a flag that skips permissions.
type Start struct {
	Program string   // looked for on PATH
	Args    []string // what goes before a first prompt
	// Grant lets it read one more folder during this run. In it, {folder} stands for that folder.
	Grant   Grant
	Mention Mention

	// Alone are the arguments with which its work ends when its process does.
	Alone []string
	// Reopens is true if a first prompt may follow the command that reopens a session.
	Reopens bool
	// HidesLimit is true if its history shows no usage limit while it is open.
	HidesLimit bool
	// RecordsRetries is true if brief throttling looks like a usage limit in its history, until a retry gets through.
	RecordsRetries bool

	// SessionVariable names the session in the environment of a command that it runs.
	SessionVariable string
	// Markers are the other variables by which a program knows that this client started it.
	Markers []string
}

// Mention is how a first prompt has the client attach a file.
type Mention int

// The ways to mention a file. Each but the first begins with an at sign.
const (
	NoMention   Mention = iota // its model must read the file
	ByPath                     // the absolute path
	FromProject                // likewise, but some releases take its "/" for the project's folder
)

// Grant is an argument, or a variable as NAME=value. Both are empty if the client reads a temporary file unasked.
type Grant struct{ Argument, Variable string }

// promptLabel goes before a prompt that a client could take for something else.
const promptLabel = "Task: "

// Arguments returns the arguments that give the program a first prompt.
//
// Clients read a single word as a subcommand ("update"), even after "--", and
// give a meaning to a first sign: "-" is a flag, "/" a command, "!" a shell
// line and "@" a file. Such a prompt gets a label, so that it stays text.
func (s Start) Arguments(prompt string) []string {
	first, _ := utf8.DecodeRuneInString(prompt)
	if !unicode.IsLetter(first) || len(strings.Fields(prompt)) < 2 {
		prompt = promptLabel + prompt
	}
	return append(slices.Clone(s.Args), prompt)
}

// Markers lists the variables that tell a program that it runs within a client's session.
func Markers() []string {
	return gather(func(row Client) []string {
		if row.Start.SessionVariable == "" {
			return row.Start.Markers
		}
		return append([]string{row.Start.SessionVariable}, row.Start.Markers...)
	})
}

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
