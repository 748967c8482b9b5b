package geminicli

import (
	"context"
	"path/filepath"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

var promptLog = kit.PromptLog{
	Client:   schemas.ClientGeminiCLI,
	Session:  "sessionId",
	Text:     "message",
	Time:     "timestamp",
	ReadTime: jsonl.Value.Time,
	Commands: []string{"/"},
}

// expired lists sessions whose chat the client has deleted but whose prompts are still logged.
func (p project) expired(ctx context.Context, scope history.Scope) []history.Session {
	sessions := promptLog.Sessions(ctx, filepath.Join(p.folder, "logs.json"), scope)
	for i := range sessions {
		sessions[i].Dir = p.dir
	}
	return sessions
}
