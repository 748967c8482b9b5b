package git

import (
	"bytes"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"mcp-recover/internal/files"
)

// submodules lists the folders that the index records as submodules, whether or not .gitmodules names them.
func (r *Repo) submodules(ctx context.Context) ([]string, error) {
	if !r.mayHaveSubmodules() {
		return nil, nil
	}
	output, err := r.git(ctx, "ls-files", "--stage", "-z")
	if err != nil && !gaveUp(err) {
		return withGoGit(ctx, r, r.submodulesFromGoGit)
	}
	var folders []string
	for entry := range strings.SplitSeq(output, "\x00") {
		if strings.HasPrefix(entry, "160000 ") {
			_, folder, _ := strings.Cut(entry, "\t")
			folders = append(folders, folder)
		}
	}
	return slices.Compact(folders), err // a conflict lists a folder once for each side
}

func (r *Repo) submodulesFromGoGit() ([]string, error) {
	index, err := r.newStorage().Index()
	if err != nil {
		return nil, err
	}
	var folders []string
	for _, entry := range index.Entries {
		if entry.Mode == filemode.Submodule {
			folders = append(folders, entry.Name)
		}
	}
	return slices.Compact(folders), nil
}

// mayHaveSubmodules saves most repositories a process: every version of the
// index stores a submodule's mode as the same four bytes. A chance match costs only that process.
func (r *Repo) mayHaveSubmodules() bool {
	if exists(r.root, ".gitmodules") {
		return true
	}
	index, _, err := files.OpenRegular(filepath.Join(r.gitDir, "index"))
	if err != nil {
		return false
	}
	defer index.Close()
	mode := []byte{0, 0, 0xe0, 0}
	buffer := make([]byte, 64<<10)
	for offset := int64(0); ; offset += int64(len(buffer) - len(mode)) {
		n, err := index.ReadAt(buffer, offset)
		if bytes.Contains(buffer[:n], mode) {
			return true
		}
		if err != nil {
			return !errors.Is(err, io.EOF)
		}
	}
}
