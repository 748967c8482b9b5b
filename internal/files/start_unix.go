//go:build unix

package files

import (
	"io/fs"
	"syscall"
)

// ReadStart fills buffer from the start of a file, in three system calls where
// OpenRegular takes seven. Discovery does this for thousands of files. A FIFO
// or a folder fails the positioned read.
func ReadStart(path string, buffer []byte) (int, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC|syscall.O_NOCTTY, 0)
	if err != nil {
		return 0, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	n, err := syscall.Pread(fd, buffer, 0)
	_ = syscall.Close(fd)
	if err != nil {
		return readStartCarefully(path, buffer)
	}
	return n, nil
}
