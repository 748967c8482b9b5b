package notes

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/claudecode"
	"mcp-recover/evidence/git"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	indexLines = 50
	maxExcerpt = 12 << 10
)

// MemoryPaths returns the MEMORY.md files that belong to a workspace: those of the
// main checkout, where Claude Code keeps them, or else those of the nearest
// folder that has any. Each may be read within its own folder, and no further.
func MemoryPaths(env host.Env, ws host.Workspace) []string {
	projects := filepath.Join(claudecode.Root(history.Home{Dir: env.Home, Env: env}), "projects")
	entries, _ := os.ReadDir(projects)
	if len(entries) == 0 || !filepath.IsAbs(projects) {
		return nil
	}
	owners := ws.Folders()
	if checkout := git.Open(env, ws); checkout != nil {
		owners = slices.Insert(owners, 0, checkout.MainRoot())
	}
	for _, owner := range owners {
		// Early versions replaced only the separators.
		names := []string{claudecode.FolderName(owner), strings.ReplaceAll(filepath.ToSlash(owner), "/", "-")}
		var paths []string
		for _, entry := range entries {
			if slices.ContainsFunc(names, func(name string) bool { return sameFolder(name, entry.Name()) }) {
				if path, ok := files.Find(filepath.Join(projects, entry.Name()), "memory/MEMORY.md"); ok {
					paths = append(paths, path)
				}
			}
		}
		if len(paths) > 0 {
			return paths
		}
	}
	return nil
}

func sameFolder(a, b string) bool {
	a = strings.TrimLeft(a, "-")
	b = strings.TrimLeft(b, "-")
	return a == b || runtime.GOOS != "linux" && strings.EqualFold(a, b)
}

// ReadMemory returns the first 50 lines of one of Paths, or nil with the reason in notes.
func ReadMemory(path string, notes *schemas.Notes) *schemas.Excerpt {
	file, err := files.Read(filepath.Dir(path), path)
	if err != nil {
		notes.Skip(path, files.Reason(err))
		return nil
	}
	lines := strings.SplitN(strings.TrimSpace(file.Text), "\n", indexLines+1)
	if len(lines) > indexLines {
		lines[indexLines] = text.Ellipsis
	}
	if lines[0] == "" {
		notes.Skip(path, "empty")
		return nil
	}
	return &schemas.Excerpt{Path: path, Excerpt: text.Clip(strings.Join(lines, "\n"), maxExcerpt)}
}
