package kit

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// Installed reports, with one stat, whether a client's folder is there. One
// that cannot be inspected counts, so that listing it names the problem.
func Installed(folder string) bool {
	_, err := os.Stat(folder)
	return !errors.Is(err, fs.ErrNotExist)
}

// ReadJSON reads a small side file, which must lie under root. The value is
// absent if the file is missing, damaged or over 4 MB.
func ReadJSON(root, path string) jsonl.Value {
	file, _ := files.Read(root, path)
	value, _ := jsonl.Parse([]byte(file.Text))
	return value
}

// ScanList is Scan for a file that is one JSON document: it visits the items of the array under a key.
func (t *Thread) ScanList(ctx context.Context, path, key string, visit func(jsonl.Value)) {
	if err := scanList(ctx, path, key, visit); err != nil {
		t.Problem(path, err)
	}
}

func scanList(ctx context.Context, path, key string, visit func(jsonl.Value)) error {
	file, _, err := files.OpenRegular(path)
	if err != nil {
		return err
	}
	defer file.Close()
	list, err := NewList(ctx, file, key)
	if err != nil {
		return err
	}
	for item := range list.All {
		visit(item)
	}
	return list.Err()
}

// AppFolders returns the folders in which applications may keep their data. Every system's is among them, since a home may come from any.
func AppFolders(home history.Home) []string {
	folders := []string{
		filepath.Join(home.Dir, ".config"), home.Var("XDG_CONFIG_HOME"),
		filepath.Join(home.Dir, "Library", "Application Support"),
		filepath.Join(home.Dir, "AppData", "Roaming"), home.Var("APPDATA"),
	}
	return slices.Compact(slices.DeleteFunc(folders, func(folder string) bool { return folder == "" }))
}

// ReadBeside reads the side file that has a transcript's name with another ending, such as ".meta.json".
func ReadBeside(transcript, ending string) jsonl.Value {
	return ReadJSON(filepath.Dir(transcript), Stem(transcript)+ending)
}
