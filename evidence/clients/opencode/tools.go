package opencode

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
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
	"todowrite":    {Is: history.Planner, List: "todos", Text: "content"},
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
	id, name string
	state    jsonl.Value // has status, input, metadata and error
	output   jsonl.Value // a string, or a list of texts
	started  jsonl.Value
	ended    jsonl.Value
}

func toolUseOf(part jsonl.Value) toolUse {
	state := part.Get("state")
	return toolUse{
		id:      cmp.Or(part.Get("callID"), part.Get("id")).Text(),
		name:    cmp.Or(part.Get("tool"), part.Get("name")).Text(),
		state:   state,
		output:  cmp.Or(state.Get("output"), state.Get("content")),
		started: cmp.Or(state.Get("time", "start"), part.Get("time", "created")),
		ended:   cmp.Or(state.Get("time", "end"), part.Get("time", "completed")),
	}
}

func (u toolUse) input() jsonl.Value { return u.state.Get("input") }

func (u toolUse) metadata(key string) jsonl.Value { return u.state.Get("metadata", key) }

// sendStep sends what the model said and called in one reply. changed lists the files that changed meanwhile.
func (s *stream) sendStep(parts []jsonl.Value, changed jsonl.Value) {
	byCommands := s.changedByCommands(parts, changed)
	for _, part := range parts {
		switch kind := part.Get("type"); string(kind.Word()) {
		case "tool":
			s.sendTool(toolUseOf(part), byCommands)
		case "text":
			s.AdvanceMillis(part.Get("time", "start"))
			s.step.spoke = s.Say(part.Get("text").Ends(history.MaxOutput)) || s.step.spoke
		case "reasoning":
			s.Inaccessible(history.Reasoning)
		case "step-start":
			s.step.spoke, s.step.called = false, false
			s.sendSnapshot(part.Get("snapshot"))
		case "step-finish":
			s.sendSnapshot(part.Get("snapshot"))
		default:
			s.Unrecognized(kind, "file", "patch", "retry", "snapshot")
		}
	}
}

func (s *stream) sendTool(use toolUse, changed []string) {
	call, planEdits := callOf(use)
	s.AdvanceMillis(use.started)
	open, _ := s.Take(s.Call(call).ID)
	if child := history.SubjectOf(use.state.Get("metadata"), "sessionId", "sessionID"); call.Tool == history.Delegate && child != "" {
		s.Children.Add(kit.Child{ID: child, Call: open.ID})
		s.Alias(open.ID, child)
	}
	s.AdvanceMillis(use.ended)
	status := use.state.Get("status")
	s.step.called = true
	s.step.awaitsChoice = s.product == kilo && use.name == "plan_exit" && status.Is("completed")
	if status.Is("error") {
		s.sendFailure(open, use.state.Get("error"))
	} else if status.Is("completed") {
		result := s.completionOf(open, use, changed)
		s.Result(open, result)
		if result.Status == history.Succeeded {
			s.sendEffects(use, planEdits)
		}
	}
}

