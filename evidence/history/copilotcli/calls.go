package copilotcli

import (
	"cmp"
	"path"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
)

// openCall is what a call's result needs to know of it.
type openCall struct {
	in         *stream
	name       string
	tool       history.Tool
	task       string
	shell      string // the shell that it polls, or names for itself
	background bool
}

func (s *stream) call(data jsonl.Value) {
	args := data.Get("arguments")
	if embedded := args.Embedded(); embedded.IsObject() {
		args = embedded
	}
	call := history.Event{Kind: history.Call, ID: data.Get("toolCallId").Text(), Name: data.Get("toolName").Text()}
	open := openCall{in: s, name: call.Name, shell: history.SubjectOf(args, "shellId", "sessionId")}
	switch call.Name {
	case "bash", "powershell":
		call.Tool, call.Text = history.Command, args.Get("command").Ends(history.MaxOutput)
		open.background = args.Get("mode").Is("async") || args.Get("async").Bool()
	case "edit", "create", "str_replace", "insert", "str_replace_editor":
		if call.Text = args.Get("path").Text(); !args.Get("command").Is("view") {
			s.edit(&call, []history.Edit{editOf(args)})
		}
	case "apply_patch":
		s.edit(&call, history.EditsFromPatch(cmp.Or(args.Text(), args.Get("input").Text(), args.Get("patch").Text())))
	case "sql":
		if call.Text = args.Get("description").Text(); changesTodos(args.Get("query").Text()) {
			call.Tool, call.Text = history.Planner, ""
		}
	case "update_todo":
		call.Tool = history.Planner
		s.send(history.Event{Kind: history.Plan, Steps: checklistOf(args.Get("todos").Text())})
	case "task":
		call.Tool, call.Text = history.Delegate, history.SubjectOf(args, "description", "name")
		open.task, open.background = call.Text, args.Get("mode").Is("background")
	case "ask_user":
		var choices []string
		for choice := range args.Get("choices").Items() {
			choices = append(choices, choice.Text())
		}
		call.Tool, call.Text = history.Question, history.WordQuestion(history.SubjectOf(args, "question", "message"), choices)
	case "exit_plan_mode":
		call.Tool, call.Text = history.Question, "Approve the proposed plan?"
	default:
		call.Text = history.SubjectOf(args, "path", "pattern", "query", "url", "skill", "intent", "description")
	}
	const mostOpen = 1024 // calls whose client was killed are never completed
	if open.tool = call.Tool; len(s.open) >= mostOpen {
		clear(s.open)
	}
	s.open[call.ID], s.inTurn, s.spoke = open, true, false
	s.send(call)
}

func editOf(args jsonl.Value) history.Edit {
	edit := history.Edit{Path: args.Get("path").Text()}
	if content := args.Get("file_text"); content.IsString() {
		edit.Op, edit.New = history.Write, content.Ends(history.MaxOutput)
	} else {
		edit.Old, edit.New = args.Get("old_str").Ends(history.MaxOutput), args.Get("new_str").Ends(history.MaxOutput)
	}
	return edit
}

func (s *stream) edit(call *history.Event, edits []history.Edit) {
	call.Tool, call.Text = history.Planner, ""
	for _, edit := range edits {
		if !isPlanFile(edit.Path) {
			call.Tool, call.Edits = history.Editor, append(call.Edits, edit)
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
		result.Status, result.Exit = history.Failed, 1
	case call.background:
		result.Status = history.Background
	}
	s.send(result)
	switch result.Status {
	case history.Refused:
		_, feedback, _ := strings.Cut(printed.Text(), "User feedback: ")
		s.answer(history.Answered, feedback)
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
			s.answer(history.Answered, answer)
		}
	case "exit_plan_mode":
		if strings.HasPrefix(printed.Text(), "Plan approved") {
			s.answer(history.Accepted, "(approved the plan)")
		}
	case "read_bash", "read_powershell", "write_bash", "write_powershell":
		if exit, ended := exitOf(data, printed); ended {
			s.shellEnded(call.shell, history.Event{Output: func() string { return outputOf(printed) }}, exit)
		}
	case "stop_bash", "stop_powershell":
		s.shellEnded(call.shell, history.Event{Status: history.CutOff}, 0)
	}
}

func (s *stream) answer(via history.Via, text string) {
	if text = strings.TrimSpace(text); text != "" && s.child == "" {
		s.send(history.Event{Kind: history.Prompt, Via: via, Text: text})
	}
}
