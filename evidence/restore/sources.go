package restore

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"
	"unique"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/git"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
)

// sources reads the versions of files that lie outside the transcript: in git, and in the clients' own stores.
type sources struct {
	ctx    context.Context
	env    host.Env
	thread *checkout.Placed
	paths  []string // of all files in the checkout that may be asked for

	log     func() []git.Commit
	started func() string // the commit that the client recorded, if the thread stayed on it
	trees   map[string]tree
}

// tree holds the files of a commit or a snapshot, and is nil if it could not be read. Most are the same in many trees.
type tree map[string]unique.Handle[git.Blob]

func newSources(ctx context.Context, env host.Env, thread *checkout.Placed) *sources {
	const maxCommits = 1000
	repo := thread.Checkout.Repo
	return &sources{
		ctx: ctx, env: env, thread: thread, trees: map[string]tree{},
		log: sync.OnceValue(func() []git.Commit {
			commits, _ := repo.Log(ctx, time.Time{}, maxCommits) // without them, there is no base
			return commits
		}),
		started: sync.OnceValue(func() string {
			if recorded := thread.Timeline.Git.Commit; !thread.Timeline.MovedHead && repo.HasCommit(ctx, recorded) {
				return recorded
			}
			return ""
		}),
	}
}

// commitAt returns the commit that the thread was on at a time, or "".
func (s *sources) commitAt(at time.Time) string {
	if at.IsZero() {
		at = s.thread.LastActive()
	}
	if s.thread.IsCopy() && s.started() != "" {
		return s.started()
	}
	if commit := s.thread.Checkout.Reflog().At(at); commit != "" {
		return commit
	}
	if earlier := slices.IndexFunc(s.log(), func(commit git.Commit) bool { return !commit.At.After(at) }); earlier >= 0 && s.started() == "" {
		return "HEAD~" + strconv.Itoa(earlier)
	}
	return s.started()
}

// committed returns a file as HEAD had it at a time, and false if that is not known.
func (s *sources) committed(file string, at time.Time) (Version, bool) {
	repo := s.thread.Checkout.Repo
	if repo == nil || !filepath.IsLocal(file) {
		return Version{}, false
	}
	commit := s.commitAt(at)
	if _, isRead := s.trees[commit]; !isRead && commit != "" {
		s.trees[commit] = s.read(repo, commit)
	}
	return s.trees[commit].file(file)
}

func (s *sources) read(repo *git.Repo, revision string) tree {
	blobs, err := repo.FilesAt(s.ctx, revision, s.paths...)
	if err != nil {
		return nil
	}
	found := tree{}
	for file, blob := range blobs {
		found[file] = unique.Make(blob)
	}
	return found
}

func (t tree) file(name string) (Version, bool) {
	handle, isHeld := t[name]
	if !isHeld {
		return Version{}, t != nil
	}
	blob := handle.Value()
	return existing(blob.Content), !blob.TooLarge
}

// copyOf returns the whole file that a step saw, and false if the client no longer keeps it.
func (s *sources) copyOf(file string, seen step) (Version, bool) {
	kept := seen.kept
	switch {
	case kept.Missing:
		return Version{}, true
	case kept.File != "":
		data, _, err := files.ReadBytes(kept.Store, kept.File)
		return existing(string(data)), err == nil
	case kept.Tree != "":
		// A snapshot also lacks what is ignored or large, so it never proves that a file was missing.
		version, isKnown := s.snapshot(kept).file(file)
		return version, isKnown && version.Exists
	}
	return existing(seen.text), true
}

// snapshot looks for a tree in the store's own folder and in those right below it.
func (s *sources) snapshot(kept history.Copy) tree {
	if found, isRead := s.trees[kept.Tree]; isRead {
		return found
	}
	s.trees[kept.Tree] = nil
	if _, isBelowRoot := s.thread.Locate(kept.Path); isBelowRoot {
		return nil // its paths start elsewhere
	}
	folders := []string{kept.Store}
	entries, _ := files.ReadDir(kept.Store, ".") // an expired store has none
	for _, entry := range entries {
		folders = append(folders, filepath.Join(kept.Store, entry.Name()))
	}
	for _, folder := range folders {
		if _, err := files.Confine(kept.Store, filepath.Join(folder, "objects")); err == nil && len(s.trees[kept.Tree]) == 0 {
			s.trees[kept.Tree] = s.read(git.OpenStore(s.env, folder), kept.Tree)
		}
	}
	return s.trees[kept.Tree]
}
