package opencode

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
)

// legacyStore is the layout that came before the database: under storage/, a
// JSON file for each session, message and part.
type legacyStore struct {
	ctx     context.Context
	project string // storage/session/PROJECT, the folder of one project's session files
}

func (s legacyStore) root() string { return filepath.Dir(filepath.Dir(s.project)) }

func (s legacyStore) dataFolder() string { return filepath.Dir(s.root()) }

// readFile returns nil for a file that is unreadable or over the limit.
func readFile(path string) []byte {
	data, _ := editor.End(path, sqlite.MaxValue)
	if len(data) == sqlite.MaxValue {
		return nil
	}
	return data
}

func readSessionFile(path string) (session, bool) {
	// Only .json files are opened; see mayBeOpenDatabase.
	if filepath.Ext(path) != ".json" {
		return session{}, false
	}
	const largest = 16 << 20
	if info, err := os.Stat(path); err != nil || info.Size() > largest {
		return session{}, false
	}
	record, _ := jsonl.Parse(readFile(path))
	return sessionFromJSON(record), isSessionRecord(record)
}

// findLegacy adds the threads that only the legacy files have. The client
// leaves the files in place when it moves their sessions into a database.
func (s source) findLegacy(ctx context.Context, scope history.Scope, listing *history.Listing) {
	storage := filepath.Join(s.root, "storage")
	paths := kit.Glob(storage, "session/*/*.json")
	moved := map[string]bool{}
	for _, listed := range listing.Sessions {
		moved[listed.ID] = true
	}
	for _, path := range paths {
		if id := kit.Stem(path); !scope.AdmitsID(id) || moved[id] || ctx.Err() != nil {
			continue
		}
		thread, ok := readSessionFile(path)
		if !ok {
			listing.Problem(path, errors.New("not a readable session record"))
			continue
		}
		if thread.dir == "" {
			project := filepath.Join("project", filepath.Base(filepath.Dir(path))+".json")
			thread.dir = kit.ReadJSON(storage, project).Get("worktree").Text()
		}
		if thread.parent != "" || !scope.AdmitsDir(thread.dir) {
			continue
		}
		if messages, err := os.Stat(filepath.Join(storage, "message", thread.id)); err == nil {
			thread.updated = kit.Later(thread.updated, messages.ModTime())
		}
		listing.Sessions = append(listing.Sessions, s.product.threads(path, thread)...)
	}
}

// files lists the JSON files of a folder in order of name, which is that of their ids.
func (s legacyStore) files(kind, id string) []string {
	if !history.ValidID(id) {
		return nil
	}
	return kit.Glob(s.root(), kind+"/"+id+"/*.json")
}

func (s legacyStore) sessions(by field, value string) ([]session, error) {
	paths := []string{filepath.Join(s.project, value+".json")}
	if by != byID {
		paths = s.files("session", filepath.Base(s.project))
	}
	var found []session
	for _, path := range slices.Backward(paths) {
		if candidate, ok := readSessionFile(path); ok && candidate.has(by, value) {
			found = append(found, candidate)
		}
	}
	return found, s.ctx.Err()
}

type messageFile struct {
	path    string
	created time.Time
}

// messages sorts by time, because the clock in an id wraps every two years.
func (s legacyStore) messages(id string) []messageFile {
	var messages []messageFile
	var created time.Time
	for _, path := range s.files("message", id) {
		message, _ := jsonl.Parse(readFile(path))
		created = cmp.Or(kit.Millis(message.Get("time", "created")), created)
		messages = append(messages, messageFile{path, created})
	}
	slices.SortStableFunc(messages, func(a, b messageFile) int { return a.created.Compare(b.created) })
	return messages
}

func (s legacyStore) began(id string) (time.Time, error) {
	if messages := s.messages(id); len(messages) > 0 {
		return messages[0].created, nil
	}
	return time.Time{}, nil
}

func (s legacyStore) walk(id string, visit func(row)) error {
	for _, message := range s.messages(id) {
		if s.ctx.Err() != nil {
			break
		}
		name := kit.Stem(message.path)
		visit(row{kind: messageRow, id: name, data: readFile(message.path)})
		for _, part := range s.files("part", name) {
			visit(row{kind: partRow, data: readFile(part)})
		}
	}
	return s.ctx.Err()
}

// export is the store in a file from `opencode export` or `opencode session export`:
// {"info": SESSION, "messages": [...]}. It holds one session, which can be walked once.
type export struct {
	file     *os.File
	messages *kit.List
	own      session
	version  string
}

func openExport(ctx context.Context, path string) (e export, ok bool) {
	if mayBeOpenDatabase(path) || !opensWithInfo(path) {
		return e, false
	}
	file, stat, err := files.OpenRegular(path)
	if err != nil {
		return e, false
	}
	messages, err := kit.NewList(ctx, file, "messages")
	if err != nil || !isSessionRecord(messages.Head.Get("info")) {
		_ = file.Close()
		return e, false
	}
	info := messages.Head.Get("info")
	e = export{file: file, messages: messages, own: sessionFromJSON(info), version: info.Get("version").Text()}
	// The session's own time can lag behind its last message, and the export was made after both.
	e.own.updated = kit.Later(e.own.updated, stat.ModTime())
	return e, true
}

// opensWithInfo spares another client's document a search for the messages. In UTF-16 every other byte is zero.
func opensWithInfo(path string) bool {
	start, _ := jsonl.Start(path, 4096)
	return bytes.Contains(bytes.ReplaceAll(start, []byte{0}, nil), []byte(`"info"`))
}

// mayBeOpenDatabase is true for a file that only SQLite may open: closing it
// here would drop the locks of a read that is under way in this process.
func mayBeOpenDatabase(path string) bool {
	if filepath.Ext(path) == ".db" {
		return true
	}
	_, err := os.Lstat(path + "-shm")
	return err == nil
}

func (e export) close() { _ = e.file.Close() }

func (e export) sessions(by field, value string) ([]session, error) {
	if !e.own.has(by, value) {
		return nil, nil
	}
	return []session{e.own}, nil
}

func (export) began(string) (time.Time, error) { return time.Time{}, nil }

func (e export) walk(_ string, visit func(row)) error {
	for message := range e.messages.All {
		if e.own.isV2 {
			visit(row{kind: message.Get("type").Text(), id: message.Get("id").Text(), data: message.Raw()})
			continue
		}
		info := message.Get("info")
		visit(row{kind: messageRow, id: info.Get("id").Text(), data: info.Raw()})
		for part := range message.Get("parts").Items() {
			visit(row{kind: partRow, data: part.Raw()})
		}
	}
	return e.messages.Err()
}
