package checkout

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

const (
	// maxOtherCheckouts is how many repositories beside a thread's own are inspected. Files in further ones stay Outside.
	maxOtherCheckouts = 8
	// maxOtherBranches is how many branches are searched for edits that the working tree lacks.
	maxOtherBranches = 4
)

// File is one of a thread's files as it stands now.
type File struct {
	timeline.File
	decide.FileVerdict
	// Elsewhere names the stash or the branch that holds its edits, if the working tree does not.
	Elsewhere string
	// OtherRoot is set if it lies in another repository than the thread's. Path is then absolute.
	OtherRoot string
	// ShowsEdits is true if nothing shows that its edits are absent.
	ShowsEdits bool

	modified  time.Time // as in decide.Sighting
	isTracked bool
	isGone    bool
}

// InspectFiles compares each of the thread's edits with the disk, in the order of their last edit.
func (p *Placed) InspectFiles(ctx context.Context, useGit bool) []File {
	var list []File
	if p.Checkout == nil {
		for _, file := range p.Files {
			list = append(list, File{File: file, FileVerdict: decide.FileVerdict{State: schemas.FileUnknown}})
		}
		return list
	}
	list = p.inspect(ctx, p.Checkout, p.Files, useGit)
	for _, other := range p.others {
		for _, file := range p.inspect(ctx, other.checkout, other.files, useGit) {
			file.Path = files.CleanPath(other.checkout.Absolute(file.Path))
			file.OtherRoot = other.checkout.Root
			list = append(list, file)
		}
	}
	slices.SortStableFunc(list, func(a, b File) int { return a.Last.Compare(b.Last) })
	return list
}

// share is the files that a thread edited in a checkout other than its own, relative to that one's root.
type share struct {
	checkout *Checkout
	files    []timeline.File
}

// addToOtherCheckout takes a file that lies in a second repository, or in the plain folder that holds the thread's.
func (s *Set) addToOtherCheckout(ctx context.Context, p *Placed, file timeline.File) bool {
	if p.IsCopy() || p.Store.Foreign {
		return false
	}
	resolved := files.ResolveRecorded(file.Path)
	ws, found := s.projectOf(path.Dir(resolved))
	if _, isHere := files.Under(s.Here.Root, resolved); !found && isHere && !s.holdsProjects() {
		ws, found = s.Here.Workspace, true
	}
	at := slices.IndexFunc(p.others, func(other share) bool { return other.checkout.Root == ws.Root })
	rel, _ := files.Under(ws.Root, resolved)
	if !found || !isWork(rel) || at < 0 && len(p.others) == maxOtherCheckouts {
		return false
	}
	if at < 0 {
		at = len(p.others)
		p.others = append(p.others, share{checkout: s.open(ctx, ws)})
	}
	file.Path = rel
	p.others[at].files = append(p.others[at].files, file)
	return true
}

// projectOf finds the repository around a recorded folder, which may itself be gone.
func (s *Set) projectOf(dir string) (host.Workspace, bool) {
	for ; filepath.IsAbs(filepath.FromSlash(dir)) && dir != path.Dir(dir); dir = path.Dir(dir) {
		if ws, err := host.Locate(filepath.FromSlash(dir), s.env.Home); err == nil {
			return ws, ws.IsRepository()
		}
	}
	return host.Workspace{}, false
}

func (p *Placed) inspect(ctx context.Context, c *Checkout, edited []timeline.File, useGit bool) []File {
	sightings := make([]decide.Sighting, len(edited))
	for i, file := range edited {
		sightings[i] = p.lookAt(c, file)
		sightings[i].GitKnown = useGit && !c.IsRepository() // in a plain folder nothing is committed
	}
	if c.Repo != nil && len(sightings) > 0 && c.askGit(ctx, sightings, p.Timeline.Started, useGit) {
		p.lookElsewhere(ctx, c, sightings)
	}
	var list []File
	for _, s := range sightings {
		s.Incidental = s.Incidental && !s.IsMovedBack(p.LastActive())
		if verdict := decide.JudgeFile(s, p.LastActive()); !verdict.Irrelevant {
			isTracked := s.InHead || s.Deleted && s.Dirty || !s.Committed.IsZero()
			list = append(list, File{File: s.File, FileVerdict: verdict, Elsewhere: s.Elsewhere, ShowsEdits: !s.LacksEdits(), modified: s.Modified, isTracked: isTracked, isGone: !s.Exists})
		}
	}
	return list
}

