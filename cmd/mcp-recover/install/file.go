package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"mcp-recover/internal/files"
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
	target, err := writableTarget(path)
	if err != nil {
		return unusable(path, err)
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	folder, err := os.OpenRoot(filepath.Dir(target))
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := files.Replace(folder, filepath.Base(target), data, files.ReplaceOptions{NewMode: 0o600}); err != nil {
		return unusable(path, err)
	}
	return nil
}

// writableTarget returns the file that path leads to, or path itself if nothing is there yet.
func writableTarget(path string) (string, error) {
	if _, err := os.Lstat(path); err != nil {
		return path, nil
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(target)
	if err != nil {
		return "", err
	}
	if info.Mode().Perm()&0o200 == 0 {
		return "", errors.New("it is read-only")
	}
	return target, nil
}
