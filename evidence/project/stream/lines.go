package stream

import (
	"strings"

	"mcp-recover/internal/outline"
	"mcp-recover/internal/text"
)

var (
	bulletMark = text.Regexp(`^(?:[-*+•–]|\d{1,3}[.)])(?:[\s\x{a0}]+|$)`)
	ruleLine   = text.Regexp(`^[-=*_|: ]{3,}$`)
)

// sourceLine is a line of a file, with and without its comments. Both forms have the same length.
type sourceLine struct {
	written string
	masked  string
}

func sourceLines(text string) []sourceLine {
	masked := strings.Split(outline.MaskComments(text), "\n")
	lines := make([]sourceLine, len(masked))
	for i, written := range strings.Split(text, "\n") {
		lines[i] = sourceLine{written: written, masked: masked[i]}
	}
	return lines
}

func (l sourceLine) isBlank() bool { return strings.TrimSpace(l.written) == "" }

// comments returns the line with nothing but its comments.
func (l sourceLine) comments() string {
	kept := []byte(l.written)
	for at := range kept {
		if l.masked[at] != ' ' {
			kept[at] = ' '
		}
	}
	return strings.TrimSpace(string(kept))
}

// withValue returns the line with value in place of the text between two
// offsets. The spaces around that text stay, and so do comments.
func (l sourceLine) withValue(start, end int, value string) string {
	old := l.masked[start:end]
	if strings.TrimSpace(old) == "" {
		return l.written[:start] + " " + value + l.written[start:]
	}
	end = start + len(strings.TrimRight(old, " \t"))
	start += len(old) - len(strings.TrimLeft(old, " \t"))
	if inside := (sourceLine{written: l.written[start:end], masked: l.masked[start:end]}).comments(); inside != "" {
		value += " " + inside
	}
	return l.written[:start] + value + l.written[end:]
}

func indentOf(line string) int {
	return len(strings.ReplaceAll(line[:len(line)-len(strings.TrimLeft(line, " \t"))], "\t", "    "))
}

// fenceMark returns the backticks or tildes with which a trimmed line opens or closes a fence, or "".
func fenceMark(text string) string {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	return text[:len(text)-len(strings.TrimLeft(text, text[:1]))]
}

// fence follows fenced blocks down a text. It holds the mark that opened the current one.
type fence struct{ mark string }

func (f *fence) isOpen() bool { return f.mark != "" }

// crosses takes the next trimmed line, and reports whether it opens or closes a block.
func (f *fence) crosses(text string) bool {
	mark := fenceMark(text)
	switch {
	case mark == "":
		return false
	case !f.isOpen() && !strings.Contains(text[len(mark):], "```"):
		f.mark = mark
		return true
	case f.isOpen() && text == mark && strings.HasPrefix(mark, f.mark):
		f.mark = ""
		return true
	}
	return false
}
