package codex

import (
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// promptLog records no project, so a deleted thread is found only by its id.
var promptLog = kit.PromptLog{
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
