package checkout

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/search"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/files"
)

// Placed is a thread together with the checkout that it worked on.
type Placed struct {
	*search.Thread
	Checkout  *Checkout // nil if its project is not on this machine
	Placement decide.Placement
	// Files are those that it edited in the checkout, relative to the root. Outside are the others.
	Files   []timeline.File
	Outside []string

	launch   string // clean, and with symlinks resolved if the folder is on this machine
	mappings []mapping
}

// mapping says which folder on this machine a recorded folder stands for.
type mapping struct{ recorded, local string }

// BelongsHere reports whether the thread worked on the caller's project.
func (p *Placed) BelongsHere() bool { return p.Placement != decide.Elsewhere }

// IsCopy reports whether the thread's recorded paths are not this machine's.
func (p *Placed) IsCopy() bool { return p.Placement == decide.Copied }

// Place works out which checkout a thread worked on, and makes its paths relative to that.
func (s *Set) Place(ctx context.Context, thread *search.Thread) *Placed {
	p := &Placed{Thread: thread, Placement: decide.Elsewhere, launch: history.CleanPath(thread.Dir)}
	if s.Here.rootOf(p.launch) == "" && p.launch != "" && !thread.Store.Foreign {
		p.launch = files.ResolveRecorded(p.launch) // the recorded folder may be a symlink to the workspace
	}
	s.placeNearby(ctx, p)
	if p.Checkout == nil && !thread.Store.Foreign {
		if own, err := host.Locate(filepath.FromSlash(p.focus()), s.env.Home); err == nil {
			p.Checkout = s.open(ctx, own)
		}
	}
	if p.Checkout != nil {
		p.mappings = []mapping{{history.CleanPath(p.Checkout.Root), p.Checkout.Root}}
	}
	// An earlier link of the chain may have run on another machine even if the newest did not.
	if p.Checkout == nil || len(thread.Chain) > 1 && p.Checkout == s.Here {
		s.placeAsCopy(p)
	}
	for _, file := range thread.Timeline.Files {
		p.addFile(file)
	}
	return p
}

func (s *Set) placeNearby(ctx context.Context, p *Placed) {
	here := s.Here
	if p.Expired && p.launch == "" {
		p.Checkout = here
		p.Placement = decide.Here
		return
	}
	worked := here.rootOf(p.launch)
	for _, file := range slices.Backward(p.Timeline.Files) {
		if edited := here.rootOf(file.Path); edited != "" && !file.Incidental {
			worked = edited
			break
		}
	}
	below, isWithin := history.Under(history.CleanPath(here.Root), p.launch)
	holdsProjects := !here.InGit && (here.Root == host.Resolve(s.env.Home) || here.Root == filepath.Dir(here.Root))
	switch inFolder, _ := history.Under(history.CleanPath(here.Dir), p.launch); {
	case worked == "" || holdsProjects && below != ".":
		return
	case worked != here.Root:
		p.Placement = decide.Worktree
		p.Checkout = s.open(ctx, host.Workspace{Dir: worked, Root: worked, InGit: true})
		return
	case inFolder == ".":
		p.Placement = decide.Here
	case isWithin:
		p.Placement = decide.Inside
	default:
		p.Placement = decide.Above
	}
	p.Checkout = here
	if here.InGit {
		return
	}
	// A plain folder may hold the repository that was really worked on.
	own, err := host.Locate(filepath.FromSlash(p.focus()), s.env.Home)
	if err == nil && own.InGit && here.rootOf(history.CleanPath(own.Root)) != "" {
		p.Checkout = s.open(ctx, own)
	}
}

func (s *Set) placeAsCopy(p *Placed) {
	found, ok := s.Here.match(p.Thread, p.mappings)
	if !ok {
		return
	}
	p.mappings = append(p.mappings, found)
	if p.Checkout == nil {
		p.Checkout = s.Here
		p.Placement = decide.Copied
	}
}

// focus returns the folder that the thread worked on: its launch folder, unless its edits lie in a repository below.
func (p *Placed) focus() string {
	for _, file := range slices.Backward(p.Timeline.Files) {
		rel, under := history.Under(p.launch, file.Path)
		if !under || file.Incidental || strings.HasPrefix(rel, ".") {
			continue
		}
		if own, err := host.Locate(filepath.FromSlash(path.Dir(file.Path)), ""); err == nil && own.InGit {
			return history.CleanPath(own.Root)
		}
		break
	}
	return p.launch
}

func (p *Placed) addFile(file timeline.File) {
	rel, inside := p.Locate(file.Path)
	switch {
	case inside && (p.Checkout != nil || !file.Incidental):
		file.Path = rel
		p.Files = append(p.Files, file)
	case !file.Incidental && p.Checkout != nil && !slices.Contains(p.Timeline.Scratch, file.Path):
		p.Outside = append(p.Outside, file.Path)
	}
}

// Locate gives a recorded path relative to the checkout's root, or false if it lies outside.
func (p *Placed) Locate(recorded string) (string, bool) {
	if p.Checkout == nil {
		return history.Under(history.CleanPath(p.Dir), recorded)
	}
	for _, m := range p.mappings {
		rel, ok := history.Under(m.recorded, recorded)
		if !ok && !p.IsCopy() { // the client may have reached the checkout through a symlink
			rel, ok = history.Under(m.recorded, files.ResolveRecorded(recorded))
		}
		if ok {
			rel = p.Checkout.Rel(filepath.Join(m.local, filepath.FromSlash(rel)))
			return rel, rel != "." && !strings.HasPrefix(rel, ".git/")
		}
	}
	return "", false
}

// Task derives the task in hand. modified holds the times of files on disk, where they have been looked up.
func (p *Placed) Task(modified map[string]time.Time) *task.Task {
	ws := task.Workspace{Changes: task.Changes{Files: p.Files}, Locate: p.Locate}
	if !p.IsCopy() { // a copy's file times are those of the copying
		ws.OnDisk = modified
	}
	if p.Checkout != nil {
		ws.Read = p.Checkout.Read
	}
	return task.Of(p.Timeline, ws)
}

// FormerBranch returns the branch that the thread recorded, if the checkout is now on another.
func (p *Placed) FormerBranch() string {
	head, err := p.Checkout.Head()
	if err != nil || p.Checkout.Repo == nil || !p.recordedThisCheckout() || head.Branch == p.Timeline.Git.Branch {
		return ""
	}
	return p.Timeline.Git.Branch
}

// recordedThisCheckout is false when the client noted the git state of some other folder.
func (p *Placed) recordedThisCheckout() bool {
	return p.IsCopy() || p.Checkout.rootOf(p.launch) == p.Checkout.Root
}

// DirtyFiles counts the thread's files that have uncommitted changes, or returns -1 if git cannot tell.
func (p *Placed) DirtyFiles() int {
	if p.Checkout == nil || p.Checkout.Repo == nil {
		return -1
	}
	if len(p.Files) == 0 {
		return 0
	}
	status, err := p.Checkout.Status()
	if err != nil {
		return -1
	}
	dirty := 0
	for _, file := range p.Files {
		if _, changed := status.Find(file.Path); changed {
			dirty++
		}
	}
	return dirty
}
