package stream

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// standIns are what writers put where there is no value.
var standIns = []string{"n/a", "none", "(none)", "null", "[]", "{}", "|", ">", ">-", "|-", "-"}

// scalar reads a value as written: on one line, without its quotes and escapes, and "" for a stand-in.
func scalar(value string) string {
	value = text.OneLine(value)
	for _, quote := range []string{`"`, "'", "`"} {
		if strings.Count(value, quote) == 2 && strings.HasPrefix(value, quote) && strings.HasSuffix(value, quote) {
			value = strings.TrimSpace(value[1 : len(value)-1])
		}
	}
	if slices.Contains(standIns, strings.ToLower(value)) {
		return ""
	}
	if opensBlock(value) {
		value = strings.TrimPrefix(value, `\`)
	}
	return strings.ReplaceAll(value, `<\!--`, "<!--")
}

// escape keeps a value on one line where it opens no heading, fence, list or comment.
func escape(value string) string {
	value = text.OneLine(strings.Join(strings.FieldsFunc(value, unicode.IsControl), " "))
	value = strings.ReplaceAll(value, "<!--", `<\!--`)
	if opensBlock(value) {
		return `\` + value
	}
	return value
}

var blockMark = text.Regexp("^(?:[#<>]|```|~~~)")

// opensBlock looks past leading backslashes, so that a value's own are read back.
func opensBlock(value string) bool {
	value = strings.TrimLeft(value, `\`)
	// With its bullet, even "::" is long enough to be a rule.
	return blockMark().MatchString(value) || bulletMark().MatchString(value) || rule().MatchString("- "+value)
}

// asRead returns what a value will read as once it is saved.
func asRead(value string) string { return scalar(escape(value)) }

var statusSynonyms = map[string]string{
	"in progress": "building",
	"completed":   "done",
	"complete":    "done",
	"closed":      "done",
	"verified":    "operational",
	"n a":         "",
	"unknown":     "",
}

func statusOf(written string) schemas.StreamStatus {
	key := text.Key(written)
	if status, ok := statusSynonyms[key]; ok {
		key = status
	}
	return schemas.StreamStatus(key)
}

func (d document) status() schemas.StreamStatus { return statusOf(d.header["status"]) }

// timeLayouts give the precision of each. No text fits two of them.
var timeLayouts = map[string]time.Duration{
	"2006-01-02T15:04:05Z07:00": time.Second,
	"2006-01-02T15:04:05-0700":  time.Second,
	"2006-01-02T15:04:05":       time.Second,
	"2006-01-02T15:04Z07:00":    time.Minute,
	"2006-01-02T15:04":          time.Minute,
	time.DateOnly:               day,
}

// savedAt returns the time of the save and its precision, or the zero time. With no zone it is UTC.
func (d document) savedAt() (time.Time, time.Duration) {
	saved := strings.Replace(strings.TrimSuffix(strings.ToUpper(d.header["saved"]), " UTC"), " ", "T", 1)
	saved = strings.NewReplacer("/", "-", " ", "").Replace(saved)
	for layout, precision := range timeLayouts {
		if at, err := time.Parse(layout, saved); err == nil {
			return at, precision
		}
	}
	return time.Time{}, 0
}

// whole returns the entry with its line breaks.
func (e entry) whole() string { return strings.Join(e.parts, "\n") }

func (e entry) plain() string { return e.said }

func (e entry) isTicked() bool {
	box, _ := text.CutBox(e.content)
	return box == text.Checked
}

var (
	inlineObject = text.Regexp(`\{\s*\w+: *\d+(?:\s*,\s*\w+: *\d+)*\s*\}`)
	namedCount   = text.Regexp(`[{\s]*(\w+): *(\d+)\s*(,?)\}?`)
)

// labelled returns the text under its label, with {done: 5, active: 2} as "5 done, 2 active".
// A "key: value" entry with no value gives "".
func (e entry) labelled() string {
	said := inlineObject().ReplaceAllStringFunc(e.said, func(object string) string {
		return strings.TrimSpace(namedCount().ReplaceAllString(object, "$2 $1$3 "))
	})
	if _, value := splitKey(said); value != "" && scalar(value) == "" {
		return ""
	}
	if e.group == "" {
		return said
	}
	return e.group + ": " + said
}

var taskField = text.Regexp(`(?s)(?:^|\n|[{,] *)task: *[|>]?-?(.*?)(?:\n\w+:|, *source:|$)`)

// task returns "" for one that is ticked off. The first generation writes source and task pairs.
func (e entry) task() string {
	mayBePair := e.fenced || len(e.parts) > 1 && strings.HasPrefix(e.content, "source:")
	if match := taskField().FindStringSubmatch(e.whole()); match != nil && mayBePair {
		if strings.HasPrefix(e.content, "{") {
			return scalar(strings.TrimSuffix(match[1], "}"))
		}
		return scalar(match[1])
	}
	isEmptyKey := e.fenced && e.kind != bulletLine && e.labelled() == ""
	if e.isTicked() || isEmptyKey {
		return ""
	}
	_, task := text.CutBox(e.said)
	if e.group != "" && !strings.HasPrefix(e.group, "next") {
		return e.group + ": " + task
	}
	return task
}

var (
	leadingTags = text.Regexp(`^(?:\**\[[^\]]{1,40}\]\**(?: +|\[[^\]]{1,40}\] +))+`)
	// pathForms are code, bold, quotes, a link, and bare text up to a separator.
	pathForms  = text.Regexp("^(?:\\**`([^`]+)`\\**|\\*\\*([^*]+?):?\\*\\*|\"([^\"]+)\"|\\[[^\\]]*\\]\\(([^)]+)\\)|(.*?)(?:: |:$|：| [-–—#→]+ |( \\()|$))")
	pathFields = text.Regexp(`^(?:path|file): *([^\n]+)(?:\n\w+: *((?s).*))?`)
	lineSuffix = text.Regexp(`(?::|#L)(\d+(?:[-:,]L?\d+)*)$`)
)

// pathAndNote splits "[P1] src/a.go:12: why" into the path and the rest.
func (e entry) pathAndNote() (path, note string) {
	untagged := leadingTags().ReplaceAllString(e.said, "")
	match := pathForms().FindStringSubmatch(untagged)
	path = strings.TrimSpace(cmp.Or(match[1:6]...))
	note = match[6] + untagged[len(match[0]):]
	if fields := pathFields().FindStringSubmatch(e.whole()); fields != nil && e.fenced {
		path = scalar(fields[1])
		note = fields[2]
	}
	note = scalar(strings.TrimLeft(note, " :：-–—#→"))
	if lines := lineSuffix().FindStringSubmatch(path); lines != nil {
		return strings.TrimSuffix(path, lines[0]), strings.TrimSpace("(line " + lines[1] + ") " + note)
	}
	return path, note
}

// textsOf reads each entry in one way, and leaves out those that then say nothing.
func textsOf(entries []entry, read func(entry) string) []string {
	var texts []string
	for _, e := range entries {
		if said := read(e); said != "" && e.said != "" {
			texts = append(texts, said)
		}
	}
	return texts
}
