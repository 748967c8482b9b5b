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
	err      error // of the first change that did not read back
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
func (e *editor) apply(field string, newSections int, edits ...files.Edit) {
	want := len(e.doc.sections) + newSections
	e.file.Apply(edits...)
	e.reread()
	e.expect(field, len(e.doc.sections) == want)
}

func (e *editor) expect(field string, readsBack bool) {
	if !readsBack && e.err == nil {
		e.err = layoutError(field)
	}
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

// setHeader gives a key of the header a value. An empty one changes nothing.
func (e *editor) setHeader(key, value string) {
	if escape(value) == "" || e.doc.header[key] == asRead(value) {
		return
	}
	if field := e.doc.headerBlock.find(key); field != nil {
		e.apply(key, 0, e.replaceField(field, escape(value))...)
	} else {
		e.apply(key, 0, e.addField(key, escape(value)))
	}
	// Text right below a goal or focus reads as more of it. It may be the user's own, so it is set off.
	if field := e.doc.headerBlock.find(key); field != nil && field.end > field.line+1 {
		e.apply(key, 0, files.Insertion(e.after(field.line), ""))
	}
	e.expect(key, e.doc.header[key] == asRead(value))
}

// replaceField rewrites a value, and removes the indented lines that continued it.
func (e *editor) replaceField(field *headerField, value string) []files.Edit {
	line := e.lines[field.line]
	_, valueStart, ok := splitField(line)
	if !ok {
		return []files.Edit{files.Insertion(field.line, field.key+": "+value)}
	}
	edits := []files.Edit{files.Replacement(field.line, line.withValue(valueStart, len(line.masked), value))}
	for at := field.line + 1; at < field.end && indentOf(e.lines[at].written) > indentOf(line.written); at++ {
		edits = append(edits, e.remove(at))
	}
	return edits
}

// splitField returns a line's key as written, and where its value starts.
func splitField(line sourceLine) (key string, valueStart int, ok bool) {
	match := keyLine().FindStringSubmatch(strings.TrimLeft(line.masked, " \t"))
	if match == nil {
		return "", 0, false
	}
	return match[1], len(line.masked) - len(match[2]), true
}

// addField puts a key below those that come before it, marked up as its neighbour is.
func (e *editor) addField(key, value string) files.Edit {
	if len(e.doc.headerBlock) == 0 {
		return e.paragraph(e.doc.titleEnd, key+": "+value)
	}
	neighbour := e.doc.headerBlock[0]
	at := neighbour.line
	for _, earlier := range headerKeys[:slices.Index(headerKeys, key)] {
		if field := e.doc.headerBlock.find(earlier); field != nil {
			neighbour = *field
			at = e.after(field.end - 1)
		}
	}
	opening := key + ":"
	line := e.lines[neighbour.line]
	if written, valueStart, ok := splitField(line); ok {
		opening = strings.Replace(line.masked[:valueStart], written, key, 1)
	}
	return files.Insertion(at, opening+" "+value)
}
