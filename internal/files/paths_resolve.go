package files

import (
	"os"
	"path/filepath"
	"strings"
)

// longestResolved bounds the work on a path from a transcript. No system has longer ones in ordinary use.
const longestResolved = 4096

// Resolve follows the symlinks and junctions in a path of this machine. Of a
// path whose end is gone, it resolves the start that still exists.
func Resolve(path string) string {
	if path == "" || len(path) > longestResolved {
		return path
	}
	if resolved, err := ResolveExisting(path); err == nil {
		return resolved
	}
	path = filepath.Clean(path)
	for start := filepath.Dir(path); ; start = filepath.Dir(start) {
		if _, err := os.Stat(start); err == nil {
			resolved, err := ResolveExisting(start)
			rest, restErr := filepath.Rel(start, path)
			if err != nil || restErr != nil {
				return path
			}
			return filepath.Join(resolved, rest)
		}
		if start == filepath.Dir(start) {
			return path
		}
	}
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
	if !sameFolder(root, spelling) {
		return rel, false
	}
	return below, true
}

func sameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
