package droid

import (
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const planTool = "ExitSpecMode"

var tools = kit.Tools{
	"Execute":    {Is: history.Command, Text: "command"},
	"Edit":       {Is: history.Editor, Path: "file_path", Old: "old_str", New: "new_str"},
	"MultiEdit":  {Is: history.Editor, Path: "file_path", Old: "old_str", New: "new_str", List: "changes"},
	"Create":     {Is: history.Editor, Path: "file_path", Content: "content"},
	"ApplyPatch": {Is: history.Editor, Patch: "input|patch"},
	"TodoWrite":  {Is: history.Planner},
	"Task":       {Is: history.Delegate, Text: "description|prompt"},
	"AskUser":    {Is: history.Question},
	planTool:     kit.PlanApproval,
	kit.AnyOther: {Text: "file_path|pattern|path|directory_path|folder|url|query|skill"},
}

// startCalls sends the calls among a reply's blocks, and reports whether there were any.
func (s *stream) startCalls(content jsonl.Value) (called bool) {
	for block := range content.Items() {
		switch string(block.Get("type").Word()) {
		case "tool_use":
			s.call(block.Get("id").Text(), block.Get("name").Text(), block.Get("input"))
			called = true
		case "thinking", "redacted_thinking":
			s.Inaccessible(kit.Reasoning)
		}
	}
	return called
}

func (s *stream) call(id, name string, input jsonl.Value) {
	call := tools.Call(id, name, input)
	switch name {
	case "TodoWrite":
		call.Steps = stepsOf(input)
	case "Task":
		s.Children.Add(kit.Child{Call: id, Task: call.Text})
		s.agents.Add(id)
	case "AskUser":
		call.Text = questionsIn(input.Get("questionnaire").Ends(history.MaxOutput))
	case "Glob":
		for pattern := range input.Get("patterns").Items() {
			call.Text = pattern.Ends(maxNotice)
			break
		}
	case planTool:
		if plan := input.Get("plan").Ends(history.MaxOutput); plan != "" {
			s.Send(history.Event{Kind: history.Proposal, Text: plan})
		}
	}
	s.calls.Start(&s.Stream, call)
}

var todoLine = text.Regexp(`^(?:\d+[.)]|[-*])?\s*\[([a-z_]+)\]\s*(.+)`)

// stepsOf reads a todo list, or an object with one under "todos". The list is
// of objects, or one string with a line per step: "2. [in_progress] Run the tests".
func stepsOf(todos jsonl.Value) []history.Step {
	if todos.IsObject() {
		todos = todos.Get("todos")
	}
	if !todos.IsString() {
		return history.StepsOf(todos, "content")
	}
	var steps []history.Step
	for line := range strings.Lines(todos.Ends(history.MaxOutput)) {
		line = strings.TrimSpace(line)
		if match := todoLine().FindStringSubmatch(line); match != nil {
			step := history.Step{Text: match[2]}
			step.Status, step.Removed = history.StepStatus(match[1])
			steps = append(steps, step)
		} else if line != "" {
			steps = append(steps, history.Step{Text: line, Status: schemas.StepUnknown})
		}
	}
	return steps
}
