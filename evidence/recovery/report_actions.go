package recovery

import (
	"fmt"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	draftedActions = 12
	outputBytes    = 300
	namedInOneLine = 12
)

// isAction leaves out bookkeeping, and calls that the conversation shows as words.
func isAction(call *timeline.Call) bool {
	return call.Tool != history.Planner && call.Tool != history.Question && !call.IsOurs()
}

// lastActions words the task's last few actions. A run of reads and searches, or of edits, is one action.
func lastActions(t *task.Task) (lines map[*timeline.Call]string, merged map[*timeline.Call]bool) {
	var runs [][]*timeline.Call
	isBroken := true // by a message or a prompt
	for _, entry := range slices.Backward(t.Entries) {
		if entry.Kind == timeline.KindMessage || entry.Kind == timeline.KindPrompt {
			isBroken = true
		}
		if entry.Kind != timeline.KindCall || !isAction(entry.Call) {
			continue
		}
		last := len(runs) - 1
		if !isBroken && canMerge(entry.Call, runs[last][0]) {
			runs[last] = append(runs[last], entry.Call)
			continue
		}
		if len(runs) == draftedActions {
			break
		}
		runs = append(runs, []*timeline.Call{entry.Call})
		isBroken = false
	}
	lines = map[*timeline.Call]string{}
	merged = map[*timeline.Call]bool{}
	for _, run := range runs {
		slices.Reverse(run)
		lines[run[0]] = actionLine(t, run)
		for _, call := range run {
			merged[call] = true
		}
	}
	return lines, merged
}

func isLook(call *timeline.Call) bool { return call.RanThrough() && call.OnlyLooks() }

func isEdit(call *timeline.Call) bool { return call.RanThrough() && call.Tool == history.Editor }

func canMerge(a, b *timeline.Call) bool { return isLook(a) && isLook(b) || isEdit(a) && isEdit(b) }

func actionLine(t *task.Task, run []*timeline.Call) string {
	call := run[0]
	switch {
	case isLook(call):
		return looksLine(t, run)
	case isEdit(call):
		var files []string
		for _, edit := range run {
			files = append(files, strings.Split(subjectOf(t, edit), ", ")...)
		}
		return "edited " + lastOf(files)
	}
	line := text.Line(subjectOf(t, call), sentenceBytes)
	switch call.Tool {
	case history.Command:
		line = "$ " + line
	case history.Editor:
		line = "edit of " + line
	case history.Delegate:
		line = "subagent: " + line
	default:
		line = call.Name + " " + line
	}
	if outcome := outcomeOf(call); outcome != "" {
		line += " → " + outcome
	}
	return strings.TrimSpace(line + "\n" + outputOf(t, call))
}

// looksLine gives, for example, "Read a.go, b.go; Grep limit; $ git status".
func looksLine(t *task.Task, run []*timeline.Call) string {
	var tools []string
	subjects := map[string][]string{}
	for _, call := range run[max(len(run)-4*namedInOneLine, 0):] {
		tool, named := lookOf(t, call)
		if subjects[tool] == nil {
			tools = append(tools, tool)
		}
		subjects[tool] = append(subjects[tool], named...)
	}
	var parts []string
	for _, tool := range tools {
		parts = append(parts, strings.TrimSpace(tool+" "+lastOf(subjects[tool])))
	}
	return strings.Join(parts, "; ")
}

func lookOf(t *task.Task, call *timeline.Call) (tool string, subjects []string) {
	subject := text.Line(subjectOf(t, call), titleBytes)
	if call.Line == nil {
		return call.Name, []string{subject}
	}
	if reads := call.Line.Reads; len(reads) > 0 && len(reads) >= len(call.Line.Programs) {
		for _, file := range reads {
			subjects = append(subjects, pathIn(t, history.JoinPath(call.Dir, file)))
		}
		return "Read", subjects
	}
	return "$", []string{subject}
}

// lastOf lists the last few distinct names.
func lastOf(names []string) string {
	var distinct []string
	for _, name := range names {
		if name != "" && !slices.Contains(distinct, name) {
			distinct = append(distinct, name)
		}
	}
	if extra := len(distinct) - namedInOneLine; extra > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(distinct[extra:], ", "), extra)
	}
	return strings.Join(distinct, ", ")
}

// outcomeOf says how a call ended, or returns "" for a plain success.
func outcomeOf(call *timeline.Call) string {
	switch {
	case call.InBackground():
		return "started in the background"
	case !call.HasEnded():
		return "no result"
	case call.Status == history.Refused:
		return "refused"
	case call.Status == history.CutOff:
		return "cut off"
	case call.Run != nil && call.Run.OtherCode != timeline.NoneOnOtherCode:
		return string(call.Run.Verdict().Outcome) + ", on stashed or other code"
	case call.Run != nil && call.Run.Verdict().Outcome == schemas.OutcomeUnknown:
		return "outcome unknown"
	case call.Run != nil:
		return string(call.Run.Verdict().Outcome)
	case call.Status == history.Failed:
		return "failed"
	}
	return ""
}

// outputOf returns the few lines of a call's output that matter, unless past.verifications gives them.
func outputOf(t *task.Task, call *timeline.Call) string {
	if call.Run == nil || call.Status == history.Refused {
		return text.Redacted(call.Output, outputBytes)
	}
	for _, check := range t.AllChecks {
		if check.Run == call.Run && isExplained(t, check) {
			return ""
		}
	}
	return text.Redacted(strings.Join(call.Run.Verdict().Lines, "\n"), outputBytes)
}
