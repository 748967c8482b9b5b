package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const branchPrefix = "refs/heads/"

// Head is the current branch and commit. Branch is "" when detached, and Commit before the first commit.
type Head struct{ Branch, Commit string }

// Head reads HEAD.
func (r *Repo) Head(ctx context.Context) (Head, error) {
	output, err := r.git(ctx, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")
	commit, ref, _ := strings.Cut(output, "\n")
	if err != nil { // as before the first commit
		ref, err = r.git(ctx, "symbolic-ref", "--quiet", "HEAD")
	}
	ref, _, _ = strings.Cut(ref, "\n")
	if ref == "HEAD" {
		return Head{Commit: commit}, err
	}
	return Head{strings.TrimPrefix(ref, branchPrefix), commit}, err
}

// Commit is one entry of the log.
type Commit struct {
	ID      string
	Subject string
	At      time.Time
}

// Log returns up to limit commits made after since, newest first along HEAD's first parents.
func (r *Repo) Log(ctx context.Context, since time.Time, limit int) ([]Commit, error) {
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

// ChangedSince lists the files in which HEAD differs from the commit with this full id.
func (r *Repo) ChangedSince(ctx context.Context, id string) []string {
	if !isObjectID(id) {
		return nil
	}
	output, _ := r.git(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", id, "HEAD", "--")
	return splitNul(output)
}

func unixTime(seconds string) time.Time {
	number, _ := strconv.ParseInt(seconds, 10, 64)
	return time.Unix(number, 0)
}
