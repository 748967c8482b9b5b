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

// splice puts lines in place of those of the base from start up to end.
type splice struct {
	start, end int
	lines      []string
}

func splicesBetween(base, changed string) []splice {
	var splices []splice
	at, isOpen := 0, false
	for _, part := range diff.DoWithTimeout(base, changed, DiffTime) {
		lines := linesOf(part.Text)
		isEqual, isAdded := part.Type == 0, part.Type > 0
		if !isEqual && !isOpen {
			splices = append(splices, splice{start: at, end: at})
		}
		isOpen = !isEqual
		if !isAdded {
			at += len(lines)
		}
		if isOpen {
			last := &splices[len(splices)-1]
			last.end = at
			if isAdded {
				last.lines = append(last.lines, lines...)
			}
		}
	}
	return splices
}

// merge adds the thread's changes of base to the changes that are on disk. It reports false if they clash.
func merge(base, disk, thread string) (string, bool) {
	lines := linesOf(base)
	theirs := splicesBetween(base, disk)
	made := splicesBetween(base, thread)
	lacking := slices.DeleteFunc(slices.Clone(made), func(ours splice) bool { return slices.ContainsFunc(theirs, ours.isWithin) })
	wanted, found := growth(base, thread), growth(base, disk)
	for _, ours := range lacking {
		place := strings.Join(lines[max(ours.start-1, 0):min(ours.end+1, len(lines))], "")
		isAmbiguous := strings.Count(disk, place) > strings.Count(base, place)
		// With other edits in place, there is no telling whether blank lines and brackets are.
		isAmbiguous = isAmbiguous || len(lacking) < len(made) && len(tellingLines(slices.Concat(lines[ours.start:ours.end], ours.lines))) == 0
		if isAmbiguous || slices.ContainsFunc(theirs, ours.clashesWith) || ours.seemsMade(lines, wanted, found) {
			return "", false
		}
	}
	all := slices.Concat(theirs, lacking)
	slices.SortFunc(all, func(a, b splice) int { return a.start - b.start })
	var result []string
	done := 0
	for _, next := range all {
		result = append(append(result, lines[done:next.start]...), next.lines...)
		done = next.end
	}
	return strings.Join(append(result, lines[done:]...), ""), true
}

// isWithin reports whether another splice does all that this one does.
func (s splice) isWithin(other splice) bool {
	covers := other.start <= s.start && s.end <= other.end
	if strings.TrimSpace(strings.Join(s.lines, "")) == "" {
		return covers && slices.Equal(s.lines, other.lines)
	}
	return covers && find(other.lines, s.lines, 0, same) >= 0
}

// clashesWith is also true of an insertion next to another splice, since their order is not known.
func (s splice) clashesWith(other splice) bool {
	if s.start == s.end || other.start == other.end {
		return s.start <= other.end && other.start <= s.end
	}
	return s.start < other.end && other.start < s.end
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

// seemsMade reports whether the disk has gained and lost the lines of a splice, though
// at another place: among repeated lines, two comparisons can put one change differently.
func (s splice) seemsMade(base []string, wanted, found map[string]int) bool {
	changed := slices.DeleteFunc(slices.Concat(base[s.start:s.end], s.lines), func(line string) bool { return wanted[line] == 0 })
	if telling := tellingLines(changed); len(telling) > 0 {
		changed = telling
	}
	// A line that only this splice brings must not be on disk already.
	if slices.ContainsFunc(tellingLines(s.lines), func(line string) bool {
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
	return slices.ContainsFunc(splicesBetween(before, after), func(added splice) bool {
		telling := tellingLines(added.lines)
		return len(telling) > 0 && !slices.ContainsFunc(telling, func(line string) bool { return had[line] == 0 })
	})
}
