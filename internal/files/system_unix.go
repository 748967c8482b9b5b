//go:build unix

package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// keepOwner gives draft the old file's owner and group. Only root may give a
// file away, so anyone else keeps just the group, if they belong to it.
func keepOwner(draft *os.File, old fs.FileInfo) {
	stat, ok := old.Sys().(*syscall.Stat_t)
	if ok && draft.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = draft.Chown(-1, int(stat.Gid))
	}
}

// giveToFolderOwner hands what root has made in someone's folder to them, so that they can use it after sudo.
func giveToFolderOwner(tree *os.Root, name string) {
	if stat, ok := otherOwner(tree.Stat(filepath.Dir(name))); ok {
		_ = tree.Lchown(name, int(stat.Uid), int(stat.Gid))
	}
}

// ActsForOwner reports whether this is root at work in a folder that is someone else's.
func ActsForOwner(folder string) bool {
	_, ok := otherOwner(os.Stat(folder))
	return ok
}

func otherOwner(info fs.FileInfo, err error) (*syscall.Stat_t, bool) {
	if err != nil || os.Geteuid() != 0 {
		return nil, false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return stat, ok && stat.Uid != 0
}

func rename(tree *os.Root, from, to string) error { return tree.Rename(from, to) }

// ResolveExisting follows every link in a path, and fails if it does not exist.
func ResolveExisting(path string) (string, error) { return filepath.EvalSymlinks(path) }
