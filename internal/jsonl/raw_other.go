//go:build !unix

package jsonl

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"mcp-recover/internal/files"
)

// rawFile is an open regular file.
type rawFile struct {
	file *os.File
	info fs.FileInfo
}

func openRaw(path string) (rawFile, error) {
	file, info, err := files.OpenRegular(path)
	return rawFile{file, info}, err
}

// readAt reads less than asked for only at the end.
func (f rawFile) readAt(buffer []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(buffer, offset)
	if errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, err
}

func (f rawFile) stat() (size int64, modified time.Time) { return f.info.Size(), f.info.ModTime() }

func (f rawFile) close() { f.file.Close() }
