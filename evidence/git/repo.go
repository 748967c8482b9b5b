// Package git reads a repository without changing it or running anything that
// it configures. Status, refs and objects come from the git program, since go-git
// misreads several of git's formats. Settings and ignore patterns come from go-git.
//
// Paths are relative to the root of the checkout, with forward slashes.
package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
)

// Repo is one checkout, opened for one call of a tool: all its methods share
// one time limit. It is safe for concurrent use.
type Repo struct {
	env       host.Env
	root      string
	gitDir    string // the root itself in a store
	commonDir string // differs from gitDir in a linked worktree
	config    *config.Config
	limit     *timeLimit
}

// Open returns the workspace's repository, or nil if it has none.
func Open(env host.Env, ws host.Workspace) *Repo {
	if !ws.InGit {
		return nil
	}
	return openAt(env, ws.Root, &timeLimit{left: maxGitTime})
}

// OpenStore opens a git folder that has no working tree, to read its objects.
func OpenStore(env host.Env, gitDir string) *Repo {
	return &Repo{env: env, root: gitDir, gitDir: gitDir, commonDir: gitDir, config: config.New(), limit: &timeLimit{left: maxGitTime}}
}

func openAt(env host.Env, root string, limit *timeLimit) *Repo {
	r := &Repo{env: env, root: root, gitDir: filepath.Join(root, ".git"), limit: limit}
	if target, ok := strings.CutPrefix(readPointer(r.gitDir), "gitdir: "); ok {
		r.gitDir = resolveFrom(root, target)
	}
	r.commonDir = resolveFrom(r.gitDir, readPointer(filepath.Join(r.gitDir, "commondir")))
	r.config = readConfig(filepath.Join(r.commonDir, "config"))
	return r
}

// readText returns the content of a file that may be a symlink to anywhere, or "".
func readText(path string) string {
	path = files.Resolve(path)
	file, _ := files.Read(filepath.Dir(path), path)
	return file.Text
}

func readPointer(path string) string { return strings.TrimSpace(readText(path)) }

func resolveFrom(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

// CommonDir returns the git folder that all checkouts share.
func (r *Repo) CommonDir() string { return r.commonDir }

// MainRoot returns the main checkout, which differs from the root in a linked worktree.
func (r *Repo) MainRoot() string {
	if filepath.Base(r.commonDir) != ".git" {
		return r.root
	}
	return files.Resolve(filepath.Dir(r.commonDir))
}

// OtherWorktrees lists the repository's other checkouts.
func (r *Repo) OtherWorktrees() []string {
	roots := []string{r.MainRoot()}
	entries, _ := os.ReadDir(filepath.Join(r.commonDir, "worktrees"))
	for _, entry := range entries {
		dir := filepath.Join(r.commonDir, "worktrees", entry.Name())
		if pointer := readPointer(filepath.Join(dir, "gitdir")); pointer != "" {
			roots = append(roots, files.Resolve(filepath.Dir(resolveFrom(dir, pointer))))
		}
	}
	return slices.DeleteFunc(roots, func(root string) bool { return root == r.root })
}

// operations is in order: the first marker that exists names the operation.
var operations = []struct{ marker, name string }{
	{"rebase-merge", "rebase"},
	{"rebase-apply/applying", "git am"},
	{"rebase-apply", "rebase"},
	{"MERGE_HEAD", "merge"},
	{"CHERRY_PICK_HEAD", "cherry-pick"},
	{"REVERT_HEAD", "revert"},
	{"BISECT_LOG", "bisect"},
}

// Operation names the merge, rebase or the like that is under way, or returns "".
func (r *Repo) Operation(ctx context.Context) string {
	var refs map[string]object
	if r.usesReftable() { // it holds these two markers, which are otherwise files
		refs, _ = r.describe(ctx, "CHERRY_PICK_HEAD", "REVERT_HEAD")
	}
	for _, operation := range operations {
		if exists(r.gitDir, operation.marker) || refs[operation.marker].id != "" {
			return operation.name
		}
	}
	// Between two commits of one cherry-pick or revert, only the list of the rest is left.
	switch next, _, _ := strings.Cut(readPointer(filepath.Join(r.gitDir, "sequencer", "todo")), " "); next {
	case "pick":
		return "cherry-pick"
	case "revert":
		return "revert"
	}
	return ""
}

// Locks returns the absolute paths of the lock files that git holds while it changes this checkout.
func (r *Repo) Locks() []string {
	var locks []string
	for _, name := range []string{"index.lock", "HEAD.lock", "reftable/tables.list.lock"} {
		if exists(r.gitDir, name) {
			locks = append(locks, filepath.Join(r.gitDir, name))
		}
	}
	return locks
}
