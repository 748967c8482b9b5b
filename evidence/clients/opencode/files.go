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

// readFile returns nil for a file that is unreadable or over the limit.
func readFile(path string, limit int64) []byte {
	if info, err := os.Stat(path); err != nil || info.Size() > limit {
		return nil
	}
	data, _ := editor.End(path, limit)
	return data
}

func readSessionFile(path string) (session, bool) {
	if filepath.Ext(path) != ".json" { // see mayBeOpenDatabase
		return session{}, false
	}
	record, _ := jsonl.Parse(readFile(path, 16<<20))
	return sessionFromJSON(record)
}

// findLegacy adds the threads that only the legacy files have. The client
// leaves the files in place when it moves their sessions into a database.
func (s source) findLegacy(ctx context.Context, scope history.Scope, listing *history.Listing) {
	storage := filepath.Join(s.root, "storage")
	moved := map[string]bool{}
	for _, listed := range listing.Sessions {
		moved[listed.ID] = true
	}
	for _, path := range kit.Glob(storage, "session/*/*.json") {
		if id := kit.Stem(path); !scope.AdmitsID(id) || moved[id] || ctx.Err() != nil {
			continue
		}
		thread, ok := readSessionFile(path)
		if !ok {
			listing.Problem(path, errors.New("not a readable session record"))
			continue
		}
		if thread.Dir == "" {
			project := filepath.Join("project", filepath.Base(filepath.Dir(path))+".json")
			thread.Dir = kit.ReadJSON(storage, project).Get("worktree").Text()
		}
		if thread.parent != "" || !scope.AdmitsDir(thread.Dir) {
			continue
		}
		if messages, err := os.Stat(filepath.Join(storage, "message", thread.ID)); err == nil {
			thread.Modified = kit.Later(thread.Modified, messages.ModTime())
		}
		listing.Sessions = append(listing.Sessions, s.product.threads(path, thread.Session)...)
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
		message, _ := jsonl.Parse(readFile(path, sqlite.MaxValue))
		created = cmp.Or(kit.Millis(message.Get("time", "created")), created)
		messages = append(messages, messageFile{path, created})
	}
	slices.SortStableFunc(messages, func(a, b messageFile) int { return a.created.Compare(b.created) })
	return messages
}

func (s legacyStore) began(id string) time.Time {
	if messages := s.messages(id); len(messages) > 0 {
		return messages[0].created
	}
	return time.Time{}
}

func (s legacyStore) walk(id string, visit func(row)) error {
	for _, message := range s.messages(id) {
		if s.ctx.Err() != nil {
			break
		}
		name := kit.Stem(message.path)
		visit(row{kind: messageRow, id: name, data: readFile(message.path, sqlite.MaxValue)})
		for _, part := range s.files("part", name) {
			visit(row{kind: partRow, data: readFile(part, sqlite.MaxValue)})
		}
	}
	return s.ctx.Err()
}

// export is the store in a file from `opencode export` or `opencode session export`:
// {"info": SESSION, "messages": [...]}. It holds one session, which can be walked once.
type export struct {
	messages *kit.List
	own      session
}

// readExport calls use, and reports true, if the file is an export.
func readExport(ctx context.Context, path string, use func(export)) bool {
	if mayBeOpenDatabase(path) || !opensWithInfo(path) {
		return false
	}
	file, stat, err := files.OpenRegular(path)
	if err != nil {
		return false
	}
	defer file.Close()
	messages, err := kit.NewList(ctx, file, "messages")
	if err != nil {
		return false
	}
	own, isSession := sessionFromJSON(messages.Head.Get("info"))
	if isSession {
		// The session's own time can lag behind its last message, and the export was made after both.
		own.Modified = kit.Later(own.Modified, stat.ModTime())
		use(export{messages, own})
	}
	return isSession
}

// opensWithInfo spares another client's document a search for the messages. In UTF-16 every other byte is zero.
func opensWithInfo(path string) bool {
	start, _ := jsonl.Start(path, 4096)
	return bytes.Contains(bytes.ReplaceAll(start, []byte{0}, nil), []byte(`"info"`))
}

// mayBeOpenDatabase is true for a file that only SQLite may open: closing it
// here would drop the locks of a read that is under way in this process.
func mayBeOpenDatabase(path string) bool {
	return filepath.Ext(path) == ".db" || !editor.Written(path+"-shm").IsZero()
}

func (e export) sessions(by field, value string) ([]session, error) {
	if !e.own.has(by, value) {
		return nil, nil
	}
	return []session{e.own}, nil
}

func (export) began(string) time.Time { return time.Time{} }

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
