package opencode

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// tools has both versions' names, because an upgraded session keeps its old calls.
var tools = kit.Tools{
	"bash":         {Is: history.Command, Text: "command", Dir: "workdir"},
	"shell":        {Is: history.Command, Text: "command", Dir: "workdir"},
	backgroundTool: {Is: history.Command, Text: "command", Dir: "workdir"},
	"edit":         {Is: history.Editor, Path: "filePath|path", Old: "oldString", New: "newString"},
	"multiedit":    {Is: history.Editor, Path: "filePath|path", Old: "oldString", New: "newString", List: "edits"},
	"write":        {Is: history.Editor, Path: "filePath|path", Content: "content"},
	"patch":        {Is: history.Editor, Patch: "patchText"},
	"apply_patch":  {Is: history.Editor, Patch: "patchText"},
	"todowrite":    {Is: history.Planner},
	"todoread":     {Is: history.Planner},
	"question":     {Is: history.Question, List: "questions"},
	"plan_exit":    kit.PlanApproval,
	"task":         {Is: history.Delegate, Text: "description"},
	"subagent":     {Is: history.Delegate, Text: "description"},
	kit.AnyOther:   {Text: "filePath|pattern|query|url|path|name|id"},
}

// backgroundTool is Kilo's. It starts a command, or without one lists, reads or stops those that run.
const backgroundTool = "background_process"

// toolUse is a call together with its result, once there is one, in terms common to both versions.
type toolUse struct {
	id      string
	name    string
	state   jsonl.Value // has status, input, metadata and error
	output  jsonl.Value // a string, or a list of texts
	started jsonl.Value
	ended   jsonl.Value
}

func (u toolUse) input() jsonl.Value { return u.state.Get("input") }

func (u toolUse) metadata(key string) jsonl.Value { return u.state.Get("metadata", key) }

func (u toolUse) childID() string {
	return cmp.Or(u.metadata("sessionId").Text(), u.metadata("sessionID").Text())
}

// sendTool translates a call and its result, and reports whether the user
// stopped the turn by refusing it. changed are files that a command may have written.
func (s *stream) sendTool(use toolUse, changed []string) (stopped bool) {
	call, planEdits := s.callOf(use)
	s.AdvanceMillis(use.started)
	s.Send(call)
	switch status := use.state.Get("status"); {
	case status.Is("error"):
		s.AdvanceMillis(use.ended)
		return s.sendFailure(use)
	case status.Is("completed"):
		s.AdvanceMillis(use.ended)
		if s.sendCompletion(&call, use, changed) == history.Succeeded {
			s.sendEffects(use, planEdits)
		}
	}
	return false
}

// callOf returns a call's edits to a plan file apart from the call, since they are no part of the work.
func (s *stream) callOf(use toolUse) (call history.Event, planEdits []history.Edit) {
	call = tools.Call(use.id, use.name, use.input())
	switch {
	case call.Tool == history.Delegate:
		s.addChild(kit.Child{ID: use.childID(), Call: call.ID, Task: call.Text})
	case use.name == backgroundTool && call.Text == "":
		call.Tool = history.Other
	case use.name == "execute":
		nameScript(&call, use.metadata("toolCalls"))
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

// nameScript describes a script of version 2, which is how its model reaches
// MCP tools, by the tools that it called. With only one, it stands for that tool.
func nameScript(call *history.Event, toolCalls jsonl.Value) {
	var names []string
	for inner := range toolCalls.Items() {
		history.AddOnce(&names, inner.Get("tool").Ends(256))
	}
	if len(names) == 1 && names[0] != "" {
		call.Name = names[0]
	} else {
		call.Text = strings.Join(names, ", ")
	}
}

var planFolders = []string{
	"/.opencode/plans",
	"/.opencode/plan",
	"/share/opencode/plans",
	"/.kilo/plans",
	"/share/kilo/plans",
}

func isPlanFile(file string) bool {
	folder := "/" + path.Dir(history.CleanPath(file))
	return slices.ContainsFunc(planFolders, func(plans string) bool { return strings.HasSuffix(folder, plans) })
}

// sendEffects sends what a successful call means beyond its result.
func (s *stream) sendEffects(use toolUse, planEdits []history.Edit) {
	for _, edit := range planEdits {
		if proposal, known := s.draft.Apply(edit); known {
			s.Send(proposal)
		}
	}
	switch use.name {
	case "todowrite":
		s.Plan(history.StepsOf(use.input().Get("todos"), "content"))
	case "plan_exit":
		s.AcceptPlan()
	case "question":
		s.Answer(answersIn(use))
	}
}

// answersIn pairs each question with the options that were picked, or the words that were typed.
func answersIn(use toolUse) string {
	chosen := slices.Collect(use.metadata("answers").Items())
	var answers kit.Answers
	for i, question := range slices.Collect(use.input().Get("questions").Items()) {
		if i == len(chosen) {
			break
		}
		var choices []string
		for choice := range chosen[i].Items() {
			choices = append(choices, choice.Text())
		}
		answers.Add(question.Get("question").Text(), strings.Join(choices, ", "))
	}
	return answers.String()
}
