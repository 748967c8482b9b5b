package qwencode

import (
	"cmp"
	"html"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

var tools = kit.Tools{
	"run_shell_command": {Is: history.Command, Text: "command", Dir: "directory"},
	"monitor":           {Is: history.Command, Text: "command", Dir: "directory"},
	"edit":              {Is: history.Editor, Path: "file_path", Old: "old_string", New: "new_string"},
	"replace":           {Is: history.Editor, Path: "file_path", Old: "old_string", New: "new_string"},
	"write_file":        {Is: history.Editor, Path: "file_path", Content: "content"},
	"notebook_edit":     {Is: history.Editor, Path: "notebook_path|file_path"},
	"todo_write":        {Is: history.Planner, List: "todos", Text: "content"},
	"agent":             {Is: history.Delegate, Text: "description|prompt", Body: "prompt"},
	"task":              {Is: history.Delegate, Text: "description|prompt", Body: "prompt"},
	"ask_user_question": {Is: history.Question, List: "questions"},
	"exit_plan_mode":    kit.PlanApproval,
	kit.AnyOther:        {Text: "file_path|absolute_path|pattern|path|url|query|skill"},
}

func (r *reader) call(function jsonl.Value) {
	name := function.Get("name").Text()
	id := cmp.Or(function.Get("id").Text(), name) // some providers give none
	arguments := function.Get("args")
	if name == "tool_call" && arguments.Get("name").IsString() { // a tool that is loaded on demand
		name = arguments.Get("name").Text()
		arguments = arguments.Get("arguments")
	}
	if name == "propose_goal" {
		r.agentsGoal = strings.TrimSpace(arguments.Get("objective").Ends(history.MaxOutput))
	}
	r.Call(tools.Call(id, name, arguments))
}

// answer is a tool's response, with what the client noted about it. A child's has no status and no display.
type answer struct {
	response jsonl.Value // {output} or {error}
	note     jsonl.Value // toolCallResult
}

func (a answer) text() string {
	return cmp.Or(a.response.Get("error").Ends(history.MaxOutput), a.response.Get("output").Ends(history.MaxOutput))
}

func (a answer) display() jsonl.Value { return a.note.Get("resultDisplay") }

func (a answer) isCancelled() bool {
	if status := a.note.Get("status"); status.Exists() {
		return status.Is("cancelled")
	}
	firstLine, _, _ := strings.Cut(a.response.Get("error").Ends(maxError), "\n")
	return strings.Contains(firstLine, "[Operation Cancelled]")
}

// status is how the call ended for the client. For a command that is not its exit status.
func (a answer) status() history.Status {
	switch {
	case a.note.Get("executionStatus").Is("not_started"), a.note.Get("errorType").Is("execution_denied"):
		return history.Refused
	case a.isCancelled() && strings.Contains(a.text(), "User did not allow"):
		return history.Refused
	case a.isCancelled():
		return history.CutOff // although the text may claim that the tool had completed
	case a.response.Get("error").Exists(), a.note.Get("status").Is("error"):
		return history.Failed
	}
	return history.Succeeded
}

func (r *reader) result(function jsonl.Value, answer answer) {
	call, isOpen := r.Take(function.Get("id").Text())
	if !isOpen { // the call had no id, or the client made one up
		call, isOpen = r.Take(function.Get("name").Text())
	}
	if !isOpen {
		return
	}
	result := kit.WithStatus(answer.status())
	result.Output = answer.text
	switch shown := answer.display(); {
	case answer.isCancelled():
		result.Output = nil
		r.Hold(schemas.CauseUserInterrupt, "")
	case result.Status == history.Refused:
	case call.Tool == history.Command && shown.Get("type").Is("shell_result"):
		result = shownResult(answer)
	case call.Tool == history.Command:
		result = r.toldResult(call.ID, answer)
	case call.Tool == history.Delegate && result.Status == history.Succeeded:
		result = r.delegationResult(call.ID, answer)
	case call.Tool == history.Editor && !shown.Get("truncatedForSession").Bool():
		result.Copies = kit.Copies(shown.Get("filePath"), shown.Get("originalContent"), shown.Get("newContent"))
	}
	r.Result(call, result)
	switch {
	case result.Status != history.Succeeded:
	case call.Name == "exit_plan_mode" && strings.HasPrefix(answer.text(), "User approved"):
		r.AcceptPlan()
	case call.Name == "ask_user_question":
		r.Answer(answersIn(answer))
	}
}

func answersIn(answer answer) string {
	var answers kit.Answers
	for given := range answer.display().Get("answers").Items() {
		answers.Add(given.Get("question").Text(), given.Get("answer").Text())
	}
	_, listed, _ := strings.Cut(answer.text(), "User has provided the following answers:")
	return cmp.Or(answers.String(), strings.TrimSuffix(listed, "No valid answers were provided."))
}

// commandEnd goes by the signal and the exit code. The client's own status calls some failures a success, such as grep's 1.
func commandEnd(signal, code string, status history.Status) history.Event {
	exit, err := strconv.Atoi(code)
	switch {
	case signal != "" && signal != "null" && signal != "0" && signal != "(none)":
		return kit.WithSignal(signal)
	case err == nil && status != history.CutOff:
		return kit.WithExit(exit)
	case status == history.Succeeded:
		return kit.WithStatus(history.Ended)
	}
	return kit.WithStatus(status)
}

// shownResult reads what the client showed the user of a command.
func shownResult(answer answer) history.Event {
	shown := answer.display()
	result := commandEnd(kit.Scalar(shown.Get("signal")), kit.Scalar(shown.Get("exitCode")), answer.status())
	if outcome := shown.Get("outcome"); outcome.Is("timed_out") || outcome.Is("cancelled") {
		result = kit.WithStatus(history.CutOff)
	}
	result.Output = kit.OutputOf(shown.Get("output"))
	return result
}

// openings begin the text of a command that has no exit code.
var openings = kit.Openings{
	{Words: "Background shell started", Status: history.Background},
	{Words: "Background command started", Status: history.Background},
	{Words: "Monitor started", Status: history.Background},
	{Words: "Foreground command ", Status: history.Background}, // "... promoted to background"
	{Words: "Command timed out", Status: history.CutOff},
	{Words: "Command was cancelled", Status: history.CutOff},
}

// toldResult reads what the model was told of a command, which is all that a child's record or an older one has:
// "Command: ...\nDirectory: ...\nOutput: ...\nError: ...\nExit Code: 0\nSignal: (none)\n...".
func (r *reader) toldResult(call string, answer answer) history.Event {
	told := answer.text()
	switch status, isStock := openings.StatusOf(told); {
	case status == history.Background:
		r.Alias(call, kit.LineAfter(told, "\nid: "), strings.TrimSuffix(kit.LineAfter(told, "promoted to background as "), "."))
		return history.Event{Status: status, Path: kit.LineAfter(told, "\noutput file: ")}
	case isStock:
		return kit.WithText(status, told)
	}
	printed, footer, hasFooter := kit.CutLast(told, "\nExit Code: ") // the output may have such a line too
	code, _, _ := strings.Cut(footer, "\n")
	result := commandEnd(kit.LineAfter(footer, "\nSignal: "), strings.TrimSpace(code), answer.status())
	_, afterCommand, _ := strings.Cut(printed, "\nDirectory: ")
	if _, output, isLabelled := strings.Cut(afterCommand, "\nOutput: "); isLabelled && hasFooter {
		printed = output
	}
	if printed = strings.TrimSuffix(printed, "\nError: (none)"); printed == "(empty)" {
		return result
	}
	return kit.Printing(result, printed)
}

// taskStatuses are the states of a subagent or a background command.
var taskStatuses = map[string]history.Status{
	"background": history.Background,
	"running":    history.Background,
	"completed":  history.Succeeded,
	"failed":     history.Failed,
	"cancelled":  history.CutOff,
}

func (r *reader) delegationResult(call string, answer answer) history.Event {
	told := answer.text()
	status := taskStatuses[answer.display().Get("status").Text()]
	if status == history.Background || strings.HasPrefix(told, "Background agent launched") {
		r.Alias(call, kit.WordAfter(told, "\ntask_id: "))
		return kit.WithStatus(history.Background)
	}
	return kit.WithText(status, told)
}

// notices reads how background commands and subagents ended.
func (r *reader) notices(notices []kit.Block) {
	for _, notice := range notices {
		field := func(tag string) string { return html.UnescapeString(history.Tagged(notice.Inner, tag)) }
		status, isKnown := taskStatuses[field("status")]
		if !isKnown || status == history.Background {
			continue
		}
		name := field("task-id")
		if !r.Knows(name) {
			name = field("tool-use-id")
		}
		if r.IsSubagent(name) {
			r.LateResult(name, kit.WithText(status, field("result")))
			continue
		}
		result := commandEnd("", cmp.Or(field("exit-code"), kit.LineAfter(field("result"), "exited with code ")), status)
		result.Path = field("output-file")
		_, tail, _ := strings.Cut(notice.Inner, "<output-tail truncated=")
		block, _, _ := kit.CutBlock("<output-tail truncated=" + tail)
		r.LateResult(name, kit.Printing(result, html.UnescapeString(block.Inner)))
	}
}
