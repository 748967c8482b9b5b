package stream

import (
	"cmp"
	"strings"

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
