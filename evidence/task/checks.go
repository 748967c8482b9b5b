package task

import (
	"slices"
	"strings"

	"mcp-recover/evidence/shell"
	"mcp-recover/evidence/timeline"
	"mcp-recover/evidence/verdict"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

// Check is one run with what is known of it now.
type Check struct {
	verdict.Verdict
	Run     *timeline.Run
	Command string // as it would be run from the launch folder
	// Open is true if it did not pass and no later run that covers it has.
	Open  bool
	Stale Staleness
}

// At returns when the run started.
func (c *Check) At() timeline.Moment { return c.Run.Call.At }

// Is reports whether the run held a check of this kind.
func (c *Check) Is(kind shell.Kind) bool {
	return slices.ContainsFunc(c.Run.Checks, func(part shell.Check) bool { return part.Kind == kind })
}

// SharesKindWith reports whether both runs held a test, both a linter or both a build.
func (c *Check) SharesKindWith(other *Check) bool {
	return slices.ContainsFunc(other.Run.Checks, func(part shell.Check) bool { return c.Is(part.Kind) })
}

// Passed reports whether the run is known to have passed.
func (c *Check) Passed() bool { return c.Outcome == schemas.OutcomePassed }

// Failed reports whether the run is known to have failed.
func (c *Check) Failed() bool { return c.Outcome == schemas.OutcomeFailed }

// Checks is the last run of each check, oldest first. Where that run showed
// nothing, the failure before it is listed too.
type Checks []*Check

// checksOf judges the runs that can matter, and no others.
func checksOf(t *timeline.Timeline, changes Changes) Checks {
	var list Checks
	var passed []shell.Check
	listed := map[string]bool{}  // the checks that have a later run in the list
	decided := map[string]bool{} // those that have since passed or failed
	for _, run := range slices.Backward(t.Runs) {
		if allIn(decided, run.Checks) {
			continue
		}
		check := judge(run, t.Launch)
		isLastRun := !allIn(listed, run.Checks) && !isBaseline(run, t)
		isLastFailure := check.Failed() && !allIn(decided, check.suspects())
		if isLastRun || isLastFailure {
			check.Open = !check.Passed() && !allCovered(check.suspects(), passed)
			check.Stale = changes.since(run, t)
			list = append(list, check)
			mark(listed, run.Checks)
		}
		passed = append(passed, check.cleared()...)
		mark(decided, check.cleared())
		if check.Failed() {
			mark(decided, check.suspects())
		}
	}
	slices.Reverse(list)
	return list
}

// isBaseline recognises a run on other code of a check that has also run on the work.
func isBaseline(run *timeline.Run, t *timeline.Timeline) bool {
	return run.OtherCode == timeline.AllOnOtherCode && slices.ContainsFunc(t.Runs, func(other *timeline.Run) bool {
		return other.OtherCode == timeline.NoneOnOtherCode && allCovered(run.Checks, other.Checks)
	})
}

func judge(run *timeline.Run, launch string) *Check {
	check := &Check{Verdict: run.Verdict(), Run: run, Command: commandOf(run, launch)}
	switch {
	case run.OtherCode == timeline.AllOnOtherCode:
		check.Verdict = verdict.Verdict{Outcome: schemas.OutcomeUnknown}
	case run.OtherCode == timeline.SomeOnOtherCode && !check.Passed():
		check.Verdict = verdict.Verdict{Outcome: schemas.OutcomeUnknown, Lines: check.Lines}
	}
	return check
}

// suspects returns the parts of the line that may not have passed.
func (c *Check) suspects() []shell.Check {
	if c.Suspects == nil {
		return c.Run.Checks
	}
	var parts []shell.Check
	for _, index := range c.Suspects {
		parts = append(parts, c.Run.Checks[index])
	}
	return parts
}

// cleared returns the parts that are known to have passed, as lint has in a failed `lint && test`.
func (c *Check) cleared() []shell.Check {
	if c.Passed() {
		return c.Run.Checks
	}
	if !c.Failed() || len(c.Suspects) == 0 {
		return nil
	}
	before := c.Run.Checks[:slices.Min(c.Suspects)]
	return slices.DeleteFunc(slices.Clone(before), func(part shell.Check) bool { return !part.Decides })
}

func keyOf(part shell.Check) string { return part.Dir + "\x00" + part.Key }

func mark(set map[string]bool, parts []shell.Check) {
	for _, part := range parts {
		set[keyOf(part)] = true
	}
}

func allIn(set map[string]bool, parts []shell.Check) bool {
	return !slices.ContainsFunc(parts, func(part shell.Check) bool { return !set[keyOf(part)] })
}

func allCovered(parts, by []shell.Check) bool {
	return !slices.ContainsFunc(parts, func(part shell.Check) bool {
		return !slices.ContainsFunc(by, func(wider shell.Check) bool { return wider.Covers(part) })
	})
}

// commandOf joins a line's checks, each after a change to its folder where that differs from the one before.
func commandOf(run *timeline.Run, launch string) string {
	var texts []string
	current := launch
	for _, part := range run.Checks {
		text := part.Text
		if part.Dir != current && part.Dir != shell.UnknownDir && part.Dir != "" {
			folder, isBelow := files.Under(current, part.Dir)
			if !isBelow {
				folder = part.Dir
			}
			if folder != "." {
				text = shell.InFolder(folder, text, run.Call.Line.Dialect)
			}
			current = part.Dir
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, " && ")
}

// Last returns the latest check, or nil.
func (l Checks) Last() *Check {
	if len(l) == 0 {
		return nil
	}
	return l[len(l)-1]
}

// After returns the checks that started after a moment.
func (l Checks) After(moment timeline.Moment) Checks {
	return l.Where(func(check *Check) bool { return check.At().After(moment) })
}

// Where returns the checks for which keep is true.
func (l Checks) Where(keep func(*Check) bool) Checks {
	return slices.DeleteFunc(slices.Clone(l), func(check *Check) bool { return !keep(check) })
}

// Failures returns the failures that still stand.
func (l Checks) Failures() Checks {
	return l.Where(func(check *Check) bool { return check.Open && check.Failed() })
}

// Standing leaves out the checks that did not pass and that a wider run has since covered.
func (l Checks) Standing() Checks {
	return l.Where(func(check *Check) bool { return check.Passed() || check.Open })
}
