package notes

import (
	"fmt"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/outline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	maxNested     = 5
	maxFolders    = 2000
	leadExcerpt   = 1500
	nestedExcerpt = 500
)

// Indexes returns the start of docs/INDEX.md and of up to five more below it,
// the shallowest first, from the nearest docs folder that has any.
func Indexes(ws host.Workspace, notes *schemas.Notes) []schemas.Excerpt {
	for _, folder := range ws.Folders() {
		if docs, ok := files.Find(folder, "docs"); ok {
			if paths := findIndexes(ws.Root, docs); len(paths) > 0 {
				return readIndexes(ws, docs, paths, notes)
			}
		}
	}
	notes.Skip("docs/INDEX.md", "not found")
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

func readIndexes(ws host.Workspace, docs string, paths []string, notes *schemas.Notes) []schemas.Excerpt {
	var found []schemas.Excerpt
	nested := 0
	for i, path := range paths {
		limit := leadExcerpt
		if filepath.Dir(path) != docs {
			limit = nestedExcerpt
			nested++
		}
		if nested > maxNested {
			notes.Skip(ws.Rel(docs), fmt.Sprintf("%d more INDEX.md, from %s on", len(paths)-i, ws.Rel(path)))
			break
		}
		file, err := files.Read(ws.Root, path)
		if err != nil {
			notes.Skip(ws.Rel(path), files.Reason(err))
			continue
		}
		content := strings.ReplaceAll(strings.TrimSpace(outline.WithoutComments(file.Text)), "\n\n", "\n")
		found = append(found, schemas.Excerpt{Path: ws.Rel(path), Excerpt: text.Clip(content, limit)})
	}
	return found
}
