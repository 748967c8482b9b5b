package textfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"mcp-recover/evidence/workspace"
	"mcp-recover/internal/atomicfile"
)

// Write replaces the file at path, absolute or relative to root, in one step:
// a reader or a crash sees the old content or the new. It creates missing
// folders, refuses a symlink as the target and follows none out of root.
func Write(root, path string, data []byte) error {
	return write(root, path, data, atomicfile.Options{NewMode: 0o644})
}

// WriteUnsynced is Write without the wait for the disk, for a file that a power cut may lose.
func WriteUnsynced(root, path string, data []byte) error {
	return write(root, path, data, atomicfile.Options{NewMode: 0o644, Unsynced: true})
}

func write(root, path string, data []byte, options atomicfile.Options) error {
	return change(root, path, func(tree *os.Root, rel string) error {
		if err := tree.MkdirAll(filepath.Dir(rel), 0o755); err != nil {
			return err
		}
		return atomicfile.Write(tree, rel, data, options)
	})
}

// Remove deletes the file at path, or the link itself. A missing file is no error.
func Remove(root, path string) error {
	if err := change(root, path, (*os.Root).Remove); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func change(root, path string, apply func(tree *os.Root, rel string) error) error {
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	// os.Root refuses every absolute link, even one that stays inside.
	if folder, err := Confine(root, filepath.Dir(path)); err == nil {
		root = workspace.Resolve(root)
		path = filepath.Join(folder, filepath.Base(path))
	} else if errors.Is(err, ErrOutside) {
		return err
	}
	rel, inside := workspace.Within(root, path)
	if !inside {
		return ErrOutside
	}
	tree, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer tree.Close()
	return explain(apply(tree, rel))
}

func explain(err error) error {
	switch {
	case errors.Is(err, syscall.ENOSPC):
		return fmt.Errorf("the disk is full and nothing was changed (%w)", syscall.ENOSPC)
	case errors.Is(err, syscall.EROFS), errors.Is(err, fs.ErrPermission):
		return errors.New("the folder is read-only and nothing was changed")
	}
	return err
}
