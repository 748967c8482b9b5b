package kit

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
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
	list := OpenList(ctx, filepath.Dir(files.Resolve(path)), path, key)
	for item := range list.All {
		visit(item)
	}
	if err := list.Close(); err != nil {
		t.Problem(path, err)
	}
}

// NoteVersion reports a file whose format is newer than the known one. It is read all the same.
func (t *Thread) NoteVersion(path string, version jsonl.Value, known int) {
	if version.Int() > known {
		t.Note(history.Problem{Kind: history.NewerVersion, Path: path, Cause: Scalar(version)})
	}
}

// Written returns when a regular file was last written, and is zero for anything else.
func Written(path string) time.Time {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		return info.ModTime()
	}
	return time.Time{}
}

// Tail returns up to size bytes from the end of a file, and its time. A file that cannot be read has none.
func Tail(path string, size int64) ([]byte, time.Time) {
	file, info, err := files.OpenRegular(path)
	if err != nil {
		return nil, time.Time{}
	}
	defer file.Close()
	end := make([]byte, min(size, info.Size()))
	n, _ := file.ReadAt(end, info.Size()-int64(len(end))) // a file that shrank meanwhile gives less
	return end[:n], info.ModTime()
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

// ReadSettings reads a client's settings file, which must lie under root and may have
// comments. It reports no errors, since they could quote a key that the file holds.
func ReadSettings(root, path string) jsonl.Value {
	file, _ := files.Read(root, path)
	settings, err := jsonl.Parse([]byte(file.Text))
	if err == nil {
		return settings
	}
	if lenient, err := files.ParseJSONC([]byte(file.Text)); err == nil {
		lenient.Standardize()
		settings, _ = jsonl.Parse(lenient.Pack())
	}
	return settings
}

// Setting returns one string from a client's settings file.
func Setting(path string, keys ...string) string {
	return ReadSettings(filepath.Dir(path), path).Get(keys...).Text()
}

// Root returns a client's own folder: the one that its variable names, else the usual one
// in the home folder. A foreign home may be that folder itself, as a second account's
// ~/.claude-work is; mark is a pattern that only such a folder matches.
func Root(home history.Home, variable, usual, mark string) string {
	if moved := home.Var(variable); moved != "" {
		return WithHome(home, moved)
	}
	root := filepath.Join(home.Dir, usual)
	if home.Foreign && !Installed(root) && len(Glob(home.Dir, mark)) > 0 {
		return home.Dir
	}
	return root
}

// WithHome replaces a leading ~ in a path with the home folder.
func WithHome(home history.Home, path string) string {
	if path == "~" || HasAnyPrefix(path, []string{"~/", `~\`}) {
		return filepath.Join(home.Dir, strings.ReplaceAll(path[1:], `\`, "/"))
	}
	return path
}

// ConfiguredFolders returns the folders that a client's setting or variable can
// mean. A relative one is taken from the launch folder, so there is one for
// each root in scope. A foreign home's settings reach only into that home.
func ConfiguredFolders(home history.Home, scope history.Scope, setting string) []string {
	folder := WithHome(home, setting)
	switch {
	case setting == "":
		return nil
	case home.Foreign:
		if _, err := files.Confine(home.Dir, folder); err != nil || !filepath.IsAbs(folder) {
			return nil
		}
		return []string{folder}
	case filepath.IsAbs(folder):
		return []string{filepath.Clean(folder)}
	}
	var folders []string
	for _, root := range scope.Roots {
		folders = append(folders, filepath.Join(root, folder))
	}
	return folders
}

// ReadOutput returns both ends of a file, which must lie under root, in which a client saved a tool's output.
func ReadOutput(root, name string) (string, error) {
	file, info, err := files.Open(root, name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	const span = history.MaxOutput
	var input io.Reader = file
	if info.Size() > 2*span {
		input = io.MultiReader(io.NewSectionReader(file, 0, span), io.NewSectionReader(file, info.Size()-span, span))
	}
	content, err := io.ReadAll(io.LimitReader(input, 2*span))
	return text.Ends(strings.ToValidUTF8(string(content), "\uFFFD"), span), err
}
