package opencode

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/internal/files"
)

// export is the store in a file from `opencode export` or `opencode session export`:
// {"info": SESSION, "messages": [...]}. It holds one session, which can be walked once.
type export struct {
	file     *os.File
	messages *kit.List
	own      session
	version  string
}

func openExport(ctx context.Context, path string) (e export, ok bool) {
	if mayBeOpenDatabase(path) {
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
	e.own.updated = max(e.own.updated, stat.ModTime().UnixMilli())
	return e, true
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

func (e export) session(id string) (session, error) {
	if id != e.own.id {
		return session{}, fs.ErrNotExist
	}
	return e.own, nil
}

func (export) children(string) ([]session, error) { return nil, nil }

func (export) titled(string) ([]session, error) { return nil, nil }

func (export) began(string) (int64, error) { return 0, nil }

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
