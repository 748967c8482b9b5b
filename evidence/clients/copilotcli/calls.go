package copilotcli

import (
	"path"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// openCall is what a call's result needs to know of it.
type openCall struct {
	in         *stream
	name       string
	tool       history.Tool
	text       string // a child's task, or a question
	shell      string // the shell that it polls, or names for itself
	background bool
}

var editor = kit.Tool{Is: history.Editor, Path: "path", Old: "old_str", New: "new_str", Content: "file_text"}

var tools = kit.Tools{
	"bash":               {Is: history.Command, Text: "command", Shell: "bash"},
	"powershell":         {Is: history.Command, Text: "command", Shell: "powershell"},
	"edit":               editor,
	"create":             editor,
	"insert":             editor,
	"str_replace":        editor,
	"str_replace_editor": editor,
	"apply_patch":        {Is: history.Editor, Patch: "input|patch"},
	"sql":                {Text: "description"},
	"update_todo":        {Is: history.Planner},
	"task":               {Is: history.Delegate, Text: "description|name"},
	"ask_user":           {Is: history.Question},
	"exit_plan_mode":     kit.PlanApproval,
	kit.AnyOther:         {Text: "path|pattern|query|url|skill|intent|description"},
}

func (s *stream) call(data jsonl.Value) {
	args := data.Get("arguments")
	if embedded := args.Embedded(); embedded.IsObject() {
		args = embedded
	}
	call := tools.Call(data.Get("toolCallId").Text(), data.Get("toolName").Text(), args)
	open := openCall{in: s, name: call.Name, shell: history.SubjectOf(args, "shellId", "sessionId")}
	switch {
	case call.Tool == history.Command:
		open.background = args.Get("mode").Is("async") || args.Get("async").Bool()
	case call.Tool == history.Editor:
		s.edit(&call, args)
	case call.Tool == history.Delegate:
		open.text = call.Text
		open.background = args.Get("mode").Is("background")
	case call.Name == "sql" && changesTodos(args.Get("query").Text()):
		call.Tool = history.Planner
		call.Text = ""
	case call.Name == "update_todo":
		s.send(history.Event{Kind: history.Plan, Steps: kit.Checklist(args.Get("todos").Text())})
	case call.Name == "ask_user":
		var choices []string
		for choice := range args.Get("choices").Items() {
			choices = append(choices, choice.Text())
		}
		open.text = history.SubjectOf(args, "question", "message")
		call.Text = history.WordQuestion(open.text, choices)
	}
	const mostOpen = 1024 // calls whose client was killed are never completed
	open.tool = call.Tool
	if len(s.open) >= mostOpen {
		clear(s.open)
	}
	s.open[call.ID] = open
	s.inTurn = true
	s.spoke = false
	s.send(call)
}

// edit tells a real edit from a view, and from a change to the plan file.
func (s *stream) edit(call *history.Event, args jsonl.Value) {
	edits := call.Edits
	call.Edits = nil
	switch {
	case args.Get("command").Is("view"):
		call.Tool = history.Other
		call.Text = args.Get("path").Text()
		return
	case call.Name == "apply_patch" && args.IsString(): // the patch is the only argument
		edits = history.EditsFromPatch(args.Text())
	}
	call.Tool = history.Planner
	for _, edit := range edits {
		if !isPlanFile(edit.Path) {
			call.Tool = history.Editor
			call.Edits = append(call.Edits, edit)
		} else if proposal, known := s.draft.Apply(edit); known {
			s.send(proposal)
		}
	}
}

// isPlanFile recognises session-state/<id>/plan.md.
func isPlanFile(file string) bool {
	file = history.CleanPath(file)
	return path.Base(file) == "plan.md" && path.Base(path.Dir(path.Dir(file))) == "session-state"
}

func (s *stream) result(data jsonl.Value) {
	id := data.Get("toolCallId").Text()
	call, awaited := s.open[id]
	if !awaited {
		return
	}
	delete(s.open, id)
	s = call.in
	printed := data.Get("result", "content")
	if !printed.Exists() {
		printed = data.Get("error", "message")
	}
	result := history.Event{Kind: history.Result, ID: id, Output: func() string { return printed.Ends(history.MaxOutput) }}
	switch code := data.Get("error", "code"); {
	case code.Is("rejected"), code.Is("denied"):
		result.Status = history.Refused
	case call.tool == history.Command:
		s.concludeCommand(&result, call, data, printed)
	case !data.Get("success").Bool():
		setExit(&result, 1)
	case call.background:
		result.Status = history.Background
		s.detached[id] = s
	}
	s.send(result)
	switch result.Status {
	case history.Refused:
		_, feedback, _ := strings.Cut(printed.Text(), "User feedback: ")
		s.out.Answer(feedback)
	case history.Succeeded:
		s.followUp(call, data, printed)
	}
}

func (s *stream) followUp(call openCall, data, printed jsonl.Value) {
	switch call.name {
	case "sql":
		if call.tool == history.Planner && s.child == "" && s.todos() != nil {
			s.send(history.Event{Kind: history.Plan, Steps: s.todos()})
		}
	case "ask_user":
		if label, answer, _ := strings.Cut(printed.Text(), ": "); label == "User responded" || label == "User selected" {
			var answers kit.Answers
			answers.Add(call.text, answer)
			s.out.Answer(answers.String())
		}
	case "exit_plan_mode":
		if strings.HasPrefix(printed.Text(), "Plan approved") {
			s.out.AcceptPlan()
		}
	case "read_bash", "read_powershell", "write_bash", "write_powershell":
		if exit, ended := exitOf(data, printed); ended {
			s.shellEnded(call.shell, history.Event{Output: func() string { return outputOf(printed) }}, exit)
		}
	case "stop_bash", "stop_powershell":
		s.shellEnded(call.shell, history.Event{Status: history.CutOff}, 0)
	}
}
