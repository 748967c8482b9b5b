package vscode

import (
	"cmp"
	"strings"
	"unicode"

	"mcp-recover/evidence/shell"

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
	"search_subagent":              {Is: history.Delegate, Text: "description|query"},
	"execution_subagent":           {Is: history.Delegate, Text: "description|query"},
	"runTests":                     {Is: history.Command, Shell: "sh"},
	"run_task":                     {Is: history.Command, Text: "id", Dir: "workspaceFolder", Shell: "sh"},
	"create_and_run_task":          {Is: history.Command, Dir: "workspaceFolder"},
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
	"copilot_runTests":           "runTests",
	"copilot_runVsCodeTask":      "run_task",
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
// caption is the words that its part quotes.
func (r *reader) callOf(id, name string, arguments jsonl.Value, caption string) history.Event {
	event := tools.Call(id, name, arguments)
	event.Dir = editor.CleanPath(event.Dir)
	for entry := range arguments.Get("replacements").Items() {
		event.Edits = append(event.Edits, tools[name].Edits(entry)...)
	}
	event.Edits = editor.CleanEdits(event.Edits)
	switch task := arguments.Get("task"); name {
	case "runTests":
		event.Text = name + quoted(" ", arguments.Get("files")) + quoted(" --filter ", arguments.Get("testNames"))
	case "create_and_run_task":
		event.Text = cmp.Or(task.Get("command").Ends(history.MaxOutput)+quoted(" ", task.Get("args")), "run_task "+shell.Quote(caption))
		r.tasks[task.Get("label").Text()] = event.Text
		event.Edits = []history.Edit{{Path: ".vscode/tasks.json"}}
	case "run_task": // only tasks.json has its command
		label := strings.TrimPrefix(strings.TrimPrefix(cmp.Or(event.Text, caption), "shell: "), "process: ")
		event.Text = cmp.Or(r.tasks[label], name+" "+shell.Quote(label))
	}
	return event
}

// quoted gives a list's strings as words of a command line, each after a prefix.
func quoted(prefix string, list jsonl.Value) string {
	var words strings.Builder
	for word := range list.Items() {
		words.WriteString(prefix + shell.Quote(word.Text()))
	}
	return words.String()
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
