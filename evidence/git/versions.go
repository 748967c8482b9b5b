package git

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// MaxStashes is how many stashes, the latest, Versions looks in.
const MaxStashes = 5

const (
	maxVersionSize  = 4 << 20
	maxVersionsSize = 16 << 20 // of one repository's versions together
	stashRef        = "refs/stash"
)

// Version is a file's content somewhere other than the working tree.
type Version struct {
	Path    string
	Place   string // "stash@{0}", or a branch's name
	Content string // the bytes as git stores them
	Unread  bool   // Content is empty, because it is past a size limit or could not be read
}

// Versions returns the paths' content in the latest stashes, newest first, and
// then at the tips of the local branches that are named. A stash has a version
// only of the files that it put away: those it changed, and its untracked ones.
// For a path in a submodule or nested repository, that repository is searched.
func (r *Repo) Versions(ctx context.Context, paths []string, branches ...string) []Version {
	var all []Version
	for _, group := range r.byOwner(paths) {
		for _, version := range group.repo.ownVersions(ctx, group.paths, branches) {
			version.Path = group.prefix + version.Path
			all = append(all, version)
		}
	}
	return all
}

func (r *Repo) ownVersions(ctx context.Context, paths, branches []string) []Version {
	var versions []Version
	var ids []string
	add := func(place string, entries map[string]treeEntry) {
		for _, file := range paths {
			if entries[file].isFile {
				versions = append(versions, Version{Path: file, Place: place})
				ids = append(ids, entries[file].id)
			}
		}
	}
	stashes := r.reflog(ctx, r.commonDir, stashRef, time.Time{})
	slices.Reverse(stashes)
	for i, stash := range stashes[:min(len(stashes), MaxStashes)] {
		add(fmt.Sprintf("stash@{%d}", i), r.stashed(ctx, stash.To, paths))
	}
	for _, branch := range branches {
		if ref := plumbing.NewBranchReferenceName(branch); ref.Validate() == nil {
			entries, _ := r.entriesAt(ctx, revision{name: ref.String()}, paths)
			add(branch, entries)
		}
	}
	if len(versions) == 0 {
		return nil
	}
	contents, _ := readObjects(ctx, r,
		func(storage *filesystem.Storage) (map[string]string, error) { return blobsIn(storage, ids) },
		func() (map[string]string, error) { return r.blobsFromGit(ctx, ids) })
	for i, id := range ids {
		content, read := contents[id]
		versions[i].Content = content
		versions[i].Unread = !read
	}
	return versions
}

// stashed returns what a stash put away. Its first parent is the commit that it was made on, and its third holds untracked files.
func (r *Repo) stashed(ctx context.Context, stash string, paths []string) map[string]treeEntry {
	changed, _ := r.entriesAt(ctx, revision{stash, 0}, paths)
	base, _ := r.entriesAt(ctx, revision{stash, 1}, paths)
	untracked, _ := r.entriesAt(ctx, revision{stash, 3}, paths)
	entries := map[string]treeEntry{}
	for file, entry := range changed {
		if entry != base[file] {
			entries[file] = entry
		}
	}
	maps.Copy(entries, untracked)
	return entries
}

// sizeAllowance is how many more bytes of content may be read.
type sizeAllowance int64

// take reports whether a blob fits, and counts it if so.
func (a *sizeAllowance) take(size int64) bool {
	if size > min(maxVersionSize, int64(*a)) {
		return false
	}
	*a -= sizeAllowance(size)
	return true
}

// blobsIn returns, by id, the content of the blobs that fit the size limits.
func blobsIn(storage *filesystem.Storage, ids []string) (map[string]string, error) {
	contents := map[string]string{}
	allowance := sizeAllowance(maxVersionsSize)
	for _, id := range ids {
		if _, read := contents[id]; read {
			continue
		}
		size, err := storage.EncodedObjectSize(plumbing.NewHash(id))
		if err != nil {
			return nil, err
		}
		if !allowance.take(size) {
			continue
		}
		contents[id], err = blobIn(storage, id)
		if err != nil {
			return nil, err
		}
	}
	return contents, nil
}

func blobIn(storage *filesystem.Storage, id string) (string, error) {
	blob, err := storage.EncodedObject(plumbing.BlobObject, plumbing.NewHash(id))
	if err != nil {
		return "", err
	}
	reader, err := blob.Reader()
	if err != nil {
		return "", err
	}
	defer reader.Close()
	content, err := io.ReadAll(reader)
	return string(content), err
}

func (r *Repo) blobsFromGit(ctx context.Context, ids []string) (map[string]string, error) {
	headers, err := r.describe(ctx, ids)
	if err != nil {
		return nil, err
	}
	var wanted []string
	allowance := sizeAllowance(maxVersionsSize)
	for _, header := range headers {
		if header.id != "" && !slices.Contains(wanted, header.id) && allowance.take(header.size) {
			wanted = append(wanted, header.id)
		}
	}
	output, err := r.catFile(ctx, "--batch", wanted)
	contents := map[string]string{}
	for output != "" {
		line, rest, _ := strings.Cut(output, "\n")
		header := parseObjectHeader(line)
		if header.id == "" || header.size >= int64(len(rest)) {
			break
		}
		contents[header.id] = rest[:header.size]
		output = rest[header.size+1:]
	}
	return contents, err
}
