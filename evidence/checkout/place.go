package checkout

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mcp-recover/evidence/decide"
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
	// Files are those that it edited in the checkout, relative to the root.
	Files []timeline.File
	// Outside are those that it edited in no repository.
	Outside []string
	// Task is what the record alone shows to be in hand.
	Task *task.Task

	launch   string // clean, and with symlinks resolved if the folder is on this machine
	mappings []mapping
	others   []share
	isCopy   bool
	placed   map[string]bool             // the paths of Files
	moved    func() map[string]time.Time // movedFiles, asked once
}

// mapping says which folder on this machine a recorded folder stands for.
type mapping struct{ recorded, local string }

// BelongsHere reports whether the thread worked on the caller's project.
func (p *Placed) BelongsHere() bool { return p.Placement != decide.Elsewhere }

// IsCopy reports whether the thread worked on another copy of its checkout: one that has moved, is gone, or is on another machine.
func (p *Placed) IsCopy() bool { return p.isCopy }

// Place works out which checkout a thread worked on, and makes its paths relative to that.
func (s *Set) Place(ctx context.Context, thread *search.Thread) *Placed {
	p := &Placed{Thread: thread, Placement: decide.Elsewhere, launch: files.CleanPath(thread.Dir), placed: map[string]bool{}}
	if s.Here.rootOf(p.launch) == "" && p.launch != "" && !thread.Store.Foreign {
		p.launch = files.ResolveRecorded(p.launch) // the recorded folder may be a symlink to the workspace
	}
	s.placeNearby(ctx, p)
	if p.Checkout == nil && !thread.Store.Foreign && !isGone(p.launch) {
		if own, err := s.focus(p); err == nil {
			p.Checkout = s.open(ctx, own)
		}
	}
	if p.Checkout != nil {
		p.mappings = append(p.mappings, mapping{files.CleanPath(p.Checkout.Root), p.Checkout.Root})
	}
	// An earlier link of the chain may have run on another machine even if the newest did not.
	if p.Checkout == nil || len(thread.Chain) > 1 && p.Checkout == s.Here {
		s.placeAsCopy(ctx, p)
	}
	for _, file := range thread.Timeline.Files {
		s.addFile(ctx, p, file)
	}
	p.moved = sync.OnceValue(func() map[string]time.Time { return p.movedFiles(ctx) })
	p.findTask()
	return p
}

func (s *Set) placeNearby(ctx context.Context, p *Placed) {
	here := s.Here
	if p.Expired && p.launch == "" {
		p.Checkout = here
		p.Placement = decide.Here
		return
	}
	lastPath := p.launch
	for _, file := range slices.Backward(p.Timeline.Files) {
		if !file.Incidental && here.rootOf(file.Path) != "" {
			lastPath = file.Path
			break
		}
	}
	worked := here.rootOf(lastPath)
	below, isWithin := files.Under(here.Root, p.launch)
	if worked == "" || s.holdsProjects() && below != "." {
		return
	}
	p.Checkout = here
	switch removed := removedWorktree(worked, lastPath); {
	case removed != "":
		p.Placement = decide.Worktree
		p.mappings = []mapping{{removed, here.Root}}
		p.isCopy = true
	case worked != here.Root:
		p.Placement = decide.Worktree
		p.Checkout = s.open(ctx, host.Workspace{Dir: worked, Root: worked, InGit: true})
	case files.SamePath(here.Dir, p.launch):
		p.Placement = decide.Here
	case isWithin:
		p.Placement = decide.Inside
	default:
		p.Placement = decide.Above
	}
	if here.IsRepository() {
		return
	}
	// A plain folder may hold the repository that was really worked on.
	if own, err := s.focus(p); err == nil && own.IsRepository() && here.rootOf(files.CleanPath(own.Root)) != "" {
		p.Checkout = s.open(ctx, own)
	}
}

// holdsProjects is true for the home folder and the like, which are no project themselves.
func (s *Set) holdsProjects() bool {
	root := s.Here.Root
	return !s.Here.IsRepository() && (root == files.Resolve(s.env.Home) || root == filepath.Dir(root))
}

// removedWorktree returns the root of the worktree that a path lay in, if that is gone. Git may still list it as root.
// Else it lay in a hidden folder of root's, where clients and people keep them: .worktrees/NAME or .claude/worktrees/NAME.
func removedWorktree(root, recorded string) string {
	if isGone(root) {
		return files.CleanPath(root)
	}
	rel, _ := files.Under(root, recorded)
	holder, inside, _ := strings.Cut(rel, "worktrees/")
	name, _, _ := strings.Cut(inside, "/")
	worktree := files.JoinPath(files.CleanPath(root), holder+"worktrees/"+name)
	if name == "" || !strings.HasPrefix(holder, ".") || !isGone(worktree) {
		return ""
	}
	return worktree
}

