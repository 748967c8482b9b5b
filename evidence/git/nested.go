package git

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// nested opens the submodule or other repository that is checked out in dir, or returns nil.
// It follows no symlink at dir, which could lead out of the checkout or in a circle.
func (r *Repo) nested(dir string) *Repo {
	root := filepath.Join(r.root, filepath.FromSlash(dir))
	if !isInside(dir) || !exists(root, ".git") {
		return nil
	}
	if info, err := os.Lstat(root); err != nil || !info.IsDir() {
		return nil
	}
	inner := openAt(r.env, root, r.limit)
	if !exists(inner.gitDir, "HEAD") {
		return nil
	}
	return inner
}

// ownedPaths is the paths that lie in one repository.
type ownedPaths struct {
	repo   *Repo
	prefix string   // the repository's folder with a slash, or "" for the outermost
	paths  []string // without the prefix
}

// byOwner groups paths by the innermost repository that holds each. It drops those that leave the checkout.
func (r *Repo) byOwner(paths []string) []*ownedPaths {
	groups := []*ownedPaths{{repo: r}}
	owners := map[string]*ownedPaths{".": groups[0]}
	var ownerOf func(dir string) *ownedPaths
	ownerOf = func(dir string) *ownedPaths {
		if owners[dir] != nil {
			return owners[dir]
		}
		if inner := r.nested(dir); inner != nil {
			owners[dir] = &ownedPaths{repo: inner, prefix: dir + "/"}
			groups = append(groups, owners[dir])
		} else {
			owners[dir] = ownerOf(path.Dir(dir))
		}
		return owners[dir]
	}
	for _, file := range paths {
		if name := strings.TrimSuffix(file, "/"); isInside(name) {
			owner := ownerOf(path.Dir(name))
			owner.paths = append(owner.paths, strings.TrimPrefix(name, owner.prefix))
		}
	}
	return slices.DeleteFunc(groups, func(group *ownedPaths) bool { return len(group.paths) == 0 })
}

// selectByOwner lets each repository choose among its own paths, and returns the chosen in their first order.
func (r *Repo) selectByOwner(paths []string, choose func(owner *Repo, own []string) ([]string, error)) ([]string, error) {
	chosen := map[string]bool{}
	var firstErr error
	for _, group := range r.byOwner(paths) {
		own, err := choose(group.repo, group.paths)
		firstErr = cmp.Or(firstErr, err)
		for _, file := range own {
			chosen[group.prefix+file] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(file string) bool { return !chosen[strings.TrimSuffix(file, "/")] }), firstErr
}
