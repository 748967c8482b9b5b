package qwencode

import (
	"cmp"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

const planTool = "exit_plan_mode"

var tools = kit.Tools{
	"run_shell_command": {Is: history.Command, Text: "command", Dir: "directory"},
	"edit":              {Is: history.Editor, Path: "file_path", Old: "old_string", New: "new_string"},
	"replace":           {Is: history.Editor, Path: "file_path", Old: "old_string", New: "new_string"},
	"write_file":        {Is: history.Editor, Path: "file_path", Content: "content"},
	"notebook_edit":     {Is: history.Editor, Path: "notebook_path|file_path"},
	"todo_write":        {Is: history.Planner},
	"agent":             {Is: history.Delegate, Text: "description|prompt"},
	"task":              {Is: history.Delegate, Text: "description|prompt"},
	"ask_user_question": {Is: history.Question, List: "questions"},
	planTool:            kit.PlanApproval,
	kit.AnyOther:        {Text: "file_path|absolute_path|pattern|path|url|query|skill"},
}

func (s *stream) call(function jsonl.Value) {
	name := function.Get("name").Text()
	arguments := function.Get("args")
	if name == "tool_call" && arguments.Get("name").IsString() { // a tool that is loaded on demand
		name = arguments.Get("name").Text()
		arguments = arguments.Get("arguments")
		if arguments.IsString() {
			arguments = arguments.Embedded()
		}
	}
	call := tools.Call(idOf(function), name, arguments)
	switch {
	case call.Tool == history.Planner:
		call.Steps = history.StepsOf(arguments.Get("todos"), "content")
	case call.Tool == history.Delegate:
		s.Children.Add(kit.Child{Call: call.ID, Task: call.Text, Brief: kit.BriefOf(arguments.Get("prompt").Text())})
		s.agents.Add(call.ID)
	case name == planTool && arguments.Get("plan").IsString():
		s.Send(history.Event{Kind: history.Proposal, Text: arguments.Get("plan").Ends(history.MaxOutput)})
	case name == "propose_goal":
		s.agentsGoal = strings.TrimSpace(arguments.Get("objective").Ends(history.MaxOutput))
	}
	s.calls.Start(&s.Stream, call)
}

// idOf names a function's call or response. Some providers give no id.
func idOf(function jsonl.Value) string {
	return cmp.Or(function.Get("id").Text(), function.Get("name").Text())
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

func (s *stream) results(record jsonl.Value) {
	for part := range record.Get("message", "parts").Items() {
		if function := part.Get("functionResponse"); function.Exists() {
			s.result(function, answer{response: function.Get("response"), note: record.Get("toolCallResult")})
		}
	}
}

func (s *stream) result(function jsonl.Value, answer answer) {
	id := idOf(function)
	call, isOpen := s.calls.Take(id)
	if !isOpen { // the client made up an id for a call that had none
		id = function.Get("name").Text()
		call, isOpen = s.calls.Take(id)
	}
	if !isOpen {
		return
	}
	result := kit.WithStatus(answer.status())
	result.Output = answer.text
	switch {
	case answer.isCancelled():
		result.Output = nil
		s.ending.Hold(&s.Stream, schemas.CauseUserInterrupt, "")
	case result.Status == history.Refused:
	case call.Tool == history.Command:
		result = s.commandResult(id, answer)
	case call.Tool == history.Delegate && result.Status == history.Succeeded:
		result = s.delegationResult(id, answer)
	case call.Tool == history.Editor:
		if shown := answer.note.Get("resultDisplay"); !shown.Get("truncatedForSession").Bool() {
			result.Copies = kit.Copies(shown.Get("filePath"), shown.Get("originalContent"), shown.Get("newContent"))
		}
	}
	result.ID = id
	s.Send(result)
	if result.Status == history.Succeeded {
		s.afterSuccess(call, answer)
	}
}

func (s *stream) afterSuccess(call kit.OpenCall, answer answer) {
	switch {
	case call.Tool == history.Planner: // the tool is off by default, and a call to it then fails
		s.Plan(call.Steps)
	case call.Name == planTool:
		if strings.HasPrefix(answer.text(), "User approved") {
			s.AcceptPlan()
		}
	case call.Tool == history.Question:
		s.Answer(answersIn(answer))
	}
}

func answersIn(answer answer) string {
	var answers kit.Answers
	for given := range answer.display().Get("answers").Items() {
		answers.Add(given.Get("question").Text(), given.Get("answer").Text())
	}
	if answers.String() != "" {
		return answers.String()
	}
	_, listed, _ := strings.Cut(answer.text(), "User has provided the following answers:")
	return strings.TrimSuffix(listed, "No valid answers were provided.")
}
