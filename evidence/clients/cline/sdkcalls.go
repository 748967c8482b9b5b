package cline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
)

const (
	submitTool = "submit_and_exit"
	maxSubject = 4096
)

var sdkTools = kit.Tools{
	"run_commands":  {Is: history.Command},
	"editor":        {Is: history.Editor, Path: "path", Old: "old_text", New: "new_text"},
	"apply_patch":   {Is: history.Editor, Patch: "input"},
	"ask_question":  {Is: history.Question},
	"spawn_agent":   {Is: history.Delegate, Text: "task"},
	"team_run_task": {Is: history.Delegate, Text: "task"},
	kit.AnyOther:    {Text: "path|query|url|skill"},
}

// sdkCall is what a result needs to know of its call.
type sdkCall struct {
	name     string
	tool     history.Tool
	question string // as it was asked, without its options
	count    int    // of its commands, each of which is sent as a call of its own; 1 for other tools
}

func partID(call string, index int) string {
	if index == 0 {
		return call
	}
	return call + "#" + strconv.Itoa(index+1)
}

func (s *sessionStream) call(block jsonl.Value) {
	input := block.Get("input")
	call := sdkTools.Call(block.Get("id").Text(), block.Get("name").Text(), input)
	open := sdkCall{name: call.Name, tool: call.Tool, count: 1}
	switch {
	case call.Tool == history.Command:
		s.sendCommands(call, commandsIn(input))
		return
	case call.Name == submitTool:
		s.Say(input.Get("summary").Ends(history.MaxOutput))
	case call.Name == "editor" && !input.Get("old_text").Exists() && !input.Get("insert_line").Exists():
		call.Edits[0].Op = history.Write
	case call.Name == "apply_patch" && input.IsString():
		call.Edits = history.EditsFromPatch(input.Text())
	case call.Tool == history.Question:
		call.Text = questionIn(input)
		open.question = input.Get("question").Ends(maxSubject)
	case call.Tool == history.Delegate:
		call.Text = kit.BriefOf(call.Text)
		s.Children.Add(kit.Child{Call: call.ID, Task: call.Text, Brief: call.Text})
	case call.Tool == history.Other && call.Text == "":
		call.Text = subjectsIn(input)
	}
	s.calls[call.ID] = open
	s.Send(call)
}

func (s *sessionStream) sendCommands(call history.Event, commands []string) {
	id := call.ID
	s.calls[id] = sdkCall{name: call.Name, tool: call.Tool, count: len(commands)}
	for i, command := range commands {
		call.ID = partID(id, i)
		call.Text = command
		s.Send(call)
	}
}

// commandsIn reads the input of run_commands, which is stored in whichever accepted form the model chose:
// "make", ["make"], {"commands": ["make"]}, {"cmd": "make"}, {"command": "go", "args": ["vet"]} and so on.
func commandsIn(input jsonl.Value) []string {
	if input.IsString() {
		return []string{input.Ends(history.MaxOutput)}
	}
	var commands []string
	for item := range input.Items() {
		commands = append(commands, commandsIn(item)...)
	}
	for _, key := range []string{"commands", "command", "cmd"} {
		if value := input.Get(key); value.Exists() && commands == nil {
			commands = commandsIn(value)
		}
	}
	if len(commands) == 1 {
		for arg := range input.Get("args").Items() {
			quoted, _ := syntax.Quote(arg.Ends(history.MaxOutput), syntax.LangBash)
			commands[0] += " " + quoted
		}
	}
	return commands
}

// subjectsIn joins the files, patterns or addresses of a tool that takes several at once.
func subjectsIn(input jsonl.Value) string {
	var subjects []string
	for _, key := range []string{"files", "file_paths", "paths", "queries", "requests"} {
		for item := range input.Get(key).Items() {
			subjects = append(subjects, cmp.Or(item.Ends(maxSubject), history.SubjectOf(item, "path", "url")))
		}
	}
	return text.Clip(strings.Join(subjects, ", "), maxSubject)
}

// questionIn words {question, options}, where an option is text or, in Roo, a suggestion {answer}.
func questionIn(asked jsonl.Value) string {
	var options []string
	for _, key := range []string{"options", "suggest"} {
		for option := range asked.Get(key).Items() {
			options = append(options, cmp.Or(option.Ends(maxSubject), option.Get("answer").Ends(maxSubject)))
		}
	}
	return history.WordQuestion(asked.Get("question").Ends(history.MaxOutput), options)
}

// answerTo gives an answer after its question, if there is one.
func answerTo(question, answer string) string {
	var worded kit.Answers
	worded.Add(question, answer)
	return worded.String()
}

func (s *sessionStream) result(block jsonl.Value) {
	id := block.Get("tool_use_id").Text()
	call, open := s.calls[id]
	if !open {
		return
	}
	delete(s.calls, id)
	content := block.Get("content")
	decoded := content
	if content.IsString() {
		decoded = content.Embedded()
	}
	entries := slices.Collect(decoded.Items())
	if decoded.IsObject() {
		entries = []jsonl.Value{decoded}
	}
	for i := range call.count {
		var result history.Event
		switch {
		case block.Get("is_error").Bool() && !hasVerdict(entries, i):
			result = failureOf(cmp.Or(decoded.Get("error").Ends(history.MaxOutput), textOf(content)))
		case call.tool == history.Command:
			result = commandResult(entries, i, content)
		case call.tool == history.Delegate:
			result = delegationResult(decoded, content)
		default:
			result = toolResult(entries, content)
		}
		s.sendResult(partID(id, i), call, result)
	}
}

func (s *sessionStream) sendResult(id string, call sdkCall, result history.Event) {
	result.Kind = history.Result
	result.ID = id
	s.Send(result)
	switch result.Status {
	case history.CutOff:
		s.aborted = s.aborted || mentions(result.Printed(), abortWords)
	case history.Refused:
		s.Answer(history.Tagged(result.Printed(), "feedback"))
	case history.Succeeded:
		s.Spoke = call.name == submitTool
		if call.tool == history.Question {
			s.Answer(answerTo(call.question, result.Printed()))
		}
	}
}
