// Package stream reads and writes CONTEXT-<name>-llm.md, the snapshots of the
// save-context and load-context skills, in all four generations of the format.
package stream

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/internal/text"
)

// section is a heading as the newest generation writes it.
type section string

const (
	projectSection   section = "Project"
	openSpecSection  section = "OpenSpec"
	tasksSection     section = "Tasks"
	nextSection      section = "Next"
	sessionSection   section = "Session"
	learningsSection section = "Learnings"
	standingSection  section = "Standing"
	hotSection       section = "Hot Files"
	dropSection      section = "Drop"
	deadEndsSection  section = "Dead Ends"
	artifactsSection section = "Thinking Artifacts"
	refsSection      section = "Refs"
)

// knownSections are in the order of the newest generation.
var knownSections = []section{
	projectSection, openSpecSection, tasksSection, nextSection, sessionSection, learningsSection,
	standingSection, hotSection, dropSection, deadEndsSection, artifactsSection, refsSection,
}

// otherSpellings are earlier headings and labels, in lower case and without spaces.
var otherSpellings = map[string]section{
	"projectcontext": projectSection, "sessionprogression": sessionSection, "references": refsSection,
	"nexttasks": nextSection, "nextsteps": nextSection,
	"files": hotSection, "hot": hotSection,
}

// rank is a section's place in knownSections, or -1.
func (s section) rank() int { return slices.Index(knownSections, s) }

// sectionOf returns a heading that is not a known one as it is written.
func sectionOf(heading string) section {
	words, _, _ := strings.Cut(heading, "(")
	spelling := strings.ReplaceAll(text.Key(words), " ", "")
	for _, name := range knownSections {
		if otherSpellings[spelling] == name || strings.EqualFold(strings.ReplaceAll(string(name), " ", ""), spelling) {
			return name
		}
	}
	return section(cmp.Or(strings.Trim(text.Plain(heading), "# "), "Notes"))
}

// document is a parsed stream.
type document struct {
	lines    []line
	title    line
	header   map[string]string
	fields   map[string]entry // of the header proper
	level    int              // of the sections' headings
	sections int              // how many there are
	all      []entry          // below the header, with the sections' headings
}

// An entry is a line with those that continue it.
type entry struct {
	*line
	parts   []string // what each of them says; none for a label or a heading
	said    string   // all of that on one line; "" for a stand-in too
	section section
	group   string // the label that it is or stands under
}

func parse(source string) document {
	doc := document{lines: scan(source), level: 2}
	start := len(doc.lines)
	for _, heading := range keep(doc.lines, func(l line) bool { return l.kind == headingLine }) {
		if sectionOf(heading.content).rank() >= 0 || heading.level > 1 && !isStreamTitle(heading) {
			start = heading.at
			doc.level = max(heading.level, 2)
			break
		}
		doc.title = heading
	}
	doc.readHeader(doc.lines[:start])
	doc.readSections(doc.lines[start:])
	return doc
}

func isStreamTitle(title line) bool {
	return strings.HasPrefix(text.Key(title.content), "session context")
}

// headerKeys are those of the format.
var headerKeys = []string{"saved", "stream", "status", "branch", "predecessor", "focus", "goal", "manifest"}

// keyValue matches "status: done" and "**Status:** done". It splits at the
// first colon: the header is not YAML, as its values hold colons.
var keyValue = text.Regexp(`^[*_]*([A-Za-z][\w-]*)[*_ \t]*[:：](?:\*\*|__)?(.*)`)

// splitKey returns a key in lower case, or "" if content has none.
func splitKey(content string) (key, value string) {
	if match := keyValue().FindStringSubmatch(content); match != nil {
		return strings.ToLower(match[1]), match[2]
	}
	return "", ""
}

