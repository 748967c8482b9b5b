package restore

import (
	"slices"
	"strings"
	"time"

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
	wanted := splicesBetween(base, thread)
	var lacking, unexplained []splice
	for _, ours := range wanted {
		if !slices.ContainsFunc(theirs, ours.isWithin) {
			lacking = append(lacking, ours)
		}
	}
	for _, other := range theirs {
		if !slices.ContainsFunc(wanted, func(ours splice) bool { return ours.isWithin(other) }) {
			unexplained = append(unexplained, other)
		}
	}
	for _, ours := range lacking {
		place := strings.Join(lines[max(ours.start-1, 0):min(ours.end+1, len(lines))], "")
		isAmbiguous := strings.Count(disk, place) > strings.Count(base, place)
		if isAmbiguous || slices.ContainsFunc(theirs, ours.clashesWith) || slices.ContainsFunc(unexplained, ours.mayHaveSlidTo) {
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

// mayHaveSlidTo reports whether another splice may be this one, found at another place among repeated lines.
func (s splice) mayHaveSlidTo(other splice) bool {
	const near = 3
	size := s.end - s.start
	if len(s.lines) == 0 {
		return len(other.lines) == 0 && other.end-other.start == size && max(s.start-other.end, other.start-s.end) <= near
	}
	if size > 0 || len(other.lines) < len(s.lines) {
		return false
	}
	return !slices.ContainsFunc(s.lines, func(line string) bool { return !slices.Contains(other.lines, line) })
}
