package codex

import (
	"time"

	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
	"mcp-recover/schemas"
)

// promptLog records no project, so a deleted thread is found only by its id.
var promptLog = sourcekit.PromptLog{
	Client:   schemas.ClientCodex,
	Session:  "session_id",
	Text:     "text",
	Time:     "ts",
	ReadTime: unixTime,
}

func unixTime(seconds jsonl.Value) time.Time {
	if seconds.Int() <= 0 {
		return time.Time{}
	}
	return time.Unix(int64(seconds.Int()), 0)
}
