package opencode

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// legacyStore is the layout that came before the database: under storage/, a
// JSON file for each session, message and part.
type legacyStore struct {
	ctx     context.Context
	project string // storage/session/PROJECT, the folder of one project's session files
}

func legacyStoreOf(ctx context.Context, sessionFile string) legacyStore {
	return legacyStore{ctx: ctx, project: filepath.Dir(sessionFile)}
}

func (s legacyStore) root() string { return filepath.Dir(filepath.Dir(s.project)) }

func (s legacyStore) dataFolder() string { return filepath.Dir(s.root()) }

// readFile returns nil for a file that is unreadable or over the limit.
func readFile(path string, limit int64) []byte {
	file, info, err := files.OpenRegular(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info.Size() > limit {
		return nil
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil
	}
	return data
}

func readSessionFile(path string) (session, bool) {
	// Only .json files are opened; see mayBeOpenDatabase.
	if filepath.Ext(path) != ".json" {
		return session{}, false
	}
	record, _ := jsonl.Parse(readFile(path, maxSessionFile))
	return sessionFromJSON(record), isSessionRecord(record)
}

const maxSessionFile = 16 << 20

// threads lists the project's sessions that are in scope, have no parent and were not moved to a database.
func (s legacyStore) threads(scope history.Scope, moved map[string]bool, listing *history.Listing) []session {
	var found []session
	for _, entry := range listing.ReadDir(s.project) {
		id, isJSON := strings.CutSuffix(entry.Name(), ".json")
		wanted := scope.AdmitsID(id) && !moved[id] && s.ctx.Err() == nil
		if !isJSON || !entry.Type().IsRegular() || !wanted {
			continue
		}
		path := filepath.Join(s.project, entry.Name())
		thread, ok := readSessionFile(path)
		if !ok {
			listing.Problems = append(listing.Problems, path+": not a readable session record")
			continue
		}
		if thread.dir == "" {
			project := filepath.Join("project", filepath.Base(s.project)+".json")
			thread.dir = kit.ReadJSON(s.root(), project).Get("worktree").Text()
		}
		if thread.parent != "" || !scope.AdmitsDir(thread.dir) {
			continue
		}
		if messages, err := os.Stat(filepath.Join(s.root(), "message", thread.id)); err == nil {
			thread.updated = max(thread.updated, messages.ModTime().UnixMilli())
		}
		thread.file = path
		found = append(found, thread)
	}
	return found
}

// files lists the JSON files of a folder in order of name, which is that of their ids.
func (s legacyStore) files(folder string) []string {
	entries, _ := files.ReadDir(s.root(), folder)
	var paths []string
	for _, entry := range entries {
		if entry.Type().IsRegular() && strings.HasSuffix(entry.Name(), ".json") {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

func (s legacyStore) sessionsWhere(matches func(session) bool) ([]session, error) {
	var found []session
	for _, path := range slices.Backward(s.files(s.project)) {
		if candidate, ok := readSessionFile(path); ok && matches(candidate) {
			found = append(found, candidate)
		}
	}
	return found, s.ctx.Err()
}

func (s legacyStore) session(id string) (session, error) {
	if found, ok := readSessionFile(filepath.Join(s.project, id+".json")); ok {
		return found, nil
	}
	return session{}, fs.ErrNotExist
}

func (s legacyStore) children(id string) ([]session, error) {
	return s.sessionsWhere(func(candidate session) bool { return candidate.parent == id })
}

func (s legacyStore) titled(title string) ([]session, error) {
	return s.sessionsWhere(func(candidate session) bool { return candidate.title == title })
}

type messageFile struct {
	path    string
	created int64
}

// messages sorts by time, because the clock in an id wraps every two years.
func (s legacyStore) messages(id string) []messageFile {
	var messages []messageFile
	created := int64(0)
	for _, path := range s.files(filepath.Join(s.root(), "message", id)) {
		message, _ := jsonl.Parse(readFile(path, maxRow))
		created = cmp.Or(milliseconds(message.Get("time", "created")), created)
		messages = append(messages, messageFile{path, created})
	}
	slices.SortStableFunc(messages, func(a, b messageFile) int { return cmp.Compare(a.created, b.created) })
	return messages
}

func (s legacyStore) began(id string) (int64, error) {
	if messages := s.messages(id); len(messages) > 0 {
		return messages[0].created, nil
	}
	return 0, nil
}

func (s legacyStore) walk(id string, visit func(row)) error {
	for _, message := range s.messages(id) {
		if s.ctx.Err() != nil {
			break
		}
		name := strings.TrimSuffix(filepath.Base(message.path), ".json")
		visit(row{kind: messageRow, id: name, data: readFile(message.path, maxRow)})
		for _, part := range s.files(filepath.Join(s.root(), "part", name)) {
			visit(row{kind: partRow, data: readFile(part, maxRow)})
		}
	}
	return s.ctx.Err()
}
