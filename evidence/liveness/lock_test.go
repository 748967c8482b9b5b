//go:build linux || darwin

package liveness

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestALockIsSeenWithoutBeingTaken(t *testing.T) {
	path := filepath.Join(t.TempDir(), "writer.lock")
	machine := Snapshot(-1)
	if _, err := machine.Locked(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("without a file: got %v", err)
	}
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for _, how := range []int{syscall.LOCK_UN, syscall.LOCK_EX, syscall.LOCK_UN} {
		if err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB); err != nil {
			t.Fatal(err)
		}
		if held, err := machine.Locked(path); err != nil || held != (how == syscall.LOCK_EX) {
			t.Errorf("after flock %d: got %t, %v", how, held, err)
		}
	}
}
