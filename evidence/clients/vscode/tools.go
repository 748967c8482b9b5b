package vscode

import (
	"strings"
	"unicode"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// tools go by the names that the model knows them under.
var tools = kit.Tools{
	"run_in_terminal":              {Is: history.Command, Text: "command"},
	"create_file":                  {Is: history.Editor, Path: "filePath", Content: "content"},
	"replace_string_in_file":       replacement,
	"multi_replace_string_in_file": replacement,
	"insert_edit_into_file":        {Is: history.Editor, Path: "filePath"}, // its code is a sketch, not the text put in
	"edit_notebook_file":           {Is: history.Editor, Path: "filePath"},
	"apply_patch":                  {Is: history.Editor, Patch: "input"},
	"manage_todo_list":             {Is: history.Planner},
	"runSubagent":                  {Is: history.Delegate, Text: "description"},
	"ask_questions":                {Is: history.Question, List: "questions"},
	kit.AnyOther:                   {Text: "filePath|path|dirPath|query|url"},
}

var replacement = kit.Tool{Is: history.Editor, Path: "filePath", Old: "oldString", New: "newString"}

// modelNames translate a tool's id where modelName's rule does not.
var modelNames = map[string]string{
	"copilot_replaceString":      "replace_string_in_file",
	"copilot_multiReplaceString": "multi_replace_string_in_file",
	"copilot_insertEdit":         "insert_edit_into_file",
	"copilot_editNotebook":       "edit_notebook_file",
	"copilot_findTextInFiles":    "grep_search",
	"copilot_findFiles":          "file_search",
	"copilot_listDirectory":      "list_dir",
	"copilot_searchCodebase":     "semantic_search",
	"vscode_askQuestions":        "ask_questions",
}

// modelName turns an id such as copilot_readFile into read_file.
func modelName(toolID string) string {
	if name, listed := modelNames[toolID]; listed {
		return name
	}
	camel, isCopilots := strings.CutPrefix(toolID, "copilot_")
	if !isCopilots {
		return toolID
	}
	var name strings.Builder
	for _, char := range camel {
		if unicode.IsUpper(char) {
			name.WriteByte('_')
		}
		name.WriteRune(unicode.ToLower(char))
	}
	return name.String()
}

// callOf returns a call's event as far as its arguments tell, which may be absent. Every edit in it has a path.
func callOf(id, name string, arguments jsonl.Value) history.Event {
	event := tools.Call(id, name, arguments)
	asked := event.Edits
	for entry := range arguments.Get("replacements").Items() {
		asked = append(asked, tools[name].Edits(entry)...)
	}
	event.Edits = nil
	for _, edit := range asked {
		if edit.Path != "" {
			edit.Path = editor.CleanPath(edit.Path)
			event.Edits = append(event.Edits, edit)
		}
	}
	return event
}

func stepsOf(todos jsonl.Value) []history.Step {
	var steps []history.Step
	for todo := range todos.Items() {
		step := history.Step{Text: todo.Get("title").Text()}
		word := strings.NewReplacer("not-started", "pending", "-", "_").Replace(todo.Get("status").Text())
		step.Status, step.Removed = history.StepStatus(word)
		steps = append(steps, step)
	}
	return steps
}
