package files

import (
	"io/fs"
	"os"
	"path/filepath"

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
