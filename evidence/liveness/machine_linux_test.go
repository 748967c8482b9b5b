package liveness

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

func TestLocksAndWritersAreSeenWithoutTouchingThem(t *testing.T) {
	root := t.TempDir()
	written, err := os.Create(filepath.Join(root, "written"))
	if err != nil {
		t.Fatal(err)
	}
	read, err := os.OpenFile(filepath.Join(root, "read"), os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil || syscall.Flock(int(written.Fd()), syscall.LOCK_EX) != nil {
		t.Fatal("cannot set up", err)
	}
	defer read.Close()
	defer written.Close()
	machine := Snapshot(-1)
	if writers, _ := machine.Writers(root); !slices.Equal(writers, []Writer{{os.Getpid(), "written"}}) {
		t.Errorf("writers = %+v", writers)
	}
	locked, _ := machine.Locked(written.Name())
	free, _ := machine.Locked(read.Name())
	if !locked || free {
		t.Errorf("locked = %t, and %t for the free file", locked, free)
	}
}
