package history

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"mcp-recover/internal/files"
)

// ReadDir lists a folder. Any failure but its absence is added to Problems.
func (l *Listing) ReadDir(dir string) []fs.DirEntry {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.Problems = append(l.Problems, dir+": "+files.Reason(err))
	}
	return entries
}

// AddOnce appends a value to one of a Report's lists, unless it is there or the list is full.
func AddOnce(list *[]string, value string) {
	const most = 32
	if len(*list) < most && !slices.Contains(*list, value) {
		*list = append(*list, value)
	}
}
