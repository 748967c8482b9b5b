package checkout

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/search"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/files"
)

// sampledFiles is how many of a thread's latest files are compared.
const sampledFiles = 12

// match decides whether a thread with other paths worked on a copy of this
// checkout: by its remote or commit where recorded, else by the relative paths
// and content of its edits. Paths that known already covers are passed over.
func (c *Checkout) match(thread *search.Thread, known []mapping) (mapping, bool) {
	files := slices.DeleteFunc(slices.Clone(thread.Timeline.Files), func(file timeline.File) bool {
		return file.Incidental || file.Deleted || slices.ContainsFunc(known, func(m mapping) bool {
			_, under := history.Under(m.recorded, file.Path)
			return under
		})
	})
	files = files[max(len(files)-sampledFiles, 0):]
	best := mapping{history.CleanPath(thread.Chain[len(thread.Chain)-1].Dir), c.Root}
	var bestFit fit
	for _, recorded := range possibleRoots(best.recorded, files) {
		for _, local := range slices.Backward(c.Folders()) {
			candidate := mapping{recorded, local}
			if found := fitOf(candidate, files); found.weight() > bestFit.weight() {
				best = candidate
				bestFit = found
			}
		}
	}
	recorded := thread.Timeline.Git
	if c.Repo != nil && len(known) == 0 && (c.Repo.HasRemote(recorded.Remote) || c.Repo.HasCommit(context.Background(), recorded.Commit)) {
		return best, true
	}
	return best, bestFit.recognised > 0 && bestFit.present*2 >= len(files)
}

// possibleRoots lists the folders that may have been the project's root, the launch folder first.
func possibleRoots(launch string, files []timeline.File) []string {
	roots := []string{launch}
	for _, file := range files {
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

func fitOf(m mapping, list []timeline.File) fit {
	var found fit
	for _, file := range list {
		rel, under := history.Under(m.recorded, file.Path)
		if !under {
			continue
		}
		content, err := files.Read(m.local, filepath.FromSlash(rel))
		if err != nil {
			continue
		}
		found.present++
		text := timeline.NormalizeLines(content.Text)
		if edits := file.Fingerprint(); timeline.MostIn(edits.Added, text) || timeline.MostIn(edits.Original, text) {
			found.recognised++
		}
	}
	return found
}
