// Package files reads and writes users' files: bounded, confined to a
// folder, and tolerant of how editors save them.
package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Why a file was not used. A missing file is fs.ErrNotExist.
var (
	ErrOutside    = errors.New("leads outside the allowed folder")
	ErrNotRegular = errors.New("not a regular file")
	ErrTooLarge   = errors.New("larger than the 4 MB limit")
)

const maxPath = 1024

// Confine resolves path, absolute or relative to root, through every symlink,
// and fails with ErrOutside unless the result is under root.
func Confine(root, path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	resolved, err := ResolveExisting(path)
	if err != nil {
		if _, inside := Within(root, path); !inside {
			return "", ErrOutside
		}
		// Whether a file is missing behind a link that leads out is not ours to tell.
		if parent := filepath.Dir(path); len(parent) > len(root) && len(parent) < maxPath {
			if _, parentErr := Confine(root, parent); errors.Is(parentErr, ErrOutside) {
				return "", ErrOutside
			}
		}
		return "", err
	}
	if _, inside := Within(Resolve(root), resolved); !inside {
		return "", ErrOutside
	}
	return resolved, nil
}

// Open opens a regular file under root.
func Open(root, path string) (*os.File, fs.FileInfo, error) {
	resolved, err := Confine(root, path)
	if err != nil {
		return nil, nil, err
	}
	return OpenRegular(resolved)
}

// OpenRegular opens a file for reading, unconfined. It never blocks on a FIFO.
func OpenRegular(path string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = ErrNotRegular
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// ReadStart fills buffer from the start of a file, as far as the file goes.
func ReadStart(path string, buffer []byte) (int, error) {
	file, _, err := OpenRegular(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	n, err := file.ReadAt(buffer, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

// ReadDir lists a folder by name. Unlike os.ReadDir it resolves nothing outside root.
func ReadDir(root, path string) ([]fs.DirEntry, error) {
	resolved, err := Confine(root, path)
	if err != nil {
		return nil, err
	}
	return os.ReadDir(resolved)
}

// Find returns the existing path under dir that matches the slash-separated
// name, accepting other letter case and stray spaces in each part.
func Find(dir, name string) (string, bool) {
	for part := range strings.SplitSeq(name, "/") {
		exact := filepath.Join(dir, part)
		if _, err := os.Lstat(exact); err == nil {
			dir = exact
			continue
		}
		similar, ok := findSimilar(dir, part)
		if !ok {
			return "", false
		}
		dir = similar
	}
	return dir, true
}

func findSimilar(dir, name string) (string, bool) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.EqualFold(strings.TrimSpace(entry.Name()), name) {
			return filepath.Join(dir, entry.Name()), true
		}
	}
	return "", false
}

// Reason words an error from this package for a result, without the path.
func Reason(err error) string {
	if errors.Is(err, fs.ErrNotExist) {
		return "not found"
	}
	if errors.Is(err, fs.ErrPermission) {
		return "permission denied; check its permissions"
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err.Error()
	}
	return err.Error()
}
