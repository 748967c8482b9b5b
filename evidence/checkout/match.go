package checkout

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/search"
	"mcp-recover/evidence/shell"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/files"
)

const (
	// sampledFiles is how many of a thread's latest files are compared.
	sampledFiles = 12
	// glancedPaths is how many of the first files that a session edits show whether it can be this project's.
	glancedPaths = 8
)

// MayStandFor reports whether a recorded folder outside the checkout can be another name for it: one that is gone, or now leads here.
func (c *Checkout) MayStandFor(recorded string) bool {
	return recorded != "" && c.standsFor.of(recorded, func() bool {
		return c.rootOf(recorded) == "" && (!OnThisMachine(recorded) || c.rootOf(files.ResolveRecorded(recorded)) != "")
	})
}

// MayOwn reads the start of a session of another folder, only far enough to tell whether it can be this project's:
// to a remote, commit or branch that is known here, or else to the first few files that it edits. Nothing of it is kept.
func (c *Checkout) MayOwn(ctx context.Context, entry search.Entry) (mayOwn bool) {
	launch := files.CleanPath(entry.Dir)
	if _, found := c.acrossWSL(files.ResolveRecorded(launch)); found {
		return true
	}
	reading, stop := context.WithCancel(ctx)
	defer stop()
	defer func() { _ = recover() }() // a reader's fault in another project's session must not end the search
	var recorded history.GitPlace
	named := map[string]bool{}
	entry.Store.Read(reading, entry.Session, func(event *history.Event) {
		if reading.Err() != nil {
			return
		}
		if event.Kind == history.Place && event.Git != recorded && event.Git != (history.GitPlace{}) {
			recorded = event.Git
			mayOwn = c.hasOtherBranch(recorded.Branch) || c.recognises(ctx, recorded)
		}
		for _, file := range pathsIn(event) {
			file = files.JoinPath(launch, file)
			named[file] = true
			mayOwn = mayOwn || c.hasSuchFile(launch, file)
		}
		if mayOwn || len(named) >= glancedPaths {
			stop()
		}
	})
	return mayOwn
}

// pathsIn returns the files that an event edits.
func pathsIn(event *history.Event) []string {
	var paths []string
	for _, edit := range event.Edits {
		paths = append(paths, edit.Path)
	}
	if event.Kind == history.Call && event.Tool == history.Command {
		for _, edit := range shell.Analyze(event.Text, shell.DialectOf(event.Shell, event.Name, "")).Edits {
			paths = append(paths, files.JoinPath(edit.Dir, edit.Path))
		}
	}
	return paths
}

// hasSuchFile reports whether a recorded file is here, under any root that its project may have had.
func (c *Checkout) hasSuchFile(launch, recorded string) bool {
	for _, root := range possibleRoots(launch, []timeline.File{{Path: recorded}}) {
		rel, under := files.Under(root, recorded)
		for _, local := range c.Folders() {
			if _, err := os.Lstat(filepath.Join(local, filepath.FromSlash(rel))); under && err == nil {
				return true
			}
		}
	}
	return false
}

func (c *Checkout) recognises(ctx context.Context, recorded history.GitPlace) bool {
	return c.Repo != nil && (c.Repo.HasRemote(recorded.Remote) || c.hasCommit.of(recorded.Commit, func() bool { return c.Repo.HasCommit(ctx, recorded.Commit) }))
}

// hasOtherBranch reports whether a branch exists beside the one that is checked out. Every project has the usual ones.
func (c *Checkout) hasOtherBranch(branch string) bool {
	if c.Repo == nil || branch == "" || branch == "main" || branch == "master" {
		return false
	}
	head, _ := c.Head()
	return branch != head.Branch && slices.Contains(c.branches(), branch)
}

// acrossWSL maps a folder in the checkout that was recorded on the other side of WSL.
func (c *Checkout) acrossWSL(launch string) (mapping, bool) {
	rel, under := files.Under(insideWSL(files.CleanPath(c.Root)), insideWSL(launch))
	root := launch
	if rel != "." {
		root = strings.TrimSuffix(launch, "/"+rel)
	}
	return mapping{root, c.Root}, under
}

