package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// submodulesAtOnce is how many of a repository's submodules are asked for their status side by side.
const submodulesAtOnce = 4

// Status is how the working tree differs from HEAD.
type Status struct {
	Changes []Change // sorted by path
}

// Change is one dirty path, relative to the root. An untracked folder ends in a slash.
// A submodule is one if it is on another commit; its uncommitted files are changes of their own.
type Change struct {
	Path       string
	Untracked  bool
	Conflicted bool
}

// Find returns the change that covers a slash-separated path: its own, or an untracked folder's.
func (s Status) Find(path string) (Change, bool) {
	for path != "" {
		if at, found := s.search(path); found {
			return s.Changes[at], true
		}
		// "a/b/c" and "a/b/c/" are both followed by "a/b/".
		path = path[:strings.LastIndexByte(path[:len(path)-1], '/')+1]
	}
	return Change{}, false
}

func (s Status) changesUnder(folder string) bool {
	at, _ := s.search(folder)
	return at < len(s.Changes) && strings.HasPrefix(s.Changes[at].Path, folder)
}

func (s Status) search(path string) (at int, found bool) {
	return slices.BinarySearchFunc(s.Changes, path, func(change Change, path string) int { return strings.Compare(change.Path, path) })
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

// Dirty returns those of the files and folders that have uncommitted changes. It goes by status, except
// inside another repository: status shows one that is no submodule as an untracked folder, or not at all.
func (r *Repo) Dirty(ctx context.Context, status Status, paths ...string) ([]string, error) {
	return r.selectByOwner(paths, func(owner *Repo, own []string) (dirty []string, err error) {
		known := status
		if owner != r {
			known, err = owner.Status(ctx)
		}
		return slices.DeleteFunc(own, func(file string) bool {
			_, found := known.Find(file)
			return !found && !known.changesUnder(file+"/")
		}), err
	})
}

// ownStatus does not look inside submodules: git would run their filters to do so.
func (r *Repo) ownStatus(ctx context.Context) (Status, error) {
	options, err := r.withoutFilters(ctx)
	if err != nil {
		return Status{}, err
	}
	args := []string{"status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty"}
	output, err := r.run(ctx, command{args: args, options: options})
	return parseStatus(output), err
}

// fieldsBeforePath is, by a porcelain v2 entry's first character, how many fields precede its path.
var fieldsBeforePath = map[byte]int{'1': 8, 'u': 10, '?': 1}

func parseStatus(output string) Status {
	var status Status
	for entry := range entriesOf(output) {
		skip := fieldsBeforePath[entry[0]]
		fields := strings.SplitN(entry, " ", skip+1)
		if skip == 0 || len(fields) <= skip {
			continue
		}
		change := Change{Path: fields[skip], Untracked: entry[0] == '?', Conflicted: entry[0] == 'u'}
		status.Changes = append(status.Changes, change)
	}
	return status
}

func (r *Repo) addSubmodules(ctx context.Context, status *Status) error {
	folders := r.submodules()
	inside := make([]Status, len(folders))
	var group errgroup.Group
	group.SetLimit(submodulesAtOnce)
	for i, folder := range folders {
		submodule := r.nested(folder)
		if submodule == nil {
			continue // not checked out
		}
		group.Go(func() (err error) {
			inside[i], err = submodule.Status(ctx)
			if err != nil {
				return fmt.Errorf("submodule %s: %w", folder, err)
			}
			return nil
		})
	}
	err := group.Wait()
	for i, folder := range folders {
		for _, change := range inside[i].Changes {
			change.Path = folder + "/" + change.Path
			status.Changes = append(status.Changes, change)
		}
	}
	return err
}
