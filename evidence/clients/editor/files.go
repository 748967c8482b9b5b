package editor

import (
	"fmt"
	"os"
	"time"

	"mcp-recover/internal/files"
)

// Written returns when a regular file was last written, and is zero for anything else.
func Written(path string) time.Time {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		return info.ModTime()
	}
	return time.Time{}
}

// End returns up to size bytes from the end of a file, and its time. A file that cannot be read has none.
func End(path string, size int64) ([]byte, time.Time) {
	file, info, err := files.OpenRegular(path)
	if err != nil {
		return nil, time.Time{}
	}
	defer file.Close()
	end := make([]byte, min(size, info.Size()))
	n, _ := file.ReadAt(end, info.Size()-int64(len(end))) // a file that shrank meanwhile gives less
	return end[:n], info.ModTime()
}

// NewerFormat is the problem of a file that is read although its version is not known.
func NewerFormat(version int) error {
	return fmt.Errorf("its format, version %d, is newer than the known one; parts may be missing", version)
}
