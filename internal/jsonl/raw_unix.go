//go:build unix

package jsonl

import (
	"errors"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"

	"mcp-recover/internal/files"
)

// rawFile takes one system call for each step, where an os.File takes several
// to open. A listing opens thousands of files, and only some need a stat.
type rawFile struct{ fd int }

func openRaw(path string) (rawFile, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC|unix.O_NOCTTY, 0)
	if err != nil {
		return rawFile{}, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return rawFile{fd}, nil
}

// readAt fails for a FIFO or a folder, and reads less than asked for only at the end.
func (f rawFile) readAt(buffer []byte, offset int64) (int, error) {
	for {
		n, err := unix.Pread(f.fd, buffer, offset)
		switch {
		case errors.Is(err, unix.ESPIPE), errors.Is(err, unix.EISDIR):
			return 0, files.ErrNotRegular
		case !errors.Is(err, unix.EINTR):
			return n, err
		}
	}
}

// stat returns zero values if it fails.
func (f rawFile) stat() (size int64, modified time.Time) {
	var info unix.Stat_t
	if unix.Fstat(f.fd, &info) != nil {
		return 0, time.Time{}
	}
	return info.Size, time.Unix(info.Mtim.Unix())
}

func (f rawFile) close() { _ = unix.Close(f.fd) } // nothing was written
