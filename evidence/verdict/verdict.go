// Package verdict judges a check by its exit status and its output together.
// Nearly half of all failing checks exit with 0, because they were piped.
//
// A pass needs proof. Where the evidence is missing or disagrees, the outcome is unknown.
package verdict

import (
	"slices"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/schemas"
)

// Verdict is a check's outcome, with the lines or the reason behind it.
type Verdict struct {
	Outcome schemas.Outcome
	Lines   []string
	Reason  Reason
	// Suspects are the indexes in Line.Checks of the checks that may be behind an
	// outcome other than a pass. Nil means all of them. A check that is no
	// suspect need not have passed: after a failure it may never have run.
	Suspects []int
}

// Run is how a command line ended.
type Run struct {
	Status   history.Status
	Exit     int
	Output   string
	NoOutput bool          // the output was not recorded, so its silence proves nothing
	Partial  bool          // only part of it was
	Took     time.Duration // from the call to its result, or 0 if unknown
}

// Reason explains an outcome that the output does not show by itself.
type Reason int

// The reasons.
const (
	NoReason Reason = iota
	CutOff
	ExitedZero // although its output shows a failure
	Disagrees  // its output shows both a failure and a pass
	NotStarted
	Stopped
	TimedOut
	NoTests
	NothingRan
	NoSummary
	Unsettled // its exit status was hidden, and its output shows too little
)

// judgement holds the evidence on one run.
type judgement struct {
	checks  []shell.Check
	result  Run
	seen    *reading
	endings []ending
}

// Judge gives the outcome of the checks in line from the call's result.
func Judge(line shell.Line, result Run) Verdict {
	if result.Status == history.CutOff || result.Status == history.Refused {
		return Verdict{Outcome: schemas.OutcomeNoResult, Reason: CutOff}
	}
	if result.Status == history.Ended && result.Exit != 0 {
		result.Status = history.Failed
	}
	j := judgement{checks: line.Checks, result: result, seen: read(&line, result.Output)}
	j.endings = endings(&line, result, j.seen)
	verdict := j.verdict()
	if len(verdict.Suspects) == len(line.Checks) {
		verdict.Suspects = nil
	}
	return verdict
}

func (j *judgement) verdict() Verdict {
	if verdict, shown := j.failureInOutput(); shown {
		return verdict
	}
	if j.result.Status == history.Background {
		return Verdict{Outcome: schemas.OutcomeNoResult}
	}
	if failed := j.where(j.exitedBadly); len(failed) > 0 {
		return j.failureByExit(failed)
	}
	return j.passOrDoubt()
}

// failureInOutput weighs the lines that show a failure, and reports whether they settle the outcome.
func (j *judgement) failureInOutput() (verdict Verdict, shown bool) {
	seen := j.seen
	if len(seen.failed) == 0 {
		return Verdict{}, false
	}
	if seen.has(notStarted) && !seen.namesFailure() {
		return Verdict{Outcome: schemas.OutcomeUnknown, Lines: seen.quotes.best(), Reason: NotStarted}, true
	}
	switch j.weighFailure() {
	case schemas.OutcomePassed:
		return Verdict{}, false
	case schemas.OutcomeUnknown:
		return Verdict{Outcome: schemas.OutcomeUnknown, Lines: seen.quotes.best(), Reason: Disagrees}, true
	default:
	}
	verdict = Verdict{Outcome: schemas.OutcomeFailed, Lines: seen.quotes.bestOrLast(), Suspects: j.blamed()}
	if j.result.Status == history.Succeeded {
		verdict.Reason = ExitedZero
	}
	return verdict, true
}

// weighFailure tells a real failure from a line that a passing test logged.
func (j *judgement) weighFailure() schemas.Outcome {
	seen := j.seen
	exitedZero := len(j.where(j.isOpen)) == 0
	direct := !slices.ContainsFunc(j.checks, func(check shell.Check) bool { return check.Indirect })
	lastFailure := max(seen.last[failure], seen.last[closingFailed])
	endsInPass := seen.last[closingPassed] > lastFailure
	switch {
	case !exitedZero:
		// A runner's own closing pass outweighs what was logged before it, even through a pipe.
		closesRun := len(j.checks) == 1 && !sumsUpEachProject(j.checks[0])
		outweighed := endsInPass && closesRun && !seen.wholeFailure && j.result.Status != history.Failed
		if outweighed && direct {
			return schemas.OutcomePassed
		}
		if outweighed && !seen.has(failure) {
			return schemas.OutcomeUnknown
		}
	case !seen.has(closingFailed):
		if seen.lastPass() > seen.last[failure] || direct && seen.testPasses > 0 { // stderr may be recorded last
			return schemas.OutcomePassed
		}
		if seen.testPasses > 0 {
			return schemas.OutcomeUnknown
		}
	case endsInPass && direct, !seen.wholeFailure && seen.wholePass > lastFailure:
		return schemas.OutcomePassed
	case endsInPass:
		return schemas.OutcomeUnknown // a task may have gone on after one of its suites failed
	}
	return schemas.OutcomeFailed
}

