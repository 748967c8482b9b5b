package opencode

import (
	"path"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
)

// tool translates a part that holds both a call and, once there is one, its result.
func (s *stream) tool(part jsonl.Value, changed []string) {
	state := part.Get("state")
	s.AdvanceMillis(state.Get("time", "start"))
	call, planEdits := s.callOf(part)
	s.Send(call)
	result := history.Event{Kind: history.Result, ID: call.ID, Path: state.Get("metadata", "outputPath").Text()}
	printed := state.Get("output")
	switch status := state.Get("status"); {
	case status.Is("error"):
		printed = state.Get("error")
		result.Status, result.Exit = statusOfError(printed.Ends(1024)), 1
	case !status.Is("completed"):
		return
	case call.Name == "invalid":
		result.Status, result.Exit = history.Failed, 1
	case call.Tool == history.Command:
		result.Status, result.Exit = statusOfCommand(state.Get("metadata", "exit"))
		result.Edits = editsBy(call.Text, changed)
	case call.Tool == history.Delegate && state.Get("metadata", "background").Bool():
		result.Status = history.Background
	}
	result.Output = func() string { return printed.Ends(history.MaxOutput) }
	s.AdvanceMillis(state.Get("time", "end"))
	s.Send(result)
	switch result.Status {
	case history.Succeeded:
		s.followUp(call.Name, state, planEdits)
	case history.Refused:
		_, feedback, _ := strings.Cut(printed.Text(), "with the following feedback: ")
		s.turn.refused = s.turn.refused || feedback == "" && !strings.Contains(printed.Text(), byRule)
		s.Answer(feedback)
	}
}

var tools = sourcekit.Tools{
	"bash":             {Is: history.Command, Text: "command", Dir: "workdir"},
	"edit":             {Is: history.Editor, Path: "filePath", Old: "oldString", New: "newString"},
	"multiedit":        {Is: history.Editor, Path: "filePath", Old: "oldString", New: "newString", List: "edits"},
	"write":            {Is: history.Editor, Path: "filePath", Content: "content"},
	"patch":            {Is: history.Editor, Patch: "patchText"},
	"apply_patch":      {Is: history.Editor, Patch: "patchText"},
	"todowrite":        {Is: history.Planner},
	"todoread":         {Is: history.Planner},
	"question":         {Is: history.Question, List: "questions"},
	"plan_exit":        sourcekit.PlanApproval,
	"task":             {Is: history.Delegate, Text: "description"},
	sourcekit.AnyOther: {Text: "filePath|pattern|query|url|path|name"},
}

// callOf returns a call's edits to a plan file apart from the call, since they are no part of the work.
func (s *stream) callOf(part jsonl.Value) (call history.Event, planEdits []history.Edit) {
	call = tools.Call(part.Get("callID").Text(), part.Get("tool").Text(), part.Get("state", "input"))
	if call.Tool == history.Delegate {
		s.addChild(sourcekit.Child{ID: part.Get("state", "metadata", "sessionId").Text(), Call: call.ID, Task: call.Text})
	}
	edits := call.Edits
	call.Edits = nil
	for _, edit := range edits {
		switch {
		case edit.Path == "": // the model is still writing the call
		case isPlanFile(edit.Path):
			planEdits = append(planEdits, edit)
		default:
			call.Edits = append(call.Edits, edit)
		}
	}
	if len(call.Edits) == 0 && len(planEdits) > 0 {
		call.Tool = history.Planner
	}
	return call, planEdits
}

func isPlanFile(file string) bool {
	folder := "/" + path.Dir(history.CleanPath(file))
	return strings.HasSuffix(folder, "/.opencode/plans") || strings.HasSuffix(folder, "/share/opencode/plans")
}

// statusOfCommand reads metadata.exit, which is null after an abort or a timeout.
func statusOfCommand(exit jsonl.Value) (history.Status, int) {
	switch {
	case exit.Raw() == nil:
		return history.Ended, 0
	case !exit.Exists():
		return history.CutOff, 0
	case exit.Int() != 0:
		return history.Failed, exit.Int()
	}
	return history.Succeeded, 0
}

const byRule = "The user has specified a rule"

var errorStatuses = sourcekit.Openings{
	{Words: "The user rejected permission", Status: history.Refused},
	{Words: "The user dismissed", Status: history.Refused},
	{Words: byRule, Status: history.Refused},
	{Words: "Tool execution aborted", Status: history.CutOff},
	{Words: "Tool execution was interrupted", Status: history.CutOff},
	{Words: "Cancelled", Status: history.CutOff},
}

func statusOfError(text string) history.Status {
	if status, found := errorStatuses.StatusOf(strings.TrimPrefix(text, "Error: ")); found {
		return status
	}
	return history.Failed
}

func (s *stream) followUp(tool string, state jsonl.Value, planEdits []history.Edit) {
	for _, edit := range planEdits {
		if proposal, known := s.draft.Apply(edit); known {
			s.Send(proposal)
		}
	}
	switch tool {
	case "todowrite":
		s.Plan(history.StepsOf(state.Get("input", "todos"), "content"))
	case "plan_exit":
		s.AcceptPlan()
	case "question":
		var texts []string
		for answers := range state.Get("metadata", "answers").Items() {
			for answer := range answers.Items() {
				texts = append(texts, answer.Text())
			}
		}
		s.Answer(strings.Join(texts, "; "))
	}
}
