package git

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

const branchPrefix = "refs/heads/"

// Head is the current branch and commit. Branch is "" when detached, and Commit before the first commit.
type Head struct{ Branch, Commit string }

// Head reads HEAD.
func (r *Repo) Head(ctx context.Context) (Head, error) {
	head, err := withGoGit(ctx, r, func() (Head, error) { return headIn(r.newStorage()) })
	if err == nil || gaveUp(err) {
		return head, err
	}
	branch, err := r.git(ctx, "symbolic-ref", "--quiet", "HEAD")
	commit, _ := r.git(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	return Head{strings.TrimPrefix(strings.TrimSpace(branch), branchPrefix), strings.TrimSpace(commit)}, err
}

func headIn(storage *filesystem.Storage) (Head, error) {
	var head Head
	pointer, err := storage.Reference(plumbing.HEAD)
	if err != nil {
		return head, err
	}
	if pointer.Type() == plumbing.SymbolicReference {
		head.Branch = strings.TrimPrefix(pointer.Target().String(), branchPrefix)
	}
	if resolved, err := storer.ResolveReference(storage, plumbing.HEAD); err == nil {
		head.Commit = resolved.Hash().String()
	}
	return head, nil
}

// revision names a commit: a full ref name or a commit id, or one of that commit's parents.
type revision struct {
	name   string
	parent int // counted from 1; 0 for the commit itself
}

var headRevision = revision{name: "HEAD"}

func (v revision) String() string { return v.name + "^" + strconv.Itoa(v.parent) }

// commitIn returns nil, and no error, where there is no such commit, as before the first one.
func (v revision) commitIn(storage *filesystem.Storage) (*object.Commit, error) {
	id := plumbing.NewHash(v.name)
	if !plumbing.IsHash(v.name) {
		ref, err := storer.ResolveReference(storage, plumbing.ReferenceName(v.name))
		if errors.Is(err, plumbing.ErrReferenceNotFound) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		id = ref.Hash()
	}
	commit, err := object.GetCommit(storage, id)
	switch {
	case err != nil || v.parent == 0:
		return commit, err
	case v.parent > commit.NumParents():
		return nil, nil
	}
	return commit.Parent(v.parent - 1)
}

// HasCommit reports whether the repository holds the commit with this full id.
func (r *Repo) HasCommit(id string) bool {
	const sha1Digits, sha256Digits = 40, 64
	isID := (len(id) == sha1Digits || len(id) == sha256Digits) && strings.Trim(id, "0123456789abcdefABCDEF") == ""
	if !isID {
		return false
	}
	ctx := context.Background()
	held, _ := readObjects(ctx, r, func(storage *filesystem.Storage) (bool, error) {
		return len(id) == sha1Digits && storage.HasEncodedObject(plumbing.NewHash(id)) == nil, nil
	}, func() (bool, error) {
		found, err := r.describe(ctx, []string{id})
		return err == nil && found[0].id != "", err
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
	return readObjects(ctx, r, func(storage *filesystem.Storage) ([]Commit, error) {
		var commits []Commit
		commit, err := headRevision.commitIn(storage)
		for commit != nil && len(commits) < limit && commit.Committer.When.After(since) {
			subject, _, _ := strings.Cut(commit.Message, "\n")
			commits = append(commits, Commit{commit.Hash.String(), subject, commit.Committer.When})
			commit, _ = commit.Parent(0) // nil at the first commit and at the edge of a shallow clone
		}
		return commits, err
	}, func() ([]Commit, error) { return r.logFromGit(ctx, since, limit) })
}

func (r *Repo) logFromGit(ctx context.Context, since time.Time, limit int) ([]Commit, error) {
	output, err := r.git(ctx, "log", "-z", "--first-parent", "--format=%H %ct %s", fmt.Sprintf("--max-count=%d", limit), "--ignore-missing", "HEAD", "--")
	var commits []Commit
	for _, entry := range splitNul(output) {
		id, rest, _ := strings.Cut(entry, " ")
		seconds, subject, _ := strings.Cut(rest, " ")
		at := unixTime(seconds)
		if !at.After(since) {
			break
		}
		commits = append(commits, Commit{id, subject, at})
	}
	return commits, err
}

func unixTime(seconds string) time.Time {
	number, _ := strconv.ParseInt(seconds, 10, 64)
	return time.Unix(number, 0)
}
