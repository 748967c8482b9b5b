package stream

import (
	"cmp"
	"strings"

	"mcp-recover/internal/text"
)

type entryKind int

const (
	plainEntry entryKind = iota // a line of text or a table row
	bulletEntry
	labelEntry // such as "decisions:" or a subheading; it has no text
)

// An entry is a piece of a section, with the lines that continue it.
type entry struct {
	kind   entryKind
	group  string // the label that it is or stands under
	lines  []string
	at     []int // the number of each of its lines
	indent int
	mark   string // of a bullet
	fenced bool   // as all of the first generation's are
}

func (e entry) first() int { return e.at[0] }
func (e entry) last() int  { return e.at[len(e.at)-1] }

func withText(entries []entry) []entry {
	return keep(entries, func(e entry) bool { return e.text() != "" })
}

var groupLabel = text.Regexp(`^(?:#+ +(.+)|[*_]*([\pL][\pL_ ]{0,30}?)[*_]*[:：][*_]*(?: *[|>]-?)?|\*\*([\pL ]{1,30})\*\*)$`)

// parseEntries reads lines from start on. It goes by line, because a section is
// half Markdown and half YAML: to Markdown, a label under a list would continue its last item.
func parseEntries(lines []string, start int) []entry {
	var reader entryReader
	for at := start; at < len(lines); at++ {
		next := ""
		if at+1 < len(lines) {
			next = lines[at+1]
		}
		reader.read(at, lines[at], next)
	}
	return reader.entries
}

type entryReader struct {
	entries    []entry
	group      string
	outerGroup string // the group that goes on after the current fence
	fence      fence
	inBullet   bool // the last entry is a bullet, and can be continued
}

func (r *entryReader) read(at int, line, next string) {
	text := strings.TrimSpace(line)
	if r.fence.crosses(text) {
		if r.fence.isOpen() {
			r.outerGroup = r.group
		}
		r.group = r.outerGroup
		r.inBullet = false
		return
	}
	isYAMLComment := r.fence.isOpen() && strings.HasPrefix(text, "#")
	if text == "" || isYAMLComment || ruleLine().MatchString(text) {
		return
	}
	mark := bulletMark().FindString(text)
	text = text[len(mark):]
	e := entry{lines: []string{text}, at: []int{at}, indent: indentOf(line), mark: mark, fenced: r.fence.isOpen()}
	switch {
	case mark == "" && text[0] == '|':
		isTableHeader := ruleLine().MatchString(strings.TrimSpace(next))
		if !isTableHeader {
			e.lines[0] = strings.ReplaceAll(strings.Trim(text, "| "), " | ", ": ")
			r.add(plainEntry, e)
		}
	case r.continuesBullet(e):
		if mark != "" {
			text = "; " + text
		}
		bullet := &r.entries[len(r.entries)-1]
		bullet.lines = append(bullet.lines, text)
		bullet.at = append(bullet.at, at)
	case groupLabel().MatchString(text) && (mark == "" || opensList(next, e.indent)):
		r.group = strings.ToLower(cmp.Or(groupLabel().FindStringSubmatch(text)[1:]...))
		e.lines = nil
		r.add(labelEntry, e)
	case mark != "":
		r.add(bulletEntry, e)
	default:
		if e.indent == 0 && keyLine().MatchString(text) {
			r.group = ""
		}
		r.add(plainEntry, e)
	}
}

// continuesBullet takes an indented line for part of the bullet above it. After
// a blank line only a nested bullet is: other text there stands by itself.
func (r *entryReader) continuesBullet(e entry) bool {
	if !r.inBullet {
		return false
	}
	bullet := r.entries[len(r.entries)-1]
	attached := e.first() == bullet.last()+1 || e.mark != "" || e.fenced
	return attached && e.indent > bullet.indent+1
}

func (r *entryReader) add(kind entryKind, e entry) {
	e.kind = kind
	e.group = r.group
	r.entries = append(r.entries, e)
	r.inBullet = kind == bulletEntry
}

func opensList(next string, indent int) bool {
	return indentOf(next) > indent && bulletMark().MatchString(strings.TrimSpace(next))
}
