package git

import (
	"context"
	"fmt"
	"iter"
	"path"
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
	Parent  string // the id of its first parent, or ""
	Subject string
	At      time.Time
}

// Log returns up to limit commits made after since, newest first along HEAD's first parents.
func (r *Repo) Log(ctx context.Context, since time.Time, limit int) ([]Commit, error) {
	output, err := r.git(ctx, "log", "-z", "--first-parent", "--format=%P,%ct %s", fmt.Sprintf("--max-count=%d", limit), "--ignore-missing", "HEAD", "--")
	var commits []Commit
	for entry := range entriesOf(output) {
		parents, rest, _ := strings.Cut(entry, ",")
		parent, _, _ := strings.Cut(parents, " ")
		seconds, subject, _ := strings.Cut(rest, " ")
		at := unixTime(seconds)
		if !at.After(since) {
			break
		}
		commits = append(commits, Commit{parent, subject, at})
	}
	return commits, err
}

// LastCommitted returns, for those of the paths that a commit in HEAD's history has changed since a time, when the last one did.
// A path may be a folder's.
func (r *Repo) LastCommitted(ctx context.Context, since time.Time, paths ...string) (map[string]time.Time, error) {
	times := map[string]time.Time{}
	for _, group := range r.byOwner(paths) {
		// No path begins with a slash, so that marks a commit's time.
		output, err := group.repo.run(ctx, command{
			options: []string{"--literal-pathspecs", "-c", "log.follow=false"},
			args:    []string{"log", "-z", "-c", "--root", "--name-only", "--no-renames", "--format=/%ct", fmt.Sprintf("--max-age=%d", max(since.Unix(), 0)), "--ignore-missing", "--stdin", "HEAD"},
			stdin:   "--\n" + strings.Join(onOneLine(group.paths), "\n") + "\n",
		})
		if err != nil {
			return nil, err
		}
		var at time.Time
		for entry := range entriesOf(output) {
			if seconds, isCommit := strings.CutPrefix(entry, "/"); isCommit {
				at = unixTime(seconds)
				continue
			}
			for name := group.prefix + strings.TrimPrefix(entry, "\n"); name != "." && at.After(times[name]); name = path.Dir(name) {
				times[name] = at
			}
		}
	}
	return times, nil
}

// Branches lists the local branches.
func (r *Repo) Branches(ctx context.Context) []string {
	output, _ := r.git(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", branchPrefix)
	return strings.Fields(output)
}

// ChangedSince yields the files in which HEAD differs from the commit with this id.
func (r *Repo) ChangedSince(ctx context.Context, id string) iter.Seq[string] {
	output := ""
	if isObjectID(id) {
		output, _ = r.git(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", id, "HEAD", "--")
	}
	return entriesOf(output)
}

func unixTime(seconds string) time.Time {
	number, _ := strconv.ParseInt(seconds, 10, 64)
	return time.Unix(number, 0)
}
