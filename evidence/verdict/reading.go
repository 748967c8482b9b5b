package verdict

import (
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/shell"
	"mcp-recover/internal/text"
)

const (
	// maxLineRead is how many bytes of each line are looked at.
	maxLineRead = 1000
	// maxLabels is how many labels are taken off a line.
	maxLabels = 3
)

// reading is what an output shows.
type reading struct {
	last         [meanings]int // the number of the last line with each meaning, or 0
	testPasses   int           // how many lines say that a suite passed
	codePasses   int           // and how many, that a lint or a build did
	failed       []mark        // the different marks of the lines that show a failure
	wholeFailure bool          // some closingFailed was more than a lone count, which a test may have logged
	wholePass    int           // the last line with a pass that is more than a lone count
	ran          int           // the total on the last summary line
	lines        int
	unexplained  int  // lines that have no mark
	printed      bool // it is not empty
	gap          bool // part of the output is missing

	echoed   map[string]int   // how often each of the line's own echoes appeared
	statuses map[string][]int // the exit statuses that were printed after each label
	quotes   quotes
}

func read(line shell.Line, output string) *reading {
	r := &reading{echoed: map[string]int{}, statuses: map[string][]int{}}
	for _, echo := range line.Echoes {
		for text := range strings.Lines(echo) {
			r.echoed[strings.TrimSpace(text)] = 0
		}
	}
	for _, label := range line.StatusLabels {
		r.statuses[label] = nil
	}
	anyName := slices.ContainsFunc(line.Checks, func(check shell.Check) bool { return check.Indirect })
	for raw := range strings.Lines(output) {
		r.lines++
		text := visible(raw)
		if text == "" || r.isEcho(text) || opensWith(text, silences) {
			continue
		}
		r.printed = true
		r.gap = r.gap || isGap(text)
		r.readLine(text, anyName)
	}
	return r
}

// gaps are how clients say that they left out part of an output.
var gaps = patterns{text.Ellipsis, "*# lines truncated*", "*# characters truncated*", "*# tokens truncated*", "*utput truncated*"}

func isGap(content string) bool {
	mayBe := content == text.Ellipsis || strings.Contains(content, "truncated")
	return mayBe && slices.ContainsFunc(gaps, func(p pattern) bool { return p.matches(content) })
}

// isEcho notes a line that the command line printed by itself.
func (r *reading) isEcho(text string) bool {
	if _, ok := r.echoed[text]; ok {
		r.echoed[text]++
		return true
	}
	if len(r.statuses) == 0 {
		return false
	}
	label := strings.TrimRight(text, "0123456789")
	if _, ok := r.statuses[label]; !ok {
		label = strings.TrimSuffix(label, "-")
	}
	code, err := strconv.Atoi(text[len(label):])
	if _, ok := r.statuses[label]; !ok || err != nil {
		return false
	}
	r.statuses[label] = append(r.statuses[label], code)
	return true
}

func (r *reading) readLine(text string, anyName bool) {
	labelled := text
	for range maxLabels {
		rest, found := cutLabel(text, anyName)
		if !found {
			break
		}
		text = rest
	}
	if text == "" || isBanner(text) {
		return
	}
	m, lone := r.classify(text)
	if m.meaning == nothing && text != labelled {
		m = markOf(labelled)
		if m.meaning != nothing {
			text = labelled // the label was part of the message
		} else if strings.HasPrefix(labelled, "[ERROR]") {
			m.meaning = symptom
		}
	}
	r.note(m, lone)
	r.quotes.offer(text, m)
}

// classify also reports whether the line is a lone count.
func (r *reading) classify(text string) (m mark, lone bool) {
	if t, ok := tallyOf(text); ok {
		m = t.mark(r.ran)
		r.ran = t.counts[total]
		if m.meaning != nothing {
			return m, !t.isWhole()
		}
	}
	if m, ok := gradleTestTask(text); ok {
		return m, false
	}
	m = markOf(text)
	closesEmptyRun := (text == "OK" || text == "PASS") && r.last[noTests] > 0 && r.lines-r.last[noTests] <= 2
	switch {
	case closesEmptyRun:
		m.meaning = noTests
	case m.meaning == symptom && strings.HasPrefix(text, "not ok ") && !strings.Contains(text, "#"):
		m = mark{meaning: failure, subject: tests} // TAP, unless the test is marked # TODO
	}
	return m, false
}

func (r *reading) note(m mark, lone bool) {
	switch m.meaning {
	case nothing:
		r.unexplained++
	case failure, closingFailed:
		r.wholeFailure = r.wholeFailure || m.meaning == closingFailed && !lone
		if !slices.Contains(r.failed, m) {
			r.failed = append(r.failed, m)
		}
	case passed, closingPassed, builtAll:
		if !lone {
			r.wholePass = r.lines
		}
		if m.subject == tests {
			r.testPasses++
		} else {
			r.codePasses++
		}
	default:
	}
	r.last[m.meaning] = r.lines
}

func (r *reading) has(m meaning) bool { return r.last[m] > 0 }

// lastPass is the last line that reports a pass of more than one test or file.
func (r *reading) lastPass() int { return max(r.last[passed], r.last[closingPassed], r.last[builtAll]) }

// brokeOff reports whether the last runner that began did not get to its end.
func (r *reading) brokeOff() bool {
	return r.last[began] > max(r.lastPass(), r.last[progressed], r.last[noTests]) && !r.has(stopped)
}

// ranNoTests reports whether the output says that one of this many test runs was empty or all skipped.
func (r *reading) ranNoTests(runs int) bool {
	if r.has(onePassed) {
		return false
	}
	return r.has(oneSkipped) || r.has(noTests) && r.testPasses < runs
}

// namesFailure reports whether a test or the code is shown to be at fault, beyond a runner's closing words.
func (r *reading) namesFailure() bool {
	return slices.ContainsFunc(r.failed, func(m mark) bool { return m.subject != anyCheck })
}
