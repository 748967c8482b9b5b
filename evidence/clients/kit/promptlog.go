package kit

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// PromptLog describes a client's log of typed prompts, which outlives its
// transcripts. The file is JSON lines, or one array if its name ends in .json.
type PromptLog struct {
	// The keys of an entry. Dir is "" if the log names no launch folder.
	Session, Dir, Text, Time string
	ReadTime                 func(jsonl.Value) time.Time
	// Commands begin the entries that were for the client and not for the agent, such as "/".
	Commands []string
}

// sessions lists the sessions that a log knows, as Expired. A log without
// launch folders is narrowed by the scope's id alone.
func (l PromptLog) sessions(ctx context.Context, file PromptFile, client schemas.Client, scope history.Scope) []history.Session {
	var sessions []history.Session
	places := map[string]int{}
	// Damage is reported when a session is read; most searches never get that far.
	scanLog(ctx, &Thread{}, file.Path, func(entry jsonl.Value) {
		id := entry.Get(l.Session).Text()
		dir := entry.Get(l.Dir).Text()
		inScope := scope.AdmitsID(id) && (l.Dir == "" || scope.AdmitsDir(dir))
		if !inScope || !history.ValidID(id) || l.prompt(entry) == "" {
			return
		}
		if _, seen := places[id]; !seen {
			places[id] = len(sessions)
			sessions = append(sessions, history.Session{Client: client, ID: id, Path: file.Path, Dir: cmp.Or(dir, file.Dir), Expired: true})
		}
		sessions[places[id]].Modified = l.ReadTime(entry.Get(l.Time))
	})
	return sessions
}

// read is Source.Read for an Expired session: its Place, if the folder is known, and its prompts.
func (l PromptLog) read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	thread := NewThread(emit)
	stream := thread.Stream("")
	if session.Dir != "" {
		stream.Place(session.Dir, history.GitPlace{})
	}
	scanLog(ctx, thread, session.Path, func(entry jsonl.Value) {
		if !entry.Get(l.Session).Is(session.ID) {
			return
		}
		if text := l.prompt(entry); text != "" {
			stream.At = l.ReadTime(entry.Get(l.Time))
			stream.Send(history.Event{Kind: history.Prompt, Text: text})
		}
	})
	return thread.Report
}

func (l PromptLog) prompt(entry jsonl.Value) string {
	text := entry.Get(l.Text).Text()
	if HasAnyPrefix(text, l.Commands) {
		return ""
	}
	return text
}

func scanLog(ctx context.Context, thread *Thread, path string, visit func(jsonl.Value)) {
	if filepath.Ext(path) != ".json" {
		thread.Scan(ctx, path, visit)
		return
	}
	for entry := range ReadJSON(filepath.Dir(path), path).Items() {
		visit(entry)
	}
}

// PromptFile is one log of prompts. Dir is the launch folder of all its sessions, if it names none.
type PromptFile struct{ Path, Dir string }
