package render

import (
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/files"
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

// lastActions words the last few actions among some entries. A run of reads and searches, or of edits, is one action:
// its first call gets the line, and the others "".
func lastActions(t *task.Task, entries []*timeline.Entry) map[*timeline.Call]string {
	var runs [][]*timeline.Call
	isBroken := true // by a message or a prompt
	for _, entry := range slices.Backward(entries) {
		isBroken = isBroken || isSpeech(entry)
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
	lines := map[*timeline.Call]string{}
	for _, run := range runs {
		slices.Reverse(run)
		for _, call := range run {
			lines[call] = ""
		}
		lines[run[0]] = actionLine(t, run)
	}
	return lines
}

func isLook(call *timeline.Call) bool {
	return call.RanThrough() && call.OnlyLooks() && !call.WasInBackground
}

func isEdit(call *timeline.Call) bool { return call.RanThrough() && call.Tool == history.Editor }

func canMerge(a, b *timeline.Call) bool { return isLook(a) && isLook(b) || isEdit(a) && isEdit(b) }

func actionLine(t *task.Task, run []*timeline.Call) string {
	call := run[0]
	in := folderOf(t)
	switch {
	case isLook(call):
		return in.looksLine(run)
	case isEdit(call):
		return "edited " + lastOf(slices.Concat(Each(run, in.editedBy)...))
	}
	return Join("\n", in.call(call, sentenceBytes), outputOf(t, call))
}

// looksLine gives, for example, "Read a.go, b.go; Grep limit; $ git status".
func (in folder) looksLine(run []*timeline.Call) string {
	var tools []string
	subjects := map[string][]string{}
	for _, call := range Last(run, 4*namedInOneLine) {
		tool, named := in.lookOf(call)
		if subjects[tool] == nil {
			tools = append(tools, tool)
		}
		subjects[tool] = append(subjects[tool], named...)
	}
	return Join("; ", Each(tools, func(tool string) string { return Join(" ", tool, lastOf(subjects[tool])) })...)
}

func (in folder) lookOf(call *timeline.Call) (tool string, subjects []string) {
	subject := in.subjectLine(call, titleBytes)
	if call.Line == nil {
		return call.Name, []string{subject}
	}
	if reads := call.Line.Reads; len(reads) > 0 && len(reads) >= len(call.Line.Programs) {
		return "Read", Each(reads, func(file string) string { return in.path(files.JoinPath(call.Dir, file)) })
	}
	return "$", []string{subject}
}

// lastOf lists the last few distinct names.
func lastOf(names []string) string {
	names = distinct(names)
	return someOf(Last(names, namedInOneLine), len(names))
}

// outputOf returns the few lines of a call's output that matter, unless past.verifications gives them.
func outputOf(t *task.Task, call *timeline.Call) string {
	if call.Run == nil || call.Status == history.Refused {
		return text.Redacted(call.Output, outputBytes)
	}
	if slices.ContainsFunc(t.AllChecks, func(check *task.Check) bool { return check.Run == call.Run && check.Failed() && isExplained(t, check) }) {
		return ""
	}
	return text.Redacted(strings.Join(call.Run.Verdict().Lines, "\n"), outputBytes)
}

// folder is where a thread worked, to which the paths in its calls are made relative.
type folder struct {
	launch string
	locate func(recorded string) (string, bool)
}

func folderOf(t *task.Task) folder { return folder{t.Timeline.Launch, t.Workspace.Locate} }

func folderAt(launch string) folder {
	return folder{launch, func(recorded string) (string, bool) { return files.Under(launch, recorded) }}
}

func (in folder) path(recorded string) string {
	if rel, ok := files.Under(in.launch, recorded); ok && rel == "." {
		return rel
	}
	if rel, ok := in.locate(recorded); ok {
		return rel
	}
	return recorded
}

func (in folder) editedBy(call *timeline.Call) []string {
	if len(call.Targets) > 0 {
		return Each(call.Targets, in.path)
	}
	return Each(call.Changes, func(edit history.Edit) string { return in.path(edit.Path) })
}

// subject returns what a call is about: its files, its command, or its pattern.
func (in folder) subject(call *timeline.Call) string {
	switch {
	case call.Tool == history.Editor:
		return strings.Join(in.editedBy(call), ", ")
	case call.Tool == history.Other && !strings.ContainsAny(call.Text, "\n*"):
		return in.path(call.Text)
	case call.Tool == history.Command:
		command := call.Text
		for _, then := range []string{" && ", "; ", "\n"} {
			command = strings.TrimPrefix(command, "cd "+in.launch+then)
		}
		return command
	}
	return call.Text
}

// subjectLine shows where a command's lines end, lest two commands read as one with its arguments.
func (in folder) subjectLine(call *timeline.Call, limit int) string {
	subject := in.subject(call)
	if call.Tool == history.Command {
		subject = Join(" ⏎ ", Each(strings.Split(text.Redacted(subject, 2*limit), "\n"), strings.TrimSpace)...)
	}
	return text.Line(subject, limit)
}

var callLabels = map[history.Tool]string{
	history.Command:  "$",
	history.Editor:   "edit of",
	history.Delegate: "subagent:",
	history.Question: "question to the user:",
}

// call words a call and how it ended, with about limit bytes of its subject.
func (in folder) call(call *timeline.Call, limit int) string {
	label, isKnown := callLabels[call.Tool]
	if !isKnown {
		label = call.Name
	}
	return Join(" → ", Join(" ", label, in.subjectLine(call, limit)), outcomeOf(call))
}

// outcomeOf says how a call ended, or returns "" for a plain success.
func outcomeOf(call *timeline.Call) string {
	switch {
	case call.InBackground():
		return "started in the background"
	case !call.HasEnded():
		return "no result"
	case call.Status == history.Refused:
		return "not run"
	case call.Status == history.CutOff:
		return "cut off"
	case call.Run != nil && call.Run.OtherCode != timeline.NoneOnOtherCode:
		return Name(call.Run.Verdict().Outcome) + ", on stashed or other code"
	case call.Run != nil && call.Run.Verdict().Outcome == schemas.OutcomeUnknown:
		return "outcome unknown"
	case call.Run != nil:
		return Name(call.Run.Verdict().Outcome)
	}
	return If(call.Status == history.Failed, "failed")
}
