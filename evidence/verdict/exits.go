package verdict

import (
	"cmp"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
)

// ending is what exit statuses and echoes, but not its own output, tell of a check.
type ending struct {
	status history.Status // Succeeded, Failed, or Ended if they tell nothing
	exit   int
}

func exited(status int) ending {
	if status == 0 {
		return ending{status: history.Succeeded}
	}
	return ending{history.Failed, status}
}

// endings works out how each of the line's checks ended.
func endings(line *shell.Line, result Run, seen *reading) []ending {
	// Each `echo $?` is paired with the number that it printed. Those that share a label are paired in order.
	echoed := map[int]ending{}
	next := map[string]int{}
	for i, label := range line.StatusLabels {
		if e := seen.statuses[label]; len(e.printed) == e.written {
			echoed[i] = exited(e.printed[next[label]])
			next[label]++
		}
	}
	list := make([]ending, len(line.Checks))
	for i, check := range line.Checks {
		list[i].status = history.Ended
		switch signal := check.Signals.Status; {
		case signal != nil:
			if end, found := echoed[signal.Nth]; found && (end.exit == 0 || !signal.Shared) {
				list[i] = end
			}
		case check.Decides && result.Status == history.Succeeded:
			list[i] = exited(0)
		case check.Decides && result.Status == history.Failed && line.OnlyChecksCanFail:
			list[i] = ending{history.Failed, result.Exit}
		default:
			complete := result.Status == history.Succeeded && !result.NoOutput && !seen.has(gap)
			list[i].status = seen.signalled(check.Signals, complete)
		}
	}
	return list
}

// signalled judges `check && echo OK` and `check || echo broken`. An echo that
// is missing counts only if the line ran to its end and all its output is there.
func (r *reading) signalled(signals shell.Signals, complete bool) history.Status {
	echoOf := func(signal *shell.Signal) *echo { return cmp.Or(r.echoes[signal.Text], &echo{written: 1}) }
	appeared := func(signal *shell.Signal) bool {
		return signal != nil && len(echoOf(signal).printed) >= echoOf(signal).written
	}
	missing := func(signal *shell.Signal) bool {
		return signal != nil && signal.Certain && complete && len(echoOf(signal).printed) == 0
	}
	switch {
	case appeared(signals.Success):
		return history.Succeeded
	case appeared(signals.Failure) && !signals.Failure.Shared, missing(signals.Success) && !signals.Success.Shared:
		return history.Failed
	case missing(signals.Failure) && signals.Success == nil:
		return history.Succeeded
	}
	return history.Ended
}

// couldNotStart recognises the exit statuses of shells for a program that is missing or cannot be run.
func (e ending) couldNotStart() bool {
	const notRunnable, notFound, notFoundByCmd = 126, 127, 9009
	return e.exit == notRunnable || e.exit == notFound || e.exit == notFoundByCmd
}

// wasStopped recognises those for a time limit, Ctrl-C and a kill.
func (e ending) wasStopped() bool {
	const timedOut, interrupted, killed, terminated = 124, 130, 137, 143
	const interruptedOnWindows = 0xC000013A
	bySignal := e.exit == interrupted || e.exit == killed || e.exit == terminated
	return bySignal || e.exit == timedOut || uint32(e.exit) == interruptedOnWindows
}
