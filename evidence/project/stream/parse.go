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

type knownSection struct {
	name      sectionName
	spellings []string // of its heading or label, in lower case and without spaces
}

// knownSections are in the order of the newest generation.
var knownSections = []knownSection{
	{projectSection, []string{"project", "projectcontext"}},
	{openSpecSection, []string{"openspec"}},
	{tasksSection, []string{"tasks"}},
	{nextSection, []string{"next", "nexttasks", "nextsteps"}},
	{sessionSection, []string{"session", "sessionprogression"}},
	{learningsSection, []string{"learnings"}},
	{standingSection, []string{"standing"}},
	{hotSection, []string{"hotfiles", "files", "hot"}},
	{dropSection, []string{"drop"}},
	{deadEndsSection, []string{"deadends"}},
	{artifactsSection, []string{"thinkingartifacts"}},
	{refsSection, []string{"refs", "references"}},
}

// rank is a section's place in knownSections, or -1.
func (n sectionName) rank() int {
	return slices.IndexFunc(knownSections, func(known knownSection) bool { return known.name == n })
}

func nameOf(heading string) (name sectionName, known bool) {
	words, _, _ := strings.Cut(heading, "(")
	spelling := strings.ReplaceAll(outline.Key(words), " ", "")
	for _, section := range knownSections {
		if slices.Contains(section.spellings, spelling) {
			return section.name, true
		}
	}
	return sectionName(cmp.Or(strings.Trim(outline.Plain(heading), "# "), "Notes")), false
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
	name    sectionName // the heading as written, if it is not a known one
	known   bool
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
	name, known := nameOf(heading.Text)
	if len(d.sections) == 0 {
		if !known && (heading.Level == 1 || isStreamTitle(heading.Text)) {
			d.title = heading.Text
			d.titleEnd = end
			return
		}
		d.level = max(heading.Level, 2)
	}
	if heading.Level <= d.level {
		d.sections = append(d.sections, section{name: name, known: known, heading: heading.Line - 1, body: end})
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
