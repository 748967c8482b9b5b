package cursor

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

const editedFile = "path|file_path|target_file|relativeWorkspacePath|target_notebook"

var (
	command  = kit.Tool{Is: history.Command, Text: "command", Dir: "working_directory|cwd"}
	edit     = kit.Tool{Is: history.Editor, Path: editedFile, Old: "old_string", New: "new_string", Content: "contents", List: "edits"}
	patch    = kit.Tool{Is: history.Editor, Patch: "patch|input"}
	deletion = kit.Tool{Is: history.Editor, Path: editedFile, Deletes: true}
	notebook = kit.Tool{Is: history.Editor, Path: editedFile} // its texts are a cell's, which the file holds as JSON
	question = kit.Tool{Is: history.Question, List: "questions"}
	proposal = kit.Tool{Is: history.Question, Asks: kit.PlanApproval.Asks, Body: "plan|overview"}
	delegate = kit.Tool{Is: history.Delegate, Text: "description"}
)

// tools has the model's names, which transcripts and the CLI record, and then the editor's.
var tools = kit.Tools{
	"Shell":        command,
	"Write":        edit,
	"StrReplace":   edit,
	"EditNotebook": notebook,
	"Delete":       deletion,
	"ApplyPatch":   patch,
	"TodoWrite":    {Is: history.Planner},
	"CreatePlan":   proposal,
	"Task":         delegate,
	"Subagent":     delegate,
	"AskQuestion":  question,

	"run_terminal_cmd":        command,
	"run_terminal_command_v2": command,
	"write":                   edit,
	"search_replace":          edit,
	"MultiEdit":               edit,
	"edit_file":               edit,
	"edit_file_v2":            edit,
	"edit_notebook":           notebook,
	"delete_file":             deletion,
	"apply_patch":             patch,
	"todo_write":              {Is: history.Planner},
	"create_plan":             proposal,
	"task_v2":                 delegate,
	"ask_question":            question,

	kit.AnyOther: {Text: "pattern|glob_pattern|globPattern|query|search_term|searchTerm|url|path|target_file|targetFile|target_directory|targetDirectory|relativeWorkspacePath|current_step|objective"},
}

// unwrapCall returns the tool that a call is for, and its arguments. Cursor reaches
// MCP tools through a tool of its own, and since 2026 some of its other tools too.
func unwrapCall(name string, arguments jsonl.Value) (string, jsonl.Value) {
	arguments = decoded(arguments)
	isWrapper := slices.Contains([]string{"calldynamictool", "callmcptool"}, strings.ToLower(strings.ReplaceAll(name, "_", "")))
	inner := history.SubjectOf(arguments, "toolName", "tool_name")
	if !isWrapper || inner == "" {
		return name, arguments
	}
	if server := history.SubjectOf(arguments, "namespace", "server"); server != "cursor" {
		inner = "mcp-" + server + "-" + inner
	}
	return inner, decoded(arguments.Get("arguments"))
}

// decoded returns an object that is stored as JSON inside a string, and any other value as it is.
func decoded(value jsonl.Value) jsonl.Value {
	if embedded := value.Embedded(); embedded.IsObject() {
		return embedded
	}
	return value
}

// callOf returns a call's event. Every edit in it has a path.
func callOf(id, name string, arguments jsonl.Value) history.Event {
	call := tools.Call(id, cmp.Or(name, "tool"), arguments)
	if call.Tool == history.Editor && len(call.Edits) == 0 { // the editor may keep only a patch's file
		call.Edits = edit.Edits(arguments)
	}
	call.Dir = editor.CleanPath(call.Dir)
	call.Edits = editor.CleanEdits(call.Edits)
	return call
}

func proposesPlan(tool string) bool { return tools[tool] == proposal }

// printed returns the text in a tool's result. An MCP tool's is wrapped in JSON, in strings, several times.
func printed(result jsonl.Value) string {
	const mostWrappers = 4
	for range mostWrappers {
		inner := result
		if bytes.HasPrefix(result.Word(), []byte("{")) {
			inner = result.Embedded()
		}
		if text := history.TextOf(inner.Get("content")); text != "" {
			return text
		}
		if !inner.Get("result").Exists() {
			break
		}
		result = inner.Get("result")
	}
	for _, key := range []string{"output", "contents", "resultForModel", "modelVisibleErrorMessage", "clientVisibleErrorMessage"} {
		if text := result.Get(key); text.IsString() {
			return text.Ends(history.MaxOutput)
		}
	}
	return history.TextOf(result)
}

func stepsOf(todos jsonl.Value) (steps []history.Step) {
	for todo := range todos.Items() {
		word := strings.ToLower(strings.TrimPrefix(todo.Get("status").Text(), "TODO_STATUS_"))
		step := history.NewStep(todo.Get("content").Text(), word)
		step.ID = todo.Get("id").Text()
		steps = append(steps, step)
	}
	return steps
}

// sendTodos replaces the list or, as a call may ask, changes it by id. The first list may be that of a proposed plan.
func (c *conversation) sendTodos(steps []history.Step, merges bool) {
	var changes []history.Step
	if merges {
		steps, changes = c.proposed, steps
	}
	if !merges || steps != nil {
		for i := range steps {
			steps[i].Status = cmp.Or(steps[i].Status, schemas.StepPending)
		}
		c.Plan(steps)
	}
	for _, change := range changes {
		c.PlanItem(change)
	}
	c.hasTodos, c.proposed = true, nil
}
