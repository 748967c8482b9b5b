package notes

import (
	"io/fs"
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
	indexLines = 50 // of MEMORY.md
	maxExcerpt = 12 << 10

	maxNested     = 5 // of the INDEX.md files below docs/
	maxFolders    = 2000
	leadExcerpt   = 1500
	nestedExcerpt = 500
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

// ReadMemory returns the first 50 lines of one of MemoryPaths, or nil with the reason in remarks.
func ReadMemory(path string, remarks *host.Remarks) *schemas.Excerpt {
	file, err := files.Read(filepath.Dir(path), path)
	if err != nil {
		remarks.Skip(path, err)
		return nil
	}
	lines := strings.SplitN(strings.TrimSpace(file.Text), "\n", indexLines+1)
	if len(lines) > indexLines {
		lines[indexLines] = text.Ellipsis
	}
	if lines[0] == "" {
		remarks.Add(host.Remark{Kind: host.EmptyFile, Path: path})
		return nil
	}
	return &schemas.Excerpt{Path: path, Excerpt: text.Clip(strings.Join(lines, "\n"), maxExcerpt)}
}

// Indexes returns the start of docs/INDEX.md and of up to five more below it,
// the shallowest first, from the nearest docs folder that has any.
func Indexes(ws host.Workspace, remarks *host.Remarks) []schemas.Excerpt {
	for _, folder := range ws.Folders() {
		if docs, ok := files.Find(folder, "docs"); ok {
			if paths := findIndexes(ws.Root, docs); len(paths) > 0 {
				return readIndexes(ws, docs, paths, remarks)
			}
		}
	}
	remarks.Skip("docs/INDEX.md", fs.ErrNotExist)
	return nil
}

// findIndexes passes over index.md in lower case, which is a page of a documentation site.
func findIndexes(root, docs string) []string {
	var paths []string
	queue := []string{docs}
	for i := 0; i < len(queue) && i < maxFolders; i++ {
		entries, _ := files.ReadDir(root, queue[i])
		for _, entry := range entries {
			name := strings.TrimSpace(entry.Name())
			if entry.IsDir() && !strings.HasPrefix(name, ".") && name != "node_modules" {
				queue = append(queue, filepath.Join(queue[i], entry.Name()))
			} else if strings.EqualFold(name, "INDEX.md") && name != "index.md" {
				paths = append(paths, filepath.Join(queue[i], entry.Name()))
			}
		}
	}
	return paths
}

func readIndexes(ws host.Workspace, docs string, paths []string, remarks *host.Remarks) []schemas.Excerpt {
	var found []schemas.Excerpt
	nested := 0
	for i, path := range paths {
		limit := leadExcerpt
		if filepath.Dir(path) != docs {
			limit = nestedExcerpt
			nested++
		}
		if nested > maxNested {
			remarks.Add(host.Remark{Kind: host.IndexesUnread, Path: ws.Rel(docs), Count: len(paths) - i, Found: ws.Rel(path)})
			break
		}
		if file, ok := ws.Read(path, remarks); ok {
			content := strings.ReplaceAll(strings.TrimSpace(text.WithoutComments(file.Text)), "\n\n", "\n")
			found = append(found, schemas.Excerpt{Path: ws.Rel(path), Excerpt: text.Clip(content, limit)})
		}
	}
	return found
}
