package opencode

import (
	"path"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
)

// tool translates a part that holds both a call and, once there is one, its result.
func (s *stream) tool(part jsonl.Value, changed []string) {
	state := part.Get("state")
	s.advance(state.Get("time", "start"))
	call, planEdits := s.callOf(part)
	s.send(call)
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
	s.advance(state.Get("time", "end"))
	s.send(result)
	switch result.Status {
	case history.Succeeded:
		s.followUp(call.Name, state, planEdits)
	case history.Refused:
		_, feedback, _ := strings.Cut(printed.Text(), "with the following feedback: ")
		s.turn.refused = s.turn.refused || feedback == "" && !strings.Contains(printed.Text(), byRule)
		s.answer(history.Answered, feedback)
	}
}

func (s *stream) callOf(part jsonl.Value) (call history.Event, planEdits []history.Edit) {
	input := part.Get("state", "input")
	call = history.Event{Kind: history.Call, ID: part.Get("callID").Text(), Name: part.Get("tool").Text()}
	switch call.Name {
	case "bash":
		call.Tool, call.Text, call.Dir = history.Command, input.Get("command").Ends(history.MaxOutput), input.Get("workdir").Text()
	case "edit", "multiedit", "write", "patch", "apply_patch":
		for _, edit := range editsOf(part) {
			if isPlanFile(edit.Path) {
				planEdits = append(planEdits, edit)
			} else {
				call.Edits = append(call.Edits, edit)
			}
		}
		if call.Tool = history.Editor; len(call.Edits) == 0 && len(planEdits) > 0 {
			call.Tool = history.Planner
		}
	case "todowrite", "todoread":
		call.Tool = history.Planner
	case "question":
		call.Tool, call.Text = history.Question, history.QuestionsOf(input.Get("questions"))
	case "plan_exit":
		call.Tool, call.Text = history.Question, "Approve the proposed plan?"
	case "task":
		call.Tool, call.Text = history.Delegate, input.Get("description").Text()
		s.addChild(child{part.Get("state", "metadata", "sessionId").Text(), call.ID, call.Text})
	default:
		call.Text = history.SubjectOf(input, "filePath", "pattern", "query", "url", "path", "name")
	}
	return call, planEdits
}

func editsOf(part jsonl.Value) []history.Edit {
	input := part.Get("state", "input")
	file := input.Get("filePath").Text()
	replacement := func(edit jsonl.Value) history.Edit {
		return history.Edit{Path: file, Old: edit.Get("oldString").Ends(history.MaxOutput), New: edit.Get("newString").Ends(history.MaxOutput)}
	}
	var edits []history.Edit
	switch tool := part.Get("tool"); {
	case tool.Is("patch"), tool.Is("apply_patch"):
		edits = history.EditsFromPatch(input.Get("patchText").Text())
	case file == "": // the model is still writing the call
	case tool.Is("write"):
		edits = append(edits, history.Edit{Path: file, Op: history.Write, New: input.Get("content").Ends(history.MaxOutput)})
	case tool.Is("edit"):
		edits = append(edits, replacement(input))
	case tool.Is("multiedit"):
		for edit := range input.Get("edits").Items() {
			edits = append(edits, replacement(edit))
		}
	}
	return edits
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

var errorStatuses = []struct {
	words  string
	status history.Status
}{
	{"The user rejected permission", history.Refused},
	{"The user dismissed", history.Refused},
	{byRule, history.Refused},
	{"Tool execution aborted", history.CutOff},
	{"Tool execution was interrupted", history.CutOff},
	{"Cancelled", history.CutOff},
}

func statusOfError(text string) history.Status {
	for _, row := range errorStatuses {
		if strings.HasPrefix(strings.TrimPrefix(text, "Error: "), row.words) {
			return row.status
		}
	}
	return history.Failed
}

func (s *stream) followUp(tool string, state jsonl.Value, planEdits []history.Edit) {
	for _, edit := range planEdits {
		if proposal, known := s.draft.Apply(edit); known {
			s.send(proposal)
		}
	}
	switch tool {
	case "todowrite":
		s.send(history.Event{Kind: history.Plan, Steps: history.StepsOf(state.Get("input", "todos"), "content")})
	case "plan_exit":
		s.answer(history.Accepted, "(approved the plan)")
	case "question":
		var texts []string
		for answers := range state.Get("metadata", "answers").Items() {
			for answer := range answers.Items() {
				texts = append(texts, answer.Text())
			}
		}
		s.answer(history.Answered, strings.Join(texts, "; "))
	}
}

func (s *stream) answer(via history.Via, text string) {
	if text = strings.TrimSpace(text); text != "" && s.child == "" {
		s.send(history.Event{Kind: history.Prompt, Via: via, Text: text})
	}
}
