package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mcp-recover/internal/files"
)

const (
	// maxStashes is how many stashes, the latest, are searched for a file.
	maxStashes = 5
	// maxVersionsSize bounds one repository's versions together. Further ones stay unread.
	maxVersionsSize = 16 << 20
)

// Version is a file's content somewhere other than the working tree.
type Version struct {
	Path    string
	Place   string // "stash@{0}", or a branch's name
	Content string // the bytes as git stores them
	Unread  bool   // Content is empty, because it is past a size limit or could not be read
}

// InStash reports whether the place is a stash and not a branch, whose name cannot hold "@{".
func (v Version) InStash() bool { return strings.Contains(v.Place, "@{") }

// Stashes returns the ids of the stashes, the newest first.
func (r *Repo) Stashes(ctx context.Context) []string {
	if !r.usesReftable() && !exists(r.commonDir, "logs/refs/stash") {
		return nil
	}
	output, _ := r.git(ctx, "rev-list", "--walk-reflogs", "--ignore-missing", "refs/stash", "--")
	return strings.Fields(output)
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

// hiding is a revision in which files are looked for.
type hiding struct {
	place, revision string
	base            string // a file that is the same in this revision does not count
}

func (r *Repo) hidings(ctx context.Context, branches []string) []hiding {
	var hidings []hiding
	stashes := r.Stashes(ctx)
	for i, stash := range stashes[:min(len(stashes), maxStashes)] {
		// A stash's first parent is the commit that it was made on, and its third holds untracked files.
		place := fmt.Sprintf("stash@{%d}", i)
		hidings = append(hidings, hiding{place, stash, stash + "^1"}, hiding{place: place, revision: stash + "^3"})
	}
	for _, branch := range branches {
		if branch != "" && !strings.ContainsAny(branch, "~^:{") { // these would make a revision of a name
			hidings = append(hidings, hiding{place: branch, revision: branchPrefix + branch})
		}
	}
	return hidings
}

func (r *Repo) ownVersions(ctx context.Context, paths, branches []string) []Version {
	hidings := r.hidings(ctx, branches)
	var names []string
	for _, at := range hidings {
		names = slices.Concat(names, namesAt(at.revision, paths), namesAt(at.base, paths))
	}
	named, _ := r.describe(ctx, names...)
	var versions []Version
	var objects, wanted []object
	room := maxVersionsSize
	for _, at := range hidings {
		for _, file := range paths {
			found := named[at.revision+":"+file]
			if !found.isFile || found == named[at.base+":"+file] {
				continue
			}
			versions = append(versions, Version{Path: file, Place: at.place})
			objects = append(objects, found)
			if found.size <= min(room, files.MaxSize) {
				wanted = append(wanted, found)
				room -= found.size
			}
		}
	}
	contents, _ := r.contentsOf(ctx, wanted)
	for i, found := range objects {
		content, read := contents[found.id]
		versions[i].Content = content
		versions[i].Unread = !read
	}
	return versions
}