func (p *Placed) lookAt(c *Checkout, file timeline.File) decide.Sighting {
	s := decide.Sighting{File: file, Edits: file.Fingerprint()}
	info, err := os.Lstat(c.Absolute(file.Path))
	s.Exists = err == nil
	s.Unreadable = err != nil && !errors.Is(err, fs.ErrNotExist)
	// A copy's times are those of the copying, and a folder's change with any file in it.
	if isFolder := s.Exists && info.IsDir() && !file.Deleted; !p.IsCopy() && !isFolder {
		s.Modified, _ = c.changedAt(file.Path)
		s.ByOwnCommand = p.Timeline.WriterAt(s.Modified) != nil
	}
	if s.Exists && (!s.Edits.IsEmpty() || s.Edits.Passage != "") {
		content, readable := c.Read(file.Path)
		s.Unreadable = !readable
		s.Held = s.Edits.In(content)
	}
	return s
}

// askGit fills in what git says of the files, and reports whether that can be relied on.
func (c *Checkout) askGit(ctx context.Context, sightings []decide.Sighting, since time.Time, useGit bool) bool {
	status, statusErr := c.Status()
	dirty, dirtyErr := c.Repo.Dirty(ctx, status, pathsOf(sightings, func(decide.Sighting) bool { return true })...)
	isDirty := setOf(dirty)
	inHead, headErr := c.Repo.Tracked(ctx, pathsOf(sightings, func(s decide.Sighting) bool {
		// Of a dirty file, it matters only after a command that treats tracked files differently.
		return s.Exists && !isDirty[s.Path] || s.Incidental || s.Undone.Discarded || s.Undone.Cleaned
	})...)
	isInHead := setOf(inHead)
	committed, logErr := c.Repo.LastCommitted(ctx, since, pathsOf(sightings, func(s decide.Sighting) bool {
		return !isDirty[s.Path] && (isInHead[s.Path] || s.Deleted)
	})...)
	if errors.Join(statusErr, dirtyErr, headErr, logErr) != nil {
		return false
	}
	for i := range sightings {
		s := &sightings[i]
		s.GitKnown = useGit
		s.Dirty = isDirty[s.Path]
		s.InHead = isInHead[s.Path]
		s.Committed = committed[s.Path]
	}
	return useGit
}

// lookElsewhere searches the stashes and other branches for edits that the working tree lacks.
func (p *Placed) lookElsewhere(ctx context.Context, c *Checkout, sightings []decide.Sighting) {
	lacking := map[string]*decide.Sighting{}
	for i, s := range sightings {
		if s.LacksEdits() {
			lacking[s.Path] = &sightings[i]
		}
	}
	if len(lacking) == 0 {
		return
	}
	for _, version := range c.Repo.Versions(ctx, slices.Sorted(maps.Keys(lacking)), p.otherBranches(c)...) {
		s := lacking[version.Path]
		switch {
		case s.Elsewhere != "" || version.Unread && !s.Edits.IsEmpty() || !s.IsHeldBy(s.Edits.In(version.Content)):
		case version.InStash():
			s.Elsewhere = version.Place
		default:
			s.Elsewhere = "branch " + version.Place
		}
	}
}

// otherBranches returns the thread's own branch if the checkout has left it, and the last few that it has left since the thread began.
func (p *Placed) otherBranches(c *Checkout) []string {
	head, _ := c.Head()
	var branches []string
	for _, branch := range append([]string{p.Timeline.Git.Branch}, c.Reflog().After(p.Timeline.Started).BranchesLeft()...) {
		if branch != "" && branch != head.Branch && !slices.Contains(branches, branch) && len(branches) < maxOtherBranches {
			branches = append(branches, branch)
		}
	}
	return branches
}

func pathsOf(sightings []decide.Sighting, keep func(decide.Sighting) bool) []string {
	var paths []string
	for _, sighting := range sightings {
		if keep(sighting) {
			paths = append(paths, sighting.Path)
		}
	}
	return paths
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}
