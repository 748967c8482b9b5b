package files

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// maxPath bounds the work on a path from a transcript or a file. No system has longer ones in ordinary use.
const maxPath = 4096

// Resolve follows the symlinks and junctions in a path of this machine. Of a
// path whose end is gone, it resolves the start that still exists.
func Resolve(path string) string {
	if path == "" || len(path) > maxPath {
		return path
	}
	if resolved, err := ResolveExisting(path); err == nil {
		return resolved
	}
	path = filepath.Clean(path)
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

// ResolveRecorded is Resolve for a path from a transcript, and returns it
// clean. It leaves another system's path alone, and a network share's, which
// would have to be contacted.
func ResolveRecorded(recorded string) string {
	clean := CleanPath(recorded)
	local := filepath.FromSlash(clean)
	if isNetwork(clean) || !filepath.IsAbs(local) {
		return clean
	}
	return CleanPath(Resolve(local))
}

// Within returns path relative to root, with this system's separators, if it is
// root or lies under it. It follows no link, and is fit for confining a path:
// another spelling of root counts only if the disk shows it to be the same folder.
func Within(root, path string) (rel string, ok bool) {
	rel, err := filepath.Rel(root, path)
	if err == nil && filepath.IsLocal(rel) {
		return rel, true
	}
	below, ok := Under(root, path)
	below = filepath.FromSlash(below)
	if !ok || !filepath.IsLocal(below) {
		return rel, false
	}
	spelling := filepath.Clean(path)
	if below != "." {
		spelling = strings.TrimSuffix(spelling, below)
	}
	if !SameFile(root, spelling) {
		return rel, false
	}
	return below, true
}

// SameFile reports whether two paths lead to one file or folder.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// IsPlainName reports whether name is safe as part of a file name on any system.
func IsPlainName(name string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	return name != "" && len(name) <= 128 && strings.Trim(name, plain) == ""
}

// Confine resolves path, absolute or relative to root, through every symlink,
// and fails with ErrOutside unless the result is under root.
func Confine(root, path string) (string, error) {
	path = Absolute(root, path)
	resolved, err := ResolveExisting(path)
	if err != nil {
		// Whether a file is missing behind a link that leads out is not ours to tell.
		resolved = filepath.Join(Resolve(filepath.Dir(path)), filepath.Base(path))
	}
	if _, inside := Within(Resolve(root), resolved); !inside {
		return "", ErrOutside
	}
	if err != nil {
		return "", err
	}
	return resolved, nil
}

// Absolute takes a relative path of this machine from dir.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// relative returns path as os.Root needs it. The links on the way to the file
// are resolved, because os.Root refuses every absolute link, even one that stays inside.
func relative(root, path string) (string, error) {
	path = Absolute(root, path)
	folder, err := Confine(root, filepath.Dir(path))
	if errors.Is(err, ErrOutside) {
		return "", err
	}
	if err == nil {
		root = Resolve(root)
		path = filepath.Join(folder, filepath.Base(path))
	}
	rel, inside := Within(root, path)
	if !inside {
		return "", ErrOutside
	}
	return rel, nil
}
