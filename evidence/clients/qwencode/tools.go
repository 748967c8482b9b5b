package qwencode

import (
	"cmp"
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

// result reads a tool's response, {output} or {error}, with what the client noted about it. A child's note has no status and no display.
func (r *reader) result(function, note jsonl.Value) {
	call, isOpen := r.Take(function.Get("id").Text())
	if !isOpen { // the call had no id, or the client made one up
		call, _ = r.Take(function.Get("name").Text())
	}
	response := function.Get("response")
	status, isCancelled := statusOf(response.Get("error"), note)
	result := kit.WithStatus(status)
	result.Output = kit.OutputOf(kit.OneOf(response, "error", "output"))
	shown := note.Get("resultDisplay")
	switch {
	case isCancelled:
		result.Output = nil // it may claim that the tool had completed
		r.Hold(schemas.CauseUserInterrupt, "")
	case status == history.Refused:
	case call.Tool == history.Command:
		result = r.commandResult(call.ID, result, shown)
	case call.Tool == history.Delegate && status == history.Succeeded:
		result = r.delegationResult(call.ID, result.Printed(), shown.Get("status").Text())
	case call.Tool == history.Editor && !shown.Get("truncatedForSession").Bool():
		result.Copies = kit.Copies(shown.Get("filePath"), shown.Get("originalContent"), shown.Get("newContent"))
	}
	r.Result(call, result)
	switch {
	case result.Status != history.Succeeded:
	case call.Name == "exit_plan_mode" && strings.HasPrefix(result.Printed(), "User approved"):
		r.AcceptPlan()
	case call.Name == "ask_user_question":
		listed := kit.Between(result.Printed(), "User has provided the following answers:", "No valid answers were provided.")
		r.Answer(cmp.Or(kit.AnswersIn(shown.Get("answers"), jsonl.Value{}), listed))
	}
}

// statusOf is how a call ended for the client. For a command that is not its exit status.
func statusOf(failure, note jsonl.Value) (status history.Status, isCancelled bool) {
	firstLine, _, _ := strings.Cut(failure.Ends(maxError), "\n")
	noted := note.Get("status")
	isCancelled = noted.Is("cancelled") || !noted.Exists() && strings.Contains(firstLine, "[Operation Cancelled]")
	switch {
	case note.Get("executionStatus").Is("not_started"), note.Get("errorType").Is("execution_denied"):
		status = history.Refused
	case isCancelled && strings.Contains(firstLine, "User did not allow"):
		status = history.Refused
	case isCancelled:
		status = history.CutOff
	case failure.Exists(), noted.Is("error"):
		status = history.Failed
	}
	return status, isCancelled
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

// commandResult goes by the signal and the exit code: the client's own status calls some failures a success, such as grep's 1.
// They are in what the user was shown. A child's record, or an older one, has only what the model was told.
func (r *reader) commandResult(call string, noted history.Event, shown jsonl.Value) history.Event {
	otherwise := cmp.Or(noted.Status, history.Ended)
	if shown.Get("type").Is("shell_result") {
		result := kit.WithSignal(kit.Scalar(shown.Get("signal")), kit.Scalar(shown.Get("exitCode")), otherwise)
		if outcome := shown.Get("outcome"); outcome.Is("timed_out") || outcome.Is("cancelled") {
			result = kit.WithStatus(history.CutOff)
		}
		result.Output = kit.OutputOf(shown.Get("output"))
		return result
	}
	told := noted.Printed()
	switch status, isStock := openings.StatusOf(told); {
	case status == history.Background:
		r.Alias(call, kit.LineAfter(told, "\nid: "), strings.TrimSuffix(kit.LineAfter(told, "promoted to background as "), "."))
		return history.Event{Status: status, Path: kit.LineAfter(told, "\noutput file: ")}
	case isStock:
		return kit.WithText(status, told)
	}
	output, signal, code := kit.CutLabels(told)
	return kit.Printing(kit.WithSignal(signal, code, otherwise), output)
}

// subagentStatuses are those of a subagent that did not simply succeed.
var subagentStatuses = map[string]history.Status{"failed": history.Failed, "cancelled": history.CutOff}

func (r *reader) delegationResult(call, told, status string) history.Event {
	if status == "background" || status == "running" || strings.HasPrefix(told, "Background agent launched") {
		r.Alias(call, kit.WordAfter(told, "\ntask_id: "))
		return kit.WithStatus(history.Background)
	}
	return kit.WithText(subagentStatuses[status], told)
}

// notices reads how background commands and subagents ended.
func (r *reader) notices(notices []kit.Block) {
	for _, notice := range notices {
		end := kit.NotifiedEnd(notice.Inner)
		if !r.IsSubagent(end.Task) && !r.IsSubagent(end.Call) {
			if end.Code = cmp.Or(end.Code, kit.LineAfter(end.Output, "exited with code ")); end.Code == "" && end.Status == "completed" {
				end.Status = "ended"
			}
			_, tail, _ := strings.Cut(kit.Between(notice.Inner, "<output-tail", "</output-tail>"), ">")
			end.Output = kit.Unescaped(tail)
		}
		r.EndTask(end)
	}
}
