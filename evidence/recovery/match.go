package recovery

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/textfile"
	"mcp-recover/evidence/trajectory"
)

const maxSampled = 12

// match decides whether a thread with other paths worked on a copy of this
// checkout: by its remote or commit where recorded, else by the relative paths
// and content of its edits. Paths that known already covers are passed over.
func (c *checkout) match(t *thread, known []mapping) (mapping, bool) {
	files := slices.DeleteFunc(slices.Clone(t.trail.Files), func(file trajectory.File) bool {
		return file.Incidental || file.Deleted || slices.ContainsFunc(known, func(m mapping) bool {
			_, under := history.Under(m.recorded, file.Path)
			return under
		})
	})
	files = files[max(len(files)-maxSampled, 0):]
	best, bestFit := mapping{history.CleanPath(t.chain[len(t.chain)-1].Dir), c.Root}, fit{}
	for _, recorded := range recordedRoots(best.recorded, files) {
		for _, local := range slices.Backward(c.Folders()) {
			if found := fitOf(mapping{recorded, local}, files); found.weight() > bestFit.weight() {
				best, bestFit = mapping{recorded, local}, found
			}
		}
	}
	git := t.trail.Git
	if c.repo != nil && len(known) == 0 && (c.repo.HasRemote(git.Remote) || c.repo.HasCommit(git.Commit)) {
		return best, true
	}
	return best, bestFit.recognised > 0 && bestFit.present*2 >= len(files)
}

// recordedRoots lists the folders that may have been the project's root, the launch folder first.
func recordedRoots(launch string, files []trajectory.File) []string {
	roots := []string{launch}
	for _, file := range files {
		for dir := path.Dir(file.Path); strings.Contains(strings.TrimLeft(dir, "/"), "/") || len(dir) > 1 && dir[0] == '/'; dir = path.Dir(dir) {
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

func fitOf(m mapping, files []trajectory.File) (found fit) {
	for _, file := range files {
		rel, under := history.Under(m.recorded, file.Path)
		if !under {
			continue
		}
		content, err := textfile.Read(m.local, filepath.FromSlash(rel))
		if err != nil {
			continue
		}
		found.present++
		if text := trajectory.Squeeze(content.Text); holdsMost(text, file.Added) || holdsMost(text, file.Original) {
			found.recognised++
		}
	}
	return found
}

func countHeld(squeezed string, lines []string) (held int) {
	for _, line := range lines {
		if strings.Contains(squeezed, line) {
			held++
		}
	}
	return held
}

func holdsMost(squeezed string, lines []string) bool {
	return countHeld(squeezed, lines)*2 > len(lines)
}
