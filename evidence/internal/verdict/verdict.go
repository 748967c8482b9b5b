// Package verdict judges a check by its exit status and its output together.
// Nearly half of all failing checks exit with 0, because they were piped.
package verdict

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/shell"
	"mcp-recover/schemas"
)

const (
	maxLines   = 6
	lineLength = 220
)

// Verdict is a check's outcome, with the lines or the reason behind it.
type Verdict struct {
	Outcome schemas.Outcome
	Lines   []string
	Note    string
	// Suspects are the indexes in Line.Checks of the checks that may be behind an
	// outcome other than a pass. Nil means all of them.
	Suspects []int
}

// Run is how a command line ended.
type Run struct {
	Status   history.Status
	Exit     int
	Output   string
	NoOutput bool          // the output was not recorded, so its silence proves nothing
	Took     time.Duration // from the call to its result, or 0 if unknown
}

// reading is what an output shows. Each number is the last line that showed that thing, or 0.
type reading struct {
	failure, likelyFailure, symptom int
	testPass, otherPass, vacuous    int
	spoken                          int // the last line that the check itself printed
	lines                           int
	gap                             bool // part of it is missing
	telling, last                   []string
}

const (
	exitNotRunnable = 126
	exitNotFound    = 127
)

// Judge gives the outcome of the checks in line from the call's result.
func Judge(line shell.Line, result Run) Verdict {
	if result.Status == history.CutOff {
		return Verdict{Outcome: schemas.OutcomeNoResult, Note: "cut off before it ended"}
	}
	output := result.Output
	seen, status := read(output, line.Echoes), echoedStatus(line.StatusLabels, output, result.Status)
	trusted := status == history.Succeeded && !slices.ContainsFunc(line.Checks, func(check shell.Check) bool { return !check.Decides })
	failed := seen.failure > 0 || seen.likelyFailure > 0 && (!trusted || seen.likelyFailure > seen.testPass)
	switch blamed := status == history.Failed && line.Blames; {
	case failed && status == history.Succeeded:
		return Verdict{Outcome: schemas.OutcomeFailed, Lines: seen.telling, Note: "the command exited with 0, but its output shows a failure"}
	case !failed && blamed && (result.Exit == exitNotFound || result.Exit == exitNotRunnable):
		return Verdict{Outcome: schemas.OutcomeUnknown, Lines: seen.last, Note: "the program could not be started"}
	case failed, blamed && seen.symptom > 0:
		return Verdict{Outcome: schemas.OutcomeFailed, Lines: seen.telling}
	case blamed:
		return Verdict{Outcome: schemas.OutcomeFailed, Lines: seen.last}
	case seen.vacuous > 0 && seen.testPass == 0:
		return Verdict{Outcome: schemas.OutcomeUnknown, Note: "no test ran"}
	case trusted, !result.NoOutput && seen.provesPass(line.Checks, status):
		return Verdict{Outcome: schemas.OutcomePassed}
	}
	return Verdict{Outcome: schemas.OutcomeUnknown, Lines: seen.telling, Note: "its exit status was hidden and the output does not settle it"}
}

// echoedStatus prefers the exit statuses that the line printed to its own.
func echoedStatus(labels []string, output string, status history.Status) history.Status {
	for _, label := range labels {
		echoed := history.Ended
		for line := range strings.Lines(output) {
			digits, labelled := strings.CutPrefix(strings.TrimRight(line, "\r\n"), label)
			if code, err := strconv.Atoi(digits); labelled && err == nil && code != 0 {
				return history.Failed
			} else if labelled && err == nil {
				echoed = status
			}
		}
		status = echoed
	}
	return status
}

func read(output string, echoes []string) reading {
	var seen reading
	for raw := range strings.Lines(output) {
		seen.lines++
		line := bare(excerpt.Clip(raw, 4*lineLength))
		seen.gap = seen.gap || line == excerpt.Mark
		if !isBanner(line) && !slices.Contains(echoes, line+"\n") {
			seen.spoken = seen.lines
			seen.last = append(seen.last[max(len(seen.last)-2, 0):], excerpt.Clip(line, lineLength))
			seen.classify(line)
		}
	}
	return seen
}

func (r *reading) classify(line string) {
	switch {
	case matches(failures, line):
		if r.failure == 0 && len(r.telling) == maxLines {
			r.telling = r.telling[:maxLines-1]
		}
		r.failure = r.lines
		r.keep(line)
	case matches(likelyFailures, line):
		r.likelyFailure = r.lines
		r.keep(line)
	case matches(symptoms, line):
		r.symptom = r.lines
		r.keep(line)
	case r.failure > 0:
	case matches(vacuous, line):
		r.vacuous = r.lines
	case matches(testPasses, line) && (r.vacuous == 0 || line != "OK" && line != "PASS"):
		r.testPass = r.lines
	case matches(otherPasses, line):
		r.otherPass = r.lines
	}
}

func (r *reading) keep(line string) {
	if line = excerpt.Clip(line, lineLength); len(r.telling) < maxLines && line != "FAIL" && !slices.Contains(r.telling, line) {
		r.telling = append(r.telling, strings.Clone(line))
	}
}

// isBanner recognises what clients and task runners print around a check.
func isBanner(line string) bool {
	return line == "" || slices.ContainsFunc([]string{"$ ", "> ", "Exit code ", "(Bash completed", "(no output)", "(empty)", "Finished in ", "Done in ", "go: downloading "},
		func(opening string) bool {
			return strings.HasPrefix(line, opening) && !strings.HasSuffix(line, "FAILED")
		})
}

// provesPass decides when the exit status cannot.
func (r *reading) provesPass(checks []shell.Check, status history.Status) bool {
	silent := r.spoken == 0 && status != history.Failed
	for _, check := range checks {
		view := check.View
		switch {
		case check.Decides && status == history.Succeeded:
		case r.gap, view.OnlyGood, view.HeadLines > 0 && r.lines >= view.HeadLines:
			return false
		case silent && check.Kind != shell.Test && !view.Filtered && !view.Hidden && status != history.Ended:
		case !r.showsPass(check.Kind) || view.Hidden && len(checks) > 1:
			return false
		}
	}
	return true
}

// showsPass accepts a test's pass for a lint or a build only near the end, since those are often silent.
func (r *reading) showsPass(kind shell.Kind) bool {
	if kind == shell.Test {
		return r.testPass > r.symptom
	}
	return r.otherPass > r.symptom || r.testPass > r.symptom && r.spoken-r.testPass <= 3
}
