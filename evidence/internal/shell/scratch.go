package shell

import (
	"slices"
	"strings"

	"mcp-recover/evidence/history"
)

var scratchRoots = []string{"/tmp/", "/var/tmp/", "/private/tmp/", "/var/folders/", "/private/var/folders/"}

// IsScratch reports whether a clean path lies in a folder for temporary files.
func IsScratch(file string) bool {
	return strings.Contains(file, "/AppData/Local/Temp/") ||
		slices.ContainsFunc(scratchRoots, func(root string) bool { return strings.HasPrefix(file, root) })
}

func (w *walker) noteScratch(words ...string) {
	for _, word := range words {
		if file := word[strings.LastIndexByte(word, '=')+1:]; IsScratch(file) && len(file) < 512 {
			w.line.Scratch = append(w.line.Scratch, history.CleanPath(file))
		}
	}
}
