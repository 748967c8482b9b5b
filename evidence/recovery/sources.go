package recovery

import (
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/history/claudecode"
	"mcp-recover/evidence/history/codex"
)

// clients lists every client whose history can be read.
var clients = []func(history.Home) history.Source{
	claudecode.New,
	codex.New,
}
