package claudecode

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
	"mcp-recover/evidence/internal/textfile"
	"mcp-recover/schemas"
)

type callState struct {
	open       map[string]openCall // only calls whose result means more than success or failure
	background map[string]string   // a background task's id → its call
	tasks      map[string]bool     // ids of the list items seen so far
	announced  []byte              // a call-started record whose assistant record has not come
	proposed   bool
}

type openCall struct {
	name string
	step history.Step
}

var replacement = sourcekit.Tool{Is: history.Editor, Path: "file_path|notebook_path", Old: "old_string", New: "new_string", List: "edits"}

var tools = sourcekit.Tools{
	"Bash":             {Is: history.Command, Text: "command"},
	"PowerShell":       {Is: history.Command, Text: "command"},
	"Edit":             replacement,
	"MultiEdit":        replacement,
	"NotebookEdit":     replacement,
	"Write":            {Is: history.Editor, Path: "file_path", Content: "content"},
	"Agent":            {Is: history.Delegate, Text: "description"},
	"Task":             {Is: history.Delegate, Text: "description"},
	"AskUserQuestion":  {Is: history.Question, List: "questions"},
	"ExitPlanMode":     sourcekit.PlanApproval,
	"TodoWrite":        {Is: history.Planner},
	"TaskCreate":       {Is: history.Planner},
	"TaskUpdate":       {Is: history.Planner},
	"BashOutput":       {},
	"TaskOutput":       {},
	sourcekit.AnyOther: {Text: "file_path|pattern|query|url|skill|description"},
}

func (s *stream) call(id string, block jsonl.Value) {
	input := block.Get("input")
	call := tools.Call(id, block.Get("name").Text(), input)
	if call.Tool == history.Editor && s.isPlanFile(call.Edits[0].Path) {
		s.propose(input.Get("content").Text(), call.Edits[0].Path)
		call.Tool = history.Planner
		call.Edits = nil
	}
	switch call.Name {
	case "Agent", "Task":
		s.Children.Add(sourcekit.Child{Call: id, Task: call.Text, Brief: sourcekit.BriefOf(input.Get("prompt").Text())})
	case "AskUserQuestion", "BashOutput", "TaskOutput":
		s.calls.open[id] = openCall{name: call.Name}
	case "ExitPlanMode":
		s.propose(input.Get("plan").Text(), input.Get("planFilePath").Text())
		s.calls.open[id] = openCall{name: call.Name}
	case "TodoWrite":
		s.Plan(history.StepsOf(input.Get("todos"), "content"))
	case "TaskCreate", "TaskUpdate":
		step := history.Step{ID: strings.Trim(string(input.Get("taskId").Raw()), `"`), Text: input.Get("subject").Text()}
		step.Status, step.Removed = history.StepStatus(input.Get("status").Text())
		s.calls.open[id] = openCall{call.Name, step}
	}
	s.Send(call)
}

func (s *stream) isPlanFile(file string) bool {
	folder := path.Dir(history.CleanPath(file))
	home := strings.TrimSuffix(folder, "/.claude/plans")
	_, inProject := history.Under(history.CleanPath(s.session.Dir), home)
	return folder == history.CleanPath(filepath.Join(s.root, "plans")) || home != folder && !inProject
}

// propose follows the path into the plans folder when the record has no text.
func (s *stream) propose(text, file string) {
	if text == "" && file != "" {
		saved, _ := textfile.Read(s.root, filepath.Join("plans", path.Base(history.CleanPath(file))))
		text = saved.Text
	}
	if text != "" {
		s.calls.proposed = true
		s.Send(history.Event{Kind: history.Proposal, Text: text, Path: file})
	}
}

func (s *stream) taskChanged(call openCall, details jsonl.Value, output string) {
	step := call.step
	if call.name == "TaskCreate" {
		_, numbered, _ := strings.Cut(output, "#")
		number, _, _ := strings.Cut(numbered, " ")
		step.ID, step.Status = cmp.Or(details.Get("task", "id").Text(), number), schemas.StepPending
	} else if !s.calls.tasks[step.ID] && step.Text == "" && history.ValidID(step.ID) {
		// The item was made in a part of the history that is gone; its file may remain.
		step.Text = sourcekit.ReadJSON(s.root, filepath.Join("tasks", s.session.ID, step.ID+".json")).Get("subject").Text()
	}
	s.calls.tasks[step.ID] = true
	s.Send(history.Event{Kind: history.PlanItem, Steps: []history.Step{step}})
}
