package install

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"mcp-recover/internal/files"
)

// maxConfigSize is generous because Claude Code keeps every project's state in its configuration.
const maxConfigSize = 256 << 20

// readConfig returns nothing for a file that does not exist.
func readConfig(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, unusable(path, errors.New("it is not a regular file"))
	case info.Size() > maxConfigSize:
		return nil, unusable(path, fmt.Errorf("it is over %d MB", maxConfigSize>>20))
	}
	config, err := os.ReadFile(path)
	if bytes.HasPrefix(config, []byte("\xff\xfe")) || bytes.HasPrefix(config, []byte("\xfe\xff")) {
		return nil, unusable(path, errors.New("it is UTF-16; save it as UTF-8"))
	}
	return config, err
}

// unusable is nil without a reason.
func unusable(path string, reason error) error {
	if reason == nil {
		return nil
	}
	return fmt.Errorf("cannot use %s, so it was left alone: %w", path, reason)
}

// maxAttempts is how often an edit starts over because the client has saved the file meanwhile.
const maxAttempts = 20

var errChanged = errors.New("another program keeps changing it: close the client, and run this again")

// editConfig changes a file in one step, and keeps its mode and whatever a running
// client saves meanwhile. It writes through a symlink, as into a dotfiles repository.
func editConfig(path string, change func([]byte) ([]byte, error)) (err error) {
	for range maxAttempts {
		if err = tryEdit(path, change); !errors.Is(err, errChanged) {
			break
		}
	}
	return err
}

func tryEdit(path string, change func([]byte) ([]byte, error)) error {
	before, _ := os.Stat(path)
	config, err := readConfig(path)
	if err != nil {
		return err
	}
	// A file's time is too coarse to show every change, and its content too slow to be the last look.
	checkUnchanged := func() error {
		content, _ := readConfig(path)
		isSame := bytes.Equal(content, config)
		if now, _ := os.Stat(path); !isSame || !sameVersion(before, now) {
			return errChanged
		}
		return nil
	}
	changed, err := change(config)
	if err != nil {
		return unusable(path, cmp.Or(checkUnchanged(), err)) // it may have been half written
	}
	target, err := writableTarget(path)
	if err == nil {
		err = files.WriteUnconfined(target, changed, files.ReplaceOptions{NewMode: 0o600, LastCheck: checkUnchanged})
	}
	if err != nil {
		entry, _ := change(nil)
		return &unwritable{path, err, entry}
	}
	return nil
}

// sameVersion takes nil for a file that is not there.
func sameVersion(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// unwritable is the error for a file that has to be changed by hand.
type unwritable struct {
	file   string
	reason error
	// entry is a file of the same kind that holds only what was to be added. It is empty for a removal.
	entry []byte
}

func (u *unwritable) Error() string { return "cannot change " + u.file + ": " + u.reason.Error() }

func (u *unwritable) Unwrap() error { return u.reason }

func (u *unwritable) advice() string {
	if len(u.entry) == 0 {
		return "Not done, since " + u.reason.Error() + ". Make this change by hand."
	}
	return "Not done, since " + u.reason.Error() + ". Merge this into it by hand:\n\n" + string(u.entry)
}

// writableTarget returns the file that path leads to, or path itself if nothing is there yet.
func writableTarget(path string) (string, error) {
	if !exists(path) {
		return path, nil
	}
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o200 == 0 {
		return "", files.ErrReadOnly
	}
	return filepath.EvalSymlinks(path)
}
