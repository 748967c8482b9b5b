//go:build unix

package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestOnlyRegularFilesInsideAreUsed(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	must(t, Write(outside, "private", []byte("private")))
	must(t, Write(root, "real/a", []byte("a")))
	must(t, syscall.Mkfifo(filepath.Join(root, "fifo"), 0o644))
	for link, target := range map[string]string{"loop": "loop", "file": outside + "/private", "out": outside, "in": root + "/real"} {
		must(t, os.Symlink(target, filepath.Join(root, link)))
	}
	for path, want := range map[string]error{
		"fifo": ErrNotRegular, "real": ErrNotRegular, "none": fs.ErrNotExist, "in/a": nil,
		"file": ErrOutside, "out/private": ErrOutside, "out/none": ErrOutside, "../none": ErrOutside, outside + "/private": ErrOutside,
	} {
		if _, err := Read(root, path); !errors.Is(err, want) {
			t.Errorf("read %s: %v, want %v", path, err, want)
		}
	}
	if _, err := Read(root, "loop"); err == nil {
		t.Error("read a loop")
	}
	if _, err := ReadDir(root, "fifo"); err == nil {
		t.Error("listed a FIFO")
	}
	for _, path := range []string{"fifo", "loop", "file", "out/private", "out/new/a", "../a"} {
		if Write(root, path, []byte("x")) == nil {
			t.Errorf("wrote %s", path)
		}
	}
	must(t, Write(root, "in/a", []byte("b")))
	if Remove(root, "out/private") == nil {
		t.Error("removed a file outside")
	}
	file, _ := Read(outside, "private")
	if entries, _ := os.ReadDir(outside); len(entries) != 1 || file.Text != "private" {
		t.Errorf("outside: %v, %q", entries, file.Text)
	}
}

func TestReadOnlyFolder(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("permissions do not bind root")
	}
	root := t.TempDir()
	must(t, os.Chmod(root, 0o555))
	if err := Write(root, "a", nil); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Error(err)
	}
}
