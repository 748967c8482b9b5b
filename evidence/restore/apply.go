package restore

import (
	"fmt"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
)

// fit is how well an edit fitted the text that it was applied to.
type fit int

const (
	fits    fit = iota
	shifted     // it has one place, but the text around that was different
	guessed     // it has one place, but took a line break with it that nothing confirms
	misfits     // it has no place, or several
)

// apply makes an edit that is neither whole nor a deletion.
func apply(to Version, edit history.Edit) (Version, fit) {
	text, how := to.Text, fits
	switch edit.Form {
	case history.Append:
		text += edit.New
		if !to.Exists && edit.New != "" { // git cannot tell whether an untracked file was there
			how = shifted
		}
	case history.Replace, history.ReplaceAll, history.Cut:
		text, how = replace(text, edit)
	case history.Lines:
		if !strings.HasSuffix(text, "\n") && strings.HasSuffix(text+"\n", edit.Old) {
			text += "\n"
		}
		text, how = replace(text, edit)
	case history.Diff:
		text, how = applyDiff(text, edit.Hunks)
	case history.Patch:
		text, how = applyPatch(text, edit.Hunks)
		fallthrough
	default:
		if !to.Exists {
			how = misfits
		}
	}
	return existing(text), how
}

// replace works as the clients do: a file with CRLF is edited as if it had LF.
func replace(text string, edit history.Edit) (string, fit) {
	if isAllCRLF(text) {
		edit.Old, edit.New = withLF(edit.Old), withLF(edit.New)
		replaced, how := replace(withLF(text), edit)
		return withCRLF(replaced), how
	}
	first := strings.Index(text, edit.Old)
	switch {
	case edit.Old == "" && strings.TrimSpace(text) == "":
		return edit.New, fits
	case edit.Old == "", first < 0:
		return "", misfits
	case edit.Form != history.ReplaceAll && strings.Contains(text[first+len(edit.Old):], edit.Old):
		return "", misfits
	case edit.Form == history.Cut && strings.HasPrefix(text[first+len(edit.Old):], "\n"):
		return strings.Replace(text, edit.Old+"\n", "", 1), guessed
	}
	replaced := strings.ReplaceAll(text, edit.Old, edit.New)
	if hasCRLF(text) { // some clients make mixed line ends uniform
		return replaced, shifted
	}
	return replaced, fits
}

// isApplied reports whether an edit that would fit a second time seems to have been made.
func isApplied(text string, edit history.Edit) bool {
	if strings.TrimSpace(edit.New) == "" || edit.Old == edit.New || !strings.Contains(edit.New, edit.Old) {
		return false
	}
	return strings.Contains(withLF(text), withLF(edit.New))
}

// hunk takes out some lines and puts in others. Both include any lines of context.
type hunk struct {
	old, new []string
	line     int      // except in a patch, the index of the first old line
	after    []string // in a patch, lines that come before it, in this order
	atEnd    bool     // in a patch, it ends where the file does
}

func (h hunk) end() int { return h.line + len(h.old) }

func (h *hunk) add(mark byte, line string) {
	if mark != '+' {
		h.old = append(h.old, line)
	}
	if mark != '-' {
		h.new = append(h.new, line)
	}
}

func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

// parseDiff reports false unless every hunk has as many lines as its header says.
func parseDiff(diff string) ([]hunk, bool) {
	var hunks []hunk
	lines := linesOf(diff)
	for i := 0; i < len(lines); {
		fields := strings.Fields(lines[i])
		isHeader := strings.HasPrefix(lines[i], "@@ -") && len(fields) >= 3
		i++
		if !isHeader {
			continue
		}
		start, oldCount := rangeOf(fields[1])
		_, newCount := rangeOf(fields[2])
		h := hunk{line: start - min(oldCount, 1)}
		for ; i < len(lines) && (len(h.old) < oldCount || len(h.new) < newCount); i++ {
			mark, line := lines[i][0], strings.TrimSuffix(lines[i][1:], "\n")
			if !strings.ContainsRune(" +-\n", rune(mark)) {
				return nil, false
			}
			if i+1 < len(lines) && lines[i+1][0] == '\\' { // "No newline at end of file"
				i++
			} else {
				line += "\n"
			}
			h.add(mark, line)
		}
		if len(h.old) != oldCount || len(h.new) != newCount || h.line < 0 {
			return nil, false
		}
		hunks = append(hunks, h)
	}
	return hunks, len(hunks) > 0 || strings.TrimSpace(diff) == ""
}

