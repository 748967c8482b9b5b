// Package checkout ties a thread to the working tree that it worked on, and
// looks at what that tree and its repository hold now.
package checkout

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"

	"mcp-recover/evidence/git"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/project/notes"
	"mcp-recover/internal/files"
)

// Checkout is a workspace with what git says of it, each thing asked once.
type Checkout struct {
	host.Workspace
	Repo   *git.Repo // nil outside git
	Status func() (git.Status, error)
	Head   func() (git.Head, error)
	Reflog func() git.Reflog
	Notes  func() (found []notes.Note, skipped host.Remarks)
	// Roots lists its own root, then its other worktrees.
	Roots func() []string

	branches func() []string
	// Thousands of sessions share a few folders and commits.
	standsFor, hasCommit answers
}

// answers remembers what a question gave for each name.
type answers struct{ known sync.Map }

func (a *answers) of(name string, ask func() bool) bool {
	if answer, asked := a.known.Load(name); asked {
		return answer.(bool)
	}
	answer := ask()
	a.known.Store(name, answer)
	return answer
}

// Set holds the checkouts that one call has opened. It is safe for concurrent use.
type Set struct {
	// Here is the caller's.
	Here *Checkout

	env    host.Env
	mutex  sync.Mutex
	byRoot map[string]*Checkout
}

// NewSet opens the caller's workspace.
func NewSet(ctx context.Context, env host.Env, here host.Workspace) *Set {
	set := &Set{env: env, byRoot: map[string]*Checkout{}}
	set.Here = set.open(ctx, here)
	return set
}

func (s *Set) open(ctx context.Context, ws host.Workspace) *Checkout {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if known := s.byRoot[ws.Root]; known != nil {
		return known
	}
	c := &Checkout{
		Workspace: ws,
		Repo:      git.Open(s.env, ws),
		Status:    func() (git.Status, error) { return git.Status{}, nil },
		Head:      func() (git.Head, error) { return git.Head{}, nil },
		Reflog:    func() git.Reflog { return nil },
		Roots:     func() []string { return []string{ws.Root} },
		Notes:     sync.OnceValues(func() ([]notes.Note, host.Remarks) { return notes.Find(ws) }),
	}
	if c.Repo != nil {
		c.Status = sync.OnceValues(func() (git.Status, error) { return c.Repo.Status(ctx) })
		c.Head = sync.OnceValues(func() (git.Head, error) {
			if head, isShown := c.Reflog().Head(); isShown {
				return head, nil
			}
			return c.Repo.Head(ctx)
		})
		c.Reflog = sync.OnceValue(func() git.Reflog { return c.Repo.Reflog(ctx) })
		c.Roots = sync.OnceValue(func() []string { return append([]string{ws.Root}, c.Repo.OtherWorktrees()...) })
		c.branches = sync.OnceValue(func() []string { return c.Repo.Branches(ctx) })
	}
	s.byRoot[ws.Root] = c
	return c
}

// Absolute returns the path of a file that is given relative to the root.
func (c *Checkout) Absolute(rel string) string { return filepath.Join(c.Root, filepath.FromSlash(rel)) }

// Read returns the text of a file that is given relative to the root.
func (c *Checkout) Read(rel string) (string, bool) {
	file, err := files.Read(c.Root, c.Absolute(rel))
	return file.Text, err == nil
}

// changedAt returns when a file was last written. Of one that is gone, only its folder's last change is known.
func (c *Checkout) changedAt(rel string) (at time.Time, exists bool) {
	for name := rel; ; name = path.Dir(name) {
		if info, err := os.Lstat(c.Absolute(name)); err == nil {
			return info.ModTime(), name == rel
		}
		if name == path.Dir(name) {
			return time.Time{}, false
		}
	}
}

// rootOf returns the innermost of the repository's worktrees that holds a clean path, or "".
func (c *Checkout) rootOf(file string) string {
	found := ""
	for _, root := range c.Roots() {
		if _, under := files.Under(root, file); under && len(root) > len(found) {
			found = root
		}
	}
	return found
}
