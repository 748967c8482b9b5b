package notes

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
)

// maxLinks ends a loop of links.
const maxLinks = 40

// resolveLinks returns where a file written at an absolute path would land.
// Unlike filepath.EvalSymlinks it follows links to what does not exist yet.
func resolveLinks(path string) string {
	missing := ""
	for links := 0; links < maxLinks && path != filepath.Dir(path); {
		if resolved, err := files.ResolveExisting(path); err == nil {
			return filepath.Join(resolved, missing)
		}
		target, err := os.Readlink(path)
		if err != nil {
			missing = filepath.Join(filepath.Base(path), missing)
			path = filepath.Dir(path)
			continue
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(host.Resolve(filepath.Dir(path)), target)
		}
		path = target
		links++
	}
	return filepath.Join(path, missing)
}

func inWorkingTree(root, path string) bool {
	rel, inside := host.Within(root, path)
	return inside && !slices.Contains(foldedParts(rel), ".git")
}

// holds reports whether path is place or lies under it, in any letter case.
func holds(place, path string) bool {
	_, inside := host.Within(fold(place), fold(path))
	return inside
}

// foldedParts splits a path into names as the most lenient file system compares
// them: without letter case, and without the dots and spaces that Windows drops.
func foldedParts(path string) []string {
	parts := strings.Split(fold(filepath.ToSlash(path)), "/")
	for i, part := range parts {
		parts[i] = strings.TrimRight(strings.TrimSpace(part), ". ")
	}
	return parts
}

func fold(text string) string { return strings.ToLower(strings.ToUpper(text)) }
