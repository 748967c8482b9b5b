//go:build unix

package files

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"testing"
)

// treeWithFile holds one file, "a", whose content is "old".
func treeWithFile(t *testing.T) *os.Root {
	tree, err := os.OpenRoot(t.TempDir())
	must(t, err)
	t.Cleanup(func() { tree.Close() })
	must(t, tree.WriteFile("a", []byte("old"), 0o644))
	return tree
}

func TestModeIsKeptWhateverTheUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	for _, mode := range []fs.FileMode{0o600, 0o664, 0o755} {
		tree := treeWithFile(t)
		must(t, tree.Chmod("a", mode))
		must(t, replace(tree, "a", []byte("new"), ReplaceOptions{NewMode: 0o644}))
		info, err := tree.Stat("a")
		must(t, err)
		if data, _ := tree.ReadFile("a"); info.Mode().Perm() != mode || string(data) != "new" {
			t.Errorf("%v became %v, with %q", mode, info.Mode(), data)
		}
	}
}

func TestNewFileObeysTheUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	tree := treeWithFile(t)
	must(t, replace(tree, "b", nil, ReplaceOptions{NewMode: 0o644, Unsynced: true}))
	info, err := tree.Stat("b")
	must(t, err)
	if info.Mode().Perm() != 0o640 {
		t.Error(info.Mode())
	}
}

func TestLinkIsRefused(t *testing.T) {
	tree := treeWithFile(t)
	must(t, tree.Symlink("a", "link"))
	if err := replace(tree, "link", nil, ReplaceOptions{}); !errors.Is(err, ErrNotRegular) {
		t.Error(err)
	}
}

func TestFailureLeavesTheOldFileAndNoDraft(t *testing.T) {
	tree := treeWithFile(t)
	err := replace(tree, "a", []byte("new"), ReplaceOptions{LastCheck: func() error { return syscall.ENOSPC }})
	data, _ := tree.ReadFile("a")
	entries, _ := os.ReadDir(tree.Name())
	if !errors.Is(err, syscall.ENOSPC) || string(data) != "old" || len(entries) != 1 {
		t.Errorf("error %v, content %q, %d files", err, data, len(entries))
	}
}
