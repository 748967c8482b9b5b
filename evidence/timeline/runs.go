package timeline

import (
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/evidence/verdict"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

// A long thread runs its checks thousands of times, and only the last few runs
// of each can matter. So outputs are kept, and judged only when someone asks.
const (
	maxRuns        = 2000
	recentRuns     = 200 // kept whatever followed them
	runsPerCheck   = 3   // of the older ones
	maxOutputBytes = 6 << 20
	maxOutputFiles = 16
)

// Run is one run of a command line that holds a test, lint or build.
type Run struct {
	Call *Call
	// Checks are the line's checks, each with its Dir made absolute.
	Checks    []shell.Check
	OtherCode OtherCode

	key        string // equal for two runs of the same checks
	result     verdict.Run
	judged     *verdict.Verdict
	outputFile string // where a background run writes
}

// Verdict judges the run on first use. It is not safe for concurrent use.
func (r *Run) Verdict() verdict.Verdict {
	if !r.Call.HasEnded() {
		return verdict.Verdict{Outcome: schemas.OutcomeNoResult}
	}
	if r.judged == nil {
		r.judged = new(verdict.Judge(*r.Call.Line, r.result))
		r.result.Output = ""
	}
	return *r.judged
}

// mayDecide reports, without judging the run, whether it can show anything about the work.
func (r *Run) mayDecide() bool {
	return r.Call.HasEnded() && r.Call.Status != history.CutOff && r.OtherCode == NoneOnOtherCode
}

// runList is the bounded list of a thread's runs.
type runList struct {
	runs        []*Run
	outputBytes int
	inFiles     []*Run // the latest runs that have an outputFile
	lost        bool
}

func (l *runList) start(call *Call) *Run {
	run := &Run{Call: call, Checks: slices.Clone(call.Line.Checks)}
	for i, check := range run.Checks {
		if check.Dir != shell.UnknownDir {
			run.Checks[i].Dir = files.JoinPath(call.Dir, check.Dir)
		}
		run.key += run.Checks[i].Dir + "\x00" + check.Key + "\x00"
	}
	if len(l.runs) >= maxRuns {
		l.prune()
	}
	l.runs = append(l.runs, run)
	return run
}

func (l *runList) end(run *Run, result *history.Event, other OtherCode) {
	call := run.Call
	run.OtherCode = other
	run.result.Status = result.Status
	run.result.Exit = result.Exit
	run.result.Partial = run.outputFile != ""
	if !call.At.Time.IsZero() && !call.Ended.Time.IsZero() {
		run.result.Took = call.Ended.Time.Sub(call.At.Time)
	}
	if result.Output != nil {
		l.addOutput(run, result.Printed())
	}
	run.result.NoOutput = result.Output == nil && run.result.Output == ""
}

func (l *runList) addOutput(run *Run, output string) {
	run.result.Output += output
	l.outputBytes += len(output)
	if l.outputBytes > maxOutputBytes {
		l.prune()
	}
}

func (l *runList) noteOutputFile(run *Run, file string) {
	if file != "" && run.outputFile == "" {
		run.outputFile = file
		l.inFiles = slices.DeleteFunc(l.inFiles, func(earlier *Run) bool { return earlier.outputFile == file }) // it is written anew
		l.inFiles = appendLatest(l.inFiles, run, maxOutputFiles)
	}
}

// noteRead gives a background run the output that the agent later read from its file.
func (l *runList) noteRead(call *Call, result *history.Event) {
	for _, run := range l.inFiles {
		// A failure that was already judged stands: a later read may show only part of the file.
		settled := run.judged != nil && run.judged.Outcome == schemas.OutcomeFailed
		if settled || len(run.result.Output) > history.MaxOutput || !strings.Contains(call.Text, run.outputFile) {
			continue
		}
		run.judged = nil
		run.result.NoOutput = false
		l.addOutput(run, withoutLineNumbers(result.Printed())+"\n")
	}
}

// withoutLineNumbers undoes a read tool's numbering, as in "  12→text".
func withoutLineNumbers(text string) string {
	var plain strings.Builder
	for line := range strings.Lines(text) {
		numbered := strings.TrimLeft(line, " ")
		rest := strings.TrimLeft(numbered, "0123456789")
		for _, separator := range []string{"\t", "→"} {
			if after, ok := strings.CutPrefix(rest, separator); ok && rest != numbered {
				line = after
			}
		}
		plain.WriteString(line)
	}
	return plain.String()
}

// prune lets go of old runs that were repeated, and judges the oldest of the rest if their outputs are too large.
func (l *runList) prune() {
	repeats := map[string]int{}
	for i, run := range slices.Backward(l.runs) {
		if i < len(l.runs)-recentRuns && repeats[run.key] >= runsPerCheck {
			run.result.Output = ""
			l.runs[i] = nil
		} else if run.mayDecide() {
			repeats[run.key]++
		}
	}
	l.runs = slices.DeleteFunc(l.runs, func(run *Run) bool { return run == nil })
	if len(l.runs) > maxRuns*3/4 {
		l.keepOnlyFailures(len(l.runs) - maxRuns/2)
	}
	l.outputBytes = 0
	for _, run := range slices.Backward(l.runs) {
		if l.outputBytes+len(run.result.Output) > maxOutputBytes/2 {
			run.Verdict()
		}
		l.outputBytes += len(run.result.Output)
	}
}

// keepOnlyFailures thins the oldest count runs to the failures that no later run of the same check has passed.
func (l *runList) keepOnlyFailures(count int) {
	repeated := map[string]bool{}
	var kept []*Run
	for i, run := range slices.Backward(l.runs) {
		outcome := run.Verdict().Outcome
		stands := outcome == schemas.OutcomeFailed && !repeated[run.key]
		switch {
		case i >= count || stands && len(kept) < maxRuns*5/8:
			kept = append(kept, run)
		case stands:
			l.lost = true
		}
		if run.mayDecide() && outcome != schemas.OutcomeUnknown {
			repeated[run.key] = true
		}
	}
	slices.Reverse(kept)
	l.runs = kept
}

// finish puts the children's runs, which may have been read last, in their places.
func (l *runList) finish() []*Run {
	runs := slices.DeleteFunc(l.runs, func(run *Run) bool { return run.Call.HasEnded() && run.Call.Status == history.Refused })
	slices.SortStableFunc(runs, func(a, b *Run) int { return a.Call.At.Compare(b.Call.At) })
	return runs
}
