package geminicli

import (
	"iter"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/textfile"
	"mcp-recover/schemas"
)

// loggedPrompts yields the entries of logs.json, without slash commands.
func loggedPrompts(path string) iter.Seq[jsonl.Value] {
	return func(yield func(jsonl.Value) bool) {
		file, _ := textfile.Read(filepath.Dir(path), path)
		log, _ := jsonl.Parse([]byte(file.Text))
		for entry := range log.Items() {
			if text := entry.Get("message").Text(); text != "" && !strings.HasPrefix(text, "/") && !yield(entry) {
				return
			}
		}
	}
}

// expired lists sessions whose chat the client has deleted but whose prompts are still logged.
func (p project) expired(scope history.Scope) []history.Session {
	var sessions []history.Session
	log, places := filepath.Join(p.folder, "logs.json"), map[string]int{}
	for entry := range loggedPrompts(log) {
		id := entry.Get("sessionId").Text()
		if !history.ValidID(id) || !scope.AdmitsID(id) {
			continue
		}
		if _, seen := places[id]; !seen {
			places[id] = len(sessions)
			sessions = append(sessions, history.Session{Client: schemas.ClientGeminiCLI, ID: id, Path: log, Dir: p.dir, Expired: true})
		}
		sessions[places[id]].Modified = entry.Get("timestamp").Time()
	}
	return sessions
}

func (s *stream) readExpired(session history.Session) {
	for entry := range loggedPrompts(session.Path) {
		if entry.Get("sessionId").Is(session.ID) {
			s.at = entry.Get("timestamp").Time()
			s.send(history.Event{Kind: history.Prompt, Text: entry.Get("message").Text()})
		}
	}
}