// callOf returns a call's edits to a plan file apart from the call, since they are no part of the work.
func callOf(use toolUse) (call history.Event, planEdits []history.Edit) {
	call = tools.Call(use.id, use.name, use.input())
	switch {
	case use.name == backgroundTool && call.Text == "":
		call.Tool = history.Other
	case use.name == "execute":
		nameScript(&call, use.metadata("toolCalls"))
	}
	call.Edits = slices.DeleteFunc(call.Edits, func(edit history.Edit) bool {
		if isPlanFile(edit.Path) {
			planEdits = append(planEdits, edit)
			return true
		}
		return edit.Path == "" // the model is still writing the call
	})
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

var planFolders = []string{"/.opencode/plans", "/.opencode/plan", "/share/opencode/plans", "/.kilo/plans", "/share/kilo/plans"}

func isPlanFile(file string) bool {
	folder := "/" + path.Dir(files.CleanPath(file))
	return slices.ContainsFunc(planFolders, func(plans string) bool { return strings.HasSuffix(folder, plans) })
}

// sendEffects sends what a successful call means beyond its result.
func (s *stream) sendEffects(use toolUse, planEdits []history.Edit) {
	s.Revise(planEdits...)
	switch use.name {
	case "plan_exit":
		s.AcceptPlan()
	case "question":
		s.Answer(kit.AnswersIn(use.metadata("answers"), use.input().Get("questions")))
	}
}

// changedByCommands lists the changed files that no editing tool of the step accounts for.
func (s *stream) changedByCommands(parts []jsonl.Value, changed jsonl.Value) []string {
	if changed.Len() == 0 {
		return nil
	}
	var paths []string
	for file := range changed.Items() {
		paths = append(paths, files.JoinPath(s.root, file.Text()))
	}
	for _, part := range parts {
		use := toolUseOf(part)
		tool := tools[use.name]
		if tool.Is == history.Delegate {
			return nil // the list includes the child's work
		}
		for _, edit := range tool.Edits(use.input()) {
			edited := files.JoinPath(files.CleanPath(s.Dir), edit.Path)
			paths = slices.DeleteFunc(paths, func(file string) bool { return file == edited })
		}
	}
	return paths
}

// withChanges gives a command's result the files that changed while it ran. Only those that it names are its
// edits: the client compares two snapshots of the worktree, so it also lists what the user saved meanwhile.
func withChanges(result history.Event, command string, changed []string) history.Event {
	if len(changed) == 0 {
		return result
	}
	words := strings.FieldsFunc(command, func(char rune) bool { return strings.ContainsRune(" \t\n\"'`/\\=<>|&;(),", char) })
	var copies []history.Copy
	for _, file := range changed {
		copies = append(copies, history.Copy{Path: file, Changed: true})
		if slices.Contains(words, path.Base(file)) {
			result.Edits = append(result.Edits, history.Edit{Path: file})
		}
	}
	result.Copies = func() []history.Copy { return copies }
	return result
}

// completionOf returns the result of a call whose status is "completed", which a failed command's is too.
func (s *stream) completionOf(call kit.OpenCall, use toolUse, changed []string) history.Event {
	result := history.Event{Path: use.metadata("outputPath").Text(), Output: kit.OutputOf(use.output)}
	detached := use.metadata("status").Is("running") || use.metadata("background").Bool() || use.name == backgroundTool
	switch diff := use.metadata("filediff"); {
	case use.name == "invalid" || use.name == "execute" && use.metadata("error").Bool():
		result.Status, result.Exit = history.Failed, 1
	case call.Tool == history.Command && detached:
		result.Status = history.Background
		result.Path = kit.LineAfter(result.Printed(), "Output is streaming to: ")
		s.Alias(call.ID, use.metadata("shellID").Text())
	case call.Tool == history.Command:
		ended := commandResult(use.state.Get("metadata"))
		result.Status, result.Exit = ended.Status, ended.Exit
		return withChanges(result, call.Text, changed)
	case call.Tool == history.Delegate && detached:
		return kit.WithStatus(history.Background)
	case call.Tool == history.Delegate:
		result.Output = func() string { return unwrap(history.TextOf(use.output)) }
	case call.Tool == history.Editor:
		result.Copies = kit.Copies(diff.Get("file"), diff.Get("before"), diff.Get("after"))
	case s.step.awaitsChoice:
		result.Status = history.Ended // Kilo asks for approval only after the call
	}
	return result
}

// commandResult reads a command's metadata. After an abort or a timeout, version 1 has an exit of null.
func commandResult(metadata jsonl.Value) history.Event {
	switch exit := metadata.Get("exit"); {
	case exit.IsNull() || metadata.Get("timeout").Bool() || metadata.Get("signal").Exists():
		return kit.WithStatus(history.CutOff)
	case exit.Exists():
		return kit.WithExit(exit.Int())
	}
	return kit.WithStatus(history.Ended)
}

// unwrap returns a subagent's answer, or a job's output, without the client's markup.
func unwrap(text string) string {
	for _, tag := range []string{"subagent", "shell"} {
		if strings.HasPrefix(text, "<"+tag+" ") {
			_, inner, _ := strings.Cut(text, "\">\n") // an attribute may hold a command with a >
			return strings.TrimSpace(strings.TrimSuffix(inner, "</"+tag+">"))
		}
	}
	answer, _, _ := strings.Cut(text, "<task_metadata>") // early releases
	return cmp.Or(history.Tagged(text, "task_result"), history.Tagged(text, "task_error"), strings.TrimSpace(answer))
}

// ruleRefusals are the words with which each version says that a rule refused a call, and not the user.
var ruleRefusals = []string{"The user has specified a rule", "Permission denied"}

var errorStatuses = kit.Openings{
	{Words: "The user rejected permission", Status: history.Refused},
	{Words: "The user declined", Status: history.Refused},
	{Words: "The user dismissed", Status: history.Refused},
	{Words: ruleRefusals[0], Status: history.Refused},
	{Words: "Tool execution aborted", Status: history.CutOff},
	{Words: "Tool execution was interrupted", Status: history.CutOff},
	{Words: "Cancelled", Status: history.CutOff},
}

// sendFailure sends the result of a call whose error is text in version 1, and {type, message} in version 2.
func (s *stream) sendFailure(call kit.OpenCall, recorded jsonl.Value) {
	message := strings.TrimPrefix(cmp.Or(recorded.Get("message"), recorded).Ends(history.MaxOutput), "Error: ")
	byRule := kit.HasAnyPrefix(message, ruleRefusals)
	status, isStock := errorStatuses.StatusOf(message)
	feedback := ""
	switch kind := recorded.Get("type"); {
	case kind.Is("permission.rejected"):
		status = history.Refused
		if !byRule {
			feedback = message
		}
	case isStock:
		_, feedback, _ = strings.Cut(message, "with the following feedback: ")
	case kind.Is("aborted"), kind.Is("tool.interrupted"):
		status = history.CutOff
	default:
		status = history.Failed
	}
	s.Result(call, kit.WithText(status, message))
	s.Answer(feedback)
	s.step.refused = s.step.refused || status == history.Refused && feedback == "" && !byRule // after a reason, the agent goes on
}
