package files

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

// ResolveExisting follows every link in a path, and fails if it does not exist.
// EvalSymlinks stops at a junction or fails behind one, so Windows is asked about
// those. It is not asked first, since it would also rename substituted and mapped drives.
func ResolveExisting(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil && !mayBeJunction(resolved) {
		return resolved, nil
	}
	if final, finalErr := finalPath(path); finalErr == nil {
		return final, nil
	}
	return resolved, err
}

func mayBeJunction(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeIrregular != 0
}

func finalPath(path string) (string, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return "", err
	}
	// A handle with no access rights and full sharing is in nobody's way.
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, 0, shareAll, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	buffer := make([]uint16, windows.MAX_LONG_PATH)
	if _, err := windows.GetFinalPathNameByHandle(handle, &buffer[0], uint32(len(buffer)), 0); err != nil {
		return "", err
	}
	return filepath.FromSlash(CleanPath(windows.UTF16ToString(buffer))), nil
}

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

// keepOwner does nothing where a new file takes its rights from its folder.
func keepOwner(*os.File, fs.FileInfo) {}

func giveToFolderOwner(*os.Root, string) {}

// ActsForOwner is false where a new file takes its rights from its folder.
func ActsForOwner(string) bool { return false }
