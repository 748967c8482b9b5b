package verdict

import (
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
)

// ending is what exit statuses and echoes, but not its own output, tell of a check.
type ending struct {
	status history.Status // Succeeded, Failed, or Ended if they tell nothing
	exit   int
}

var untold = ending{status: history.Ended}

// endings works out how each of the line's checks ended.
func endings(line shell.Line, result Run, seen *reading) []ending {
	echoes := map[string]int{}
	for _, echo := range line.Echoes {
		echoes[strings.TrimSpace(echo)]++
	}
	statuses := echoedStatuses(line.StatusLabels, seen)
	list := make([]ending, len(line.Checks))
	for i, check := range line.Checks {
		switch signal := check.Signals.Status; {
		case signal != nil:
			list[i] = statuses[signal.Nth]
			if list[i].status == history.Failed && signal.Shared {
				list[i] = untold
			}
		case check.Decides && result.Status == history.Succeeded:
			list[i] = ending{status: history.Succeeded}
		case check.Decides && result.Status == history.Failed && line.OnlyChecksCanFail:
			list[i] = ending{history.Failed, result.Exit}
		default:
			complete := result.Status == history.Succeeded && !result.NoOutput && !seen.gap
			list[i] = ending{status: signalled(check.Signals, echoes, seen.echoed, complete)}
		}
	}
	return list
}

// echoedStatuses pairs each `echo $?` with the number that it printed. Those that share a label are paired in order.
func echoedStatuses(labels []string, seen *reading) []ending {
	uses := map[string]int{}
	for _, label := range labels {
		uses[label]++
	}
	next := map[string]int{}
	list := make([]ending, len(labels))
	for i, label := range labels {
		codes := seen.statuses[label]
		switch {
		case len(codes) != uses[label]:
			list[i] = untold
		case codes[next[label]] == 0:
			list[i] = ending{status: history.Succeeded}
		default:
			list[i] = ending{history.Failed, codes[next[label]]}
		}
		next[label]++
	}
	return list
}

// signalled judges `check && echo OK` and `check || echo broken`. An echo that
// is missing counts only if the line ran to its end and all its output is there.
func signalled(signals shell.Signals, written, printed map[string]int, complete bool) history.Status {
	appeared := func(signal *shell.Signal) bool { return signal != nil && printed[signal.Text] >= written[signal.Text] }
	missing := func(signal *shell.Signal) bool {
		return signal != nil && signal.Certain && complete && printed[signal.Text] == 0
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