func isGone(recorded string) bool {
	_, err := os.Stat(filepath.FromSlash(recorded))
	return os.IsNotExist(err)
}

// OnThisMachine reports whether a recorded path exists here. A network share is not asked, since it would have to be contacted.
func OnThisMachine(recorded string) bool {
	clean := files.CleanPath(recorded)
	return !strings.HasPrefix(clean, "//") && !isGone(clean)
}

func (s *Set) placeAsCopy(ctx context.Context, p *Placed) {
	found, placement := s.Here.match(ctx, p.Thread, p.mappings)
	if placement == decide.Elsewhere {
		return
	}
	p.mappings = append(p.mappings, found)
	if p.Checkout == nil {
		p.Checkout = s.Here
		p.Placement = placement
		p.isCopy = true
	}
}

// focus locates the folder that the thread worked on: its launch folder, unless its edits lie in a repository below.
func (s *Set) focus(p *Placed) (host.Workspace, error) {
	for _, file := range slices.Backward(p.Timeline.Files) {
		rel, under := files.Under(p.launch, file.Path)
		if !under || file.Incidental || strings.HasPrefix(rel, ".") {
			continue
		}
		if own, found := s.projectOf(path.Dir(file.Path)); found {
			return host.Locate(own.Root, s.env.Home)
		}
		break
	}
	return host.Locate(filepath.FromSlash(p.launch), s.env.Home)
}

func (s *Set) addFile(ctx context.Context, p *Placed, file timeline.File) {
	if p.meansOtherPath(file) {
		file.Path = file.OrPath
	}
	rel, inside := p.Locate(file.Path)
	isScratch := slices.Contains(p.Timeline.Scratch, file.Path)
	switch {
	case inside && (p.Checkout != nil || !file.Incidental && (rel != file.Path || !isScratch)):
		file.Path = rel
		p.addOwn(file)
	case file.Incidental || p.Checkout == nil || s.addToOtherCheckout(ctx, p, file):
	case !isScratch:
		p.Outside = append(p.Outside, file.Path)
	}
}

// addOwn keeps the later of two recorded paths that prove to be one file.
func (p *Placed) addOwn(file timeline.File) {
	if p.placed[file.Path] {
		p.Files = slices.DeleteFunc(p.Files, func(earlier timeline.File) bool { return earlier.Path == file.Path })
	}
	p.placed[file.Path] = true
	p.Files = append(p.Files, file)
}

// meansOtherPath lets the disk say whether a client's shell stayed in the folder of an earlier cd.
func (p *Placed) meansOtherPath(file timeline.File) bool {
	if file.OrPath == "" || p.Checkout == nil {
		return false
	}
	wasWritten := func(recorded string) bool {
		rel, inside := p.Locate(recorded)
		if !inside {
			return false
		}
		at, exists := p.Checkout.changedAt(rel)
		return exists && at.Add(task.ClockSlack).After(file.Began)
	}
	return !file.Deleted && !wasWritten(file.Path) && wasWritten(file.OrPath)
}

// Locate gives a recorded path relative to the checkout's root, or false if it lies outside.
// Where neither the checkout nor the launch folder is known, the path stays as it is.
func (p *Placed) Locate(recorded string) (string, bool) {
	if p.Checkout == nil && p.Dir == "" {
		return recorded, true
	}
	if p.Checkout == nil {
		return files.Under(p.Dir, recorded)
	}
	for _, m := range p.mappings {
		rel, ok := files.Under(m.recorded, recorded)
		if !ok && !p.IsCopy() { // the client may have reached the checkout through a symlink
			rel, ok = files.Under(m.recorded, files.ResolveRecorded(recorded))
		}
		if ok {
			rel = p.Checkout.Rel(filepath.Join(m.local, filepath.FromSlash(rel)))
			return rel, isWork(rel)
		}
	}
	return "", false
}

func isWork(rel string) bool { return rel != "." && !strings.HasPrefix(rel, ".git/") }

// FormerBranch returns the branch that the thread recorded, if the checkout is now on another.
func (p *Placed) FormerBranch() string {
	recorded := p.Timeline.Git.Branch
	if recorded == "" || p.Checkout.Repo == nil || !p.recordedThisCheckout() {
		return ""
	}
	if head, err := p.Checkout.Head(); err != nil || head.Branch == recorded {
		return ""
	}
	return recorded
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
