package stream

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"mcp-recover/internal/outline"
	"mcp-recover/internal/text"
)

// text returns the entry on one line, or "" for a label or a stand-in.
func (e entry) text() string {
	return scalar(strings.ReplaceAll(strings.Join(e.lines, "\n"), "\n; ", "; "))
}

var inlineObject = text.Regexp(`\{\s*\w+: *\d+(?:\s*,\s*\w+: *\d+)*\s*\}`)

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
	if match := keyLine().FindStringSubmatch(text); match != nil && match[2] != "" && scalar(match[2]) == "" {
		return ""
	}
	if e.group == "" {
		return text
	}
	return e.group + ": " + text
}

var taskField = text.Regexp(`(?s)(?:^|\n|[{,] *)task: *[|>]?-?(.*?)(?:\n\w+:|, *source:|$)`)

// task returns "" for one that is ticked off. The first generation writes source and task pairs.
func (e entry) task() string {
	whole := strings.Join(e.lines, "\n")
	mayBePair := e.fenced || len(e.lines) > 1 && strings.HasPrefix(whole, "source:")
	if match := taskField().FindStringSubmatch(whole); match != nil && mayBePair {
		if strings.HasPrefix(whole, "{") {
			return scalar(strings.TrimSuffix(match[1], "}"))
		}
		return scalar(match[1])
	}
	isEmptyKey := e.fenced && e.kind != bulletEntry && e.labelled() == ""
	if e.isTicked() || isEmptyKey {
		return ""
	}
	_, text := outline.CutBox(e.text())
	if e.group != "" && !strings.HasPrefix(e.group, "next") {
		return e.group + ": " + text
	}
	return text
}

var leadingTags = text.Regexp(`^(?:\**\[[^\]]{1,40}\]\**(?: +|\[[^\]]{1,40}\] +))+`)

// essentialFirst moves the entries tagged [P1] to the front.
func essentialFirst(entries []entry) []entry {
	return inFront(entries, func(e entry) bool { return strings.Contains(leadingTags().FindString(e.lines[0]), "[P1]") })
}

var (
	markedPath = text.Regexp("^(?:\\**`([^`]+)`\\**|\\*\\*([^*]+?):?\\*\\*|\"([^\"]+)\"|\\[[^\\]]*\\]\\(([^)]+)\\))")
	pathEnd    = text.Regexp(`:(?: |$)|：| [-–—#→]+ | \(`)
	lineSuffix = text.Regexp(`(?::|#L)(\d+(?:[-:,]L?\d+)*)$`)
	pathFields = text.Regexp(`^(?:path|file): *([^\n]+)(?:\n\w+: *((?s).*))?`)
)

// pathAndNote splits "[P1] src/a.go:12: why" into the path and the rest.
func (e entry) pathAndNote() (path, note string) {
	text := e.text()
	text = text[len(leadingTags().FindString(text)):]
	if match := pathFields().FindStringSubmatch(strings.Join(e.lines, "\n")); match != nil && e.fenced {
		path = scalar(match[1])
		note = scalar(match[2])
	} else if match := markedPath().FindStringSubmatch(text); match != nil {
		path = cmp.Or(match[1:]...)
		note = text[len(match[0]):]
	} else if end := pathEnd().FindStringIndex(text); end != nil {
		path = text[:end[0]]
		note = text[end[0]:]
	} else {
		path = text
	}
	path = strings.TrimSpace(path)
	note = scalar(strings.TrimLeft(note, " :：-–—#→"))
	if match := lineSuffix().FindStringSubmatch(path); match != nil {
		path = strings.TrimSuffix(path, match[0])
		note = strings.TrimSpace("(line " + match[1] + ") " + note)
	}
	return path, note
}

// escape keeps text on one line where it opens no heading, fence, list or comment.
func escape(text string) string {
	text = strings.Map(func(char rune) rune {
		if unicode.IsControl(char) {
			return ' '
		}
		return char
	}, text)
	text = strings.ReplaceAll(outline.OneLine(text), "<!--", `<\!--`)
	if opensBlock(text) {
		return `\` + text
	}
	return text
}

func unescape(text string) string {
	if rest, ok := strings.CutPrefix(text, `\`); ok && opensBlock(rest) {
		text = rest
	}
	return strings.ReplaceAll(text, `<\!--`, "<!--")
}

// opensBlock looks past leading backslashes, so that a text's own survive unescape.
func opensBlock(text string) bool {
	text = strings.TrimLeft(text, `\`)
	if strings.IndexAny(text, "#<>") == 0 {
		return true
	}
	// With its bullet, even "::" is long enough to be a rule.
	return fenceMark(text) != "" || bulletMark().MatchString(text) || ruleLine().MatchString("- "+text)
}

// standIns are what writers put where there is no value.
var standIns = []string{"n/a", "none", "(none)", "null", "[]", "{}", "|", ">", ">-", "|-", "-"}

// scalar reads a value as written: on one line, without the quotes around it, and "" for a stand-in.
func scalar(value string) string {
	value = outline.OneLine(value)
	for _, quote := range []string{`"`, "'", "`"} {
		if strings.Count(value, quote) == 2 && strings.HasPrefix(value, quote) && strings.HasSuffix(value, quote) {
			value = strings.TrimSpace(value[1 : len(value)-1])
		}
	}
	if slices.Contains(standIns, strings.ToLower(value)) {
		return ""
	}
	return unescape(value)
}

// asRead returns what a text will read as once it is saved.
func asRead(text string) string { return scalar(escape(text)) }

// textsOf reads each entry in one way, and leaves out those that then say nothing.
func textsOf(entries []entry, read func(entry) string) []string {
	var texts []string
	for _, e := range entries {
		if text := read(e); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (e entry) isTicked() bool {
	if e.kind == labelEntry {
		return false
	}
	box, _ := outline.CutBox(e.lines[0])
	return box == outline.Checked
}
