package verdict

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/internal/text"
)

const (
	maxLines   = 6
	lineLength = 220
)

// rank orders the lines of an output by how much a successor needs them.
type rank int

const (
	names     rank = iota // a failing test, a compiler's error, or why the run ended
	assertion             // what was expected and what was found
	summary               // how many failed
	detail                // any other sign of trouble
	closing               // a task runner's word that something failed

	ranks
)

// shares is how many lines each rank is sure of. What is left over goes to the ranks in order.
var shares = [ranks]int{names: 3, assertion: 2, summary: 1}

// quote is a line of output and its place.
type quote struct {
	text   string
	number int
}

// quotes picks the few lines that say most about a failure.
type quotes struct {
	kept   [ranks][]quote
	ending [3]string // the last lines
	count  int
	// sinceResult is the number of the last line that gave one test's result.
	sinceResult int
	afterFail   bool // that result was a failure
}

var assertionWords = []string{"xpected", "want", "got ", "got:", "ssert", "should", "Received", "ctual", "left:", "right:", "panicked"}

func (q *quotes) offer(text string, m mark) {
	q.count++
	q.ending = [...]string{q.ending[1], q.ending[2], text}
	switch m.meaning {
	case failure, stopped, notStarted:
		q.keep(names, text)
		q.sinceResult = q.count
		q.afterFail = true
	case closingFailed:
		if m.subject == anyCheck {
			q.keep(closing, text)
		} else if text != "FAIL" {
			q.keep(summary, text)
		}
	case symptom:
		q.keepSymptom(text)
	case onePassed, oneSkipped:
		q.forgetLogs()
	default:
	}
}

func (q *quotes) keepSymptom(text string) {
	before := q.ending[1]
	switch {
	case strings.HasPrefix(text, "Traceback"):
	case strings.HasPrefix(text, "--> "): // the place of the message on the line before
		if !strings.HasPrefix(before, "warning") {
			q.keep(names, before)
			q.keep(assertion, text)
		}
	case containsAny(text, assertionWords):
		q.keep(assertion, text)
	default:
		q.keep(detail, text)
	}
}

func (q *quotes) keep(r rank, text string) {
	if text != "" && len(q.kept[r]) < maxLines && !slices.ContainsFunc(q.kept[r], func(kept quote) bool { return kept.text == text }) {
		q.kept[r] = append(q.kept[r], quote{text, q.count})
	}
}

// forgetLogs drops what a test logged before its pass, as under go test -v.
// Lines between a failure and a pass may be either's, and stay.
func (q *quotes) forgetLogs() {
	if !q.afterFail {
		for _, r := range [...]rank{assertion, detail} {
			q.kept[r] = slices.DeleteFunc(q.kept[r], func(kept quote) bool { return kept.number > q.sinceResult })
		}
	}
	q.sinceResult = q.count
	q.afterFail = false
}

// best returns at most maxLines lines, in the order of the output.
func (q *quotes) best() []string {
	var sure, spare []quote
	for r, kept := range q.kept {
		count := min(shares[r], len(kept))
		sure = append(sure, kept[:count]...)
		if rank(r) != closing || len(sure)+len(spare) < 2 {
			spare = append(spare, kept[count:]...)
		}
	}
	picked := slices.Concat(sure, spare)
	picked = picked[:min(len(picked), maxLines)]
	slices.SortStableFunc(picked, func(a, b quote) int { return cmp.Compare(a.number, b.number) })
	var lines []string
	for _, line := range picked {
		lines = append(lines, clip(line.text))
	}
	return lines
}

// bestOrLast falls back on the end of an output that has no telling line.
func (q *quotes) bestOrLast() []string {
	if slices.ContainsFunc(q.kept[:closing], func(kept []quote) bool { return len(kept) > 0 }) {
		return q.best()
	}
	var last []string
	for _, text := range q.ending {
		if text != "" {
			last = append(last, clip(text))
		}
	}
	return last
}

// clip copies, so that a verdict does not hold on to the whole output.
func clip(content string) string { return strings.Clone(text.Clip(content, lineLength)) }
