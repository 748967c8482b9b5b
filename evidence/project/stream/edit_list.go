package stream

import (
	"fmt"
	"slices"
	"strings"

	"mcp-recover/internal/files"
)

// setList makes a list hold items. An item that is there already keeps its lines.
func (e *editor) setList(id listID, items []string) {
	old := e.doc.list(id)
	// The caller may repeat what load_stream gave from outside the list. That stays where it is.
	e.writeList(id, old, missingFrom(old.others, items))
	given := map[string]bool{}
	for _, item := range items {
		given[asRead(item)] = true
	}
	if slices.ContainsFunc(old.others, func(other entry) bool {
		repeated := slices.ContainsFunc(other.readings(), func(text string) bool { return given[text] })
		passesForItem := other.kind == bulletEntry && !other.fenced || len(old.items) == 0
		return passesForItem && !repeated && !other.isTicked()
	}) {
		e.warnings = append(e.warnings, fmt.Sprintf("%s holds other text besides its list, which was kept; edit the file to remove it", id))
	}
}

// extendList adds the items that a list lacks, and removes none.
func (e *editor) extendList(id listID, items []string) {
	old := e.doc.list(id)
	if added := missingFrom(old.all(), items); len(added) > 0 {
		e.writeList(id, old, slices.Concat(textsOf(old.items, entry.text), added))
	}
}

func (e *editor) writeList(id listID, old list, items []string) {
	switch {
	case len(old.items) > 0:
		e.apply(id.String(), 0, e.replaceItems(id, old.items, items)...)
	case len(items) == 0:
	case old.section == nil:
		e.apply(id.String(), 1, e.addSection(id, items))
	default:
		e.apply(id.String(), 0, e.addList(id, old, items))
	}
	e.expect(id.String(), len(missingFrom(e.doc.list(id).all(), items)) == 0)
}

// replaceItems walks both lists in order, and touches only the items that differ.
func (e *editor) replaceItems(id listID, old []entry, items []string) []files.Edit {
	places := map[string][]int{}
	for i, item := range old {
		for _, text := range item.readings() {
			places[text] = append(places[text], i)
		}
	}
	var edits []files.Edit
	var added []string // the lines of new items that wait for their place
	next := 0          // the first old item that is not yet kept or removed
	replaceUpTo := func(end int) {
		at := e.after(old[len(old)-1].last())
		if next < len(old) {
			at = old[next].first()
		}
		if len(added) > 0 {
			edits = append(edits, files.Insertion(at, added...))
		}
		edits = append(edits, e.removeItems(id, old, next, end)...)
		added = nil
	}
	for position, item := range items {
		matches := places[asRead(item)]
		if at, _ := slices.BinarySearch(matches, next); at < len(matches) {
			replaceUpTo(matches[at])
			next = matches[at] + 1
		} else {
			added = append(added, e.bulletLike(old[0], position)+escape(item))
		}
	}
	replaceUpTo(len(old))
	return edits
}

// removeItems removes old[from:to]. A ticked task stays: load_stream leaves it out, so no caller could repeat it.
func (e *editor) removeItems(id listID, old []entry, from, to int) []files.Edit {
	var edits []files.Edit
	for i := from; i < to; i++ {
		item := old[i]
		if id == nextList && item.isTicked() {
			continue
		}
		// In a loose list the blank lines between two items go with the first.
		end := item.last() + 1
		if i+1 < len(old) && e.endOfText(old[i+1].first()) == end {
			end = old[i+1].first()
		}
		for at := item.first(); at < end; at++ {
			if _, own := slices.BinarySearch(item.at, at); own || e.lines[at].isBlank() {
				edits = append(edits, e.remove(at))
			}
		}
	}
	return edits
}

// bulletLike returns the opening of a new item, indented and marked as model is.
func (e *editor) bulletLike(model entry, position int) string {
	const largestNumber = 999 // that bulletMark reads
	line := e.lines[model.first()].written
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	mark := strings.TrimSpace(model.mark)
	if stop := strings.TrimLeft(mark, "0123456789"); stop != mark {
		mark = fmt.Sprint(min(position+1, largestNumber), stop)
	}
	return indent + mark + " "
}

// addList starts a list in a section that has none: under its label, or else at the top.
// A new label goes at the end, where it takes no entry of the user's into its group.
func (e *editor) addList(id listID, old list, items []string) files.Edit {
	switch {
	case old.label != nil:
		return files.Insertion(e.after(old.label.first()), bullets(old.label.indent+2, items)...)
	case id.label != "":
		return e.paragraph(e.endOfText(old.section.end), slices.Insert(bullets(2, items), 0, id.label+":")...)
	}
	return e.paragraph(e.after(old.section.body-1), bullets(0, items)...)
}

// addSection puts a section before the first that follows it in the format, or else at the end.
func (e *editor) addSection(id listID, items []string) files.Edit {
	end := len(e.lines)
	if at := slices.IndexFunc(e.doc.sections, func(s section) bool { return s.name.rank() > id.section.rank() }); at >= 0 {
		end = e.doc.sections[at].heading
	}
	body := bullets(0, items)
	if id.label != "" {
		body = sessionBody(id.label, items)
	}
	heading := strings.Repeat("#", e.doc.level) + " " + string(id.section)
	return e.paragraph(e.endOfText(end), slices.Concat([]string{heading, ""}, body)...)
}

// sessionBody has every label, as the format's template does, and items under one.
func sessionBody(label string, items []string) []string {
	var lines []string
	for _, each := range []string{"progression", "decisions", "thinking", "unexpected"} {
		lines = append(lines, each+":")
		if each == label {
			lines = append(lines, bullets(2, items)...)
		}
	}
	return lines
}

func bullets(indent int, items []string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = strings.Repeat(" ", indent) + "- " + escape(item)
	}
	return lines
}