// insideWSL turns Windows's name for a Linux file, //wsl.localhost/DISTRIBUTION/x, into /x.
func insideWSL(clean string) string {
	names := strings.SplitN(clean, "/", 5)
	if len(names) == 5 && names[1] == "" && slices.Contains([]string{"wsl.localhost", "wsl$"}, strings.ToLower(names[2])) {
		return "/" + names[4]
	}
	return clean
}

// match decides whether a thread with other paths worked on a copy of this checkout: by its remote or commit where
// recorded, else by the relative paths and content of its edits. Paths that known already covers are passed over.
func (c *Checkout) match(ctx context.Context, thread *search.Thread, known []mapping) (mapping, decide.Placement) {
	launch := files.CleanPath(thread.Chain[len(thread.Chain)-1].Dir)
	if across, found := c.acrossWSL(launch); found && len(known) == 0 {
		return across, decide.Copied
	}
	sample := slices.DeleteFunc(slices.Clone(thread.Timeline.Files), func(file timeline.File) bool {
		return file.Incidental || file.Deleted || slices.ContainsFunc(known, func(m mapping) bool {
			_, under := files.Under(m.recorded, file.Path)
			return under
		})
	})
	sample = sample[max(len(sample)-sampledFiles, 0):]
	best, bestFit := c.bestMapping(launch, sample)
	recorded := thread.Timeline.Git
	switch {
	case len(known) == 0 && c.recognises(ctx, recorded), bestFit.isEnoughFor(sample):
		return best, decide.Copied
	case len(known) == 0 && c.hasOtherBranch(recorded.Branch) && c.fitOnBranch(ctx, recorded.Branch, best, sample).isEnoughFor(sample):
		return best, decide.Worktree // one that has been removed, with its work on its branch
	}
	return best, decide.Elsewhere
}

func (c *Checkout) bestMapping(launch string, sample []timeline.File) (mapping, fit) {
	best := mapping{launch, c.Root}
	var bestFit fit
	for _, recorded := range possibleRoots(launch, sample) {
		for _, local := range slices.Backward(c.Folders()) {
			found := fitOf(recorded, sample, func(rel string) (string, bool) {
				if isGone(filepath.Join(local, rel)) { // as under most mappings, and quicker to find out
					return "", false
				}
				file, err := files.Read(local, filepath.FromSlash(rel))
				return file.Text, err == nil
			})
			if found.weight() > bestFit.weight() {
				best = mapping{recorded, local}
				bestFit = found
			}
		}
	}
	return best, bestFit
}

func (c *Checkout) fitOnBranch(ctx context.Context, branch string, m mapping, sample []timeline.File) fit {
	inRoot := func(rel string) string { return c.Rel(filepath.Join(m.local, filepath.FromSlash(rel))) }
	var paths []string
	for _, file := range sample {
		if rel, under := files.Under(m.recorded, file.Path); under {
			paths = append(paths, inRoot(rel))
		}
	}
	blobs, _ := c.Repo.FilesAt(ctx, "refs/heads/"+branch, paths...)
	return fitOf(m.recorded, sample, func(rel string) (string, bool) {
		blob, found := blobs[inRoot(rel)]
		return blob.Content, found
	})
}

// possibleRoots lists the folders that may have been the project's root, the launch folder first.
func possibleRoots(launch string, sample []timeline.File) []string {
	roots := []string{launch}
	for _, file := range sample {
		for dir := path.Dir(file.Path); len(dir) > 1 && strings.Contains(dir, "/"); dir = path.Dir(dir) {
			if !slices.Contains(roots, dir) {
				roots = append(roots, dir)
			}
		}
	}
	return roots
}

// fit counts the edited files that exist under a mapping, and those that hold the text from before or after the edit.
type fit struct{ present, recognised int }

func (f fit) weight() int { return f.present + 2*f.recognised }

func (f fit) isEnoughFor(sample []timeline.File) bool {
	return f.recognised > 0 && f.present*2 >= len(sample)
}

func fitOf(recordedRoot string, sample []timeline.File, read func(rel string) (string, bool)) fit {
	var found fit
	for _, file := range sample {
		rel, under := files.Under(recordedRoot, file.Path)
		if !under {
			continue
		}
		content, exists := read(rel)
		if !exists {
			continue
		}
		found.present++
		edits := file.Fingerprint()
		if held := edits.In(content); held.Added*2 > len(edits.Added) || held.Original*2 > len(edits.Original) {
			found.recognised++
		}
	}
	return found
}