// readHeader takes the block with the most known keys for the header proper. Other blocks,
// such as a user's front matter with a status of its own, only give the values that it lacks.
func (d *document) readHeader(lines []line) {
	blocks := []map[string]entry{{}}
	for at := 0; at < len(lines); at++ {
		block := blocks[len(blocks)-1]
		if lines[at].isBorder() {
			blocks = append(blocks, map[string]entry{})
			continue
		}
		key, value := splitKey(lines[at].content)
		if key == "" {
			continue
		}
		field := entry{line: &lines[at], parts: []string{scalar(value)}}
		for at+1 < len(lines) && continuesField(key, field.indent, lines[at+1]) {
			at++
			field.last = at
			field.parts = append(field.parts, strings.TrimSpace(lines[at].masked))
		}
		if _, seen := block[key]; !seen && slices.Contains(headerKeys, key) {
			block[key] = field
		}
	}
	d.fields = slices.MaxFunc(blocks, func(a, b map[string]entry) int { return len(a) - len(b) })
	d.header = map[string]string{}
	for _, block := range slices.Backward(slices.Insert(blocks, 0, d.fields)) {
		for key, field := range block {
			d.header[key] = strings.TrimSpace(strings.Join(field.parts, " "))
		}
	}
}

// continuesField reports whether a line belongs to the field above it, which is indented by margin.
func continuesField(key string, margin int, next line) bool {
	nextKey, _ := splitKey(next.content)
	switch {
	case key == "sessions":
		// Its rows have a status of their own.
		return next.indent > margin || next.kind == blankLine
	case key != "focus" && key != "goal":
		return false
	case nextKey != "":
		return next.indent > margin && !slices.Contains(headerKeys, nextKey)
	}
	return next.kind != blankLine && !next.isBorder() && text.Key(next.content) != ""
}

var groupLabel = text.Regexp(`^(?:#+ +(.+)|[*_]*([\pL][\pL_ ]{0,30}?)[*_]*[:：][*_]*(?: *[|>]-?)?|\*\*([\pL ]{1,30})\*\*)$`)

// readSections starts at a section's heading.
func (d *document) readSections(lines []line) {
	var place entry   // the section and the group that the next entry is in
	outerGroup := ""  // the group that goes on after the current fence
	var bullet *entry // the last entry, if it can be continued
	for i := range lines {
		l := &lines[i]
		opensList := i+1 < len(lines) && lines[i+1].kind == bulletLine && lines[i+1].indent > l.indent
		var parts []string
		switch {
		case l.kind == blankLine, l.kind == ruleLine, l.kind == columnsLine:
			continue
		case l.kind == fenceLine:
			if !l.fenced {
				outerGroup = place.group
			}
			place.group = outerGroup
			bullet = nil
			continue
		case l.kind == headingLine && l.level <= d.level:
			place = entry{section: sectionOf(l.content)}
			d.sections++
		case l.kind == headingLine:
			l.kind = labelLine
			place.group = strings.ToLower(l.content)
		case l.kind == rowLine:
			parts = []string{strings.ReplaceAll(strings.Trim(l.content, "| "), " | ", ": ")}
		case bullet != nil && bullet.takes(*l):
			l.kind = restLine
			continue
		case (l.kind == plainLine || opensList) && groupLabel().MatchString(l.content):
			l.kind = labelLine
			place.group = strings.ToLower(cmp.Or(groupLabel().FindStringSubmatch(l.content)[1:]...))
		default:
			if l.kind == plainLine && l.indent == 0 && keyValue().MatchString(l.content) {
				place.group = ""
			}
			parts = []string{l.content}
		}
		d.all = append(d.all, entry{line: l, parts: parts, section: place.section, group: place.group})
		bullet = nil
		if l.kind == bulletLine {
			bullet = &d.all[len(d.all)-1]
		}
	}
	for i, e := range d.all {
		d.all[i].said = scalar(strings.ReplaceAll(e.whole(), "\n; ", "; "))
	}
}

// takes adds an indented line to a bullet. After a blank line only a nested
// bullet is part of it: other text there stands by itself.
func (e *entry) takes(l line) bool {
	attached := l.at == e.last+1 || l.kind == bulletLine || l.fenced
	if !attached || l.indent <= e.indent+1 {
		return false
	}
	if l.kind == bulletLine {
		l.content = "; " + l.content
	}
	e.parts = append(e.parts, l.content)
	e.last = l.at
	return true
}

// entries returns what every section with this name says.
func (d document) entries(name section) []entry {
	return keep(d.all, func(e entry) bool { return e.section == name && e.said != "" })
}

// field returns the value of a "key: value" entry.
func (d document) field(name section, key string) string {
	for _, entry := range d.entries(name) {
		if label, value, _ := strings.Cut(entry.said, ":"); text.Key(label) == key {
			return scalar(value)
		}
	}
	return ""
}
