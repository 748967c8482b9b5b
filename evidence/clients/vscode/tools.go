package vscode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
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
	return strings.ToLower(capital().ReplaceAllString(camel, "_$0"))
}

var capital = text.Regexp(`[A-Z]`)

// tasks are the commands of the tasks that a chat made, by label.
type tasks map[string]string

// callOf returns a call's event as far as its arguments tell, which may be absent. Every edit in it has a path.
// caption is the words that its part quotes.
func (t tasks) callOf(id, name string, arguments jsonl.Value, caption string) history.Event {
	event := tools.Call(id, name, arguments)
	event.Dir = editor.CleanPath(event.Dir)
	for entry := range arguments.Get("replacements").Items() {
		event.Edits = append(event.Edits, tools[name].Edits(entry)...)
	}
	event.Edits = editor.CleanEdits(event.Edits)
	switch task := arguments.Get("task"); name {
	case "apply_patch":
		event.Edits = editor.AsJoined(event.Edits)
	case "runTests":
		event.Text = name + quoted(" ", arguments.Get("files")) + quoted(" --filter ", arguments.Get("testNames"))
	case "create_and_run_task":
		event.Text = cmp.Or(task.Get("command").Ends(history.MaxOutput)+quoted(" ", task.Get("args")), "run_task "+shell.Quote(caption))
		t[task.Get("label").Text()] = event.Text
		event.Edits = []history.Edit{{Path: ".vscode/tasks.json"}}
	case "run_task": // only tasks.json has its command
		label := strings.TrimPrefix(strings.TrimPrefix(cmp.Or(event.Text, caption), "shell: "), "process: ")
		event.Text = cmp.Or(t[label], name+" "+shell.Quote(label))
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

// editsOf reads a part that records changes which the editor made.
func editsOf(part jsonl.Value) []history.Edit {
	file := editor.Locate(part.Get("uri")).Path
	var edits []history.Edit
	switch kind := part.Get("kind"); {
	case kind.Is("workspaceEdit"):
		for change := range part.Get("edits").Items() {
			edits = append(edits,
				history.Edit{Path: editor.Locate(change.Get("oldResource")).Path, Op: history.Delete},
				history.Edit{Path: editor.Locate(change.Get("newResource")).Path},
			)
		}
	case part.Get("editKind").Is("delete"):
		edits = []history.Edit{{Path: file, Op: history.Delete}}
	case part.Get("editKind").Is("rename"):
		edits = []history.Edit{{Path: editor.Locate(part.Get("originalUri")).Path, Op: history.Delete}, {Path: file}}
	default:
		edits = []history.Edit{{Path: file, New: lastInsertion(part.Get("edits"))}}
	}
	return editor.CleanEdits(edits)
}

// lastInsertion returns the one text that is sure to be in the file: a later batch may overwrite an earlier one.
func lastInsertion(batches jsonl.Value) string {
	var last jsonl.Value
	for batch := range batches.Items() {
		for edit := range batch.Items() {
			last = edit
		}
	}
	return last.Get("text").Ends(history.MaxOutput)
}

// addEdit credits a change to the nearest call that can have made it. Nothing
// links the two, and the calls of one round may all precede their changes.
func (p *response) addEdit(edit history.Edit) {
	for _, c := range slices.Backward(p.held) {
		if c.mayHaveMade(edit) {
			c.applied = append(c.applied, edit)
			return
		}
	}
	if len(p.held) > 0 && touches(p.held[len(p.held)-1].applied, edit.Path) {
		return // one call changed the file in several goes
	}
	// Edit mode has no tools, and a tool that is not known may edit too.
	p.hold(&call{event: history.Event{Name: "edit", Tool: history.Editor}, applied: []history.Edit{edit}})
}

func (c *call) mayHaveMade(edit history.Edit) bool {
	switch {
	case c.event.Tool != history.Editor, c.approval == refused, touches(c.applied, edit.Path):
		return false
	case len(c.event.Edits) > 0:
		return touches(c.event.Edits, edit.Path)
	}
	return len(c.applied) == 0 || !c.editsOneFile()
}

func (c *call) editsOneFile() bool {
	return c.event.Name != "apply_patch" && c.event.Name != "multi_replace_string_in_file"
}

func touches(edits []history.Edit, file string) bool {
	return slices.ContainsFunc(edits, func(edit history.Edit) bool { return files.SamePath(edit.Path, file) })
}

// settleEdits narrows a call's edits to the files that were changed, if any
// were. The arguments have the fuller texts, so they are used where there are some.
func (c *call) settleEdits() {
	if len(c.applied) == 0 {
		return
	}
	edits := slices.DeleteFunc(c.event.Edits, func(asked history.Edit) bool {
		hasText := asked.Old != "" || asked.New != ""
		return asked.Op != history.Delete && (!hasText || !touches(c.applied, asked.Path))
	})
	for _, edit := range c.applied {
		if c.event.Name == "create_file" {
			edit.Op = history.Write
		}
		if !touches(edits, edit.Path) {
			edits = append(edits, edit)
		}
	}
	c.event.Edits = edits
}

// sendEditedFiles sends the texts that VS Code keeps of a chat's files, for Keep and Undo.
func (r *reader) sendEditedFiles() {
	folder := filepath.Join(storageOf(r.Session.Path), "chatEditingSessions", r.Session.ID)
	saved := kit.Written(filepath.Join(folder, "state.json"))
	if !saved.IsZero() {
		r.Snapshot(func() []history.Copy { return editedFiles(folder, saved) })
	}
}

func editedFiles(folder string, saved time.Time) []history.Copy {
	const undone = 2
	state := kit.ReadJSON(folder, "state.json")
	initial := map[string]string{}
	for pair := range state.Get("initialFileContents").Items() {
		initial[pair.Get("0").Text()] = pair.Get("1").Text()
	}
	var copies []history.Copy
	for entry := range state.Get("recentSnapshot", "entries").Items() {
		file, hash := entry.Get("resource"), entry.Get("currentHash").Text()
		isUndone := entry.Get("state").Int() == undone
		if isUndone {
			hash = entry.Get("originalHash").Text()
		} else if hash == initial[file.Text()] {
			continue // an open window follows the disk, so this is what a reset left
		}
		copies = append(copies, history.Copy{Path: editor.Locate(file).Path, At: saved, Store: filepath.Join(folder, "contents"), File: hash, Undone: isUndone})
	}
	return copies
}

// standInAnswer begins what the client answers for a user who has left it to work alone.
const standInAnswer = "The user is not available to respond"

// addForm takes a part in which the user answers questions or reviews a plan.
func (p *response) addForm(form jsonl.Value) {
	if form.Get("terminalId").Exists() {
		return // input for a program, which may be a password
	}
	asks := kit.PlanApproval.Asks
	if !isPlanReview(form) {
		asks = history.QuestionsOf(form.Get("questions"))
	}
	for _, c := range slices.Backward(p.held) {
		if c.event.Tool == history.Question && !c.form.Exists() {
			c.form = form
			c.event.Guessed = false
			c.event.Text = asks
			return
		}
	}
	p.hold(&call{event: history.Event{Name: form.Get("kind").Text(), Tool: history.Question, Text: asks}, form: form})
}

func isPlanReview(form jsonl.Value) bool { return form.Get("kind").Is("planReview") }

// sendAnswers takes them from the form, or else from what the model was told: some releases do not save a form again once it is filled in.
func (p *response) sendAnswers(c *call, told string) {
	answers := c.form.Get("data")
	if isPlanReview(c.form) {
		feedback := answers.Get("feedback").Ends(history.MaxOutput)
		if answers.Exists() && !answers.Get("rejected").Bool() && feedback == "" {
			p.AcceptPlan()
		}
		p.Answer(feedback)
		return
	}
	if !answers.Exists() {
		result, _ := jsonl.Parse([]byte(told))
		answers = result.Get("answers")
	}
	lines := strings.Split(kit.AnswersIn(answers, c.form.Get("questions")), "\n")
	p.Answer(strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, " → "+standInAnswer) }), "\n"))
}
