package recovery

import (
	"context"
	"path/filepath"
	"sync"

	"mcp-recover/evidence/repo"
	"mcp-recover/evidence/workspace"
)

// checkout is a workspace with what git says of it, each thing asked once.
type checkout struct {
	workspace.Workspace
	repo   *repo.Repo // nil outside git
	status func() (repo.Status, error)
	head   func() (repo.Head, error)
	roots  func() []string // its own root, then its other worktrees
}

func (c *catalog) checkout(ctx context.Context, ws workspace.Workspace) *checkout {
	if known := c.checkouts[ws.Root]; known != nil {
		return known
	}
	out := &checkout{
		Workspace: ws,
		status:    func() (repo.Status, error) { return repo.Status{}, nil },
		head:      func() (repo.Head, error) { return repo.Head{}, nil },
		roots:     func() []string { return []string{ws.Root} },
	}
	if out.repo = repo.Open(c.Env, ws); out.repo != nil {
		out.status = sync.OnceValues(func() (repo.Status, error) { return out.repo.Status(ctx) })
		out.head = sync.OnceValues(func() (repo.Head, error) { return out.repo.Head(ctx) })
		out.roots = sync.OnceValue(func() []string { return append([]string{ws.Root}, out.repo.OtherWorktrees()...) })
	}
	c.checkouts[ws.Root] = out
	return out
}

func (c *checkout) absolute(rel string) string { return filepath.Join(c.Root, filepath.FromSlash(rel)) }

// ignored treats a failure of git as "not ignored", the cautious side.
func (c *checkout) ignored(ctx context.Context, paths []string) []string {
	if c.repo == nil {
		return nil
	}
	ignored, _ := c.repo.Ignored(ctx, paths...)
	return ignored
}

// prefetch starts slow look-ups while history is read. A panic in one is raised again in whoever asks for its result.
func prefetch(lookUps ...func()) {
	for _, lookUp := range lookUps {
		go func() {
			defer func() { _ = recover() }()
			lookUp()
		}()
	}
}
