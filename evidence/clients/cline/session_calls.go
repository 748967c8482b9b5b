package cline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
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
	"spawn_agent":   {Is: history.Delegate, Body: "task"},
	"team_run_task": {Is: history.Delegate, Body: "task"},
	kit.AnyOther:    {Text: "path|query|url|skill"},
}

// partID names one of a call's commands, each of which is sent as a call of its own.
func partID(call string, index int) string {
	if index == 0 {
		return call
	}
	return call + "#" + strconv.Itoa(index+1)
}

func (s *sessionStream) call(block jsonl.Value) {
	id, input := block.Get("id").Text(), block.Get("input")
	call := sdkTools.Call(id, block.Get("name").Text(), input)
	switch {
	case call.Name == "run_commands":
		for i, command := range commandsIn(input) {
			call.ID, call.Text = partID(id, i), command
			s.Call(call)
		}
		return
	case call.Name == submitTool:
		s.Say(input.Get("summary").Ends(history.MaxOutput))
	case call.Name == "editor" && input.Get("insert_line").Exists():
		call.Edits[0].Form = history.Sketch
	case call.Name == "editor" && !input.Get("old_text").Exists():
		call.Edits[0].Op, call.Edits[0].Form = history.Write, history.Whole
	case call.Name == "apply_patch":
		call.Edits = editor.AsJoined(call.Edits)
	case call.Tool == history.Delegate:
		call.Text = kit.BriefOf(call.Body)
	case call.Tool == history.Other && call.Text == "":
		call.Text = subjectsIn(input)
	}
	s.Call(call).Note = input.Get("question").Ends(maxSubject)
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
	if inner := kit.OneOf(input, "commands", "command", "cmd"); inner.Exists() {
		commands = commandsIn(inner)
	}
	if arguments, _ := kit.CommandLine(input.Get("args")); len(commands) == 1 && arguments != "" {
		commands[0] += " " + arguments
	}
	return commands
}

// subjectsIn joins the files, patterns or addresses of a tool that takes several at once.
func subjectsIn(input jsonl.Value) string {
	var subjects []string
	for _, key := range []string{"files", "batchFiles", "file_paths", "paths", "queries", "requests"} {
		for item := range input.Get(key).Items() {
			subjects = append(subjects, cmp.Or(item.Ends(maxSubject), history.SubjectOf(item, "path", "url")))
		}
	}
	return text.Clip(strings.Join(subjects, ", "), maxSubject)
}

// result reads the answer to a call. The SDK's own tools give one entry {query, result, error,
// success} for each command or file, and a call whose entry failed is not marked is_error.
func (s *sessionStream) result(block jsonl.Value) {
	content := block.Get("content")
	answer := content
	if content.IsString() {
		answer = content.Embedded()
	}
	entries := slices.Collect(answer.Items())
	if answer.IsObject() {
		entries = []jsonl.Value{answer}
	}
	entries = slices.DeleteFunc(entries, func(entry jsonl.Value) bool { return !entry.Get("success").Exists() })
	for i := 0; ; i++ {
		call, isOpen := s.Take(partID(block.Get("tool_use_id").Text(), i))
		if !isOpen {
			return
		}
		// An MCP tool's result is stored whole, as {content: [texts]}, and a subagent's as {text}.
		result := history.Event{Output: func() string { return textOf(cmp.Or(kit.OneOf(answer, "content", "text"), content)) }}
		switch reason := answer.Get("finishReason"); {
		case call.Tool == history.Command && i < len(entries):
			const detached = "[Command is still running. Output will continue in "
			result = resultOf(entries[i : i+1])
			if start := entries[i].Get("result").Ends(maxSubject); result.Status == history.Succeeded && strings.HasPrefix(start, detached) {
				result.Status, result.Path = history.Background, kit.Between(start, detached, "]")
			}
		case call.Tool != history.Command && len(entries) > 0:
			result = resultOf(entries)
		case block.Get("is_error").Bool():
			result = failureOf(cmp.Or(answer.Get("error").Ends(history.MaxOutput), textOf(content)))
		case call.Tool == history.Command:
			result.Status = history.Ended
		case call.Tool != history.Delegate:
		case answer.Get("mode").Is("async"):
			result = kit.WithStatus(history.Background)
		case reason.Is("aborted"):
			result.Status = history.CutOff
		case reason.Exists() && !reason.Is("completed"):
			result.Status, result.Exit = history.Failed, 1
		}
		s.sendResult(call, result)
	}
}

func (s *sessionStream) sendResult(call kit.OpenCall, result history.Event) {
	s.Result(call, result)
	switch succeeded := result.Status == history.Succeeded; {
	case result.Status == history.CutOff && mentions(result.Printed(), abortWords...):
		s.Hold(schemas.CauseUserInterrupt, "")
	case result.Status == history.Refused:
		s.Answer(history.Tagged(result.Printed(), "feedback"))
	case succeeded && call.Name == submitTool:
		s.Hold(schemas.CauseNone, "")
	case succeeded && call.Name == "ask_question":
		s.Answer(kit.AnswerTo(call.Note, result.Printed()))
	}
}

// The words of an error, in lower case, for a call that did not simply fail.
var (
	abortWords   = []string{"was aborted", "run aborted", "was cancelled", "was interrupted"}
	refusalWords = []string{"rejected by the user", "user denied", "denied by", "not a tool or system failure", "disabled by policy"}
)

// textOf returns content that is text or a list of texts, and any other as its JSON.
func textOf(content jsonl.Value) string {
	if text := history.TextOf(content); text != "" || content.IsString() {
		return text
	}
	return text.Ends(string(content.Raw()), history.MaxOutput)
}

func failureOf(message string) history.Event {
	switch code, hasCode := strings.CutPrefix(message, "Command exited with code "); {
	case hasCode:
		exit, _ := strconv.Atoi(code)
		return kit.Printing(kit.WithExit(cmp.Or(exit, 1)), message)
	case mentions(message, refusalWords...):
		return kit.WithText(history.Refused, message)
	case mentions(message, abortWords...), mentions(message, "timed out"):
		return kit.WithText(history.CutOff, message)
	}
	return kit.WithText(history.Failed, message)
}

// resultOf is a failure if all the entries are.
func resultOf(entries []jsonl.Value) history.Event {
	result := history.Event{Output: func() string {
		var texts []string
		for _, entry := range entries {
			texts = append(texts, history.TextOf(entry.Get("result")))
		}
		return text.Ends(strings.Join(texts, "\n"), history.MaxOutput)
	}}
	if !slices.ContainsFunc(entries, func(entry jsonl.Value) bool { return entry.Get("success").Bool() }) {
		failure := failureOf(entries[0].Get("error").Ends(history.MaxOutput))
		if failure.Status == history.Failed && result.Printed() != "" {
			failure.Output = result.Output
		}
		return failure
	}
	return result
}

// vendorLimits are the words, in lower case, in which Cline's own service says that credit or an allowance is used up.
var vendorLimits = []string{"insufficient_credits", "clinepass limit", "free limit reached on model"}

func causeOfError(status int, text string) schemas.Cause {
	if mentions(text, vendorLimits...) {
		return schemas.CauseUsageLimit
	}
	return history.CauseOfError(status, text)
}

// mentions compares in lower case.
func mentions(text string, phrases ...string) bool {
	return kit.HasAny(strings.ToLower(text), phrases...)
}
