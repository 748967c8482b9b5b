package stream

import (
	"slices"
	"strings"
	"time"

	"mcp-recover/internal/outline"
	"mcp-recover/internal/text"
)

// headerKeys are in the order in which they are written.
var headerKeys = []string{"saved", "stream", "status", "branch", "predecessor", "focus", "goal", "manifest"}

// keyLine matches "status: done" and "- **Status:** done". It splits at the
// first colon: the header is not YAML, as its values hold colons.
var keyLine = text.Regexp(`^(?:[-*] )?[*_]*([A-Za-z][\w-]*)[*_ \t]*[:：](?:\*\*|__)?(.*)`)

// A headerField is a "key: value" line, with the lines that continue it.
type headerField struct {
	key, value string
	line, end  int // from 0; end is the line after its last
}

// A headerBlock is the fields between two rules, fences or headings.
type headerBlock []headerField

// find returns the first field with a key, or nil.
func (b headerBlock) find(key string) *headerField {
	if at := slices.IndexFunc(b, func(field headerField) bool { return field.key == key }); at >= 0 {
		return &b[at]
	}
	return nil
}

func (b headerBlock) knownKeys() int {
	return len(keep(headerKeys, func(key string) bool { return b.find(key) != nil }))
}

// parseHeader reads the lines above the first section. The header proper is
// the block with the most known keys. Other blocks, such as a user's front
// matter with a status of its own, only give the values that it lacks.
func parseHeader(lines []string) (values map[string]string, proper headerBlock) {
	blocks := headerBlocks(lines)
	proper = slices.MaxFunc(blocks, func(a, b headerBlock) int { return a.knownKeys() - b.knownKeys() })
	values = map[string]string{}
	for _, field := range slices.Backward(slices.Concat(proper, slices.Concat(blocks...))) {
		values[field.key] = field.value
	}
	return values, proper
}

// headerBlocks starts with an empty block, which is the header of a text without a known key.
func headerBlocks(lines []string) []headerBlock {
	blocks := []headerBlock{nil, nil}
	for at := 0; at < len(lines); at++ {
		last := &blocks[len(blocks)-1]
		if text := strings.TrimSpace(lines[at]); keyLine().MatchString(text) {
			field := readField(lines, at)
			*last = append(*last, field)
			at = field.end - 1
		} else if endsHeaderBlock(text) && *last != nil {
			blocks = append(blocks, nil)
		}
	}
	return blocks
}

func endsHeaderBlock(text string) bool {
	return strings.HasPrefix(text, "#") || fenceMark(text) != "" || ruleLine().MatchString(text)
}

func readField(lines []string, at int) headerField {
	match := keyLine().FindStringSubmatch(strings.TrimSpace(lines[at]))
	field := headerField{key: strings.ToLower(match[1]), line: at, end: at + 1}
	parts := []string{scalar(match[2])}
	for field.end < len(lines) && continuesField(field.key, indentOf(lines[at]), lines[field.end]) {
		parts = append(parts, strings.TrimSpace(lines[field.end]))
		field.end++
	}
	field.value = parts[0]
	if isProse(field.key) {
		field.value = strings.TrimSpace(strings.Join(parts, " "))
	}
	return field
}

func isProse(key string) bool { return key == "focus" || key == "goal" }

// continuesField reports whether line belongs to the field above it, which is indented by margin.
func continuesField(key string, margin int, line string) bool {
	text := strings.TrimSpace(line)
	indented := indentOf(line) > margin
	match := keyLine().FindStringSubmatch(text)
	switch {
	case isProse(key) && match != nil:
		return indented && !slices.Contains(headerKeys, strings.ToLower(match[1]))
	case isProse(key):
		return outline.Key(text) != "" && !endsHeaderBlock(text)
	case key == "sessions":
		// Its rows have a status of their own.
		return indented || text == ""
	}
	return false
}

var statusSynonyms = map[string]string{
	"in progress": "building",
	"completed":   "done",
	"complete":    "done",
	"closed":      "done",
	"verified":    "operational",
	"n a":         "",
	"unknown":     "",
}

func normalStatus(written string) string {
	key := outline.Key(written)
	if status, ok := statusSynonyms[key]; ok {
		return status
	}
	return key
}

func (d document) status() string { return normalStatus(d.header["status"]) }

var timeLayouts = []struct {
	layout    string
	precision time.Duration
}{
	{"2006-01-02T15:04:05Z07:00", time.Second},
	{"2006-01-02T15:04Z07:00", time.Minute},
	{"2006-01-02T15:04:05Z0700", time.Second},
	{"2006-01-02T15:04:05", time.Second},
	{"2006-01-02T15:04", time.Minute},
	{time.DateOnly, 24 * time.Hour},
}

// savedAt returns the time of the save and its precision, or the zero time. With no zone it is UTC.
func (d document) savedAt() (time.Time, time.Duration) {
	text := strings.TrimSuffix(strings.ToUpper(d.header["saved"]), " UTC")
	text = strings.ReplaceAll(text, "/", "-")
	text = strings.ReplaceAll(strings.Replace(text, " ", "T", 1), " ", "")
	for _, form := range timeLayouts {
		if at, err := time.Parse(form.layout, text); err == nil {
			return at, form.precision
		}
	}
	return time.Time{}, 0
}
