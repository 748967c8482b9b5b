package stream

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/evidence/internal/outline"
	"mcp-recover/internal/lazy"
)

// An entry is a bullet, a table row or a line of a section, with the lines that continue it.
type entry struct {
	group  string // the label above it, such as "decisions"
	lines  []string
	indent int
	bullet bool
	yaml   bool
}

var (
	bulletMark = lazy.Regexp(`^(?:[-*+•–]|\d{1,3}[.)])(?:[\s\x{a0}]+|$)`)
	groupLabel = lazy.Regexp(`^(?:#+ +(.+)|[*_]*([\pL][\pL_ ]{0,30}?)[*_]*[:：][*_]*(?: *[|>]-?)?|\*\*([\pL ]{1,30})\*\*)$`)
	ruleLine   = lazy.Regexp(`^[-=*_|: ]{3,}$`)
)

// parseEntries reads by line, because a section is half Markdown and half
// YAML: to Markdown, a label under a list would continue its last item.
func parseEntries(body string) []entry {
	var reader entryReader
	lines := strings.Split(outline.WithoutComments(body), "\n")
	for i, line := range lines {
		reader.read(line, lines[i+1:])
	}
	return slices.DeleteFunc(reader.entries, func(e entry) bool { return e.text() == "" })
}

type entryReader struct {
	entries []entry
	group   string
	fenced  bool
	open    bool // the last entry can be continued
}

func (r *entryReader) read(line string, following []string) {
	text, indent := strings.TrimSpace(line), indentOf(line)
	mark := bulletMark().FindString(text)
	switch {
	case isFence(text):
		r.fenced, r.open = !r.fenced, false
	case text == "", ruleLine().MatchString(text), r.fenced && text[0] == '#':
	case text[0] == '|':
		if len(following) == 0 || !ruleLine().MatchString(strings.TrimSpace(following[0])) {
			r.start(strings.Join(strings.Split(strings.Trim(text, "| "), " | "), ": "), indent, false)
		}
	case r.open && r.last().bullet && indent > r.last().indent+1:
		if mark != "" {
			text = "; " + text[len(mark):]
		}
		r.last().lines = append(r.last().lines, text)
	case groupLabel().MatchString(text[len(mark):]) && (mark == "" || opensList(following, indent)):
		r.group, r.open = strings.ToLower(cmp.Or(groupLabel().FindStringSubmatch(text[len(mark):])[1:]...)), false
	default:
		if mark == "" && indent == 0 && headerLine().MatchString(text) {
			r.group = ""
		}
		r.start(text[len(mark):], indent, mark != "")
	}
}

func (r *entryReader) start(text string, indent int, bullet bool) {
	r.entries, r.open = append(r.entries, entry{r.group, []string{text}, indent, bullet, r.fenced}), true
}

func (r *entryReader) last() *entry { return &r.entries[len(r.entries)-1] }

func opensList(following []string, indent int) bool {
	return len(following) > 0 && indentOf(following[0]) > indent && bulletMark().MatchString(strings.TrimSpace(following[0]))
}

func isFence(line string) bool {
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
}

func (e entry) text() string {
	return scalar(strings.ReplaceAll(strings.Join(e.lines, "\n"), "\n; ", "; "))
}

var inlineObject = lazy.Regexp(`\{\s*\w+: *\d+(?:\s*,\s*\w+: *\d+)*\s*\}`)

// labelled returns the text under its label, with {done: 5, active: 2} as "5 done, 2 active".
// A "key: value" entry with no value gives "".
func (e entry) labelled() string {
	text := inlineObject().ReplaceAllStringFunc(e.text(), func(object string) string {
		counts := strings.Split(strings.Trim(object, "{}"), ",")
		for i, pair := range counts {
			name, count, _ := strings.Cut(pair, ":")
			counts[i] = strings.TrimSpace(count) + " " + strings.TrimSpace(name)
		}
		return strings.Join(counts, ", ")
	})
	if match := headerLine().FindStringSubmatch(text); match != nil && match[2] != "" && scalar(match[2]) == "" {
		return ""
	}
	if e.group == "" {
		return text
	}
	return e.group + ": " + text
}

var taskField = lazy.Regexp(`(?s)(?:^|\n|[{,] *)task: *[|>]?-?(.*?)(?:\n\w+:|, *source:|$)`)

// task returns "" for one that is ticked off. The first generation writes source and task pairs.
func (e entry) task() string {
	whole := strings.Join(e.lines, "\n")
	if match := taskField().FindStringSubmatch(whole); match != nil && (e.yaml || len(e.lines) > 1 && strings.HasPrefix(whole, "source:")) {
		if strings.HasPrefix(whole, "{") {
			return scalar(strings.TrimSuffix(match[1], "}"))
		}
		return scalar(match[1])
	}
	if strings.HasPrefix(strings.ToLower(whole), "[x] ") || e.yaml && !e.bullet && e.labelled() == "" {
		return ""
	}
	text := strings.TrimPrefix(e.text(), "[ ] ")
	if e.group != "" && !strings.HasPrefix(e.group, "next") {
		return e.group + ": " + text
	}
	return text
}

var leadingTags = lazy.Regexp(`^(?:\**\[[^\]]{1,40}\]\**(?: +|\[[^\]]{1,40}\] +))+`)

// essentialFirst moves the entries tagged [P1] to the front, and keeps the order otherwise.
func essentialFirst(entries []entry) []entry {
	var essential, supporting []entry
	for _, e := range entries {
		if strings.Contains(leadingTags().FindString(e.lines[0]), "[P1]") {
			essential = append(essential, e)
		} else {
			supporting = append(supporting, e)
		}
	}
	return append(essential, supporting...)
}

var (
	markedPath = lazy.Regexp("^(?:\\**`([^`]+)`\\**|\\*\\*([^*]+?):?\\*\\*|\"([^\"]+)\"|\\[[^\\]]*\\]\\(([^)]+)\\))")
	pathEnd    = lazy.Regexp(`:(?: |$)|：| [-–—#→]+ | \(`)
	lineSuffix = lazy.Regexp(`(?::|#L)(\d+(?:[-:,]L?\d+)*)$`)
	pathFields = lazy.Regexp(`^(?:path|file): *([^\n]+)(?:\n\w+: *((?s).*))?`)
)

// pathAndNote splits "[P1] src/a.go:12: why" into the path and the rest.
func (e entry) pathAndNote() (path, note string) {
	text := e.text()
	text = text[len(leadingTags().FindString(text)):]
	if match := pathFields().FindStringSubmatch(strings.Join(e.lines, "\n")); match != nil && e.yaml {
		path, note = scalar(match[1]), scalar(match[2])
	} else if match := markedPath().FindStringSubmatch(text); match != nil {
		path, note = cmp.Or(match[1:]...), text[len(match[0]):]
	} else if end := pathEnd().FindStringIndex(text); end != nil {
		path, note = text[:end[0]], text[end[0]:]
	} else {
		path = text
	}
	path, note = strings.TrimSpace(path), scalar(strings.TrimLeft(note, " :：-–—#→"))
	if match := lineSuffix().FindStringSubmatch(path); match != nil {
		path, note = strings.TrimSuffix(path, match[0]), strings.TrimSpace("(line "+match[1]+") "+note)
	}
	return path, note
}
