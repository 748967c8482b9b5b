package cline

import (
	"bytes"
	"context"
	"os"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/internal/files"
)

// document is an open JSON file with one long array.
type document struct {
	*kit.List
	file *os.File
}

// openDocument opens a file that lies under root. key is as for sourcekit.NewList.
func openDocument(ctx context.Context, root, path, key string) (document, error) {
	file, _, err := files.Open(root, path)
	if err != nil {
		return document{}, err
	}
	list, err := kit.NewList(ctx, file, key)
	if err != nil {
		_ = file.Close()
		return document{}, err
	}
	return document{List: list, file: file}, nil
}

func (d document) close() { _ = d.file.Close() }

// openSettled is openDocument for a file that the client may be rewriting in
// place. If it is unfinished and was written within a second, it gets a moment.
func (s source) openSettled(ctx context.Context, root, path, key string) (document, error) {
	const tries, pause = 4, 50 * time.Millisecond
	for range tries {
		tail, modified, err := readTail(root, path, 16)
		tail = bytes.TrimSpace(tail)
		finished := bytes.HasSuffix(tail, []byte("]")) || bytes.HasSuffix(tail, []byte("}"))
		if err != nil || finished || s.home.Env.Now().Sub(modified).Abs() > time.Second {
			break
		}
		time.Sleep(pause)
	}
	return openDocument(ctx, root, path, key)
}

// readTail returns the last bytes of a file under root, and its time.
func readTail(root, path string, size int64) ([]byte, time.Time, error) {
	file, info, err := files.Open(root, path)
	if err != nil {
		return nil, time.Time{}, err
	}
	defer file.Close()
	tail := make([]byte, min(size, info.Size()))
	n, _ := file.ReadAt(tail, info.Size()-int64(len(tail))) // a file that shrank meanwhile gives less
	return tail[:n], info.ModTime(), nil
}

// readStart returns a file's first bytes, or none if it cannot be read.
func readStart(path string) []byte {
	start := make([]byte, 2048)
	n, _ := files.ReadStart(path, start)
	return start[:n]
}

func opensWithArray(path string) bool {
	return bytes.HasPrefix(bytes.TrimLeft(readStart(path), "\uFEFF \t\r\n"), []byte("["))
}
