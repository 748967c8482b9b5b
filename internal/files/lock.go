package files

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockWait  = 10 * time.Second
	lockRetry = 2 * time.Millisecond
	lockName  = ".mcp-recover.lock"

	maxLockRefusals = 100
)

// Lock waits until no other process or call is changing files under root, and
// keeps them out until unlock is called or the process ends. It locks the
// folder itself, which leaves nothing behind. Where a folder cannot be locked
// (Windows, NFS) it uses a file that lasts as long as the lock.
func Lock(root string) (unlock func(), err error) {
	// No call's context ends the wait: a server whose input has ended still finishes the write that it was asked for.
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	folder := flock.New(root, flock.SetFlag(os.O_RDONLY))
	unlock = func() { _ = folder.Unlock() }
	if _, err = folder.TryLockContext(ctx, lockRetry); err != nil && ctx.Err() == nil {
		unlock, err = lockFile(ctx, filepath.Join(root, lockName))
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another process has kept the workspace locked for %v, so nothing was changed; try again", lockWait)
	}
	if err != nil {
		return nil, fmt.Errorf("the workspace could not be locked, so nothing was changed: %s", Reason(err))
	}
	return unlock, nil
}

func lockFile(ctx context.Context, path string) (unlock func(), err error) {
	for refusals := 0; ; {
		if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
			return nil, ErrNotRegular
		}
		lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
		if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
			// Windows opens no file that the last holder is just removing.
			if refusals++; runtime.GOOS != "windows" || refusals > maxLockRefusals {
				return nil, err
			}
			time.Sleep(lockRetry)
			continue
		}
		if isStillNamed(lock) {
			return func() { removeLockFile(lock) }, nil
		}
		_ = lock.Unlock()
	}
}

// isStillNamed is false if the last holder removed the file between our opening and locking it.
func isStillNamed(lock *flock.Flock) bool {
	held, heldErr := lock.Stat()
	named, namedErr := os.Lstat(lock.Path())
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

// removeLockFile never removes a file that the next holder has locked. Windows
// sees to that itself: it removes no file that anyone has open.
func removeLockFile(lock *flock.Flock) {
	if runtime.GOOS == "windows" {
		_ = lock.Unlock()
		_ = os.Remove(lock.Path())
		return
	}
	_ = os.Remove(lock.Path())
	_ = lock.Unlock()
}
