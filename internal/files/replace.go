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
