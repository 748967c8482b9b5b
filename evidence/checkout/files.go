package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// File is one of a thread's files as it stands now.
type File struct {
	timeline.File
	decide.FileVerdict
	// Elsewhere names the stash or the branch that holds its edits, if the working tree does not.
	Elsewhere string
	Modified  time.Time // zero if it does not exist
}

// InspectFiles compares each of the thread's edits with the disk, in the order of their last edit.
func (p *Placed) InspectFiles(ctx context.Context, useGit bool) []File {
	var files []File
	if p.Checkout == nil {
		for _, file := range p.Files {
			files = append(files, File{File: file, FileVerdict: decide.FileVerdict{State: schemas.FileUnknown}})
		}
		return files
	}
	sightings := make([]decide.Sighting, len(p.Files))
	for i, file := range p.Files {
		sightings[i] = p.Checkout.lookAt(file)
	}
	circumstances := decide.Circumstances{Stopped: p.LastActive(), Copied: p.IsCopy(), GitKnown: useGit}
	if p.Checkout.Repo != nil && len(sightings) > 0 {
		circumstances.GitKnown = p.Checkout.askGit(ctx, sightings) == nil && useGit
	}
	if p.Checkout.Repo != nil && circumstances.GitKnown {
		p.lookElsewhere(ctx, sightings)
	}
	for _, sighting := range sightings {
		if verdict := decide.JudgeFile(sighting, circumstances); !verdict.Irrelevant {
			files = append(files, File{sighting.File, verdict, sighting.Elsewhere, sighting.Modified})
		}
	}
	return files
}

func (c *Checkout) lookAt(file timeline.File) decide.Sighting {
	sighting := decide.Sighting{File: file, Edits: file.Fingerprint()}
	info, err := os.Lstat(c.Absolute(file.Path))
	if err != nil {
		sighting.Unreadable = !errors.Is(err, fs.ErrNotExist)
		return sighting
	}
	sighting.Exists = true
	sighting.Modified = info.ModTime()
	if sighting.Edits.IsEmpty() {
		return sighting
	}
	text, readable := c.Read(file.Path)
	text = timeline.NormalizeLines(text)
	sighting.Unreadable = !readable
	sighting.AddedHeld = timeline.CountLines(sighting.Edits.Added, text)
	sighting.RemovedHeld = timeline.CountLines(sighting.Edits.Removed, text)
	return sighting
}

// askGit fills in which files are dirty, and which of the others HEAD holds.
func (c *Checkout) askGit(ctx context.Context, sightings []decide.Sighting) error {
	status, err := c.Status()
	if err != nil {
		return err
	}
	dirty, err := c.Repo.Dirty(ctx, status, pathsOf(sightings, func(decide.Sighting) bool { return true })...)
	if err != nil {
		return err
	}
	isDirty := setOf(dirty)
	tracked, err := c.Repo.Tracked(ctx, pathsOf(sightings, func(s decide.Sighting) bool { return s.Exists && !isDirty[s.Path] })...)
	isTracked := setOf(tracked)
	for i, sighting := range sightings {
		sightings[i].Dirty = isDirty[sighting.Path]
		sightings[i].Tracked = isTracked[sighting.Path]
	}
	return err
}

// lookElsewhere searches the stashes and other branches for edits that the working tree lacks.
func (p *Placed) lookElsewhere(ctx context.Context, sightings []decide.Sighting) {
	lacking := pathsOf(sightings, decide.Sighting.LacksEdits)
	if len(lacking) == 0 {
		return
	}
	for _, version := range p.Checkout.Repo.Versions(ctx, lacking, p.otherBranches(ctx)...) {
		sighting := &sightings[slices.IndexFunc(sightings, func(s decide.Sighting) bool { return s.Path == version.Path })]
		isStash := strings.HasPrefix(version.Place, "stash@")
		holdsEdits := timeline.MostIn(sighting.Edits.Added, timeline.NormalizeLines(version.Content))
		if sighting.Edits.IsEmpty() {
			holdsEdits = !sighting.Exists // without the edit's text, only a whole file can be recognised
		}
		switch {
		case sighting.Elsewhere != "" || !holdsEdits:
		case isStash:
			sighting.Elsewhere = version.Place
		default:
			sighting.Elsewhere = "branch " + version.Place
		}
	}
}

// otherBranches returns the thread's own branch if the checkout has left it, and the last few that were visited since.
func (p *Placed) otherBranches(ctx context.Context) []string {
	const most = 4
	head, _ := p.Checkout.Head()
	var branches []string
	for _, branch := range append([]string{p.FormerBranch()}, p.Checkout.Repo.Reflog(ctx).After(p.LastActive()).BranchesLeft()...) {
		if branch != "" && branch != head.Branch && !slices.Contains(branches, branch) && len(branches) < most {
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
