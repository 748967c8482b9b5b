package kit

import (
	"bytes"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// HasAnyPrefix reports whether text begins with one of the prefixes.
func HasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// HasAny reports whether text holds one of the phrases.
func HasAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// Millis reads a number of milliseconds since 1970. It returns the zero time if there is none.
func Millis(number jsonl.Value) time.Time {
	if millis := int64(number.Float()); millis > 0 {
		return time.UnixMilli(millis)
	}
	return time.Time{}
}

// PathOf returns the path in a file: URI, and any other location as it is.
func PathOf(location string) string {
	parsed, err := url.Parse(location)
	if err != nil || parsed.Scheme != "file" {
		return location
	}
	if len(parsed.Path) > 2 && parsed.Path[2] == ':' {
		return parsed.Path[1:] // a Windows drive
	}
	return parsed.Path
}

var statusOfBox = map[text.Box]schemas.StepStatus{
	text.Unchecked: schemas.StepPending,
	text.Begun:     schemas.StepInProgress,
	text.Checked:   schemas.StepDone,
}

// Checklist reads a todo list that is kept as lines of "- [x] done" and "- [ ] pending".
func Checklist(markdown string) []history.Step {
	var steps []history.Step
	for line := range strings.Lines(markdown) {
		if box, step := text.CutBox(strings.TrimSpace(strings.TrimLeft(line, " \t-*"))); box != text.NoBox {
			if box == text.Begun {
				_, step, _ = strings.Cut(step, "]") // the status says it
			}
			steps = append(steps, history.Step{Text: strings.TrimSpace(step), Status: statusOfBox[box]})
		}
	}
	return steps
}

// Between returns what follows the first label in text, up to end or else to the text's end. It is "" without the label.
func Between(text, label, end string) string {
	_, rest, _ := strings.Cut(text, label)
	inner, _, _ := strings.Cut(rest, end)
	return inner
}

// LineAfter returns the rest of the line on which label first stands, or "".
func LineAfter(text, label string) string { return strings.TrimSpace(Between(text, label, "\n")) }

// WordAfter is LineAfter up to the first space.
func WordAfter(text, label string) string {
	word, _, _ := strings.Cut(LineAfter(text, label), " ")
	return word
}

// NumberIn returns the number in a pattern's first group, or 0.
func NumberIn(text string, pattern *regexp.Regexp) int {
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1])
	return number
}

// HasBlock reports whether a message's content has a block of a type.
func HasBlock(content jsonl.Value, kind string) bool {
	for block := range content.Items() {
		if block.Get("type").Is(kind) {
			return true
		}
	}
	return false
}

// ImagesIn returns the Images of a prompt whose content has them as blocks or as inline parts.
func ImagesIn(content jsonl.Value) []string {
	var images []string
	for block := range content.Items() {
		isImage := bytes.HasSuffix(block.Get("type").Word(), []byte("image"))
		if isImage || block.Get("inlineData").Exists() {
			images = append(images, block.Get("path").Text())
		}
	}
	return images
}

// CutLast returns what precedes the last label in text, and what follows it.
func CutLast(text, label string) (before, after string, found bool) {
	at := strings.LastIndex(text, label)
	if at < 0 {
		return text, "", false
	}
	return text[:at], text[at+len(label):], true
}

// JoinLines joins texts, of which the first and last may be empty.
func JoinLines(texts ...string) string { return strings.TrimSpace(strings.Join(texts, "\n")) }

// First returns a list's first item.
func First(list jsonl.Value) jsonl.Value {
	for item := range list.Items() {
		return item
	}
	return jsonl.Value{}
}

// Slug returns the name that several clients give a project's folder: /srv/my.app gives -srv-my-app.
func Slug(dir string) string {
	var slug strings.Builder
	for _, char := range dir {
		if char != '_' && isNameChar(char) {
			slug.WriteRune(char)
		} else {
			slug.WriteString("--"[:utf16.RuneLen(char)]) // they count as JavaScript does
		}
	}
	return slug.String()
}

// OneOf returns the first of an object's named fields that it has.
func OneOf(object jsonl.Value, names ...string) jsonl.Value {
	for _, name := range names {
		if field := object.Get(name); field.Exists() {
			return field
		}
	}
	return jsonl.Value{}
}

// Scalar reads what is a string in some releases and a number in others. It is "" for null.
func Scalar(value jsonl.Value) string {
	if value.IsString() || !value.Exists() {
		return value.Text()
	}
	return string(value.Raw())
}

// Sum adds up an object's named numbers.
func Sum(object jsonl.Value, names ...string) (sum int) {
	for _, name := range names {
		sum += object.Get(name).Int()
	}
	return sum
}
