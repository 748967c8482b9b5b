package pi

import (
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
)

// scriptTool runs a script that calls other tools. They are recorded only in its result.
const scriptTool = "codemode"

var mcpTool = text.Regexp(`mcp__[\w-]+`)

// mcpToolIn returns the first MCP tool that a script names. While the script runs, that identifies our caller.
func mcpToolIn(code jsonl.Value) string { return mcpTool().FindString(code.Ends(history.MaxOutput)) }

const unrecordedCalls = "calls of a script that pi did not record in full"

// nestedCalls sends the calls that a tool made, each with its result.
func (r *reader) nestedCalls(outerID string, message jsonl.Value) {
	nested := message.Get("nestedCalls")
	if !nested.Exists() {
		return
	}
	if complete := nested.Get("complete"); complete.Exists() && !complete.Bool() {
		r.Inaccessible(unrecordedCalls)
	}
	calls := slices.Collect(nested.Get("calls").Items())
	for i, call := range calls {
		id := outerID + "/" + strconv.Itoa(i+1)
		name := call.Get("name").Text()
		if call.Get("arguments").Exists() {
			r.call(id, name, call.Get("arguments"))
		} else {
			r.callWithoutArguments(id, name, previewOf(message, call.Get("id").Text()))
		}
		open, _ := r.calls.Take(id)
		result := nestedResult(open, call)
		result.ID = id
		if len(calls) == 1 && result.Output == nil && strings.HasPrefix(name, "mcp__") {
			result.Output = func() string { return scriptOutput(message) }
		}
		r.Send(result)
	}
}

// callWithoutArguments sends a call whose arguments were too large to keep. An edit's path may be in their preview.
func (r *reader) callWithoutArguments(id, name, preview string) {
	call := history.Event{Kind: history.Call, ID: id, Name: name}
	if path := jsonl.Peek([]byte(preview), "path"); path != "" && tools[name].Is == history.Editor {
		call.Tool = history.Editor
		call.Edits = []history.Edit{{Path: r.filePath(path)}}
	}
	r.calls.Start(&r.Stream, call)
}

// previewOf returns the start of a nested call's arguments, which pi keeps for its display.
func previewOf(message jsonl.Value, id string) string {
	for shown := range message.Get("details", "calls").Items() {
		if shown.Get("id").Is(id) {
			return shown.Get("args").Text()
		}
	}
	return ""
}

func nestedResult(open kit.OpenCall, call jsonl.Value) history.Event {
	switch string(call.Get("status").Word()) {
	case "ok":
		return kit.WithStatus(history.Succeeded)
	case "error":
		const keptOfError = 500
		// A longer error has lost its last line, so its absence does not mean that the command never ran.
		if len(call.Get("error").Word()) >= keptOfError || !call.Get("error").IsString() {
			open.Tool = history.Other
		}
		return errorResult(open, call.Get("error").Ends(maxError))
	case "unfinished":
		return kit.WithStatus(history.CutOff)
	}
	return kit.WithStatus(history.Ended)
}

// scriptOutput returns what a script printed, without pi's heading.
func scriptOutput(message jsonl.Value) string {
	text := history.TextOf(message.Get("content"))
	if _, output, found := strings.Cut(text, "\nOutput:\n"); found {
		return strings.TrimSpace(output)
	}
	return text
}
