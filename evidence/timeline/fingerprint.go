package timeline

import (
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/text"
)

const (
	linesPerEdit = 6
	linesPerFile = 12
	linesTried   = 400
	// Shorter lines, such as a lone brace, stand in any file.
	shortestLine = 6
	longestLine  = 100
)

// Fingerprint holds lines in the form that Normalize gives.
type Fingerprint struct {
	Added   []string
	Removed []string
	// Original is from before the first edit. It identifies a copy of the file without the edits.
	Original []string
}

// NormalizeLines removes what formatters change: white space, quotes and separators.
func NormalizeLines(text string) string {
	var kept strings.Builder
	kept.Grow(len(text))
	for i := range len(text) {
		switch char := text[i]; char {
		case '"', '\'', ',', ';':
		default:
			if char > ' ' {
				kept.WriteByte(char)
			}
		}
	}
	return kept.String()
}

// FingerprintBefore returns the fingerprint of a file that is about to get its first edit.
func FingerprintBefore(first history.Edit) Fingerprint {
	return Fingerprint{Original: linesNotIn("", first.Old, shortestLine, linesPerEdit)}
}

// After returns the fingerprint once a further edit is made.
func (f Fingerprint) After(edit history.Edit) Fingerprint {
	next := Fingerprint{Original: f.Original}
	before := NormalizeLines(edit.Old)
	after := ""
	if edit.Op == history.Modify && edit.Old+edit.New != "" {
		after = NormalizeLines(edit.New)
		next.Added = withoutOverlap(f.Added, linesNotIn(after, edit.Old, 1, linesTried))
		next.Removed = slices.DeleteFunc(slices.Clone(f.Removed), func(line string) bool { return strings.Contains(after, line) })
	}
	next.Added = latest(append(next.Added, linesNotIn(before, edit.New, shortestLine, linesPerEdit)...))
	if edit.Op == history.Modify {
		next.Removed = latest(append(next.Removed, linesNotIn(after, edit.Old, shortestLine, linesPerEdit)...))
	}
	return next
}

// IsEmpty reports whether the edits' text is unknown.
func (f Fingerprint) IsEmpty() bool { return len(f.Added)+len(f.Removed) == 0 }

// CountLines returns how many of the lines a normalized text holds.
func CountLines(lines []string, normalized string) int {
	held := 0
	for _, line := range lines {
		if strings.Contains(normalized, line) {
			held++
		}
	}
	return held
}

// MostIn reports whether a normalized text holds more than half of the lines.
func MostIn(lines []string, normalized string) bool {
	return CountLines(lines, normalized)*2 > len(lines)
}

func latest(lines []string) []string { return lines[max(len(lines)-linesPerFile, 0):] }

func withoutOverlap(lines, replaced []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		return slices.ContainsFunc(replaced, func(old string) bool { return strings.Contains(line, old) || strings.Contains(old, line) })
	})
}

// linesNotIn returns up to most normalized lines of text that the normalized other does not hold.
func linesNotIn(other, content string, shortest, most int) []string {
	var lines []string
	tried := 0
	for raw := range strings.Lines(content) {
		if len(lines) == most || tried == linesTried {
			break
		}
		tried++
		line := NormalizeLines(raw)
		if len(line) >= shortest && !strings.Contains(other, line) && !strings.Contains(line, text.Ellipsis) {
			lines = append(lines, strings.Clone(line[:min(len(line), longestLine)]))
		}
	}
	return lines
}
