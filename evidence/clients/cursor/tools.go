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
)

const editedFile = "path|file_path|target_file|relativeWorkspacePath|target_notebook"

var (
	command  = kit.Tool{Is: history.Command, Text: "command", Dir: "working_directory|cwd"}
	edit     = kit.Tool{Is: history.Editor, Path: editedFile, Old: "old_string", New: "new_string", Content: "contents", List: "edits"}
	patch    = kit.Tool{Is: history.Editor, Patch: "patch|input"}
	delegate = kit.Tool{Is: history.Delegate, Text: "description"}
)

// tools has the model's names, which transcripts and the CLI record, and then the editor's.
var tools = kit.Tools{
	"Shell":        command,
	"Write":        edit,
	"StrReplace":   edit,
	"EditNotebook": edit,
	"Delete":       edit,
	"ApplyPatch":   patch,
	"TodoWrite":    {Is: history.Planner},
	"CreatePlan":   kit.PlanApproval,
	"Task":         delegate,
	"Subagent":     delegate,
	"AskQuestion":  {Is: history.Question},

	"run_terminal_cmd":        command,
	"run_terminal_command_v2": command,
	"write":                   edit,
	"search_replace":          edit,
	"MultiEdit":               edit,
	"edit_file":               edit,
	"edit_file_v2":            edit,
	"edit_notebook":           edit,
	"delete_file":             edit,
	"apply_patch":             patch,
	"todo_write":              {Is: history.Planner},
	"create_plan":             kit.PlanApproval,
	"task_v2":                 delegate,
	"ask_question":            {Is: history.Question},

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
	call := tools.Call(id, name, arguments)
	call.Dir = editor.CleanPath(call.Dir)
	switch {
	case call.Tool == history.Question && call.Text == "":
		call.Text = questionsOf(arguments)
	case tools[name].Patch != "" && arguments.IsString(): // the patch is the only argument
		call.Edits = history.EditsFromPatch(arguments.Text())
	case call.Tool == history.Editor && len(call.Edits) == 0:
		call.Edits = edit.Edits(arguments)
	}
	call.Edits = editor.CleanEdits(call.Edits)
	if len(call.Edits) > 0 && (name == "Delete" || name == "delete_file") {
		call.Edits[0].Op = history.Delete
	}
	if len(call.Edits) > 0 && strings.Contains(strings.ToLower(name), "notebook") {
		call.Edits[0].Form = history.Sketch // its texts are a cell's, which the file holds as JSON
	}
	return call
}

func proposesPlan(call history.Event) bool {
	return call.Name == "CreatePlan" || call.Name == "create_plan"
}

// propose sends a plan, and notes its todos, which later calls change by id.
func (c *conversation) propose(arguments jsonl.Value) {
	c.goOn()
	text := cmp.Or(arguments.Get("plan").Ends(history.MaxOutput), arguments.Get("overview").Ends(history.MaxOutput))
	c.out.Send(history.Event{Kind: history.Proposal, Text: text})
	c.todos.update(arguments.Get("todos"), false)
}

func questionsOf(arguments jsonl.Value) string {
	var questions []string
	for question := range arguments.Get("questions").Items() {
		var labels []string
		for option := range question.Get("options").Items() {
			labels = append(labels, option.Get("label").Text())
		}
		questions = append(questions, history.WordQuestion(history.SubjectOf(question, "prompt", "question"), labels))
	}
	return cmp.Or(strings.Join(questions, "\n"), arguments.Get("title").Text())
}

// choice names one option of one question, or with no option the question itself.
type choice struct{ question, option string }

// labelsOf returns the words that the user was shown for each question and option.
func labelsOf(arguments jsonl.Value) map[choice]string {
	labels := map[choice]string{}
	for question := range arguments.Get("questions").Items() {
		id := question.Get("id").Text()
		labels[choice{question: id}] = history.SubjectOf(question, "prompt", "question")
		for option := range question.Get("options").Items() {
			labels[choice{id, option.Get("id").Text()}] = option.Get("label").Text()
		}
	}
	return labels
}

// wordAnswers gives what the user chose and typed, one line for each question.
func wordAnswers(answers jsonl.Value, labels map[choice]string) string {
	var worded kit.Answers
	for answer := range answers.Items() {
		id := answer.Get("questionId").Text()
		var words []string
		for option := range answer.Get("selectedOptionIds").Items() {
			words = append(words, cmp.Or(labels[choice{id, option.Text()}], option.Text()))
		}
		if typed := answer.Get("freeformText").Ends(history.MaxOutput); typed != "" {
			words = append(words, typed)
		}
		worded.Add(labels[choice{question: id}], strings.Join(words, ", "))
	}
	return worded.String()
}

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
