package timeline

import (
	"path"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/internal/files"
)

// applyEdits records what a call changed. What the client saw outranks what the call asked for.
func (r *Recorder) applyEdits(call *Call, result *history.Event) {
	var witnessed []history.Edit
	for _, edit := range result.Edits {
		edit.Path = files.JoinPath(call.Dir, edit.Path)
		witnessed = append(witnessed, edit)
	}
	isWitnessed := func(file string) bool {
		return slices.ContainsFunc(witnessed, func(edit history.Edit) bool { return edit.Path == file })
	}
	for _, edit := range call.asked {
		if result.Status == history.Succeeded && !isWitnessed(edit.Path) {
			r.change(change{Edit: edit, call: call, at: call.At})
		}
	}
	for _, edit := range witnessed {
		r.change(change{Edit: edit, call: call, at: call.At})
	}
	if call.Line != nil {
		r.applyShellEdits(call, isWitnessed)
	}
	if len(call.Changes) > 0 {
		r.timeline.EditCalls++
	}
}

// shellPlace is where a shell would be that outlives each command. Not every client records that it has moved.
type shellPlace struct{ recorded, dir string }

func (r *Recorder) applyShellEdits(call *Call, isWitnessed func(file string) bool) {
	line := call.Line
	if r.shell.recorded != call.Dir {
		r.shell = shellPlace{call.Dir, call.Dir}
	}
	for i := range len(line.Edits) + 1 {
		for _, step := range line.Git {
			if step.EditsBefore == i {
				r.followGit(step, call)
			}
		}
		if i < len(line.Edits) {
			r.applyShellEdit(call, line.Edits[i], isWitnessed)
		}
	}
	if line.EndDir != "" && line.EndDir != shell.UnknownDir {
		r.shell.dir = files.JoinPath(r.shell.dir, line.EndDir)
	}
}

func (r *Recorder) followGit(step shell.GitStep, call *Call) {
	switch {
	case step.Kind == shell.Stage:
		r.files.stage()
	case step.Kind == shell.MoveHead:
		r.timeline.MovedHead = true
	case step.Kind == shell.LeaveBranch:
		r.timeline.Git.Branch = "" // unknown until the client records it again
	case step.Undoes():
		r.files.undo(step, call)
	}
}

func (r *Recorder) applyShellEdit(call *Call, found shell.Edit, isWitnessed func(file string) bool) {
	c := change{Edit: found.Edit, call: call, at: call.At, incidental: found.Incidental}
	dir := files.JoinPath(call.Dir, found.Dir)
	c.Path = files.JoinPath(dir, found.Path)
	if stayed := files.JoinPath(files.JoinPath(r.shell.dir, found.Dir), found.Path); stayed != c.Path {
		c.orPath = stayed
	}
	c.unproven = found.Conditional || found.Op == history.Modify && found.Form == history.Sketch
	if found.From != "" && r.files.noteMove(files.JoinPath(dir, found.From)) {
		c.incidental = false // the work has only changed its name
	}
	if found.AfterCheck {
		c.at = call.Ended
	}
	// When a line fails, its last command is the one in doubt, and so is all that follows a check.
	happened := call.RanThrough() || !found.Last && !found.AfterCheck
	if !happened || isWitnessed(c.Path) {
		return
	}
	if c.Op == history.Delete {
		r.files.removeUnder(c)
	}
	switch {
	case isPattern(c.Path):
	case c.incidental:
		r.files.note(c)
	default:
		r.change(c)
	}
}

// change records an edit that is part of the work.
func (r *Recorder) change(c change) {
	call, edit, at := c.call, c.Edit, c.at
	if edit.Path == "" || edit.Path == call.Dir {
		return
	}
	r.files.note(c)
	r.tree.edited()
	call.Changes = append(call.Changes, edit)
	if shell.IsScratch(edit.Path) {
		r.noteScratch(edit.Path)
	}
	if at.InChild() {
		r.childNamed(at.child).noteEdit(edit.Path, at)
	} else {
		r.window.grow(len(edit.Old) + len(edit.New))
	}
}

// IsProse reports whether a file is a document, which no check depends on.
func IsProse(file string) bool {
	switch strings.ToLower(path.Ext(file)) {
	case ".md", ".mdx", ".rst", ".txt", ".adoc":
		return true
	}
	return false
}

// ChangesCode reports whether the call edited something that a check may depend on.
func (c *Call) ChangesCode() bool {
	return slices.ContainsFunc(c.Changes, func(edit history.Edit) bool { return !IsProse(edit.Path) })
}
