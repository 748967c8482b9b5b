package vscode

import (
	"path/filepath"
	"slices"
	"time"

	"mcp-recover/evidence/clients/kit"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// editsOf reads a part that records changes which the editor made.
func editsOf(part jsonl.Value) []history.Edit {
	file := editor.Locate(part.Get("uri")).Path
	var edits []history.Edit
	switch kind := part.Get("kind"); {
	case kind.Is("workspaceEdit"):
		for change := range part.Get("edits").Items() {
			edits = append(edits,
				history.Edit{Path: editor.Locate(change.Get("oldResource")).Path, Op: history.Delete},
				history.Edit{Path: editor.Locate(change.Get("newResource")).Path},
			)
		}
	case part.Get("editKind").Is("delete"):
		edits = []history.Edit{{Path: file, Op: history.Delete}}
	case part.Get("editKind").Is("rename"):
		edits = []history.Edit{{Path: editor.Locate(part.Get("originalUri")).Path, Op: history.Delete}, {Path: file}}
	default:
		edits = []history.Edit{{Path: file, New: lastInsertion(part.Get("edits"))}}
	}
	return editor.CleanEdits(edits)
}

// lastInsertion returns the one text that is sure to be in the file: a later batch may overwrite an earlier one.
func lastInsertion(batches jsonl.Value) string {
	var last jsonl.Value
	for batch := range batches.Items() {
		for edit := range batch.Items() {
			last = edit
		}
	}
	return last.Get("text").Ends(history.MaxOutput)
}

// addEdit credits a change to the nearest call that can have made it. Nothing
// links the two, and the calls of one round may all precede their changes.
func (p *response) addEdit(edit history.Edit) {
	for _, c := range slices.Backward(p.held) {
		if c.mayHaveMade(edit) {
			c.applied = append(c.applied, edit)
			return
		}
	}
	if len(p.held) > 0 && touches(p.held[len(p.held)-1].applied, edit.Path) {
		return // one call changed the file in several goes
	}
	// Edit mode has no tools, and a tool that is not known may edit too.
	p.hold(&call{event: history.Event{Kind: history.Call, Name: "edit", Tool: history.Editor}, applied: []history.Edit{edit}})
}

func (c *call) mayHaveMade(edit history.Edit) bool {
	switch {
	case c.event.Tool != history.Editor, c.approval == refused, touches(c.applied, edit.Path):
		return false
	case len(c.event.Edits) > 0:
		return touches(c.event.Edits, edit.Path)
	}
	return len(c.applied) == 0 || !c.editsOneFile()
}

func (c *call) editsOneFile() bool {
	return c.event.Name != "apply_patch" && c.event.Name != "multi_replace_string_in_file"
}

func touches(edits []history.Edit, file string) bool {
	return slices.ContainsFunc(edits, func(edit history.Edit) bool { return files.SamePath(edit.Path, file) })
}

// settleEdits narrows a call's edits to the files that were changed, if any
// were. The arguments have the fuller texts, so they are used where there are some.
func (c *call) settleEdits() {
	if len(c.applied) == 0 {
		return
	}
	edits := slices.DeleteFunc(c.event.Edits, func(asked history.Edit) bool {
		hasText := asked.Old != "" || asked.New != ""
		return asked.Op != history.Delete && (!hasText || !touches(c.applied, asked.Path))
	})
	for _, edit := range c.applied {
		if c.event.Name == "create_file" {
			edit.Op = history.Write
		}
		if !touches(edits, edit.Path) {
			edits = append(edits, edit)
		}
	}
	c.event.Edits = edits
}

// sendEditedFiles sends the texts that VS Code keeps of a chat's files, for Keep and Undo.
func (r *reader) sendEditedFiles() {
	folder := filepath.Join(storageOf(r.session.Path), "chatEditingSessions", r.session.ID)
	saved := editor.Written(filepath.Join(folder, "state.json"))
	if !saved.IsZero() {
		r.send("", history.Event{Kind: history.Snapshot, Copies: func() []history.Copy { return editedFiles(folder, saved) }})
	}
}

func editedFiles(folder string, saved time.Time) []history.Copy {
	const undone = 2
	state := kit.ReadJSON(folder, "state.json")
	initial := map[string]string{}
	for pair := range state.Get("initialFileContents").Items() {
		initial[pair.Get("0").Text()] = pair.Get("1").Text()
	}
	var copies []history.Copy
	for entry := range state.Get("recentSnapshot", "entries").Items() {
		file, hash := entry.Get("resource"), entry.Get("currentHash").Text()
		isUndone := entry.Get("state").Int() == undone
		if isUndone {
			hash = entry.Get("originalHash").Text()
		} else if hash == initial[file.Text()] {
			continue // an open window follows the disk, so this is what a reset left
		}
		copies = append(copies, history.Copy{Path: editor.Locate(file).Path, At: saved, Store: filepath.Join(folder, "contents"), File: hash, Undone: isUndone})
	}
	return copies
}
