package restore

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

// Write writes the files that are due, and updates their verdicts. One that fails does not stop the others.
func Write(root string, verdicts []File) {
	// Deletions come last, so that a moved file always has one of its names.
	for _, exists := range []bool{true, false} {
		for i := range verdicts {
			file := &verdicts[i]
			if !file.IsDue || file.Rebuilt.Exists != exists {
				continue
			}
			if slices.ContainsFunc(verdicts, func(other File) bool { return other.Path == file.movedTo && other.IsDue }) {
				file.Reason = Reason{MovedTo, file.movedTo}
			} else if err := file.write(root); err != nil {
				file.Reason = Reason{NotWritten, files.Reason(err)}
			} else {
				file.IsDue, file.IsWritten = false, true
			}
			if file.IsWritten && file.State == schemas.RestoreRestorable {
				file.State = schemas.RestoreRestored
			}
			if file.IsWritten && file.Reason.Kind == Elsewhere {
				file.Reason = Reason{}
			}
		}
	}
}

func (f *File) write(root string) error {
	path := filepath.Join(root, filepath.FromSlash(f.Path))
	now, info, err := readDisk(root, f.Path)
	if err != nil || now != f.OnDisk {
		return errors.New("it changed just now")
	}
	if now.Exists && info.Mode().Perm()&0o200 == 0 {
		return errors.New("the file is read-only")
	}
	if !f.Rebuilt.Exists {
		return f.remove(root)
	}
	if err := files.Write(root, path, []byte(f.Rebuilt.Text)); err != nil || !f.executable {
		return err
	}
	if info, err = os.Lstat(path); err != nil {
		return err
	}
	const readable, toExecutable = 0o444, 2
	return os.Chmod(path, info.Mode().Perm()|info.Mode().Perm()&readable>>toExecutable)
}

// remove takes the folders that it empties along, as git does.
func (f *File) remove(root string) error {
	err := files.Remove(root, filepath.FromSlash(f.Path))
	for dir := filepath.Dir(f.Path); err == nil && dir != "."; dir = filepath.Dir(dir) {
		if files.Remove(root, dir) != nil { // it holds other files
			break
		}
	}
	return err
}
