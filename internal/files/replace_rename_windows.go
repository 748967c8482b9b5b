package files

import (
	"errors"
	"math/rand/v2"
	"os"
	"syscall"
	"time"
)

const (
	renameWait          = 3 * time.Second
	longestPause        = 500 * time.Millisecond
	errSharingViolation = syscall.Errno(32)
)

var errInUse = errors.New("another program has the file open, or it is read-only; nothing was changed")

// rename waits for readers. Windows replaces no file that is open, and a
// parallel hook, an editor or a virus scanner may have it open for a moment.
func rename(tree *os.Root, from, to string) error {
	deadline := time.Now().Add(renameWait)
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		err := tree.Rename(from, to)
		if !errors.Is(err, syscall.ERROR_ACCESS_DENIED) && !errors.Is(err, errSharingViolation) {
			return err
		}
		if time.Now().After(deadline) {
			return errInUse
		}
		time.Sleep(rand.N(pause)) // at random, since writers that try in step keep each other out
	}
}
