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
	l.Problem(dir, err)
	return entries
}

// Problem notes why a file could not be read, unless err is nil or the file is absent.
func (l *Listing) Problem(path string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.Problems = append(l.Problems, path+": "+files.Reason(err))
	}
}

// AddOnce appends a value to one of a Report's lists, unless it is there or the list is full.
func AddOnce(list *[]string, value string) {
	const most = 32
	if len(*list) < most && !slices.Contains(*list, value) {
		*list = append(*list, value)
	}
}
