package files

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// ReplaceOptions are the choices that differ between writers.
type ReplaceOptions struct {
	NewMode  fs.FileMode // of a file that does not exist yet; the umask applies
	Unsynced bool        // do not wait for the disk, for a file that a power cut may lose
}

// Replace replaces or creates the file name, in a folder of tree that exists.
// A replaced file keeps its mode and, where the system allows, its owner.
// A symlink is refused: to write through one, resolve it first.
func Replace(tree *os.Root, name string, data []byte, options ReplaceOptions) error {
	return replace(tree, name, options.NewMode, func(draft *os.File) error {
		if _, err := draft.Write(data); err != nil || options.Unsynced {
			return err
		}
		return draft.Sync()
	})
}

func replace(tree *os.Root, name string, mode fs.FileMode, fill func(draft *os.File) error) error {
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
	}
	err = errors.Join(fill(draft), draft.Close())
	if err == nil {
		err = rename(tree, draftName, name)
	}
	if err != nil {
		_ = tree.Remove(draftName)
	}
	return err
}