// sumsUpEachProject finds the runners whose closing pass speaks for one project of several.
func sumsUpEachProject(check shell.Check) bool {
	return check.Toolchain == shell.DotNet || check.Toolchain == shell.Rust || check.Toolchain == shell.JVM
}

// isOpen reports whether a check's exit status is not known to be 0.
func (j *judgement) isOpen(i int) bool { return j.endings[i].status != history.Succeeded }

// exitedBadly reports whether a check's exit status is known not to be 0.
func (j *judgement) exitedBadly(i int) bool {
	check := j.checks[i]
	// In `setup && check`, the failure is the check's if it got as far as running tests.
	failedLast := j.result.Status == history.Failed && check.Decides && check.Last && check.Signals.Status == nil
	return j.endings[i].status == history.Failed || failedLast && j.seen.testPasses > 0
}

func (j *judgement) failureByExit(suspects []int) Verdict {
	verdict := Verdict{Outcome: schemas.OutcomeFailed, Lines: j.seen.quotes.bestOrLast(), Suspects: suspects}
	switch end := j.endings[suspects[0]]; {
	case end.couldNotStart(), j.seen.has(notStarted) && j.seen.testPasses == 0:
		verdict.Outcome = schemas.OutcomeUnknown
		verdict.Reason = NotStarted
	case end.wasStopped():
		verdict.Outcome = schemas.OutcomeNoResult
		verdict.Reason = Stopped
	case j.seen.has(noTests) && j.seen.testPasses == 0 && !j.seen.has(symptom):
		verdict.Reason = NoTests
	}
	return verdict
}

// needs counts the checks that a line of output has to vouch for.
type needs struct {
	testRuns  int // all test checks
	summaries int // those that always sum up
	openTests int // those whose exit status is hidden
	openCode  int // the lints and builds whose exit status is hidden
}

// passOrDoubt judges a run of which nothing shows a failure.
func (j *judgement) passOrDoubt() Verdict {
	isTest := func(i int) bool { return j.checks[i].Kind == shell.Test }
	n := needs{
		testRuns:  len(j.where(isTest)),
		summaries: len(j.where(func(i int) bool { return j.checks[i].Proof == shell.Summary })),
		openTests: len(j.where(func(i int) bool { return j.isOpen(i) && isTest(i) })),
		openCode:  len(j.where(func(i int) bool { return j.isOpen(i) && !isTest(i) })),
	}
	verdict := Verdict{Outcome: schemas.OutcomePassed}
	for i := range j.checks {
		if doubt := j.doubt(i, n); doubt != NoReason {
			if verdict.Suspects == nil {
				verdict = Verdict{Outcome: schemas.OutcomeUnknown, Lines: j.seen.quotes.best(), Reason: doubt}
			}
			verdict.Suspects = append(verdict.Suspects, i)
		}
	}
	return verdict
}

// doubt returns the reason why a check cannot be said to have passed, if there is one.
func (j *judgement) doubt(i int, n needs) Reason {
	check := j.checks[i]
	seen := j.seen
	if check.Skips || check.Kind == shell.Test && seen.ranNoTests(n.testRuns) {
		if j.reaches(check.View.TailLines) && !check.Skips {
			return Unsettled // the empty suite may have been the last of several
		}
		return NoTests
	}
	if seen.has(noTasks) && seen.testPasses+seen.codePasses < len(j.checks) {
		return NothingRan
	}
	if check.Kind == shell.Test && check.View == (shell.View{TailLines: check.View.TailLines}) && j.isWhole() && seen.brokeOff() {
		return NoSummary
	}
	if !j.isOpen(i) {
		return j.doubtOfZero(check, n)
	}
	switch {
	case seen.has(notStarted):
		return NotStarted
	case seen.has(stopped):
		return Stopped
	case check.Timeout > 0 && j.mayHaveTimedOut(check):
		return TimedOut
	case !j.showsAllOf(check), !j.outputShowsPass(check, n):
		return Unsettled
	}
	return NoReason
}

// isWhole reports whether all that the line printed was recorded.
func (j *judgement) isWhole() bool {
	return !j.result.NoOutput && !j.result.Partial && !j.seen.has(gap)
}

// doubtOfZero is doubt for a check that is known to have exited with 0.
func (j *judgement) doubtOfZero(check shell.Check, n needs) Reason {
	seen := j.seen
	switch {
	case j.isWhole() && check.Proof == shell.Summary && seen.testPasses < n.summaries && !seen.has(progressed):
		return NoSummary
	case j.isWhole() && check.Proof == shell.AnyOutput && !seen.printed:
		return NothingRan
	case seen.has(closingPassed):
	case seen.last[stopped] > seen.lastPass():
		return Stopped
	case seen.has(notStarted) && check.Indirect && seen.lastPass() == 0:
		return NotStarted
	}
	return NoReason
}

