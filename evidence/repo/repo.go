// Package repo reads a git repository without changing it or running anything
// that it configures. It is the public front of evidence/internal/git.
package repo

import (
	"context"
	"time"

	"mcp-recover/evidence/git"
	"mcp-recover/evidence/host"
)

// Repo is one checkout. It is safe for concurrent use. Its methods share one
// time limit, so open it anew for each piece of work.
type Repo struct{ inner *git.Repo }

// Head is the current branch and commit. Branch is "" when detached, and Commit before the first commit.
type Head struct{ Branch, Commit string }

// Commit is one entry of the log.
type Commit struct {
	ID      string
	Subject string
	At      time.Time
}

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
	return git.FindCovering(s.Changes, path, func(change Change) string { return change.Path })
}

// Open returns the workspace's repository, or nil if it has none.
func Open(env host.Env, ws host.Workspace) *Repo {
	inner := git.Open(env, ws)
	if inner == nil {
		return nil
	}
	return &Repo{inner}
}

// MainRoot returns the main checkout, which differs from the root in a linked worktree.
func (r *Repo) MainRoot() string { return r.inner.MainRoot() }

// OtherWorktrees lists the repository's other checkouts.
func (r *Repo) OtherWorktrees() []string { return r.inner.OtherWorktrees() }

// HasRemote reports whether url names one of the remotes, by any protocol.
func (r *Repo) HasRemote(url string) bool { return r.inner.HasRemote(url) }

// Operation names the merge, rebase or the like that is under way, or returns "".
func (r *Repo) Operation() string { return r.inner.Operation() }

// Locks names the lock files that git holds while it changes this checkout.
func (r *Repo) Locks() []string { return r.inner.Locks() }

// Head reads HEAD.
func (r *Repo) Head(ctx context.Context) (Head, error) {
	head, err := r.inner.Head(ctx)
	return Head(head), err
}

// HasCommit reports whether the repository holds the commit with this full id.
func (r *Repo) HasCommit(id string) bool { return r.inner.HasCommit(id) }

// Log returns up to limit commits made after since, newest first along HEAD's first parents.
func (r *Repo) Log(ctx context.Context, since time.Time, limit int) ([]Commit, error) {
	log, err := r.inner.Log(ctx, since, limit)
	var commits []Commit
	for _, commit := range log {
		commits = append(commits, Commit(commit))
	}
	return commits, err
}

// Status lists the dirty paths. An error means that the state is unknown, not clean.
func (r *Repo) Status(ctx context.Context) (Status, error) {
	found, err := r.inner.Status(ctx)
	status := Status{Stashes: found.Stashes, Approximate: found.Approximate}
	for _, change := range found.Changes {
		status.Changes = append(status.Changes, Change{change.Path, change.Untracked, change.Conflicted})
	}
	return status, err
}

// Tracked returns those of the slash-separated paths that HEAD holds.
func (r *Repo) Tracked(ctx context.Context, paths ...string) ([]string, error) {
	return r.inner.Tracked(ctx, paths...)
}

// Ignored returns those of the slash-separated paths that git ignores. They need not exist.
func (r *Repo) Ignored(ctx context.Context, paths ...string) ([]string, error) {
	return r.inner.Ignored(ctx, paths...)
}
