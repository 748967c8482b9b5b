package render

import (
	"strings"
	"unicode"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// Lines splits text at every kind of line end, and removes control characters but tabs.
func Lines(text string) []string {
	lines := strings.Split(lineEnds.Replace(strings.TrimRightFunc(text, unicode.IsSpace)), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(Printable(line), " \t")
	}
	return lines
}

// Line folds text onto one line, without control characters.
func Line(text string) string { return Printable(strings.Join(strings.Fields(text), " ")) }

// Join puts a separator between the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(nonEmpty(parts...), separator)
}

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

// Last returns the last count items of a list.
func Last[T any](items []T, count int) []T { return items[max(len(items)-count, 0):] }

// Name spells out the value of an enum: "no_result" is "no result".
func Name[E ~string](value E) string { return strings.ReplaceAll(string(value), "_", " ") }

// Printable removes control characters, tabs aside, and the marks that reorder text.
func Printable(text string) string {
	return strings.Map(func(char rune) rune {
		if char != '\t' && (unicode.IsControl(char) || unicode.Is(unicode.Bidi_Control, char)) {
			return -1
		}
		return char
	}, text)
}
