package textfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"mcp-recover/evidence/workspace"
)

// Write replaces the file at path, absolute or relative to root, in one step:
// a reader or a crash sees the old content or the new. It creates missing
// folders, refuses a symlink as the target and follows none out of root.
func Write(root, path string, data []byte) error {
	return change(root, path, func(tree *os.Root, rel string) error { return replace(tree, rel, data, (*os.File).Sync) })
}

// WriteUnsynced is Write without the wait for the disk, for a file that a power cut may lose.
func WriteUnsynced(root, path string, data []byte) error {
	return change(root, path, func(tree *os.Root, rel string) error {
		return replace(tree, rel, data, func(*os.File) error { return nil })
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
		root, path = workspace.Resolve(root), filepath.Join(folder, filepath.Base(path))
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

func replace(tree *os.Root, rel string, data []byte, sync func(*os.File) error) error {
	mode := fs.FileMode(0o644)
	if info, err := tree.Lstat(rel); err == nil {
		if !info.Mode().IsRegular() {
			return ErrNotRegular
		}
		mode = info.Mode().Perm()
	}
	if err := tree.MkdirAll(filepath.Dir(rel), 0o755); err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(rel), ".mcp-recover-"+rand.Text()[:10]+".tmp")
	file, err := tree.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, sync(file), file.Close()); err == nil {
		err = tree.Rename(draft, rel)
	}
	if err != nil {
		_ = tree.Remove(draft)
	}
	return err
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
