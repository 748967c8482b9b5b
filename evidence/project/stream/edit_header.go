package stream

import (
	"slices"
	"strings"

	"mcp-recover/internal/files"
)

// setHeader gives a key of the header a value.
func (e *editor) setHeader(key, value string) error {
	if e.doc.header[key] == asRead(value) {
		return nil
	}
	edits := []files.Edit{e.addField(key, escape(value))}
	if field, ok := e.doc.headerBlock.find(key); ok {
		edits = e.replaceField(field, escape(value))
	}
	if err := e.apply(key, 0, edits...); err != nil {
		return err
	}
	// Text right below a goal or focus reads as more of it. It may be the user's own, so it is set off.
	if field, _ := e.doc.headerBlock.find(key); field.end > field.line+1 {
		if err := e.apply(key, 0, files.Insertion(e.after(field.line), "")); err != nil {
			return err
		}
	}
	if e.doc.header[key] != asRead(value) {
		return layoutError(key)
	}
	return nil
}

// replaceField rewrites a value, and removes the indented lines that continued it.
func (e *editor) replaceField(field headerField, value string) []files.Edit {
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
		if field, ok := e.doc.headerBlock.find(earlier); ok {
			neighbour = field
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
