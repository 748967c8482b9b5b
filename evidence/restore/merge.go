package restore

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-git/go-git/v5/utils/diff"
)

// DiffTime bounds one comparison. Past it, the differences are coarser but still true.
const DiffTime = 2 * time.Second

func hunksBetween(base, changed string) (hunks []hunk) {
	at, isOpen := 0, false
	for _, part := range diff.DoWithTimeout(base, changed, DiffTime) {
		isEqual, isAdded := part.Type == 0, part.Type > 0
		if !isEqual && !isOpen {
			hunks = append(hunks, hunk{line: at})
		}
		isOpen = !isEqual
		switch last, lines := len(hunks)-1, linesOf(part.Text); {
		case isEqual:
			at += len(lines)
		case isAdded:
			hunks[last].new = append(hunks[last].new, lines...)
		default:
			hunks[last].old = append(hunks[last].old, lines...)
			at += len(lines)
		}
	}
	return hunks
}

// merge adds the thread's changes of base to the changes that are on disk. It reports false if they clash.
func merge(base, disk, thread string) (string, bool) {
	lines := linesOf(base)
	theirs := hunksBetween(base, disk)
	made := hunksBetween(base, thread)
	lacking := slices.DeleteFunc(slices.Clone(made), func(ours hunk) bool { return slices.ContainsFunc(theirs, ours.isWithin) })
	wanted, found := growth(base, thread), growth(base, disk)
	for _, ours := range lacking {
		place := strings.Join(lines[max(ours.line-1, 0):min(ours.end()+1, len(lines))], "")
		isAmbiguous := strings.Count(disk, place) > strings.Count(base, place)
		// With other edits in place, there is no telling whether blank lines and brackets are.
		isAmbiguous = isAmbiguous || len(lacking) < len(made) && len(tellingLines(slices.Concat(ours.old, ours.new))) == 0
		if isAmbiguous || slices.ContainsFunc(theirs, ours.clashesWith) || ours.seemsMade(lines, wanted, found) {
			return "", false
		}
	}
	all := slices.Concat(theirs, lacking)
	slices.SortFunc(all, func(a, b hunk) int { return a.line - b.line })
	return applyHunks(lines, all, func(h hunk, _ int) int { return h.line })
}

// isWithin reports whether another hunk does all that this one does.
func (h hunk) isWithin(other hunk) bool {
	covers := other.line <= h.line && h.end() <= other.end()
	if strings.TrimSpace(strings.Join(h.new, "")) == "" {
		return covers && slices.Equal(h.new, other.new)
	}
	return covers && find(other.new, h.new, 0) >= 0
}

// clashesWith is also true of an insertion next to another hunk, since their order is not known.
func (h hunk) clashesWith(other hunk) bool {
	if len(h.old) == 0 || len(other.old) == 0 {
		return h.line <= other.end() && other.line <= h.end()
	}
	return h.line < other.end() && other.line < h.end()
}

// growth counts how much more often each line occurs after a change.
func growth(before, after string) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(before) {
		counts[line]--
	}
	for line := range strings.Lines(after) {
		counts[line]++
	}
	return counts
}

// seemsMade reports whether the disk has gained and lost the lines of a hunk, though
// at another place: among repeated lines, two comparisons can put one change differently.
func (h hunk) seemsMade(base []string, wanted, found map[string]int) bool {
	changed := slices.DeleteFunc(slices.Concat(h.old, h.new), func(line string) bool { return wanted[line] == 0 })
	if telling := tellingLines(changed); len(telling) > 0 {
		changed = telling
	}
	// A line that only this hunk brings must not be on disk already.
	if slices.ContainsFunc(tellingLines(h.new), func(line string) bool {
		return found[line] > 0 && found[line] >= wanted[line] && !slices.Contains(base, line)
	}) {
		return true
	}
	isLacking := func(line string) bool {
		return wanted[line] > 0 && found[line] < wanted[line] || wanted[line] < 0 && found[line] > wanted[line]
	}
	return len(changed) > 0 && !slices.ContainsFunc(changed, isLacking)
}

// tellingLines leaves out blank lines and brackets.
func tellingLines(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		return !strings.ContainsFunc(line, func(char rune) bool { return unicode.IsLetter(char) || unicode.IsDigit(char) })
	})
}

// repeatsLines reports whether a change adds, at some place, only lines that were there
// before. That is how edits look that are made a second time.
func repeatsLines(before, after string) bool {
	had := growth("", before)
	return slices.ContainsFunc(hunksBetween(before, after), func(added hunk) bool {
		telling := tellingLines(added.new)
		return len(telling) > 0 && !slices.ContainsFunc(telling, func(line string) bool { return had[line] == 0 })
	})
}
