package claudecode

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
)

func (s source) promptLog() string { return filepath.Join(s.root, "history.jsonl") }

// expired lists sessions whose transcript is gone but whose prompts are still logged.
func (s source) expired(ctx context.Context, scope history.Scope) []history.Session {
	var sessions []history.Session
	places := map[string]int{}
	jsonl.ScanFile(ctx, s.promptLog(), func(record jsonl.Record) bool {
		id, dir := record.Get("sessionId").Text(), record.Get("project").Text()
		if !history.ValidID(id) || !scope.AdmitsID(id) || !scope.AdmitsDir(dir) || loggedPrompt(record) == "" {
			return true
		}
		if _, seen := places[id]; !seen {
			places[id] = len(sessions)
			sessions = append(sessions, history.Session{Client: s.Client(), ID: id, Path: s.promptLog(), Dir: dir, Expired: true})
		}
		sessions[places[id]].Modified = loggedAt(record)
		return true
	})
	return sessions
}

func (s source) readExpired(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	emit(&history.Event{Kind: history.Place, Dir: session.Dir})
	return history.Report{Problems: jsonl.ScanFile(ctx, session.Path, func(record jsonl.Record) bool {
		if record.Get("sessionId").Is(session.ID) && loggedPrompt(record) != "" {
			emit(&history.Event{Kind: history.Prompt, At: loggedAt(record), Text: loggedPrompt(record)})
		}
		return true
	})}
}

// loggedPrompt returns "" for slash commands and shell escapes.
func loggedPrompt(record jsonl.Record) string {
	text := record.Get("display").Text()
	if strings.HasPrefix(text, "/") || strings.HasPrefix(text, "!") {
		return ""
	}
	return text
}

func loggedAt(record jsonl.Record) time.Time {
	return time.UnixMilli(int64(record.Get("timestamp").Int()))
}
