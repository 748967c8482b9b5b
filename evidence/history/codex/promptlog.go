package codex

import (
	"context"
	"path/filepath"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
)

// expired finds a deleted thread in the prompt log, which records no project.
func (s source) expired(ctx context.Context, scope history.Scope) []history.Session {
	var sessions []history.Session
	log, places := filepath.Join(s.root, "history.jsonl"), map[string]int{}
	jsonl.ScanFile(ctx, log, func(record jsonl.Record) bool {
		if id := record.Get("session_id").Text(); history.ValidID(id) && scope.AdmitsID(id) {
			if _, seen := places[id]; !seen {
				places[id] = len(sessions)
				sessions = append(sessions, history.Session{Client: s.Client(), ID: id, Path: log, Expired: true})
			}
			sessions[places[id]].Modified = unixTime(record.Get("ts"))
		}
		return true
	})
	return sessions
}

func readExpired(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	return history.Report{Problems: jsonl.ScanFile(ctx, session.Path, func(record jsonl.Record) bool {
		if record.Get("session_id").Is(session.ID) {
			emit(&history.Event{Kind: history.Prompt, At: unixTime(record.Get("ts")), Text: record.Get("text").Text()})
		}
		return true
	})}
}

func unixTime(seconds jsonl.Value) time.Time {
	if seconds.Int() <= 0 {
		return time.Time{}
	}
	return time.Unix(int64(seconds.Int()), 0)
}
