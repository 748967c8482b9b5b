package pi

import (
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

var tools = kit.Tools{
	"bash":       {Is: history.Command, Text: "command", Shell: "bash"},
	"powershell": {Is: history.Command, Text: "command", Shell: "powershell"},
	"edit":       {Is: history.Editor, Path: "path|file_path", Old: "oldText", New: "newText", List: "edits"},
	"write":      {Is: history.Editor, Path: "path|file_path", Content: "content"},
	// The tools of the extensions that come with pi as examples.
	"todo":          {Is: history.Planner},
	"subagent":      {Is: history.Delegate, Text: "task"},
	"question":      {Is: history.Question},
	"questionnaire": {Is: history.Question},

	kit.AnyOther: {Text: "pattern|path|url|query"},
}

func (r *reader) call(id, name string, arguments jsonl.Value) {
	call := tools.Call(id, name, arguments)
	for i, edit := range call.Edits {
		call.Edits[i].Path = r.filePath(edit.Path)
	}
	switch {
	case name == scriptTool:
		call.Text = mcpToolIn(arguments.Get("code"))
	case call.Tool == history.Question:
		call.Text = questionsOf(arguments)
	case call.Tool == history.Delegate && call.Text == "":
		call.Text = tasksOf(arguments)
	}
	r.calls.Start(&r.Stream, call)
}

// filePath reads a path as pi's tools do, which drop a leading @ and expand ~.
func (r *reader) filePath(written string) string {
	written = strings.TrimPrefix(written, "@")
	if r.home.Foreign {
		return written // where that home was is not recorded
	}
	return kit.WithHome(r.home, written)
}

func (r *reader) result(message jsonl.Value) {
	r.resultAt = r.At
	if r.ending.Cause() == schemas.CauseNone {
		r.ending.Drop() // some providers say "stop" although calls follow
	}
	id := message.Get("toolCallId").Text()
	call, isOpen := r.calls.Take(id)
	if !isOpen {
		return
	}
	r.nestedCalls(id, message)
	content := message.Get("content")
	result := kit.WithStatus(history.Succeeded)
	result.Output = func() string { return history.TextOf(content) }
	if message.Get("isError").Bool() {
		result = errorResult(call, history.TextOf(content))
	}
	result.ID = id
	r.Send(result)
	if result.Status == history.Succeeded {
		r.extensionResult(call, message.Get("details"))
	}
}

// lastLines are how pi ends the output of a command that did not exit by itself.
var lastLines = kit.Openings{
	{Words: "Command aborted", Status: history.CutOff},
	{Words: "Command timed out after", Status: history.CutOff},
	{Words: "Command terminated without", Status: history.CutOff},
	{Words: "Operation aborted", Status: history.CutOff},
}

// errorResult reads the text of a result that is marked as an error.
func errorResult(call kit.OpenCall, text string) history.Event {
	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	code, hasExited := strings.CutPrefix(lastLine, "Command exited with code ")
	status, wasStopped := lastLines.StatusOf(lastLine)
	result := kit.WithStatus(history.Failed)
	switch {
	case hasExited:
		if exit, err := strconv.Atoi(code); err == nil {
			result.Exit = exit
		}
		text = strings.TrimSpace(strings.TrimSuffix(text, lastLine))
	case wasStopped:
		result = kit.WithStatus(status)
	case call.Tool == history.Command:
		// Every command that ran ends with one of those lines, so an extension blocked this one, or it could not start.
		result = kit.WithStatus(history.Refused)
	}
	result.Output = func() string { return text }
	return result
}
