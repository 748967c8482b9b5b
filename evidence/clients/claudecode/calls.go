package claudecode

import (
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

type callState struct {
	open       map[string]openCall // only calls whose result means more than success or failure
	background map[string]string   // a background command's id, and its call's → its call
	announced  []byte              // a call-started record whose assistant record has not come
}

// openCall is what a result needs to know of its call.
type openCall struct {
	name      string
	step      history.Step   // of TaskCreate and TaskUpdate
	planEdits []history.Edit // of an editor that was used on the plan file
}

var replacement = kit.Tool{Is: history.Editor, Path: "file_path|notebook_path", Old: "old_string", New: "new_string", List: "edits"}

var tools = kit.Tools{
	"Bash":            {Is: history.Command, Text: "command", Shell: "bash"},
	"PowerShell":      {Is: history.Command, Text: "command", Shell: "powershell"},
	"Edit":            replacement,
	"MultiEdit":       replacement,
	"NotebookEdit":    replacement,
	"Write":           {Is: history.Editor, Path: "file_path", Content: "content"},
	"Agent":           {Is: history.Delegate, Text: "description"},
	"Task":            {Is: history.Delegate, Text: "description"},
	"AskUserQuestion": {Is: history.Question, List: "questions"},
	"ExitPlanMode":    kit.PlanApproval,
	"TodoWrite":       {Is: history.Planner},
	"TaskCreate":      {Is: history.Planner},
	"TaskUpdate":      {Is: history.Planner},
	kit.AnyOther:      {Text: "file_path|pattern|query|url|skill|description|filePath|path|summary"},
}

func (s *stream) call(id string, block jsonl.Value) {
	input := block.Get("input")
	call := tools.Call(id, block.Get("name").Text(), input)
	markCuts(call.Edits)
	if call.Tool == history.Editor && s.isPlanFile(call.Edits[0].Path) {
		if call.Edits[0].Op == history.Write {
			s.revisePlan(call.Edits) // it is the agent's plan whether or not it gets saved
		} else {
			s.calls.open[id] = openCall{planEdits: call.Edits}
		}
		call.Tool = history.Planner
		call.Edits = nil
	}
	switch call.Name {
	case "Agent", "Task":
		s.Children.Add(kit.Child{Call: id, Task: call.Text, Brief: kit.BriefOf(input.Get("prompt").Text())})
		s.delegations.Add(id, input.Get("name").Text())
		s.calls.open[id] = openCall{name: call.Name}
	case "AskUserQuestion", "BashOutput", "TaskOutput", "AgentOutputTool", "TaskStop", "KillShell":
		s.calls.open[id] = openCall{name: call.Name}
	case "ExitPlanMode":
		s.submitPlan(input.Get("plan").Text(), input.Get("planFilePath").Text())
		s.calls.open[id] = openCall{name: call.Name}
	case "TodoWrite":
		s.Plan(history.StepsOf(input.Get("todos"), "content"))
	case "TaskCreate", "TaskUpdate":
		s.calls.open[id] = openCall{name: call.Name, step: stepOf(input)}
	}
	s.Send(call)
}

// idOf reads an id that is a string in some releases and a number in others.
func idOf(id jsonl.Value) string { return strings.Trim(string(id.Raw()), `"`) }
