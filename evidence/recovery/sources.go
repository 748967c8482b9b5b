package recovery

import (
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/history/claudecode"
	"mcp-recover/evidence/history/codex"
	"mcp-recover/evidence/history/copilotcli"
	"mcp-recover/evidence/history/geminicli"
	"mcp-recover/evidence/history/opencode"
)

// clients lists every client whose history can be read.
var clients = []func(history.Home) history.Source{
	claudecode.New,
	codex.New,
	geminicli.New,
	opencode.New,
	copilotcli.New,
}
