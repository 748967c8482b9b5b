package timeline

import (
	"path"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
)

// applyEdits records what a call changed. What the client saw outranks what the call asked for.
func (r *Recorder) applyEdits(call *Call, result *history.Event) {
	var witnessed []history.Edit
	for _, edit := range result.Edits {
		edit.Path = history.JoinPath(call.Dir, edit.Path)
		witnessed = append(witnessed, edit)
	}
	isWitnessed := func(file string) bool {
		return slices.ContainsFunc(witnessed, func(edit history.Edit) bool { return edit.Path == file })
	}
	for _, edit := range call.asked {
		if result.Status == history.Succeeded && !isWitnessed(edit.Path) {
			r.change(call, edit, call.At)
		}
	}
	for _, edit := range witnessed {
		r.change(call, edit, call.At)
	}
	if call.Line != nil {
		r.applyShellEdits(call, isWitnessed)
	}
	if len(call.Changes) > 0 {
		r.timeline.EditCalls++
	}
}

func (r *Recorder) applyShellEdits(call *Call, isWitnessed func(file string) bool) {
	for _, found := range call.Line.Edits {
		edit := found.Edit
		edit.Path = history.JoinPath(history.JoinPath(call.Dir, found.Dir), found.Path)
		at := call.At
		if found.AfterCheck {
			at = call.Ended
		}
		// When a line fails, its last command is the one in doubt, and so is all that follows a check.
		happened := call.RanThrough() || !found.Last && !found.AfterCheck
		if !happened || isWitnessed(edit.Path) {
			continue
		}
		if edit.Op == history.Delete {
			r.files.removeUnder(edit.Path, at)
		}
		switch {
		case strings.ContainsAny(edit.Path, "*?"):
		case found.Incidental:
			r.files.note(edit, at, true)
		default:
			r.change(call, edit, at)
		}
	}
}

// change records an edit that is part of the work.
func (r *Recorder) change(call *Call, edit history.Edit, at Moment) {
	if edit.Path == "" || edit.Path == call.Dir {
		return
	}
	r.files.note(edit, at, false)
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