// rangeOf reads "-12,3" or "+12". What is missing keeps its default.
func rangeOf(field string) (start, count int) {
	count = 1
	_, _ = fmt.Sscanf(field[1:], "%d,%d", &start, &count)
	return start, count
}

func applyDiff(text, diff string) (string, fit) {
	hunks, isSound := parseDiff(diff)
	lines, how := linesOf(text), fits
	text, isPlaced := applyHunks(lines, hunks, func(h hunk, from int) int {
		if h.line >= from && hasAt(lines, h.old, h.line) && (len(h.old) > 0 || h.line > 0 || len(lines) == 0) {
			return h.line
		}
		how = shifted
		if at := find(lines, h.old, from); len(h.old) > 0 && at >= 0 && find(lines, h.old, at+1) < 0 {
			return at
		}
		return -1
	})
	if !isSound || !isPlaced {
		return "", misfits
	}
	return text, how
}

// applyHunks asks for each hunk's place among the lines after the one before. It reports false if one has none.
func applyHunks(lines []string, hunks []hunk, place func(h hunk, from int) int) (string, bool) {
	var result []string
	done := 0
	for _, h := range hunks {
		at := place(h, done)
		if at < done {
			return "", false
		}
		result = append(append(result, lines[done:at]...), h.new...)
		done = at + len(h.old)
	}
	return strings.Join(append(result, lines[done:]...), ""), true
}

func hasAt(lines, block []string, at int) bool {
	return at >= 0 && at+len(block) <= len(lines) && slices.Equal(lines[at:at+len(block)], block)
}

// find returns the first place of a block from an index on, or -1.
func find(lines, block []string, from int) int {
	for at := from; at+len(block) <= len(lines); at++ {
		if hasAt(lines, block, at) {
			return at
		}
	}
	return -1
}

func parsePatch(patch string) ([]hunk, bool) {
	hunks := []hunk{{}}
	for line := range strings.Lines(strings.TrimRight(patch, "\n") + "\n") {
		last := &hunks[len(hunks)-1]
		switch {
		case strings.HasPrefix(line, "@@"):
			if len(last.old)+len(last.new) > 0 {
				hunks = append(hunks, hunk{})
				last = &hunks[len(hunks)-1]
			}
			if heading := strings.TrimSpace(line[2:]); heading != "" {
				last.after = append(last.after, heading)
			}
		case strings.TrimSpace(line) == history.EndOfFile && line[0] != ' ':
			last.atEnd = true
		case line == "\n":
			last.add(' ', line)
		case strings.ContainsRune(" +-", rune(line[0])):
			last.add(line[0], line[1:])
		default:
			return nil, false
		}
	}
	return hunks, true
}

// applyPatch puts each hunk at the first place after the one before, as the format says.
// The clients differ in how they treat a match that is not exact, so none is accepted.
func applyPatch(text, patch string) (string, fit) {
	if strings.TrimSpace(patch) == "" {
		return text, fits
	}
	lines := linesOf(withLF(text))
	if text != "" && !strings.HasSuffix(text, "\n") {
		lines[len(lines)-1] += "\n"
	}
	hunks, isSound := parsePatch(patch)
	switch patched, isPlaced := applyHunks(lines, hunks, func(h hunk, from int) int { return h.placeIn(lines, from) }); {
	case !isSound || !isPlaced:
		return "", misfits
	case hasCRLF(text):
		return withLineEndsOf(text, patched), shifted
	default:
		return patched, fits
	}
}

func (h hunk) placeIn(lines []string, from int) int {
	for _, heading := range h.after {
		at := slices.IndexFunc(lines[from:], func(line string) bool { return strings.TrimSpace(line) == heading })
		if at < 0 || len(h.old) == 0 { // some clients add such a hunk to the end, others after the heading
			return -1
		}
		from += at + 1
	}
	if end := len(lines) - len(h.old); len(h.old) == 0 || h.atEnd && hasAt(lines, h.old, end) {
		return end
	}
	return find(lines, h.old, from)
}
