package trajectory

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/shell"
)

const (
	maxFiles       = 5000
	maxFingerprint = 12
	fingerprintLen = 100
	telling        = 6 // shorter lines, such as a lone brace, stand in any file
)

// File is a file that a thread changed.
type File struct {
	Path       string // clean and as recorded, which need not be a path on this machine
	Last       Moment
	Deleted    bool
	Incidental bool // only copied, removed or filled with a program's output
	Undone     bool // the thread ran a git command afterwards that may have taken the edit back
	// Added and Removed are lines, without white space, by which the edits can be recognised on disk.
	Added, Removed []string
	Original       []string // such lines from before the first edit, by which a copy without the edits is recognised
}

// Squeeze removes white space, quotes and separators, so that a formatter does not hide an edit.
func Squeeze(text string) string {
	kept := make([]byte, 0, len(text))
	for i := range len(text) {
		if char := text[i]; char > ' ' && char != '"' && char != '\'' && char != ',' && char != ';' {
			kept = append(kept, char)
		}
	}
	return string(kept)
}

// applyEdits counts what a call changed. What the client saw outranks what the call asked for.
func (f *Fold) applyEdits(c *call, result *history.Event, at Moment) {
	if len(c.edits)+len(c.line.Edits)+len(result.Edits) == 0 {
		return
	}
	witnessed := map[string]bool{}
	for _, edit := range result.Edits {
		witnessed[history.JoinPath(c.dir, edit.Path)] = true
	}
	before := f.trail.edits
	for _, edit := range c.edits {
		if file := history.JoinPath(c.dir, edit.Path); result.Status == history.Succeeded && !witnessed[file] {
			f.edit(file, edit, c.at, false)
		}
	}
	for _, edit := range result.Edits {
		f.edit(history.JoinPath(c.dir, edit.Path), edit, c.at, false)
	}
	ranThrough := result.Status == history.Succeeded || result.Status == history.Ended
	for _, edit := range c.line.Edits {
		file, when := history.JoinPath(history.JoinPath(c.dir, edit.Dir), edit.Path), c.at
		if edit.AfterCheck {
			when = at
		}
		switch happened := !witnessed[file] && (ranThrough || !edit.Last && !edit.AfterCheck); {
		case happened && edit.Op == history.Delete:
			f.remove(file, edit, when)
		case happened:
			f.edit(file, edit.Edit, when, edit.Incidental)
		}
	}
	if f.trail.edits > before {
		f.trail.EditCalls++
	}
}

// remove takes a pattern or a folder to mean those of the thread's files that it covers.
func (f *Fold) remove(pattern string, edit shell.Edit, at Moment) {
	if f.files[pattern] == nil {
		for name := range f.files {
			matched, _ := path.Match(pattern, name)
			if _, inside := history.Under(pattern, name); matched || inside {
				f.edit(name, edit.Edit, at, true)
			}
		}
	}
	if !strings.ContainsAny(pattern, "*?") {
		f.edit(pattern, edit.Edit, at, edit.Incidental)
	}
}

func (f *Fold) edit(name string, edit history.Edit, at Moment, incidental bool) {
	file := f.files[name]
	if file == nil {
		if edit.Path == "" || len(f.files) == maxFiles {
			f.trail.TooManyFiles = f.trail.TooManyFiles || edit.Path != ""
			return
		}
		file = &File{Path: name, Incidental: true, Original: distinctLines(edit.Old, "", telling, maxFingerprint/2)}
		f.files[name] = file
	}
	if shell.IsScratch(name) {
		f.noteScratch(name)
	}
	if file.Last.after(at) && !file.Last.beside(at) {
		return // a child's events may be read after its parent's later ones
	}
	file.Last, file.Deleted, file.Incidental = at, edit.Op == history.Delete, file.Incidental && incidental
	file.fingerprint(edit)
	if incidental {
		return
	}
	f.trail.edits++
	if !isProse(name) && !shell.IsScratch(name) {
		f.lastCodeEdit = at
	}
	if at.child != "" {
		f.childNamed(at.child).edited(name, at)
	} else {
		f.turn.edited = true
	}
	f.task.paused, f.task.cutShort = nil, false
	f.task.prose.credit(name, edit, at)
	f.acceptOffer()
}

func (file *File) fingerprint(edit history.Edit) {
	if edit.Op != history.Modify || edit.Old == "" && edit.New == "" {
		file.Added, file.Removed = nil, nil
	}
	before, after := Squeeze(edit.Old), ""
	if edit.Old != "" || len(file.Removed) > 0 {
		after = Squeeze(edit.New)
	}
	taken := distinctLines(edit.Old, after, 1, 200)
	file.Added = slices.DeleteFunc(file.Added, func(line string) bool {
		return slices.ContainsFunc(taken, func(old string) bool { return strings.Contains(line, old) || strings.Contains(old, line) })
	})
	file.Removed = slices.DeleteFunc(file.Removed, func(line string) bool { return strings.Contains(after, line) })
	file.Added = append(file.Added, distinctLines(edit.New, before, telling, maxFingerprint/2)...)
	file.Added = file.Added[max(len(file.Added)-maxFingerprint, 0):]
	file.Removed = append(file.Removed, distinctLines(edit.Old, after, telling, maxFingerprint/2)...)
	file.Removed = file.Removed[max(len(file.Removed)-maxFingerprint, 0):]
}

// distinctLines returns up to most squeezed lines of text that other does not hold.
func distinctLines(text, other string, shortest, most int) []string {
	var lines []string
	tries := 0
	for line := range strings.Lines(text) {
		if tries++; len(lines) == most || tries > 400 {
			break
		}
		if line = Squeeze(line); len(line) >= shortest && !strings.Contains(other, line) && !strings.Contains(line, excerpt.Mark) {
			lines = append(lines, strings.Clone(line[:min(len(line), fingerprintLen)]))
		}
	}
	return lines
}

func isProse(file string) bool {
	return slices.Contains([]string{".md", ".mdx", ".rst", ".txt", ".adoc"}, strings.ToLower(path.Ext(file)))
}

// Confine rewrites each file's path with locate, and forgets those that it
// refuses. Only the rest can make a check stale.
func (t *Trail) Confine(locate func(File) (path string, ok bool)) {
	located := map[string]string{}
	kept := t.Files[:0]
	for _, file := range t.Files {
		if name, ok := locate(file); ok {
			located[file.Path], file.Path = name, name
			kept = append(kept, file)
		}
	}
	t.Files = kept
	for i := range t.children {
		var names []string
		for _, name := range t.children[i].files {
			if located[name] != "" {
				names = append(names, located[name])
			}
		}
		t.children[i].files = names
	}
	for i, check := range t.Checks {
		if edited := t.editedAfter(check.at); len(edited) > 0 {
			t.Checks[i].StaleBecause = "edited after it: " + Listed(edited)
		}
	}
}

// editedAfter lists the files edited since a moment, the latest first.
func (t *Trail) editedAfter(since Moment) []string {
	var names []string
	for _, file := range slices.Backward(t.Files) {
		if !file.Incidental && file.Last.after(since) {
			names = append(names, file.Path)
		}
	}
	return names
}

func (t *Trail) onlyProseAfter(since Moment) bool {
	return !slices.ContainsFunc(t.editedAfter(since), func(name string) bool { return !isProse(name) })
}

// Listed names the first few of some files.
func Listed(names []string) string {
	const most = 3
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
