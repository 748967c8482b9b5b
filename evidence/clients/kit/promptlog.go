package kit

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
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

// scan visits the entries that were for the agent.
func (l PromptLog) scan(ctx context.Context, thread *Thread, path string, visit func(entry jsonl.Value)) {
	visitPrompt := func(entry jsonl.Value) {
		if text := entry.Get(l.Text).Text(); text != "" && !HasAnyPrefix(text, l.Commands) {
			visit(entry)
		}
	}
	if filepath.Ext(path) == ".json" {
		thread.ScanList(ctx, path, "", visitPrompt)
	} else {
		thread.Scan(ctx, path, visitPrompt)
	}
}

// sessions lists the sessions that a log knows, as Expired. A log without
// launch folders is narrowed by the scope's id alone.
func (l PromptLog) sessions(ctx context.Context, file PromptFile, client schemas.Client, scope history.Scope) []history.Session {
	sessions := map[string]history.Session{}
	// Damage is reported when a session is read; most searches never get that far.
	l.scan(ctx, &Thread{}, file.Path, func(entry jsonl.Value) {
		id, dir := entry.Get(l.Session).Text(), entry.Get(l.Dir).Text()
		if scope.AdmitsID(id) && (l.Dir == "" || scope.AdmitsDir(dir)) && history.ValidID(id) {
			dir = cmp.Or(sessions[id].Dir, dir, file.Dir)
			sessions[id] = history.Session{Client: client, ID: id, Path: file.Path, Dir: dir, Modified: l.ReadTime(entry.Get(l.Time)), Expired: true}
		}
	})
	return slices.Collect(maps.Values(sessions))
}

// read is Source.Read for an Expired session: its Place, if the folder is known, and its prompts.
func (l PromptLog) read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	thread := NewThread(emit)
	stream := thread.Stream("")
	if session.Dir != "" {
		stream.Place(session.Dir, history.GitPlace{})
	}
	l.scan(ctx, thread, session.Path, func(entry jsonl.Value) {
		if entry.Get(l.Session).Is(session.ID) {
			stream.At = l.ReadTime(entry.Get(l.Time))
			stream.Prompt(history.Event{Text: entry.Get(l.Text).Text()})
		}
	})
	return thread.Report
}

// PromptFile is one log of prompts. Dir is the launch folder of all its sessions, if it names none.
type PromptFile struct{ Path, Dir string }
