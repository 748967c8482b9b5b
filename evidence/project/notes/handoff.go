// Package notes finds and quotes the documents that people and agents leave
// in a workspace, and writes and reads the recovery note.
package notes

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
)

// Kind is the sort of a note, the most useful first.
type Kind int

// The kinds of note.
const (
	None Kind = iota
	Handoff
	Stream
	Plan
)

// Note is one such file.
type Note struct {
	Path     string // relative to the root
	Kind     Kind
	Modified time.Time
	// Saved is set for a note that this program wrote.
	Saved *Saved
	text  string
}

func newNote(path string, kind Kind, content files.File) Note {
	return Note{Path: path, Kind: kind, Modified: content.Modified, Saved: parseSaved(content.Text), text: content.Text}
}

const (
	maxNotes      = 4
	maxSubfolders = 40
	valueBytes    = 600
)

// KindOf judges a slash-separated path by its file name.
func KindOf(file string) Kind {
	switch name := strings.ToLower(strings.TrimSpace(path.Base(file))); {
	case name == "handoff.md", name == "recover.md", name == "handover.md":
		return Handoff
	case strings.HasPrefix(name, "context-") && strings.HasSuffix(name, "llm.md"):
		return Stream
	case name == "task_plan.md", name == "plans.md":
		return Plan
	}
	return None
}

// Find looks in the workspace's folders and one level below them, and names what it could not read.
func Find(ws host.Workspace) (notes []Note, skipped host.Remarks) {
	var paths []string
	for _, folder := range ws.Folders() {
		paths = append(paths, filesIn(ws.Root, folder, true)...)
		paths = append(paths, filesIn(ws.Root, filepath.Join(folder, ".context", "session"), false)...)
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if content, ok := ws.Read(path, &skipped); ok && strings.TrimSpace(content.Text) == "" {
			skipped.Add(host.Remark{Kind: host.EmptyFile, Path: ws.Rel(path)})
		} else if ok {
			notes = append(notes, newNote(ws.Rel(path), KindOf(ws.Rel(path)), content))
		}
	}
	slices.SortStableFunc(notes, func(a, b Note) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), b.Modified.Compare(a.Modified)) })
	return notes[:min(len(notes), maxNotes)], skipped
}

// skippedFolders hold no notes about the work in hand.
var skippedFolders = []string{".git", "node_modules", "vendor", "target", "dist", "build", "done", "templates", ".venv"}

func filesIn(root, folder string, descend bool) []string {
	entries, _ := files.ReadDir(root, folder)
	var paths []string
	subfolders := 0
	for _, entry := range entries {
		full := filepath.Join(folder, entry.Name())
		switch {
		case !entry.IsDir() && KindOf(entry.Name()) != None:
			paths = append(paths, full)
		case entry.IsDir() && descend && subfolders < maxSubfolders && !slices.Contains(skippedFolders, entry.Name()):
			subfolders++
			// Only the usual names are tried, since listing a source folder can be slow.
			for _, name := range []string{"HANDOFF.md", "RECOVER.md", "task_plan.md"} {
				if _, err := os.Lstat(filepath.Join(full, name)); err == nil {
					paths = append(paths, filepath.Join(full, name))
				}
			}
		}
	}
	return paths
}

// Excerpt returns the note's start.
func (n Note) Excerpt(limit int) string { return text.Clip(strings.TrimSpace(n.text), limit) }

// Goal returns what the note says the task is, or "".
func (n Note) Goal() string {
	if n.Saved != nil {
		return text.FirstWords(n.Saved.Goal, valueBytes)
	}
	return n.labelled("goal", "objective")
}

// Next returns what the note says comes next, or "".
func (n Note) Next() string {
	if n.Saved != nil {
		return n.Saved.Next
	}
	return n.labelled("next", "next step", "next steps", "next tasks", "next action", "todo", "remaining")
}

func (n Note) labelled(labels ...string) string {
	blocks := text.Outline(text.Clip(n.text, 64<<10))
	return text.FirstWords(text.Labelled(blocks, func(key string) bool { return slices.Contains(labels, key) }), valueBytes)
}
