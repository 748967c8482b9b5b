package stream

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
)

// An editor changes a stream in place, one field at a time. It reads the result
// back after each change, and fails rather than leave a file that says something else.
type editor struct {
	document
	file    *files.Editable
	remarks host.Remarks
	err     error // of the first change that did not read back
}

// apply makes the edits that are waiting. They change the named field, and add this many sections.
func (e *editor) apply(field string, newSections int) {
	want := e.sections + newSections
	e.document = parse(e.file.Apply())
	e.expect(field, e.sections == want)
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
func (e *editor) remove(l line) {
	if comments := l.comments(); comments != "" {
		e.file.Replace(l.at, comments)
	} else {
		e.file.Replace(l.at)
	}
}

// insertParagraph puts a blank line on either side, unless one is there.
func (e *editor) insertParagraph(at int, lines ...string) {
	if at > 0 && !e.lines[at-1].isEmpty() {
		e.file.Insert(at, "")
	}
	e.file.Insert(at, lines...)
	if at < len(e.lines) && !e.lines[at].isEmpty() {
		e.file.Insert(at, "")
	}
}

// below returns the first line after at that does not begin inside a comment.
func (e *editor) below(at int) int {
	open := false
	for _, l := range e.lines[at:] {
		if comments := l.comments(); comments != "" {
			open = !strings.HasSuffix(comments, "-->")
		}
		if !open {
			return l.at + 1
		}
	}
	return len(e.lines)
}

// endOfText returns the line after the last one before end that is not empty.
func (e *editor) endOfText(end int) int {
	for end > 0 && e.lines[end-1].isEmpty() {
		end--
	}
	return end
}

// writtenKey finds a field's key, and the marks up to its value.
var writtenKey = text.Regexp(`^(.*?)[A-Za-z]+([^A-Za-z:：]*[:：](?:\*\*|__)?)`)

// setField gives a key of the header a value. An empty one changes nothing.
func (e *editor) setField(key, value string) {
	if escape(value) == "" || e.header[key] == asRead(value) {
		return
	}
	if field, exists := e.fields[key]; exists {
		e.file.Replace(field.at, field.withValue(len(writtenKey().FindString(field.masked)), len(field.masked), escape(value)))
		for at := field.at + 1; at <= field.last && e.lines[at].indent > field.indent; at++ {
			e.remove(e.lines[at])
		}
	} else {
		e.addField(key, escape(value))
	}
	e.apply(key, 0)
	// Text right below a goal or focus reads as more of it. It may be the user's own, so it is set off.
	if field, ok := e.fields[key]; ok && field.last > field.at {
		e.file.Insert(e.below(field.at), "")
		e.apply(key, 0)
	}
	e.expect(key, e.header[key] == asRead(value))
}

// addField puts a key below the header's last, marked up as that is.
func (e *editor) addField(key, value string) {
	switch fields := slices.Collect(maps.Values(e.fields)); {
	case fields != nil:
		last := slices.MaxFunc(fields, func(a, b entry) int { return a.at - b.at })
		opening := writtenKey().ReplaceAllString(writtenKey().FindString(last.masked), "${1}"+key+"${2}")
		e.file.Insert(e.below(last.last), opening+" "+value)
	case e.title.kind == headingLine:
		e.insertParagraph(e.title.last+1, key+": "+value)
	default:
		e.insertParagraph(0, key+": "+value)
	}
}

// newEditor gives a file that is empty the title of a stream of this name.
func newEditor(file *files.Editable, name string) editor {
	if strings.TrimSpace(file.Apply()) == "" {
		file.Insert(0, "# Session Context: "+name, "", "---")
	}
	return editor{document: parse(file.Apply()), file: file}
}
