// Package git reads a repository without changing it or running anything that
// it configures. Refs and objects come from go-git where that saves a process.
// Status comes from the git program: go-git's is ten times slower and often wrong.
//
// Paths are relative to the root of the checkout, with forward slashes.
package git

import (
	"bytes"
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
	gitDir    string
	commonDir string // differs from gitDir in a linked worktree
	config    *config.Config
	limit     *timeLimit
	objects   sharedStorage
}

// Open returns the workspace's repository, or nil if it has none.
func Open(env host.Env, ws host.Workspace) *Repo {
	if !ws.InGit {
		return nil
	}
	return openAt(env, ws.Root, &timeLimit{left: TimeLimit})
}

func openAt(env host.Env, root string, limit *timeLimit) *Repo {
	r := &Repo{env: env, root: root, gitDir: filepath.Join(root, ".git"), config: config.New(), limit: limit}
	if target, ok := strings.CutPrefix(readPointer(r.gitDir), "gitdir: "); ok {
		r.gitDir = resolveFrom(root, target)
	}
	r.commonDir = resolveFrom(r.gitDir, readPointer(filepath.Join(r.gitDir, "commondir")))
	if file, err := files.Read(r.commonDir, "config"); err == nil {
		// What parses before a fault is still used; git reports the fault itself.
		_ = config.NewDecoder(strings.NewReader(file.Text)).Decode(r.config)
	}
	return r
}

// readPointer returns the content of one of git's one-line files, or "".
func readPointer(path string) string {
	content := make([]byte, 4096)
	n, err := files.ReadStart(path, content)
	if err != nil {
		return ""
	}
	return string(bytes.TrimSpace(content[:n]))
}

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

// extension returns the value of one of the repository's format extensions, or "".
func (r *Repo) extension(name string) string {
	for _, section := range r.config.Sections {
		if section.IsName("extensions") && section.HasOption(name) {
			return section.Option(name)
		}
	}
	return ""
}

// MainRoot returns the main checkout, which differs from the root in a linked worktree.
func (r *Repo) MainRoot() string {
	if filepath.Base(r.commonDir) != ".git" {
		return r.root
	}
	return host.Resolve(filepath.Dir(r.commonDir))
}

// OtherWorktrees lists the repository's other checkouts.
func (r *Repo) OtherWorktrees() []string {
	roots := []string{r.MainRoot()}
	entries, _ := os.ReadDir(filepath.Join(r.commonDir, "worktrees"))
	for _, entry := range entries {
		dir := filepath.Join(r.commonDir, "worktrees", entry.Name())
		if pointer := readPointer(filepath.Join(dir, "gitdir")); pointer != "" {
			roots = append(roots, host.Resolve(filepath.Dir(resolveFrom(dir, pointer))))
		}
	}
	return slices.DeleteFunc(roots, func(root string) bool { return root == r.root })
}

// HasRemote reports whether url names one of the remotes, by any protocol.
func (r *Repo) HasRemote(url string) bool {
	for _, section := range r.config.Sections {
		for _, remote := range section.Subsections {
			if section.IsName("remote") && url != "" && remoteName(remote.Option("url")) == remoteName(url) {
				return true
			}
		}
	}
	return false
}

// remoteName reduces a URL to its host and path.
func remoteName(url string) string {
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	}
	url = url[strings.LastIndex(url, "@")+1:]
	url = strings.Replace(url, ":", "/", 1)
	url = strings.TrimSuffix(url, "/")
	return strings.ToLower(strings.TrimSuffix(url, ".git"))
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
func (r *Repo) Operation() string {
	for _, operation := range operations {
		if exists(r.gitDir, operation.marker) {
			return operation.name
		}
	}
	return ""
}

// Locks names the lock files that git holds while it changes this checkout.
func (r *Repo) Locks() []string {
	return slices.DeleteFunc([]string{"index.lock", "HEAD.lock"}, func(name string) bool { return !exists(r.gitDir, name) })
}
