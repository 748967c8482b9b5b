package stream

import (
	"fmt"
	"slices"
	"strings"

	"mcp-recover/internal/files"
)

// An editor changes a stream in place, one field at a time. It reads the result
// back after each change, and fails rather than leave a file that says something else.
type editor struct {
	file     *files.Editable
	doc      document
	lines    []sourceLine
	warnings []string
}

func newEditor(file *files.Editable) *editor {
	e := &editor{file: file}
	e.reread()
	return e
}

func (e *editor) reread() {
	text := e.file.Text()
	e.doc = parse(text)
	e.lines = sourceLines(text)
}

// apply makes edits that change the named field, and add this many sections.
func (e *editor) apply(field string, newSections int, edits ...files.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	want := len(e.doc.sections) + newSections
	e.file.Apply(edits...)
	e.reread()
	if len(e.doc.sections) != want {
		return layoutError(field)
	}
	return nil
}

func layoutError(field string) error {
	return fmt.Errorf("%s would not read back as given; look for an unclosed fence or comment, or edit the file itself", field)
}

// remove deletes a line, all but its comments.
func (e *editor) remove(at int) files.Edit {
	if comments := e.lines[at].comments(); comments != "" {
		return files.Replacement(at, comments)
	}
	return files.Replacement(at)
}

// paragraph inserts lines with a blank line on either side, unless one is there.
func (e *editor) paragraph(at int, lines ...string) files.Edit {
	if at > 0 && !e.lines[at-1].isBlank() {
		lines = slices.Concat([]string{""}, lines)
	}
	if at < len(e.lines) && !e.lines[at].isBlank() {
		lines = slices.Concat(lines, []string{""})
	}
	return files.Insertion(at, lines...)
}

// after returns the first line below at that does not begin inside a comment.
func (e *editor) after(at int) int {
	open := false
	for ; at < len(e.lines); at++ {
		if comments := e.lines[at].comments(); comments != "" {
			open = !strings.HasSuffix(comments, "-->")
		}
		if !open {
			return at + 1
		}
	}
	return at
}

// endOfText returns the line after the last one before end that is not blank.
func (e *editor) endOfText(end int) int {
	for end > 0 && e.lines[end-1].isBlank() {
		end--
	}
	return end
}