// mayHaveTimedOut goes by the time that the call took or, without one, by whether the runner got to its summary.
func (j *judgement) mayHaveTimedOut(check shell.Check) bool {
	if j.result.Took == 0 {
		return !j.seen.has(closingPassed)
	}
	return j.result.Took >= check.Timeout
}

// reaches reports whether the output is long enough for head or tail to have cut it at this limit, if there is one.
func (j *judgement) reaches(limit int) bool { return limit > 0 && j.seen.lines >= limit }

// showsAllOf reports whether a failure of the check would have been seen in the output.
func (j *judgement) showsAllOf(check shell.Check) bool {
	view := check.View
	cut := j.result.NoOutput || j.seen.has(gap) || j.reaches(view.HeadLines)
	// Most runners end on a word about the whole run. These leave a failure where it happened.
	endsOnLastSuite := j.seen.isJSON || check.IsSeries
	const trimmedLines = 2 // the blank ones that a client may have taken off the output's ends
	cut = cut || endsOnLastSuite && view.TailLines > 0 && j.seen.lines+trimmedLines >= view.TailLines
	mixed := view.Hidden && len(j.checks) > 1
	failedAnyway := j.result.Status == history.Failed && check.Last
	return !cut && !mixed && !failedAnyway && !view.HidesFailures
}

func (j *judgement) outputShowsPass(check shell.Check, n needs) bool {
	seen := j.seen
	untroubled := seen.lastPass() > seen.last[symptom] || seen.has(closingPassed) && !check.Indirect
	if check.Kind == shell.Test {
		// Only a filter explains why files passed and no summary followed.
		filesPassed := check.View.Filtered && len(j.checks) == 1 && seen.last[filePassed] > seen.last[symptom]
		taskFinished := seen.has(builtAll) && check.Indirect && n.openTests == 1
		return filesPassed || untroubled && (seen.testPasses >= n.openTests || taskFinished)
	}
	if untroubled && (seen.codePasses >= n.openCode || seen.testPasses > 0 && len(j.checks) == 1) {
		return true
	}
	// Most linters and compilers pass in silence, but not .NET's. Go's can be heard among other output, as their errors have one form.
	audible := !check.View.Filtered && !check.View.Hidden && j.result.Status == history.Succeeded
	silent := !seen.has(nothing) && !seen.has(symptom) && check.Toolchain != shell.DotNet
	return audible && (silent || check.Toolchain == shell.Go && untroubled)
}

// where lists the indexes of the checks for which holds is true.
func (j *judgement) where(holds func(i int) bool) []int {
	var found []int
	for i := range j.checks {
		if holds(i) {
			found = append(found, i)
		}
	}
	return found
}

// blamed returns the checks that the failing lines can have come from.
func (j *judgement) blamed() []int {
	open := j.where(j.isOpen)
	if len(open) == 0 {
		open = j.where(func(int) bool { return true })
	}
	ofTests := j.sources(open, tests)
	ofCode := j.sources(open, code)
	switch {
	case len(ofTests) > 0:
		// In `lint && test` and `test && lint`, a failing test leaves no failure to the lint.
		if slices.ContainsFunc(ofTests, func(i int) bool { return j.checks[i].Decides }) {
			ofCode = slices.DeleteFunc(ofCode, func(i int) bool { return j.checks[i].Decides && j.checks[i].Signals.Status == nil })
		}
	case len(ofCode) == 0:
		return open
	case j.seen.testPasses == 0:
		// A test may have been the one to compile the code, if it came first or a build is seen to have passed.
		ofTests = slices.DeleteFunc(open, func(i int) bool {
			mayHaveRun := i < ofCode[0] || j.seen.codePasses > 0
			return j.checks[i].Kind != shell.Test || !mayHaveRun
		})
	}
	byEcho := j.where(func(i int) bool {
		return j.endings[i].status == history.Failed && j.checks[i].Signals != shell.Signals{}
	})
	suspects := slices.Concat(ofTests, ofCode, byEcho)
	slices.Sort(suspects)
	return slices.Compact(suspects)
}

// sources returns those of the candidates that could have printed the failing lines about a subject.
func (j *judgement) sources(candidates []int, about subject) []int {
	var toolchains []shell.Toolchain
	found := false
	for _, m := range j.seen.failed {
		if m.subject == about {
			found = true
			if m.toolchain != shell.AnyToolchain {
				toolchains = append(toolchains, m.toolchain)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(i int) bool {
		check := j.checks[i]
		fitsKind := (check.Kind == shell.Test) == (about == tests)
		// Outside one && chain several may have failed, and only one of them in words that name its tool chain.
		mayDiffer := len(toolchains) == 0 || check.Toolchain == shell.AnyToolchain || !check.Decides
		return !found || !fitsKind || !mayDiffer && !slices.Contains(toolchains, check.Toolchain)
	})
}
