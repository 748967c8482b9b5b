package document

import (
	"fmt"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/internal/outline"
	"mcp-recover/evidence/internal/textfile"
	"mcp-recover/evidence/workspace"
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
func Indexes(ws workspace.Workspace, notes *schemas.Notes) []schemas.Excerpt {
	for _, folder := range ws.Folders() {
		if docs, ok := textfile.Find(folder, "docs"); ok {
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
		entries, _ := textfile.ReadDir(root, queue[i])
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

func readIndexes(ws workspace.Workspace, docs string, paths []string, notes *schemas.Notes) []schemas.Excerpt {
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
		file, err := textfile.Read(ws.Root, path)
		if err != nil {
			notes.Skip(ws.Rel(path), textfile.Reason(err))
			continue
		}
		text := strings.ReplaceAll(strings.TrimSpace(outline.WithoutComments(file.Text)), "\n\n", "\n")
		found = append(found, schemas.Excerpt{Path: ws.Rel(path), Excerpt: excerpt.Clip(text, limit)})
	}
	return found
}
