package claudecode

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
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

func (s *stream) call(id string, block jsonl.Value) {
	input := block.Get("input")
	call := history.Event{Kind: history.Call, ID: id, Name: block.Get("name").Text()}
	switch call.Name {
	case "Bash", "PowerShell":
		call.Tool, call.Text = history.Command, input.Get("command").Ends(history.MaxOutput)
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		s.editCall(&call, input)
	case "Agent", "Task":
		call.Tool, call.Text = history.Delegate, input.Get("description").Text()
		s.delegations = append(s.delegations, delegation{call: id, task: call.Text, brief: briefOf(input.Get("prompt").Text())})
	case "AskUserQuestion":
		call.Tool, call.Text = history.Question, history.QuestionsOf(input.Get("questions"))
		s.calls.open[id] = openCall{name: call.Name}
	case "ExitPlanMode":
		s.propose(input.Get("plan").Text(), input.Get("planFilePath").Text())
		call.Tool, call.Text = history.Question, "Approve the proposed plan?"
		s.calls.open[id] = openCall{name: call.Name}
	case "TodoWrite":
		call.Tool = history.Planner
		s.send(history.Event{Kind: history.Plan, Steps: history.StepsOf(input.Get("todos"), "content")})
	case "TaskCreate", "TaskUpdate":
		call.Tool = history.Planner
		step := history.Step{ID: strings.Trim(string(input.Get("taskId").Raw()), `"`), Text: input.Get("subject").Text()}
		step.Status, step.Removed = history.StepStatus(input.Get("status").Text())
		s.calls.open[id] = openCall{call.Name, step}
	case "BashOutput", "TaskOutput":
		s.calls.open[id] = openCall{name: call.Name}
	default:
		call.Text = history.SubjectOf(input, "file_path", "pattern", "query", "url", "skill", "description")
	}
	s.send(call)
}

func (s *stream) editCall(call *history.Event, input jsonl.Value) {
	file := cmp.Or(input.Get("file_path").Text(), input.Get("notebook_path").Text())
	if s.isPlanFile(file) {
		call.Tool = history.Planner
		s.propose(input.Get("content").Text(), file)
		return
	}
	call.Tool = history.Editor
	replacement := func(edit jsonl.Value) history.Edit {
		return history.Edit{Path: file, Old: edit.Get("old_string").Ends(history.MaxOutput), New: edit.Get("new_string").Ends(history.MaxOutput)}
	}
	for edit := range input.Get("edits").Items() {
		call.Edits = append(call.Edits, replacement(edit))
	}
	if call.Name == "Write" {
		call.Edits = []history.Edit{{Path: file, Op: history.Write, New: input.Get("content").Ends(history.MaxOutput)}}
	} else if len(call.Edits) == 0 {
		call.Edits = []history.Edit{replacement(input)}
	}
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
		s.send(history.Event{Kind: history.Proposal, Text: text, Path: file})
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
		step.Text = readJSON(s.root, filepath.Join("tasks", s.session.ID, step.ID+".json")).Get("subject").Text()
	}
	s.calls.tasks[step.ID] = true
	s.send(history.Event{Kind: history.PlanItem, Steps: []history.Step{step}})
}
