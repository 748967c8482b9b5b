package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"mcp-recover/evidence/internal/textfile"
)

// Status is how the working tree differs from HEAD.
type Status struct {
	Changes     []Change // sorted by path
	Stashes     int
	Approximate string // why go-git had to stand in for git, or ""
}

// Change is one dirty path, relative to the root. An untracked folder ends in a slash.
type Change struct {
	Path       string
	Untracked  bool
	Conflicted bool
}

// Find returns the change that covers a slash-separated path.
func (s Status) Find(path string) (Change, bool) {
	at, found := slices.BinarySearchFunc(s.Changes, path, func(c Change, path string) int { return cmp.Compare(c.Path, path) })
	if found {
		return s.Changes[at], true
	}
	if at > 0 && strings.HasSuffix(s.Changes[at-1].Path, "/") && strings.HasPrefix(path, s.Changes[at-1].Path) {
		return s.Changes[at-1], true
	}
	return Change{}, false
}

// Status lists the dirty paths. An error means that the state is unknown, not clean.
func (r *Repo) Status(ctx context.Context) (Status, error) {
	status, err := r.statusFromGit(ctx)
	if err != nil && !errors.Is(err, errHung) && ctx.Err() == nil {
		if approximate, fallbackErr := r.statusFromGoGit(); fallbackErr == nil {
			status = approximate
			status.Approximate, err = err.Error(), nil
		}
	}
	slices.SortFunc(status.Changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return status, err
}

func (r *Repo) statusFromGit(ctx context.Context) (Status, error) {
	settings, err := r.withoutFilters(ctx)
	if err != nil {
		return Status{}, err
	}
	output, err := r.run(ctx, settings, "", "status", "--porcelain=v2", "-z", "--show-stash", "--no-renames",
		"--untracked-files=normal", "--ignore-submodules=dirty")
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
		if fields := strings.SplitN(entry, " ", skip+1); skip > 0 && len(fields) > skip {
			status.Changes = append(status.Changes, Change{Path: fields[skip], Untracked: entry[0] == '?', Conflicted: entry[0] == 'u'})
		}
	}
	return status
}

func (r *Repo) statusFromGoGit() (Status, error) {
	return withStorage(r, func(repository *git.Repository) (Status, error) {
		tree, err := repository.Worktree()
		if err != nil {
			return Status{}, err
		}
		tree.Excludes = r.excludes()
		entries, err := tree.Status()
		if err != nil {
			return Status{}, fmt.Errorf("go-git status: %w", err)
		}
		stashLog, _ := textfile.Read(r.commonDir, "logs/refs/stash")
		status := Status{Stashes: strings.Count(stashLog.Text, "\n")}
		for path, entry := range entries {
			if entry.Staging != git.Unmodified || entry.Worktree != git.Unmodified {
				status.Changes = append(status.Changes, Change{Path: path, Untracked: entry.Worktree == git.Untracked})
			}
		}
		return status, nil
	})
}

// excludes reads .git/info/exclude, which go-git's status passes over.
func (r *Repo) excludes() []gitignore.Pattern {
	file, _ := textfile.Read(r.commonDir, "info/exclude")
	var patterns []gitignore.Pattern
	for line := range strings.Lines(file.Text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, nil))
		}
	}
	return patterns
}

// Ignored returns those of the slash-separated paths that git ignores. They need not exist.
func (r *Repo) Ignored(ctx context.Context, paths ...string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	output, err := r.run(ctx, nil, strings.Join(paths, "\x00")+"\x00", "check-ignore", "-z", "--stdin")
	if !errors.Is(err, errNoGit) {
		return splitNul(output), err
	}
	return withStorage(r, func(*git.Repository) ([]string, error) {
		patterns, err := gitignore.ReadPatterns(osfs.New(r.root), nil)
		matcher := gitignore.NewMatcher(append(r.excludes(), patterns...))
		return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !matcher.Match(strings.Split(path, "/"), false) }), err
	})
}
