package opencode

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/textfile"
)

// storage is the older layout: a JSON file for each session, message and part.
type storage struct {
	ctx     context.Context
	root    string
	project string // the folder of the project's session files
}

func storageOf(ctx context.Context, sessionFile string) storage {
	project := filepath.Dir(sessionFile)
	return storage{ctx, filepath.Dir(filepath.Dir(project)), project}
}

// readFile returns nil for a file that is unreadable or over the limit.
func readFile(path string, limit int64) []byte {
	file, info, err := textfile.OpenRegular(path)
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
	// A database must not be opened here: closing it would drop the locks of a read under way.
	if filepath.Ext(path) != ".json" {
		return session{}, false
	}
	record, _ := jsonl.Parse(readFile(path, 16<<20))
	found := session{
		id: record.Get("id").Text(), dir: record.Get("directory").Text(), title: record.Get("title").Text(),
		parent: record.Get("parentID").Text(), revertedTo: record.Get("revert", "messageID").Text(),
		updated: milliseconds(record.Get("time", "updated")),
	}
	return found, strings.HasPrefix(found.id, "ses_") && history.ValidID(found.id) && record.Get("time", "created").Exists()
}

func milliseconds(value jsonl.Value) int64 { return int64(value.Float()) }

// files lists the JSON files of a folder in order of name, which is that of their ids.
func (s storage) files(folder string) []string {
	entries, _ := textfile.ReadDir(s.root, folder)
	var paths []string
	for _, entry := range entries {
		if entry.Type().IsRegular() && strings.HasSuffix(entry.Name(), ".json") {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

func (s storage) sessionsWhere(matches func(session) bool) ([]session, error) {
	var found []session
	for _, path := range slices.Backward(s.files(s.project)) {
		if candidate, ok := readSessionFile(path); ok && matches(candidate) {
			found = append(found, candidate)
		}
	}
	return found, s.ctx.Err()
}

func (s storage) session(id string) (session, error) {
	if found, ok := readSessionFile(filepath.Join(s.project, id+".json")); ok {
		return found, nil
	}
	return session{}, fs.ErrNotExist
}

func (s storage) children(id string) ([]session, error) {
	return s.sessionsWhere(func(candidate session) bool { return candidate.parent == id })
}

func (s storage) titled(title string) ([]session, error) {
	return s.sessionsWhere(func(candidate session) bool { return candidate.title == title })
}

type messageFile struct {
	path    string
	created int64
}

// messages sorts by time, because the clock in an id wraps every two years.
func (s storage) messages(id string) []messageFile {
	var messages []messageFile
	created := int64(0)
	for _, path := range s.files(filepath.Join(s.root, "message", id)) {
		message, _ := jsonl.Parse(readFile(path, maxRow))
		created = cmp.Or(milliseconds(message.Get("time", "created")), created)
		messages = append(messages, messageFile{path, created})
	}
	slices.SortStableFunc(messages, func(a, b messageFile) int { return cmp.Compare(a.created, b.created) })
	return messages
}

func (s storage) began(id string) (int64, error) {
	if messages := s.messages(id); len(messages) > 0 {
		return messages[0].created, nil
	}
	return 0, nil
}

func (s storage) walk(id string, visit func(row)) error {
	for _, message := range s.messages(id) {
		if s.ctx.Err() != nil {
			break
		}
		name := strings.TrimSuffix(filepath.Base(message.path), ".json")
		visit(row{name, readFile(message.path, maxRow)})
		for _, part := range s.files(filepath.Join(s.root, "part", name)) {
			visit(row{data: readFile(part, maxRow)})
		}
	}
	return s.ctx.Err()
}
