package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

// submodulesAtOnce is how many of a repository's submodules are asked for their status side by side.
const submodulesAtOnce = 4

// Status is how the working tree differs from HEAD.
type Status struct {
	Changes     []Change // sorted by path
	Stashes     int
	Approximate string // why go-git had to stand in for git, or ""

	submodules []string // those whose changes are included, nested ones too
}

// Change is one dirty path, relative to the root. An untracked folder ends in a slash.
type Change struct {
	Path       string
	Untracked  bool
	Conflicted bool
	// Submodule is true if Path is a submodule that was added, removed or moved
	// to another commit. Its uncommitted files are changes of their own.
	Submodule bool
}

// Find returns the change that covers a slash-separated path: its own, or an untracked folder's.
func (s Status) Find(path string) (Change, bool) {
	return FindCovering(s.Changes, path, func(change Change) string { return change.Path })
}

// FindCovering is Status.Find for changes of any type, sorted by pathOf.
func FindCovering[C any](changes []C, path string, pathOf func(C) string) (C, bool) {
	for path != "" {
		at, found := slices.BinarySearchFunc(changes, path, func(change C, path string) int { return strings.Compare(pathOf(change), path) })
		if found {
			return changes[at], true
		}
		// "a/b/c" and "a/b/c/" are both followed by "a/b/".
		path = path[:strings.LastIndexByte(path[:len(path)-1], '/')+1]
	}
	var none C
	return none, false
}

// Status lists the dirty paths, those inside submodules by their full path.
// An error means that the state is unknown, not clean; what was found is still returned.
func (r *Repo) Status(ctx context.Context) (Status, error) {
	status, err := r.ownStatus(ctx)
	if err == nil {
		err = r.addSubmodules(ctx, &status)
	}
	slices.SortStableFunc(status.Changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return status, err
}

// Dirty returns those of the paths that have uncommitted changes. It goes by
// status, except inside a nested repository that is no submodule: status shows
// that as one untracked folder or not at all, so the repository itself is asked.
func (r *Repo) Dirty(ctx context.Context, status Status, paths ...string) ([]string, error) {
	return r.selectByOwner(paths, func(owner *Repo, own []string) (dirty []string, err error) {
		known := status
		prefix := ""
		if folder := r.folderOf(owner); slices.Contains(status.submodules, folder) {
			prefix = folder + "/"
		} else if owner != r {
			known, err = owner.Status(ctx)
		}
		return slices.DeleteFunc(own, func(file string) bool {
			_, found := known.Find(prefix + file)
			return !found
		}), err
	})
}

// ownStatus does not look inside submodules: git would run their filters to do so.
func (r *Repo) ownStatus(ctx context.Context) (Status, error) {
	status, err := r.statusFromGit(ctx)
	if err == nil || gaveUp(err) {
		return status, err
	}
	approximate, fallbackErr := withGoGit(ctx, r, r.statusFromGoGit)
	if fallbackErr != nil {
		return Status{}, err
	}
	approximate.Approximate = err.Error()
	return approximate, nil
}

func (r *Repo) statusFromGit(ctx context.Context) (Status, error) {
	settings, err := r.withoutFilters(ctx)
	if err != nil {
		return Status{}, err
	}
	args := []string{"status", "--porcelain=v2", "-z", "--show-stash", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty"}
	output, err := r.run(ctx, command{args: args, settings: settings})
	return parseStatus(output), err
}

// fieldsBeforePath is, by a porcelain v2 entry's first character, how many fields precede its path.
var fieldsBeforePath = map[byte]int{'1': 8, 'u': 10, '?': 1}

func parseStatus(output string) Status {
	var status Status
	for _, entry := range splitNul(output) {
		if count, ok := strings.CutPrefix(entry, "# stash "); ok {
			status.Stashes, _ = strconv.Atoi(count)
		}
		skip := fieldsBeforePath[entry[0]]
		fields := strings.SplitN(entry, " ", skip+1)
		if skip == 0 || len(fields) <= skip {
			continue
		}
		change := Change{Path: fields[skip], Untracked: entry[0] == '?', Conflicted: entry[0] == 'u'}
		change.Submodule = !change.Untracked && strings.HasPrefix(fields[2], "S")
		status.Changes = append(status.Changes, change)
	}
	return status
}

func (r *Repo) addSubmodules(ctx context.Context, status *Status) error {
	folders, err := r.submodules(ctx)
	if err != nil {
		return err
	}
	inside := make([]Status, len(folders))
	var group errgroup.Group
	group.SetLimit(submodulesAtOnce)
	for i, folder := range folders {
		if !isInside(folder) {
			continue
		}
		submodule := r.nested(folder)
		if submodule == nil {
			continue // not checked out
		}
		status.submodules = append(status.submodules, folder)
		group.Go(func() (err error) {
			inside[i], err = submodule.Status(ctx)
			if err != nil {
				return fmt.Errorf("submodule %s: %w", folder, err)
			}
			return nil
		})
	}
	err = group.Wait()
	for i, folder := range folders {
		status.include(folder, inside[i])
	}
	return err
}

// include adds the status of the submodule in folder.
func (s *Status) include(folder string, inner Status) {
	for _, change := range inner.Changes {
		change.Path = folder + "/" + change.Path
		s.Changes = append(s.Changes, change)
	}
	for _, nested := range inner.submodules {
		s.submodules = append(s.submodules, folder+"/"+nested)
	}
	s.Approximate = cmp.Or(s.Approximate, inner.Approximate)
}
