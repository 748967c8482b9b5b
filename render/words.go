package render

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mcp-recover/evidence/task"
	"mcp-recover/internal/text"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// Lines splits text at every kind of line end, and removes control characters but tabs.
func Lines(text string) []string {
	lines := strings.Split(lineEnds.Replace(strings.TrimRightFunc(text, unicode.IsSpace)), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(printable(line), " \t")
	}
	return lines
}

// Line folds text onto one line, without control characters.
func Line(text string) string { return printable(strings.Join(strings.Fields(text), " ")) }

// Join puts a separator between the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(nonEmpty(parts...), separator)
}

func nonEmpty(texts ...string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" })
}

// Count gives "1 file" or "2 files", and "" for none.
func Count(number int, noun string) string {
	return If(number > 0, fmt.Sprintf("%d %s%s", number, noun, If(number > 1, "s")))
}

// counted puts a number before some words, or is "" for none.
func counted(number int, words string) string { return If(number > 0, fmt.Sprint(number, " ", words)) }

// Remark returns text, followed in brackets by the remarks that are not empty.
func Remark(text string, remarks ...string) string {
	if joined := Join("; ", remarks...); joined != "" {
		return text + " (" + joined + ")"
	}
	return text
}

// If returns text where it applies, and else "".
func If(applies bool, text string) string {
	if !applies {
		return ""
	}
	return text
}

// Each words the items of a list.
func Each[T, W any](items []T, word func(T) W) []W {
	var worded []W
	for _, item := range items {
		worded = append(worded, word(item))
	}
	return worded
}

func first[T any](items []T, count int) []T { return items[:min(len(items), count)] }

// distinct leaves out repeats and zero values.
func distinct[T comparable](items []T) []T {
	var zero T
	seen := map[T]bool{zero: true}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		isRepeat := seen[item]
		seen[item] = true
		return isRepeat
	})
}

// Last returns the last count items of a list.
func Last[T any](items []T, count int) []T { return items[max(len(items)-count, 0):] }

// Name spells out the value of an enum: "no_result" is "no result".
func Name[E ~string](value E) string { return strings.ReplaceAll(string(value), "_", " ") }

// printable removes control characters, tabs aside, and the marks that reorder text.
func printable(text string) string {
	return strings.Map(func(char rune) rune {
		if char != '\t' && (unicode.IsControl(char) || unicode.Is(unicode.Bidi_Control, char)) {
			return -1
		}
		return char
	}, text)
}

// How many bytes of a text a field shows. The conversation has the rest, at the same ref.
const (
	labelBytes    = 70
	titleBytes    = 100
	sentenceBytes = 200
	saidBytes     = 320
	commandBytes  = 400
)

// firstFew names the first few of some files.
func firstFew(names []string) string { return someOf(first(names, 3), len(names)) }

// someOf lists some names, and counts the rest of a total.
func someOf(names []string, total int) string {
	return strings.Join(names, ", ") + If(total > len(names), fmt.Sprintf(" and %d more", total-len(names)))
}

// code gives a command between backticks. Its lines stay apart, so that it runs as it ran.
func code(command string) string { return "`" + text.Redacted(command, commandBytes) + "`" }

func inQuotes(content string, limit int) string { return "“" + text.Line(content, limit) + "”" }

func goalLine(goal *task.Request) string {
	if goal == nil {
		return "(no goal on record)"
	}
	return text.Line(goal.Text, titleBytes)
}

var sentenceEnd = text.Regexp(`\pL\pL[)*` + "`" + `]*[.!?]\s|[。！？\n]`)

// lastSentences returns the end of a message on one line: as many whole sentences as fit limit bytes, or both ends of the last.
func lastSentences(message string, limit int) string {
	message = text.Redacted(message, 8*limit)
	from := 0
	for _, end := range sentenceEnd().FindAllStringIndex(message, -1) {
		if len(message)-from <= limit || end[1] == len(message) {
			break
		}
		from = end[1]
	}
	return If(from > 0, text.Ellipsis+" ") + text.Line(message[from:], limit)
}
