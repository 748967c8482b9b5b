package git

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// Tracked returns those of the paths that HEAD holds. For a path inside a
// submodule or a nested repository, that repository's HEAD decides.
func (r *Repo) Tracked(ctx context.Context, paths ...string) ([]string, error) {
	return r.selectByOwner(paths, func(owner *Repo, own []string) ([]string, error) {
		entries, err := owner.entriesAt(ctx, headRevision, own)
		return slices.DeleteFunc(own, func(file string) bool { return entries[file].id == "" }), err
	})
}

// treeEntry is what a commit holds at a path. Its zero value means nothing.
type treeEntry struct {
	id     string
	isFile bool
}

// entriesAt looks paths up in a commit. A commit that does not exist holds nothing.
func (r *Repo) entriesAt(ctx context.Context, at revision, paths []string) (map[string]treeEntry, error) {
	return readObjects(ctx, r, func(storage *filesystem.Storage) (map[string]treeEntry, error) {
		commit, err := at.commitIn(storage)
		if commit == nil {
			return nil, err
		}
		tree := treeReader{storage, commit.TreeHash, map[string]map[string]object.TreeEntry{}}
		entries := map[string]treeEntry{}
		for _, file := range paths {
			folder, err := tree.folder(path.Dir(file))
			if err != nil {
				return nil, err
			}
			if entry, ok := folder[path.Base(file)]; ok {
				entries[file] = treeEntry{entry.Hash.String(), entry.Mode.IsFile()}
			}
		}
		return entries, nil
	}, func() (map[string]treeEntry, error) { return r.entriesFromGit(ctx, at, paths) })
}

// treeReader decodes each folder of a commit once, however many paths lie in it.
type treeReader struct {
	storage *filesystem.Storage
	root    plumbing.Hash
	folders map[string]map[string]object.TreeEntry
}

// folder returns a folder's entries by name, or none if the commit has no such folder.
func (t treeReader) folder(dir string) (map[string]object.TreeEntry, error) {
	if entries, ok := t.folders[dir]; ok {
		return entries, nil
	}
	id := t.root
	if dir != "." {
		parent, err := t.folder(path.Dir(dir))
		entry := parent[path.Base(dir)]
		if err != nil || entry.Mode != filemode.Dir {
			return nil, err
		}
		id = entry.Hash
	}
	tree, err := object.GetTree(t.storage, id)
	if err != nil {
		return nil, err
	}
	entries := make(map[string]object.TreeEntry, len(tree.Entries))
	for _, entry := range tree.Entries {
		entries[entry.Name] = entry
	}
	t.folders[dir] = entries
	return entries, nil
}

func (r *Repo) entriesFromGit(ctx context.Context, at revision, paths []string) (map[string]treeEntry, error) {
	// cat-file takes one name a line.
	paths = slices.DeleteFunc(slices.Clone(paths), func(file string) bool { return strings.ContainsAny(file, "\r\n") })
	names := make([]string, len(paths))
	for i, file := range paths {
		names[i] = at.String() + ":" + file
	}
	found, err := r.describe(ctx, names)
	entries := map[string]treeEntry{}
	for i, header := range found {
		if header.id != "" {
			entries[paths[i]] = treeEntry{header.id, header.kind == "blob"}
		}
	}
	return entries, err
}

// objectHeader is what cat-file says of an object. Its zero value means that there is none.
type objectHeader struct {
	id, kind string
	size     int64
}

// describe returns one header for each name, in order.
func (r *Repo) describe(ctx context.Context, names []string) ([]objectHeader, error) {
	output, err := r.catFile(ctx, "--batch-check", names)
	if err != nil {
		return nil, err
	}
	var headers []objectHeader
	for line := range strings.Lines(output) {
		headers = append(headers, parseObjectHeader(line))
	}
	if len(headers) != len(names) {
		return nil, errors.New("git cat-file: unexpected output")
	}
	return headers, nil
}

func (r *Repo) catFile(ctx context.Context, mode string, names []string) (string, error) {
	if len(names) == 0 {
		return "", nil
	}
	return r.run(ctx, command{args: []string{"cat-file", mode, "--buffer"}, stdin: strings.Join(names, "\n") + "\n"})
}

// parseObjectHeader reads "ID KIND SIZE". The line for a missing object ends in a word instead.
func parseObjectHeader(line string) objectHeader {
	fields := strings.Fields(line)
	if len(fields) != 3 {
		return objectHeader{}
	}
	size, err := strconv.ParseInt(fields[2], 10, 64)
	if err != nil || size < 0 {
		return objectHeader{}
	}
	return objectHeader{fields[0], fields[1], size}
}

// isInside reports whether file is a plain relative path. Unlike fs.ValidPath it accepts any encoding.
func isInside(file string) bool {
	return file != "." && fs.ValidPath(strings.ToValidUTF8(file, "?")) && !strings.Contains(file, "\x00")
}
