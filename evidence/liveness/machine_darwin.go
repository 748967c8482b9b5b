package liveness

import (
	"errors"

	"golang.org/x/sys/unix"

	"mcp-recover/internal/files"
)

// ofdGetLock is F_OFD_GETLK from the system's headers, which x/sys lacks.
const ofdGetLock = 92

// Locked asks what would stand in the way of a write lock. On macOS that includes another's flock.
func (system) Locked(path string) (bool, error) {
	file, _, err := files.OpenRegular(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	if err := unix.FcntlFlock(file.Fd(), ofdGetLock, &lock); err != nil {
		return false, errors.ErrUnsupported
	}
	return lock.Type != unix.F_UNLCK, nil
}
