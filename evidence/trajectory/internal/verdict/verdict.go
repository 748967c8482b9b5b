// Package verdict judges a check by its exit status and its output together.
// Nearly half of all failing checks exit with 0, because they were piped.
package verdict

import (
	"slices"
	"strings"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/trajectory/internal/shell"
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
}

// reading is what an output shows.
type reading struct {
	failed, passed, vacuous, troubled bool
	gap                               bool // part of it is missing
	lines, spoken                     int  // all lines; those that the check itself printed
	telling, last                     []string
}

// Judge gives the outcome of the checks in line from the call's result.
func Judge(line shell.Line, result *history.Event) Verdict {
	if result.Status == history.CutOff {
		return Verdict{Outcome: schemas.OutcomeNoResult, Note: "cut off before it ended"}
	}
	seen := read(result.Printed(), line.Echoes)
	trusted := !slices.ContainsFunc(line.Checks, func(check shell.Check) bool { return !check.Decides })
	switch {
	case seen.failed && result.Status == history.Succeeded:
		return Verdict{schemas.OutcomeFailed, seen.telling, "the command exited with 0, but its output shows a failure"}
	case seen.failed, result.Status == history.Failed && line.Blames && seen.troubled:
		return Verdict{Outcome: schemas.OutcomeFailed, Lines: seen.telling}
	case result.Status == history.Failed && line.Blames:
		return Verdict{Outcome: schemas.OutcomeFailed, Lines: seen.last}
	case seen.vacuous && !seen.passed:
		return Verdict{Outcome: schemas.OutcomeUnknown, Note: "no test ran"}
	case result.Status == history.Succeeded && trusted:
		return Verdict{Outcome: schemas.OutcomePassed}
	case result.Output != nil && seen.provesPass(line.Checks, result.Status):
		return Verdict{Outcome: schemas.OutcomePassed}
	}
	return Verdict{schemas.OutcomeUnknown, seen.telling, "its exit status was hidden and the output does not settle it"}
}

func read(output string, echoes []string) reading {
	var seen reading
	for raw := range strings.Lines(output) {
		seen.lines++
		line := bare(excerpt.Clip(raw, 4*lineLength))
		seen.gap = seen.gap || line == excerpt.Mark
		if isBanner(line) || slices.Contains(echoes, line+"\n") {
			continue
		}
		seen.spoken++
		seen.last = append(seen.last[max(len(seen.last)-2, 0):], excerpt.Clip(line, lineLength))
		switch {
		case matches(failures, line):
			if !seen.failed && len(seen.telling) == maxLines {
				seen.telling = seen.telling[:maxLines-1]
			}
			seen.failed = true
			seen.keep(line)
		case matches(symptoms, line):
			seen.troubled = true
			seen.keep(line)
		case matches(vacuous, line):
			seen.vacuous = true
		case !seen.passed && !seen.failed:
			seen.passed = matches(passes, line) && (!seen.vacuous || line != "OK")
		}
	}
	return seen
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
		case !r.passed || view.Hidden && len(checks) > 1:
			return false
		}
	}
	return true
}
