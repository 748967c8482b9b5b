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
	// A passage starts a line's length before the first change, so that it is tied to its place.
	longestPassage = 6 * longestLine
)

// Fingerprint is the text by which a file's edits can be recognised, without what formatters change.
type Fingerprint struct {
	// Added and Removed are lines. One that a later edit took back is in neither.
	Added   []string
	Removed []string
	// Original is from before the first edit. It identifies a copy of the file without the edits.
	Original []string
	// Passage is a stretch of the last edit. Unlike single lines, it seldom stands elsewhere in the file.
	Passage string
	// TakenBack is true if the last edit took back all that the earlier ones had changed.
	TakenBack bool
}

// Traces is how much of a Fingerprint a text holds. The numbers count lines.
type Traces struct {
	Added, Removed, Original int
	Passage                  bool
}

// In looks for the fingerprint in a file's content.
func (f Fingerprint) In(content string) Traces {
	content = normalize(content)
	count := func(lines []string) int {
		return len(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !strings.Contains(content, line) }))
	}
	return Traces{count(f.Added), count(f.Removed), count(f.Original), strings.Contains(content, f.Passage)}
}

// IsEmpty reports whether no changed line is known.
func (f Fingerprint) IsEmpty() bool { return len(f.Added)+len(f.Removed) == 0 }

// normalize removes what formatters change: white space, quotes and separators.
func normalize(text string) string {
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

// fingerprintBefore returns the fingerprint of a file that is about to get its first edit.
func fingerprintBefore(first history.Edit) Fingerprint {
	return Fingerprint{Original: linesNotIn("", first.Old, shortestLine, linesPerEdit)}
}

// after returns the fingerprint once a further edit is made.
func (f Fingerprint) after(edit history.Edit) Fingerprint {
	next := Fingerprint{Original: f.Original, Passage: passageOf(edit)}
	before := normalize(edit.Old)
	added := linesNotIn(before, edit.New, shortestLine, linesPerEdit)
	if edit.Op != history.Modify || edit.Old+edit.New == "" { // nothing is known to be left of the earlier lines
		next.Added = added
		return next
	}
	after := normalize(edit.New)
	removed := linesNotIn(after, edit.Old, shortestLine, linesPerEdit)
	stillAdded := withoutOverlap(f.Added, linesNotIn(after, edit.Old, 1, linesTried))
	stillRemoved := slices.DeleteFunc(slices.Clone(f.Removed), func(line string) bool { return strings.Contains(after, line) })
	next.Added = latest(append(stillAdded, without(added, f.Removed)...))
	next.Removed = latest(append(stillRemoved, without(removed, f.Added)...))
	// An edit of a part of a line, as by sed, only hides the line from recognition.
	isPartial := slices.ContainsFunc(f.Added, func(line string) bool { return !strings.Contains(before, line) })
	next.TakenBack = next.IsEmpty() && !f.IsEmpty() && !isPartial
	return next
}

// passageOf returns the text that an edit left around its first change.
func passageOf(edit history.Edit) string {
	before, after := edit.Old, edit.New
	if edit.Hunks != "" {
		before, after = firstHunk(edit.Hunks)
	}
	before = normalize(before)
	after, _, _ = strings.Cut(normalize(after), text.Ellipsis)
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	after = after[max(same-longestLine, 0):]
	return strings.Clone(after[:min(len(after), longestPassage)])
}

// firstHunk returns both sides of a diff's first hunk, with its context.
func firstHunk(hunks string) (before, after string) {
	var old, updated strings.Builder
	for line := range strings.Lines(hunks) {
		if strings.HasPrefix(line, "@@") && updated.Len() > 0 {
			break
		}
		if strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "--- ") {
			continue
		}
		if line[0] == ' ' || line[0] == '-' {
			old.WriteString(line[1:])
		}
		if line[0] == ' ' || line[0] == '+' {
			updated.WriteString(line[1:])
		}
	}
	return old.String(), updated.String()
}

func latest(lines []string) []string { return lines[max(len(lines)-linesPerFile, 0):] }

func without(lines, others []string) []string {
	return slices.DeleteFunc(lines, func(line string) bool { return slices.Contains(others, line) })
}

func withoutOverlap(lines, replaced []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		return slices.ContainsFunc(replaced, func(old string) bool { return strings.Contains(line, old) || strings.Contains(old, line) })
	})
}

// linesNotIn returns up to most normalized lines of content that the normalized other does not hold.
func linesNotIn(other, content string, shortest, most int) []string {
	var lines []string
	tried := 0
	for raw := range strings.Lines(content) {
		if len(lines) == most || tried == linesTried {
			break
		}
		tried++
		line := normalize(raw)
		if len(line) >= shortest && !strings.Contains(other, line) && !strings.Contains(line, text.Ellipsis) {
			lines = append(lines, strings.Clone(line[:min(len(line), longestLine)]))
		}
	}
	return lines
}
