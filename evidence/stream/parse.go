// Package stream reads and writes CONTEXT-<name>-llm.md, the snapshots of the
// save-context and load-context skills, in all four generations of the format.
package stream

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/internal/outline"
	"mcp-recover/internal/lazy"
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

// sectionNames are keyed by a heading's lower-case letters.
var sectionNames = map[string]sectionName{
	"project": projectSection, "projectcontext": projectSection,
	"openspec": openSpecSection,
	"tasks":    tasksSection,
	"next":     nextSection, "nexttasks": nextSection, "nextsteps": nextSection,
	"session": sessionSection, "sessionprogression": sessionSection,
	"learnings": learningsSection,
	"standing":  standingSection,
	"hotfiles":  hotSection, "files": hotSection,
	"drop":              dropSection,
	"deadends":          deadEndsSection,
	"thinkingartifacts": artifactsSection,
	"refs":              refsSection, "references": refsSection,
}

type document struct {
	title    string
	header   map[string]string
	sections []section
}

type section struct {
	name  sectionName // the heading as written, if it is not a known one
	known bool
	body  string
}

func parse(text string) document {
	var doc document
	lines := strings.Split(text, "\n")
	var starts []outline.Block
	level := 2
	for _, block := range outline.Parse(text) {
		if block.Kind != outline.Heading {
			continue
		}
		_, known := nameOf(block.Text)
		switch {
		case len(starts) == 0 && !known && (block.Level == 1 || strings.HasPrefix(outline.Key(block.Text), "session context")):
			doc.title = block.Text
		case len(starts) == 0:
			starts, level = append(starts, block), max(block.Level, 2)
		case block.Level <= level:
			starts = append(starts, block)
		}
	}
	end := len(lines)
	for _, start := range slices.Backward(starts) {
		name, known := nameOf(start.Text)
		doc.sections = append(doc.sections, section{name, known, strings.Trim(strings.Join(lines[start.Line:end], "\n"), "\n")})
		end = start.Line - 1
	}
	slices.Reverse(doc.sections)
	doc.header = parseHeader(outline.WithoutComments(strings.Join(lines[:end], "\n")))
	return doc
}

func nameOf(heading string) (sectionName, bool) {
	words, _, _ := strings.Cut(heading, "(")
	if name, ok := sectionNames[strings.ReplaceAll(outline.Key(words), " ", "")]; ok {
		return name, true
	}
	return sectionName(cmp.Or(strings.Trim(outline.Plain(heading), "# "), "Notes")), false
}

var (
	headerKeys = []string{"saved", "stream", "status", "focus", "goal", "predecessor", "branch", "manifest"}
	headerLine = lazy.Regexp(`^(?:[-*] )?[*_]*([A-Za-z][\w-]*)[*_ \t]*[:：](?:\*\*|__)?(.*)`)
)

// parseHeader splits at the first colon: the header is not YAML, as its values hold colons.
func parseHeader(text string) map[string]string {
	header := map[string]string{}
	key, margin := "", -1
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		match := headerLine().FindStringSubmatch(trimmed)
		// The rows under "sessions:" have a status of their own.
		if match != nil && key == "sessions" && indentOf(line) > margin {
			continue
		}
		wraps := key == "focus" || key == "goal"
		switch {
		case match != nil && (!wraps || indentOf(line) <= margin || slices.Contains(headerKeys, strings.ToLower(match[1]))):
			key, margin = strings.ToLower(match[1]), indentOf(line)
			if _, repeated := header[key]; repeated {
				key = ""
			} else {
				header[key] = scalar(match[2])
			}
		case wraps && outline.Key(trimmed) != "" && trimmed[0] != '#':
			header[key] = strings.TrimSpace(header[key] + " " + trimmed)
		default:
			if key != "sessions" {
				key = ""
			}
		}
	}
	return header
}

func indentOf(line string) int {
	return len(strings.ReplaceAll(line[:len(line)-len(strings.TrimLeft(line, " \t"))], "\t", "    "))
}

// scalar removes the quotes around a value, and reads a stand-in for nothing as "".
func scalar(value string) string {
	value = outline.OneLine(value)
	for _, quote := range []string{`"`, "'", "`"} {
		if len(value) > 1 && strings.HasPrefix(value, quote) && strings.HasSuffix(value, quote) && strings.Count(value, quote) == 2 {
			value = value[1 : len(value)-1]
		}
	}
	if slices.Contains([]string{"n/a", "none", "(none)", "null", "[]", "{}", "|", ">", ">-", "|-", "-"}, strings.ToLower(value)) {
		return ""
	}
	return unescape(value)
}

// isStream tells a snapshot from another file that has its name.
func (d document) isStream() bool {
	return d.header["stream"] != "" || d.header["saved"] != "" || strings.HasPrefix(outline.Key(d.title), "session context")
}

var statusSynonyms = map[string]string{
	"in progress": "building", "completed": "done", "complete": "done", "closed": "done", "verified": "operational", "n a": "", "unknown": "",
}

func normalStatus(written string) string {
	key := outline.Key(written)
	if status, ok := statusSynonyms[key]; ok {
		return status
	}
	return key
}

var timeLayouts = []string{
	"2006-01-02T15:04:05Z07:00", "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly,
}

// savedAt returns the time of the save and its precision, or the zero time. With no zone it is UTC.
func (d document) savedAt() (time.Time, time.Duration) {
	text := strings.TrimSuffix(strings.ToUpper(d.header["saved"]), " UTC")
	text = strings.ReplaceAll(strings.Replace(strings.ReplaceAll(text, "/", "-"), " ", "T", 1), " ", "")
	for _, layout := range timeLayouts {
		at, err := time.Parse(layout, text)
		switch {
		case err != nil:
		case layout == time.DateOnly:
			return at, 24 * time.Hour
		case strings.Contains(layout, ":05"):
			return at, time.Second
		default:
			return at, time.Minute
		}
	}
	return time.Time{}, 0
}

// entries returns the entries of every section with this name.
func (d document) entries(name sectionName) []entry {
	var all []entry
	for _, section := range d.sections {
		if section.name == name {
			all = append(all, parseEntries(section.body)...)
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
