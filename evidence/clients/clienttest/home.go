package clienttest

import (
	"crypto/sha256"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"mcp-recover/evidence/history"
)

// Files are the contents of a home folder, by slash-separated path. A file
// named x.db.sql is a script from which the database x.db is built; the same
// goes for .vscdb and .sqlite. For blobs, a script has X'00ff', sha256(value)
// and protobuf(field, value, field, value, ...).
type Files map[string]string

// Load reads Files from a txtar archive.
func Load(t testing.TB, path string) Files {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	must(t, err)
	files := Files{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// Home writes the files to a new temporary folder.
func (f Files) Home(t testing.TB) history.Home {
	t.Helper()
	dir := t.TempDir()
	f.Write(t, dir)
	return history.Home{Dir: dir}
}

// Write puts the files under dir.
func (f Files) Write(t testing.TB, dir string) {
	t.Helper()
	plain := map[string]string{}
	for name, content := range f {
		built, isScript := builtName(name)
		path := filepath.Join(dir, filepath.FromSlash(built))
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if isScript {
			buildDatabase(t, path, content)
		} else {
			plain[path] = content
		}
	}
	// These come last because SQLite removes the side files that it finds beside a new database.
	for path, content := range plain {
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
}

// FileState is what reading must leave as it was.
type FileState struct {
	Sum      [sha256.Size]byte
	Modified int64
}

// Snapshot describes every file and folder under dir.
func Snapshot(t testing.TB, dir string) map[string]FileState {
	t.Helper()
	states := map[string]FileState{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		must(t, err)
		info, err := os.Stat(path)
		must(t, err)
		var content []byte
		if entry.Type().IsRegular() {
			content = contentOf(t, path)
		}
		states[path] = FileState{sha256.Sum256(content), info.ModTime().UnixNano()}
		return nil
	}))
	return states
}

// Machine is a history.Machine with a fixed process table and no locks.
type Machine struct {
	Running []history.Process
	Err     error // why nothing can be inspected
}

// Processes implements history.Machine.
func (m Machine) Processes() ([]history.Process, error) { return m.Running, m.Err }

// Locked implements history.Machine.
func (m Machine) Locked(string) (bool, error) { return false, m.Err }

// Domain implements history.Machine.
func (Machine) Domain() string { return "" }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
