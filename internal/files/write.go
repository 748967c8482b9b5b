package files

import (
	"crypto/rand"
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

// ReplaceOptions are the choices that differ between writers.
type ReplaceOptions struct {
	NewMode  fs.FileMode // of a file that does not exist yet; the umask applies
	Unsynced bool        // do not wait for the disk, for a file that a power cut may lose
	// LastCheck, if set, is called when only the renaming is left. Its error calls the write off.
	LastCheck func() error
}

// replace replaces or creates the file name, in a folder of tree that exists.
// A replaced file keeps its mode and, where the system allows, its owner.
func replace(tree *os.Root, name string, data []byte, options ReplaceOptions) error {
	mode := options.NewMode
	old, err := tree.Lstat(name)
	exists := err == nil
	if exists {
		if !old.Mode().IsRegular() {
			return ErrNotRegular
		}
		mode = old.Mode().Perm()
	}
	draftName := filepath.Join(filepath.Dir(name), ".mcp-recover-"+rand.Text()[:10]+".tmp")
	draft, err := tree.OpenFile(draftName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if exists {
		keepOwner(draft, old)
		// This restores what the umask took. A file system without modes refuses it, and loses nothing.
		_ = draft.Chmod(mode)
	} else {
		giveToFolderOwner(tree, draftName)
	}
	_, err = draft.Write(data)
	if err == nil && !options.Unsynced {
		err = draft.Sync()
	}
	err = errors.Join(err, draft.Close())
	if err == nil && options.LastCheck != nil {
		err = options.LastCheck()
	}
	if err == nil {
		err = rename(tree, draftName, name)
	}
	if err != nil {
		_ = tree.Remove(draftName)
	}
	return err
}

// makeFolder creates a folder of tree and those above it. For a private file they are private too.
func makeFolder(tree *os.Root, name string, fileMode fs.FileMode) error {
	if _, err := tree.Stat(name); !errors.Is(err, fs.ErrNotExist) || name == "." {
		return err
	}
	if err := makeFolder(tree, filepath.Dir(name), fileMode); err != nil {
		return err
	}
	mode := fs.FileMode(0o755)
	if fileMode&0o077 == 0 {
		mode = 0o700
	}
	if err := tree.Mkdir(name, mode); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	giveToFolderOwner(tree, name)
	return nil
}
