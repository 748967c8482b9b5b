package recovery

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/trajectory"
	"mcp-recover/evidence/workspace"
)

// mapping says which folder on this machine a recorded folder stands for.
type mapping struct{ recorded, local string }

// place works out which checkout a thread worked on, and makes its paths relative to that.
func (c *catalog) place(ctx context.Context, t *thread) {
	here := c.checkout(ctx, c.Workspace)
	var maps []mapping
	if t.related = c.placeNearby(ctx, t, here); !t.related {
		t.placement = trajectory.Elsewhere
		if own, err := workspace.Locate(filepath.FromSlash(t.focus()), c.Env.Home); err == nil && !t.store.foreign {
			t.checkout = c.checkout(ctx, own)
		}
	}
	if t.checkout != nil {
		maps = append(maps, mapping{history.CleanPath(t.checkout.Root), t.checkout.Root})
	}
	// A link of the chain may have run on another machine even if the newest did not.
	if t.checkout == nil || len(t.chain) > 1 && t.checkout == here {
		if found, ok := here.match(t, maps); ok {
			maps = append(maps, found)
			if t.checkout == nil {
				t.checkout, t.placement, t.related, t.moved = here, trajectory.Copied, true, true
			}
		}
	}
	t.trail.Confine(func(file trajectory.File) (string, bool) { return t.locate(file, maps) })
}

// focus returns the folder that the thread worked on: its launch folder, unless its edits lie elsewhere.
func (t *thread) focus() string {
	launch := history.CleanPath(t.Dir)
	for _, file := range slices.Backward(t.trail.Files) {
		if rel, under := history.Under(launch, file.Path); under && !file.Incidental && !strings.HasPrefix(rel, ".") {
			if own, err := workspace.Locate(filepath.FromSlash(path.Dir(file.Path)), ""); err == nil && own.InGit {
				return history.CleanPath(own.Root)
			}
			break
		}
	}
	return launch
}

func (c *catalog) placeNearby(ctx context.Context, t *thread, here *checkout) bool {
	launch, root := history.CleanPath(t.Dir), history.CleanPath(here.Root)
	if t.Expired && launch == "" {
		t.checkout = here
		return true
	}
	worked := here.rootOf(launch)
	for _, file := range slices.Backward(t.trail.Files) {
		if edited := here.rootOf(file.Path); edited != "" && !file.Incidental {
			worked = edited
			break
		}
	}
	_, within := history.Under(root, launch)
	holdsProjects := !here.InGit && (here.Root == workspace.Resolve(c.Env.Home) || here.Root == filepath.Dir(here.Root))
	switch {
	case worked == "" || holdsProjects && launch != root:
		return false
	case worked != here.Root:
		t.placement, t.checkout = trajectory.Worktree, c.checkout(ctx, workspace.Workspace{Dir: worked, Root: worked, InGit: true})
		return true
	case launch == history.CleanPath(here.Dir):
		t.placement = trajectory.Here
	case within:
		t.placement = trajectory.Inside
	default:
		t.placement = trajectory.Above
	}
	t.checkout = here
	if !here.InGit { // a plain folder may hold the repository that was really worked on
		if own, err := workspace.Locate(filepath.FromSlash(t.focus()), c.Env.Home); err == nil && own.InGit && here.rootOf(history.CleanPath(own.Root)) != "" {
			t.checkout = c.checkout(ctx, own)
		}
	}
	return true
}

// rootOf returns the innermost of the repository's worktrees that holds a clean path, or "".
func (c *checkout) rootOf(file string) string {
	found := ""
	for _, root := range c.roots() {
		if _, under := history.Under(history.CleanPath(root), file); under && len(root) > len(found) {
			found = root
		}
	}
	return found
}

func (t *thread) locate(file trajectory.File, maps []mapping) (string, bool) {
	if t.checkout == nil {
		rel, ok := history.Under(history.CleanPath(t.Dir), file.Path)
		return rel, ok && !file.Incidental
	}
	for _, m := range maps {
		rel, ok := history.Under(m.recorded, file.Path)
		if !ok && !t.moved { // the client may have reached the checkout through a symlink
			rel, ok = history.Under(m.recorded, history.CleanPath(workspace.Resolve(filepath.FromSlash(file.Path))))
		}
		if ok {
			rel = t.checkout.Rel(filepath.Join(m.local, filepath.FromSlash(rel)))
			return rel, rel != "." && !strings.HasPrefix(rel, ".git/")
		}
	}
	if !file.Incidental && !slices.Contains(t.trail.Scratch, file.Path) {
		t.outside = append(t.outside, file.Path)
	}
	return "", false
}
