package shell

import (
	"slices"
	"strings"

	"mcp-recover/internal/files"
)

var scratchRoots = []string{"/tmp/", "/var/tmp/", "/private/tmp/", "/var/folders/", "/private/var/folders/"}

// IsScratch reports whether a clean path lies in a folder for temporary files.
func IsScratch(file string) bool {
	return strings.Contains(file, "/AppData/Local/Temp/") ||
		slices.ContainsFunc(scratchRoots, func(root string) bool { return strings.HasPrefix(file, root) })
}

func (w *walker) noteScratch(words []string) {
	const longestPath = 512
	for _, word := range words {
		if _, value, found := strings.Cut(word, "="); found {
			word = value
		}
		if !isAbsolute(word) || len(word) >= longestPath {
			continue
		}
		if file := w.dialect.path(word); IsScratch(file) {
			w.line.Scratch = append(w.line.Scratch, files.CleanPath(file))
		}
	}
}
