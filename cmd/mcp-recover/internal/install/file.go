package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// maxConfigSize is generous because Claude Code keeps every project's state in its configuration.
const maxConfigSize = 256 << 20

// readConfig returns nothing for a file that does not exist.
func readConfig(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, unusable(path, errors.New("it is not a regular file"))
	case info.Size() > maxConfigSize:
		return nil, unusable(path, fmt.Errorf("it is over %d MB", maxConfigSize>>20))
	}
	return os.ReadFile(path)
}

func unusable(path string, reason error) error {
	return fmt.Errorf("cannot use %s, so it was left alone: %w", path, reason)
}

// writeConfig replaces a file in one step and keeps its mode. It writes
// through a symlink, which is how settings are kept in a dotfiles repository.
func writeConfig(path string, data []byte) error {
	mode := fs.FileMode(0o600)
	if _, err := os.Lstat(path); err == nil {
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return unusable(path, err)
		}
		info, err := os.Stat(target)
		if err != nil {
			return err
		}
		if path, mode = target, info.Mode().Perm(); mode&0o200 == 0 {
			return unusable(path, errors.New("it is read-only"))
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+name+"-*.tmp")
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	if err = errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	}
	return err
}
