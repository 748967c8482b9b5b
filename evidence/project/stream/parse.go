// Package stream reads and writes CONTEXT-<name>-llm.md, the snapshots of the
// save-context and load-context skills, in all four generations of the format.
package stream

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/internal/outline"
	"mcp-recover/internal/text"
)

// sectionName is a section's heading as the newest generation writes it.
type sectionName string

const (
	projectSection   sectionName = "Project"
	openSpecSection  sectionName = "OpenSpec"
	tasksSection     sectionName = "Tasks"
	nextSection      sectionName = "Next"
	sessionSection   sectionName = "Session"
	learningsSection sectionName = "Learnings"
	standingSection  sectionName = "Standing"
	hotSection       sectionName = "Hot Files"
	dropSection      sectionName = "Drop"
	deadEndsSection  sectionName = "Dead Ends"
	artifactsSection sectionName = "Thinking Artifacts"
	refsSection      sectionName = "Refs"
)

// knownSections are in the order of the newest generation.
var knownSections = []sectionName{
	projectSection, openSpecSection, tasksSection, nextSection, sessionSection, learningsSection,
	standingSection, hotSection, dropSection, deadEndsSection, artifactsSection, refsSection,
}

// otherSpellings are earlier headings and labels, in lower case and without spaces.
var otherSpellings = map[string]sectionName{
	"projectcontext": projectSection, "sessionprogression": sessionSection, "references": refsSection,
	"nexttasks": nextSection, "nextsteps": nextSection,
	"files": hotSection, "hot": hotSection,
}

// rank is a section's place in knownSections, or -1.
func (n sectionName) rank() int { return slices.Index(knownSections, n) }

// nameOf returns a heading that is not a known one as it is written.
func nameOf(heading string) sectionName {
	words, _, _ := strings.Cut(heading, "(")
	spelling := strings.ReplaceAll(outline.Key(words), " ", "")
	for _, name := range knownSections {
		if otherSpellings[spelling] == name || strings.EqualFold(strings.ReplaceAll(string(name), " ", ""), spelling) {
			return name
		}
	}
	return sectionName(cmp.Or(strings.Trim(outline.Plain(heading), "# "), "Notes"))
}

// document is a parsed stream. Its line numbers count from 0.
type document struct {
	title       string
	titleEnd    int // the line after the title
	header      map[string]string
	headerBlock headerBlock
	level       int // of the sections' headings
	sections    []section
}

type section struct {
	name    sectionName
	heading int
	body    int // the line after the heading
	end     int // the line after the body
	entries []entry
}

func parse(text string) document {
	lines := strings.Split(outline.WithoutComments(text), "\n")
	doc := document{level: 2}
	for _, block := range outline.Parse(text) {
		if block.Kind == outline.Heading {
			doc.addHeading(block, headingEnd(lines, block))
		}
	}
	end := len(lines)
	for i := range slices.Backward(doc.sections) {
		section := &doc.sections[i]
		section.end = end
		section.body = min(section.body, end)
		section.entries = parseEntries(lines[:end], section.body)
		end = section.heading
	}
	doc.header, doc.headerBlock = parseHeader(lines[:end])
	return doc
}

func (d *document) addHeading(heading outline.Block, end int) {
	name := nameOf(heading.Text)
	if len(d.sections) == 0 {
		if name.rank() < 0 && (heading.Level == 1 || isStreamTitle(heading.Text)) {
			d.title = heading.Text
			d.titleEnd = end
			return
		}
		d.level = max(heading.Level, 2)
	}
	if heading.Level <= d.level {
		d.sections = append(d.sections, section{name: name, heading: heading.Line - 1, body: end})
	}
}

var underline = text.Regexp(`^\s*(?:=+|-+)\s*$`)

// headingEnd returns the line after a heading, and after its underline if it is of that kind.
func headingEnd(lines []string, heading outline.Block) int {
	marked := strings.HasPrefix(strings.TrimSpace(lines[heading.Line-1]), "#")
	if !marked && heading.Line < len(lines) && underline().MatchString(lines[heading.Line]) {
		return heading.Line + 1
	}
	return heading.Line
}

func isStreamTitle(title string) bool {
	return strings.HasPrefix(outline.Key(title), "session context")
}

// isStream tells a snapshot from another file that has its name.
func (d document) isStream() bool {
	return d.header["stream"] != "" || d.header["saved"] != "" || isStreamTitle(d.title)
}

// entries returns what every section with this name says.
func (d document) entries(name sectionName) []entry {
	var all []entry
	for _, section := range d.sections {
		if section.name == name {
			all = append(all, withText(section.entries)...)
		}
	}
	return all
}

// field returns the value of a "key: value" entry.
func (d document) field(name sectionName, key string) string {
	for _, entry := range d.entries(name) {
		if label, value, _ := strings.Cut(entry.text(), ":"); outline.Key(label) == key {
			return scalar(value)
		}
	}
	return ""
}

var (
	bulletMark = text.Regexp(`^(?:[-*+•–]|\d{1,3}[.)])(?:[\s\x{a0}]+|$)`)
	ruleLine   = text.Regexp(`^[-=*_|: ]{3,}$`)
)

// sourceLine is a line of a file, with and without its comments. Both forms have the same length.
type sourceLine struct {
	written string
	masked  string
}

func sourceLines(text string) []sourceLine {
	masked := strings.Split(outline.MaskComments(text), "\n")
	lines := make([]sourceLine, len(masked))
	for i, written := range strings.Split(text, "\n") {
		lines[i] = sourceLine{written: written, masked: masked[i]}
	}
	return lines
}

func (l sourceLine) isBlank() bool { return strings.TrimSpace(l.written) == "" }

// comments returns the line with nothing but its comments.
func (l sourceLine) comments() string {
	kept := []byte(l.written)
	for at := range kept {
		if l.masked[at] != ' ' {
			kept[at] = ' '
		}
	}
	return strings.TrimSpace(string(kept))
}

// withValue returns the line with value in place of the text between two
// offsets. The spaces around that text stay, and so do comments.
func (l sourceLine) withValue(start, end int, value string) string {
	old := l.masked[start:end]
	if strings.TrimSpace(old) == "" {
		return l.written[:start] + " " + value + l.written[start:]
	}
	end = start + len(strings.TrimRight(old, " \t"))
	start += len(old) - len(strings.TrimLeft(old, " \t"))
	if inside := (sourceLine{written: l.written[start:end], masked: l.masked[start:end]}).comments(); inside != "" {
		value += " " + inside
	}
	return l.written[:start] + value + l.written[end:]
}

func indentOf(line string) int {
	return len(strings.ReplaceAll(line[:len(line)-len(strings.TrimLeft(line, " \t"))], "\t", "    "))
}

// fenceMark returns the backticks or tildes with which a trimmed line opens or closes a fence, or "".
func fenceMark(text string) string {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	return text[:len(text)-len(strings.TrimLeft(text, text[:1]))]
}

// fence follows fenced blocks down a text. It holds the mark that opened the current one.
type fence struct{ mark string }

func (f *fence) isOpen() bool { return f.mark != "" }

// crosses takes the next trimmed line, and reports whether it opens or closes a block.
func (f *fence) crosses(text string) bool {
	mark := fenceMark(text)
	switch {
	case mark == "":
		return false
	case !f.isOpen() && !strings.Contains(text[len(mark):], "```"):
		f.mark = mark
		return true
	case f.isOpen() && text == mark && strings.HasPrefix(mark, f.mark):
		f.mark = ""
		return true
	}
	return false
}
