package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

const newFileMode = 0o644

// Write replaces the file at path, absolute or relative to root, in one step:
// a reader or a crash sees the old content or the new. It creates missing
// folders, refuses a symlink as the target and follows none out of root.
func Write(root, path string, data []byte) error {
	return write(root, path, data, ReplaceOptions{NewMode: newFileMode})
}

// WriteUnsynced is Write without the wait for the disk, for a file that a power cut may lose.
func WriteUnsynced(root, path string, data []byte) error {
	return write(root, path, data, ReplaceOptions{NewMode: newFileMode, Unsynced: true})
}

// WriteUnconfined is Write for an absolute path that this program has chosen itself.
func WriteUnconfined(path string, data []byte, options ReplaceOptions) error {
	root := filepath.Dir(path)
	for root != filepath.Dir(root) {
		if _, err := os.Stat(root); err == nil {
			break
		}
		root = filepath.Dir(root)
	}
	return write(root, path, data, options)
}

func write(root, path string, data []byte, options ReplaceOptions) error {
	return change(root, path, func(tree *os.Root, rel string) error {
		if err := makeFolder(tree, filepath.Dir(rel), options.NewMode); err != nil {
			return err
		}
		return replace(tree, rel, data, options)
	})
}

// Remove deletes the file at path, or the link itself. A missing file is no error.
func Remove(root, path string) error {
	if err := change(root, path, (*os.Root).Remove); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Move gives a file under root another path, which must be free. It creates missing folders.
func Move(root, from, to string) error {
	source, err := relative(root, from)
	if err != nil {
		return err
	}
	return change(root, to, func(tree *os.Root, target string) error {
		if _, err := tree.Lstat(target); err == nil {
			return fs.ErrExist
		}
		if err := makeFolder(tree, filepath.Dir(target), newFileMode); err != nil {
			return err
		}
		return tree.Rename(source, target)
	})
}

func change(root, path string, apply func(tree *os.Root, rel string) error) error {
	rel, err := relative(root, path)
	if err != nil {
		return err
	}
	tree, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer tree.Close()
	return explain(apply(tree, rel))
}

// relative returns path as os.Root needs it. The links on the way to the file
// are resolved, because os.Root refuses every absolute link, even one that stays inside.
func relative(root, path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	folder, err := Confine(root, filepath.Dir(path))
	if errors.Is(err, ErrOutside) {
		return "", err
	}
	if err == nil {
		root = Resolve(root)
		path = filepath.Join(folder, filepath.Base(path))
	}
	rel, inside := Within(root, path)
	if !inside {
		return "", ErrOutside
	}
	return rel, nil
}

func explain(err error) error {
	switch {
	case errors.Is(err, syscall.ENOSPC):
		return fmt.Errorf("the disk is full and nothing was changed (%w)", syscall.ENOSPC)
	case errors.Is(err, syscall.EBUSY):
		return errors.New("the file is mounted by itself, so it cannot be replaced")
	case errors.Is(err, syscall.EROFS), errors.Is(err, fs.ErrPermission):
		return errors.New("the folder is read-only and nothing was changed")
	}
	return err
}
