package repo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

var errUnsupported = errors.New("go-git cannot read this repository's format")

// withStorage runs read on go-git's view of the repository. It gives up after
// the timeout, since go-git would block for good on a FIFO.
func withStorage[T any](r *Repo, read func(*git.Repository) (T, error)) (T, error) {
	type answer struct {
		value T
		err   error
	}
	var none T
	if !r.suitsGoGit() {
		return none, errUnsupported
	}
	done := make(chan answer, 1)
	go func() {
		defer func() {
			if recover() != nil {
				done <- answer{err: errUnsupported}
			}
		}()
		files := dotgit.NewRepositoryFilesystem(osfs.New(r.gitDir), osfs.New(r.commonDir))
		storage := filesystem.NewStorageWithOptions(files, cache.NewObjectLRU(4*cache.MiByte), filesystem.Options{AlternatesFS: osfs.New("/")})
		defer storage.Close()
		repository, err := git.Open(storage, osfs.New(r.root))
		if err != nil {
			done <- answer{err: err}
			return
		}
		value, err := read(repository)
		done <- answer{value, err}
	}()
	select {
	case got := <-done:
		return got.value, got.err
	case <-time.After(r.timeout):
		return none, errHung
	}
}

// suitsGoGit is false where go-git would silently truncate ids or find no refs.
func (r *Repo) suitsGoGit() bool {
	for _, section := range r.config.Sections {
		if section.IsName("extensions") && (section.Option("objectformat") == "sha256" || section.Option("refstorage") == "reftable") {
			return false
		}
	}
	return true
}

// Head is the current branch and commit. Branch is "" when detached, and Commit before the first commit.
type Head struct{ Branch, Commit string }

// Head reads HEAD.
func (r *Repo) Head(ctx context.Context) (Head, error) {
	head, err := withStorage(r, func(repository *git.Repository) (Head, error) {
		var head Head
		pointer, err := repository.Reference(plumbing.HEAD, false)
		if err != nil {
			return head, err
		}
		if pointer.Type() == plumbing.SymbolicReference {
			head.Branch = strings.TrimPrefix(pointer.Target().String(), "refs/heads/")
		}
		if resolved, err := repository.Head(); err == nil {
			head.Commit = resolved.Hash().String()
		}
		return head, nil
	})
	if err == nil || errors.Is(err, errHung) {
		return head, err
	}
	branch, err := r.run(ctx, nil, "", "symbolic-ref", "--quiet", "--short", "HEAD")
	commit, _ := r.run(ctx, nil, "", "rev-parse", "--quiet", "--verify", "HEAD")
	return Head{strings.TrimSpace(branch), strings.TrimSpace(commit)}, err
}

// Tracked returns those of the slash-separated paths that HEAD holds.
func (r *Repo) Tracked(ctx context.Context, paths ...string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	tracked, err := withStorage(r, func(repository *git.Repository) ([]string, error) {
		commit, err := headCommit(repository)
		if commit == nil {
			return nil, err
		}
		tree, err := commit.Tree()
		if err != nil {
			return nil, err
		}
		return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
			_, err := tree.FindEntry(path)
			return err != nil
		}), nil
	})
	if err == nil || errors.Is(err, errHung) {
		return tracked, err
	}
	output, err := r.run(ctx, nil, "", slices.Concat([]string{"ls-tree", "-z", "--name-only", "HEAD", "--"}, paths)...)
	return splitNul(output), err
}

// headCommit returns nil, and no error, before the first commit.
func headCommit(repository *git.Repository) (*object.Commit, error) {
	head, err := repository.Head()
	if errors.Is(err, plumbing.ErrReferenceNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return repository.CommitObject(head.Hash())
}

// HasCommit reports whether the repository holds the commit with this full id.
func (r *Repo) HasCommit(id string) bool {
	held, _ := withStorage(r, func(repository *git.Repository) (bool, error) {
		return plumbing.IsHash(id) && repository.Storer.HasEncodedObject(plumbing.NewHash(id)) == nil, nil
	})
	return held
}

// Commit is one entry of the log.
type Commit struct {
	ID      string
	Subject string
	At      time.Time
}

// Log returns up to limit commits made after since, newest first along HEAD's first parents.
func (r *Repo) Log(ctx context.Context, since time.Time, limit int) ([]Commit, error) {
	commits, err := withStorage(r, func(repository *git.Repository) ([]Commit, error) {
		var commits []Commit
		commit, err := headCommit(repository)
		for commit != nil && len(commits) < limit && commit.Committer.When.After(since) {
			subject, _, _ := strings.Cut(commit.Message, "\n")
			commits = append(commits, Commit{commit.Hash.String(), subject, commit.Committer.When})
			commit, _ = commit.Parent(0) // nil at the first commit and at the edge of a shallow clone
		}
		return commits, err
	})
	if err == nil || errors.Is(err, errHung) {
		return commits, err
	}
	output, err := r.run(ctx, nil, "", "log", "-z", "--first-parent", "--format=%H %ct %s", fmt.Sprintf("-%d", limit))
	for _, entry := range splitNul(output) {
		id, rest, _ := strings.Cut(entry, " ")
		stamp, subject, _ := strings.Cut(rest, " ")
		if seconds, _ := strconv.ParseInt(stamp, 10, 64); time.Unix(seconds, 0).After(since) {
			commits = append(commits, Commit{id, subject, time.Unix(seconds, 0)})
		}
	}
	return commits, err
}
