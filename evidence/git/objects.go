package git

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/internal/files"
)

// Blob is a file's content as git stores it, so with LF line ends under autocrlf.
type Blob struct {
	Content  string
	TooLarge bool // Content is empty
}

// FilesAt returns, by path, those of the files that a commit or a tree holds. revision is an id or a ref.
func (r *Repo) FilesAt(ctx context.Context, revision string, paths ...string) (map[string]Blob, error) {
	objects, err := r.objectsAt(ctx, revision, paths)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(objects, func(_ string, found object) bool { return !found.isFile })
	contents, err := r.contentsOf(ctx, slices.Collect(maps.Values(objects)))
	blobs := map[string]Blob{}
	for file, found := range objects {
		blobs[file] = Blob{Content: contents[found.id], TooLarge: found.size > files.MaxSize}
	}
	return blobs, err
}

// FilesIn lists the files at any depth in one folder of a commit, relative to that folder.
func (r *Repo) FilesIn(ctx context.Context, commit, folder string) []string {
	output, _ := r.git(ctx, "ls-tree", "-r", "-z", "--name-only", commit+":"+folder) // it fails if there is no such folder
	return slices.Collect(entriesOf(output))
}

// Tracked returns those of the paths that HEAD holds. For a path inside a
// submodule or a nested repository, that repository's HEAD decides.
func (r *Repo) Tracked(ctx context.Context, paths ...string) ([]string, error) {
	return r.selectByOwner(paths, func(owner *Repo, own []string) ([]string, error) {
		objects, err := owner.objectsAt(ctx, "HEAD", own)
		return slices.DeleteFunc(own, func(file string) bool { return objects[file].id == "" }), err
	})
}

// HasCommit reports whether the repository holds the commit with this id.
func (r *Repo) HasCommit(ctx context.Context, id string) bool {
	if !isObjectID(id) {
		return false
	}
	objects, _ := r.describe(ctx, id)
	return len(objects) > 0
}

func isObjectID(id string) bool {
	const fewestDigits, sha256Digits = 10, 64
	return fewestDigits <= len(id) && len(id) <= sha256Digits && strings.Trim(id, "0123456789abcdefABCDEF") == ""
}

// object is what git says of something that it stores. Its zero value means that there is none.
type object struct {
	id     string
	isFile bool
	size   int
}

// objectsAt looks paths up in a commit or a tree. One that does not exist holds nothing.
func (r *Repo) objectsAt(ctx context.Context, revision string, paths []string) (map[string]object, error) {
	named, err := r.describe(ctx, namesAt(revision, paths)...)
	objects := map[string]object{}
	for name, found := range named {
		objects[name[len(revision)+1:]] = found
	}
	return objects, err
}

// namesAt gives git's names for files in a revision.
func namesAt(revision string, paths []string) []string {
	var names []string
	for _, file := range paths {
		if isInside(file) && revision != "" {
			names = append(names, revision+":"+file)
		}
	}
	return names
}

// describe returns the objects that exist, by name.
func (r *Repo) describe(ctx context.Context, names ...string) (map[string]object, error) {
	names = onOneLine(names)
	output, err := r.catFile(ctx, "--batch-check", names)
	if err != nil {
		return nil, err
	}
	lines := slices.Collect(strings.Lines(output))
	if len(lines) != len(names) {
		return nil, errors.New("git cat-file: unexpected output")
	}
	objects := map[string]object{}
	for i, line := range lines {
		if found := parseObject(line); found.id != "" {
			objects[names[i]] = found
		}
	}
	return objects, nil
}

// onOneLine leaves out the names that git cannot take from a list of lines.
func onOneLine(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.ContainsAny(name, "\r\n") })
}

// contentsOf returns, by id, the content of those objects that are not too large.
func (r *Repo) contentsOf(ctx context.Context, objects []object) (map[string]string, error) {
	var ids []string
	for _, wanted := range objects {
		if wanted.size <= files.MaxSize {
			ids = append(ids, wanted.id)
		}
	}
	slices.Sort(ids)
	output, err := r.catFile(ctx, "--batch", slices.Compact(ids))
	contents := map[string]string{}
	for output != "" {
		line, rest, _ := strings.Cut(output, "\n")
		found := parseObject(line)
		if found.id == "" || found.size >= len(rest) {
			return nil, errors.New("git cat-file: unexpected output")
		}
		contents[found.id] = rest[:found.size]
		output = rest[found.size+1:]
	}
	return contents, err
}

func (r *Repo) catFile(ctx context.Context, mode string, names []string) (string, error) {
	if len(names) == 0 {
		return "", nil
	}
	return r.run(ctx, command{args: []string{"cat-file", mode, "--buffer"}, stdin: strings.Join(names, "\n") + "\n"})
}

// parseObject reads "ID KIND SIZE". The line for a missing object ends in a word instead.
func parseObject(line string) object {
	fields := strings.Fields(line)
	if len(fields) != 3 {
		return object{}
	}
	size, err := strconv.Atoi(fields[2])
	if err != nil || size < 0 {
		return object{}
	}
	return object{id: fields[0], isFile: fields[1] == "blob", size: size}
}

// isInside reports whether file is a plain relative path. Unlike fs.ValidPath it accepts any encoding.
func isInside(file string) bool {
	return file != "." && fs.ValidPath(strings.ToValidUTF8(file, "?")) && !strings.Contains(file, "\x00")
}
