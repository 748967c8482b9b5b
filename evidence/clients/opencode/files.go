package opencode

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
)

// fileStore is a session in JSON: either the file from `opencode export`, {"info": SESSION, "messages": [...]}, or
// storage/session/PROJECT/ID.json in the layout that came before the database, with a file for each message and part.
type fileStore struct {
	ctx     context.Context
	own     session
	storage string // "" for an export
}

func openFile(ctx context.Context, path string) (store fileStore, isSession bool) {
	// Closing a database here would drop the locks of a read that is under way in this process.
	if filepath.Ext(path) == ".db" || !kit.Written(path+"-shm").IsZero() {
		return fileStore{}, false
	}
	store.ctx = ctx
	// This spares another client's document a search for the messages. In UTF-16 every other byte is zero.
	if start, _ := jsonl.Start(path, 4096); bytes.Contains(bytes.ReplaceAll(start, []byte{0}, nil), []byte(`"info"`)) {
		messages := openExport(ctx, path)
		_ = messages.Close() // walk reports the damage
		if store.own, isSession = sessionFromJSON(path, messages.Head.Get("info")); isSession {
			// The session's own time can lag behind its last message, and the export was made after both.
			store.own.Modified = kit.Later(store.own.Modified, kit.Written(files.Resolve(path)))
			return store, true
		}
	}
	store.storage = storageOf(path)
	store.own, isSession = legacySession(path)
	return store, isSession
}

func openExport(ctx context.Context, path string) *kit.List {
	return kit.OpenList(ctx, filepath.Dir(files.Resolve(path)), path, "messages")
}

func storageOf(session string) string { return filepath.Dir(filepath.Dir(filepath.Dir(session))) }

func legacySession(path string) (own session, isSession bool) {
	if filepath.Ext(path) != ".json" {
		return session{}, false
	}
	record, _ := jsonl.Parse(readFile(path))
	if own, isSession = sessionFromJSON(path, record); !isSession {
		return session{}, false
	}
	if own.Dir == "" {
		own.Dir = kit.ReadJSON(storageOf(path), filepath.Join("project", filepath.Base(filepath.Dir(path))+".json")).Get("worktree").Text()
	}
	if messages, err := os.Stat(filepath.Join(storageOf(path), "message", own.ID)); err == nil {
		own.Modified = kit.Later(own.Modified, messages.ModTime())
	}
	return own, true
}

// readFile returns nil for a file that is unreadable or over the limit.
func readFile(path string) []byte {
	if info, err := os.Stat(path); err != nil || info.Size() > sqlite.MaxValue {
		return nil
	}
	data, _ := kit.Tail(path, sqlite.MaxValue)
	return data
}

// sessionFromJSON reads a session's record in the legacy layout or in an export of either version.
func sessionFromJSON(path string, info jsonl.Value) (found session, isSession bool) {
	found = session{
		Session: history.Session{
			ID:         info.Get("id").Text(),
			Path:       path,
			Dir:        cmp.Or(info.Get("location", "directory"), info.Get("directory")).Text(),
			Title:      info.Get("title").Text(),
			Modified:   kit.Millis(info.Get("time", "updated")),
			Unattended: forbidsQuestions(info.Get("permission")),
		},
		parent:     info.Get("parentID").Text(),
		revertedTo: info.Get("revert", "messageID").Text(),
		project:    info.Get("projectID").Text(),
		version:    info.Get("version").Text(),
		isV2:       info.Get("location").IsObject(),
		forkedFrom: info.Get("fork", "sessionID").Text(),
		subpath:    info.Get("subpath").Text(),
	}
	return found, strings.HasPrefix(found.ID, "ses_") && history.ValidID(found.ID) && info.Get("time", "created").Exists()
}

func (s fileStore) sessions(by field, value string) (found []session, err error) {
	var paths []string
	switch folder := filepath.Dir(s.own.Path); {
	case by == byID && value == s.own.ID:
		return []session{s.own}, nil
	case s.storage == "":
	case by == byID:
		paths = []string{filepath.Join(folder, value+".json")}
	default:
		paths = kit.Glob(folder, "*.json")
	}
	for _, path := range slices.Backward(paths) { // ids sort newest first
		other, isSession := legacySession(path)
		if isSession && (by == byID || by == byParent && other.parent == value || by == byTitle && other.Title == value) {
			found = append(found, other)
		}
	}
	return found, s.ctx.Err()
}

func (s fileStore) walk(id string, visit func(message)) error {
	if s.storage == "" {
		return s.walkExport(visit)
	}
	// Messages are sorted by time, because the clock in an id wraps every two years.
	paths := kit.Glob(s.storage, "message/"+id+"/*.json")
	created := map[string]time.Time{}
	var last time.Time
	for _, path := range paths {
		record, _ := jsonl.Parse(readFile(path))
		last = cmp.Or(kit.Millis(record.Get("time", "created")), last)
		created[path] = last
	}
	slices.SortStableFunc(paths, func(a, b string) int { return created[a].Compare(created[b]) })
	for _, path := range paths {
		m := message{id: kit.Stem(path), data: readFile(path)}
		if s.ctx.Err() != nil || !history.ValidID(m.id) {
			continue
		}
		for _, part := range kit.Glob(s.storage, "part/"+m.id+"/*.json") {
			m.parts = append(m.parts, readFile(part))
		}
		visit(m)
	}
	return s.ctx.Err()
}

func (s fileStore) walkExport(visit func(message)) error {
	messages := openExport(s.ctx, s.own.Path)
	for entry := range messages.All {
		record := cmp.Or(entry.Get("info"), entry) // version 2 has its parts inside
		m := message{kind: record.Get("type").Text(), id: record.Get("id").Text(), data: record.Raw()}
		for part := range entry.Get("parts").Items() {
			m.parts = append(m.parts, part.Raw())
		}
		visit(m)
	}
	return messages.Close()
}
