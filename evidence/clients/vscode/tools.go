package vscode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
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
	case "apply_patch":
		event.Edits = editor.AsJoined(event.Edits)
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

// call is a tool's part, joined with what other records say of it.
type call struct {
	event    history.Event
	part     jsonl.Value
	bytes    int64  // of the part
	child    string // the subagent that made it
	preamble string // what the agent said just before
	approval approval
	model    *modelCall     // nil unless its request has ended
	applied  []history.Edit // the changes that the editor made for it
	form     jsonl.Value    // the part in which the user answers it
	isPast   bool           // later parts show that it is over
}

// approval is whether a call was let run.
type approval int

const (
	undecided approval = iota
	allowed
	refused
)

func approvalOf(confirmed jsonl.Value) approval {
	const denied, skipped = 0, 5
	kind := confirmed.Get("type").Int()
	switch {
	case !confirmed.Exists():
		return undecided
	case confirmed.Bool(): // older files have a boolean
		return allowed
	case kind == denied || kind == skipped:
		return refused
	}
	return allowed
}

func (c *call) data() jsonl.Value { return c.part.Get("toolSpecificData") }

func (p *response) newCall(part jsonl.Value) *call {
	c := &call{part: part, child: part.Get("subAgentInvocationId").Text(), approval: approvalOf(part.Get("isConfirmed"))}
	id := part.Get("toolCallId").Text()
	name := modelName(cmp.Or(part.Get("toolId").Text(), "tool"))
	data := c.data()
	proposed := cmp.Or(data.Get("commandLine", "original").Ends(history.MaxOutput), data.Get("command").Ends(history.MaxOutput))
	if c.child == "" && !part.Get("fromSubAgent").Bool() {
		c.model = p.rounds.claim(id, name, func(arguments jsonl.Value) bool {
			// The client may have taken a cd off the start of the command.
			return strings.Contains(arguments.Get("command").Text(), strings.TrimSpace(proposed))
		})
	}
	arguments := data.Get("rawInput")
	if logged, isLogged := p.second.calls[id]; c.model != nil {
		arguments = c.model.arguments.embedded()
	} else if isLogged {
		arguments = logged.arguments
	}
	c.event = p.callOf(id, name, arguments, quotedWords(part))
	if data.Get("alternativeRecommendation").Exists() {
		c.approval = refused // the client advised another tool, and ran nothing
	}
	switch kind := data.Get("kind"); {
	case kind.Is("terminal"):
		c.event.Tool = history.Command
		c.event.Text = cmp.Or(data.Get("commandLine", "userEdited").Ends(history.MaxOutput), proposed, c.event.Text)
		c.event.Dir = editor.Locate(data.Get("cwd")).Path
		c.event.Shell = data.Get("language").Text()
	case kind.Is("subagent"):
		c.event.Tool = history.Delegate
		c.event.Text = cmp.Or(data.Get("description").Ends(history.MaxOutput), c.event.Text, kit.BriefOf(data.Get("prompt").Text()))
	case c.event.Tool == history.Other && c.event.Text == "":
		c.event.Text = cmp.Or(linkedFile(part), quotedWords(part))
	case c.event.Tool == history.Editor && len(c.event.Edits) == 0 && c.editsOneFile():
		if file := linkedFile(part); file != "" {
			c.event.Edits = []history.Edit{{Path: file}}
		}
	}
	return c
}

// linkedFile returns the first file that a call's caption links to.
func linkedFile(part jsonl.Value) string {
	for _, uri := range part.Get("invocationMessage", "uris").Fields() {
		return editor.Locate(uri).Path
	}
	return ""
}

// quotedWords returns the pattern in a caption such as "Searching for `frost`", in any language.
func quotedWords(part jsonl.Value) string {
	_, rest, _ := strings.Cut(markdownOf(part.Get("invocationMessage")), "`")
	words, _, _ := strings.Cut(rest, "`")
	return words
}

func (p *response) sendCall(c *call) {
	logged := p.second.see(c.event.ID)
	p.AdvanceTo(logged.started)
	if c.model != nil {
		p.sendSummariesBefore(c.model.round)
		p.AdvanceTo(c.model.at)
	}
	p.say(c.preamble)
	state := c.data().Get("terminalCommandState")
	started := kit.Millis(state.Get("timestamp"))
	p.AdvanceTo(started)
	p.spawn(c.child, history.Event{})
	c.settleEdits()
	p.sendProposal(c)
	p.send(c.child, c.event)
	if c.event.Tool == history.Delegate && c.approval != refused {
		p.spawn(c.event.ID, c.event)
		p.delegates = append(p.delegates, c)
		return
	}
	if todos := c.data().Get("todoList"); todos.Exists() && c.approval != refused {
		p.send(c.child, history.Event{Kind: history.Plan, Steps: stepsOf(todos)})
	}
	if !started.IsZero() {
		p.AdvanceTo(started.Add(time.Duration(state.Get("duration").Int()) * time.Millisecond))
	}
	p.sendResult(c)
}

func (p *response) sendResult(c *call) {
	logged := p.second.see(c.event.ID)
	if !logged.ended.IsZero() && !logged.ended.After(p.saved) {
		c.isPast = true
		p.AdvanceTo(logged.ended)
	}
	result, isKnown := p.resultOf(c)
	if !isKnown {
		c.event.Child = c.child
		p.unanswered = append(p.unanswered, c.event)
		return
	}
	if result.Status == history.Background && c.child == "" {
		p.noteBackground(c.event.ID, c.terminalID())
	}
	p.send(c.child, result)
	if c.event.Tool == history.Question && c.child == "" {
		p.sendAnswers(c, result.Printed())
	}
}

// spawn introduces a subagent once. Its id is that of the call that started it.
func (p *response) spawn(child string, by history.Event) {
	if !p.spawned[child] {
		p.spawned[child] = true
		p.send(child, history.Event{Kind: history.Spawn, ID: by.ID, Text: by.Text})
	}
}

// endDelegations sends the results of the subagents that have no more calls to come.
func (p *response) endDelegations() {
	p.delegates = slices.DeleteFunc(p.delegates, func(c *call) bool {
		child := c.event.ID
		if slices.ContainsFunc(p.held, func(later *call) bool { return later.child == child }) {
			return false
		}
		if result, isKnown := p.resultOf(c); isKnown && result.Status == history.Succeeded {
			p.send(child, history.Event{Kind: history.Message, Text: result.Printed()})
			p.send(child, history.Event{Kind: history.TurnEnd, Cause: schemas.CauseNone})
		}
		p.sendResult(c)
		return true
	})
}

// stoppedExit is the exit code of a command that was stopped, which is no failure.
const stoppedExit = -1

// resultOf works out how a call ended. A part's own isComplete is always true, so it proves nothing.
func (p *response) resultOf(c *call) (result history.Event, isKnown bool) {
	result = history.Event{Kind: history.Result, ID: c.event.ID, Output: c.output()}
	exit := c.data().Get("terminalCommandState", "exitCode")
	wasStopped := p.end.cause == schemas.CauseUserInterrupt && !c.isPast
	hasRun := c.approval == allowed || result.Output != nil || c.isPast
	inBackground := c.data().Get("isBackground").Bool() || c.data().Get("didContinueInBackground").Bool()
	hasAnswered := result.Output != nil && c.event.Tool != history.Command // a command prints while it runs
	isOver := hasAnswered || c.isPast || p.end.isOver()
	switch {
	case len(c.applied) > 0:
		result.Status = history.Succeeded
	case c.approval == refused:
		result.Status = history.Refused
	case exit.Exists() && exit.Int() == stoppedExit:
		result.Status = history.CutOff
	case exit.Exists() && exit.Int() != 0:
		result.Status = history.Failed
		result.Exit = exit.Int()
	case exit.Exists(), c.form.Get("data").Exists(), hasRun && c.event.Tool == history.Planner:
		result.Status = history.Succeeded
	case hasRun && (inBackground || c.terminalID() != ""):
		result.Status = history.Background
	case !isOver:
		return result, false
	case wasStopped && !hasAnswered:
		result.Status = history.CutOff
	case !hasRun:
		return result, false
	case c.hasFailed(result):
		result.Status = history.Failed
		result.Exit = 1
	case c.event.Tool == history.Command || result.Output == nil:
		result.Status = history.Ended
		result.Edits = c.event.Edits                                                                 // for the disk to confirm
		if exit := kit.NumberIn(markdownOf(c.part.Get("pastTenseMessage")), exitCode()); exit != 0 { // a task's caption
			result.Status, result.Exit = history.Failed, exit
		}
	}
	return result, true
}

// hasFailed judges a call that is over and shows no change to a file. A failed edit leaves the
// same part as a good one; only a deletion, and in older releases a new file, succeed without a trace.
func (c *call) hasFailed(result history.Event) bool {
	switch {
	case c.part.Get("resultDetails", "isError").Bool():
		return true
	case c.event.Name == "create_file":
		return len(c.event.Edits) == 0 || strings.HasPrefix(strings.ToUpper(result.Printed()), "ERROR")
	}
	return c.event.Tool == history.Editor && !strings.HasPrefix(result.Printed(), "The following files were successfully edited")
}

// output returns nil if nothing that the call printed is recorded.
func (c *call) output() func() string {
	if shown := c.data().Get("terminalCommandOutput", "text"); shown.IsString() {
		return func() string { return editor.PlainOutput(shown.Ends(history.MaxOutput)) }
	}
	if report := c.data().Get("result"); report.IsString() {
		return func() string { return report.Ends(history.MaxOutput) }
	}
	// An MCP tool's part has its whole answer; the model may have been given only the path of a file.
	for shown := range c.part.Get("resultDetails", "output").Items() {
		if text := shown.Get("value"); text.IsString() && shown.Get("isText").Bool() {
			return func() string { return text.Ends(history.MaxOutput) }
		}
	}
	if c.model != nil && c.model.result.exists() {
		return func() string { return editor.PlainOutput(printed(c.model.result.load())) }
	}
	return nil
}

// terminal is a command that goes on in the background.
type terminal struct {
	call string
	id   string // as the model was told it; "" if that is not on record
}

var (
	exitCode       = text.Regexp("exit code:? `?(-?\\d+)")
	stillRunning   = text.Regexp(`^(?:Note|Command|The command)\b[^\n]*? terminal (?:with )?ID[= ]([\w-]+)`)
	terminalNotice = text.Regexp(`^\[Terminal ([\w-]+) notification: ([^\]]*)\]\s*(?:Terminal output:\s?)?`)
)

// terminalID returns the terminal in which the model was told that a command goes on, or "".
func (c *call) terminalID() string {
	if c.event.Tool != history.Command || c.model == nil {
		return ""
	}
	if match := stillRunning().FindStringSubmatch(printed(c.model.result.load())); match != nil {
		return match[1]
	}
	return ""
}

func (r *reader) noteBackground(call, id string) {
	r.background = append(r.background[max(0, len(r.background)-maxHeld):], terminal{call, id})
}

// takeNotice reports whether a message is a terminal's notice. One that a command has ended is sent as its result.
func (r *reader) takeNotice(message string) bool {
	match := terminalNotice().FindStringSubmatch(message)
	if match == nil {
		return false
	}
	whole, id, news := match[0], match[1], match[2]
	at := slices.IndexFunc(r.background, func(open terminal) bool { return open.id == id })
	if len(r.background) == 1 && r.background[0].id == "" {
		at = 0
	}
	result := kit.WithStatus(history.Ended)
	switch {
	case at < 0:
		return true
	case exitCode().MatchString(news):
		result = kit.WithExit(kit.NumberIn(news, exitCode()))
	case !strings.HasPrefix(news, "command completed"):
		return true // it waits for input
	}
	result.ID = r.background[at].call
	result.Output = func() string { return editor.PlainOutput(message[len(whole):]) }
	r.background = slices.Delete(r.background, at, at+1)
	r.Send(result)
	return true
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
	p.hold(&call{event: history.Event{Kind: history.Call, Name: "edit", Tool: history.Editor}, applied: []history.Edit{edit}})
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
	folder := filepath.Join(storageOf(r.session.Path), "chatEditingSessions", r.session.ID)
	saved := editor.Written(filepath.Join(folder, "state.json"))
	if !saved.IsZero() {
		r.Send(history.Event{Kind: history.Snapshot, Copies: func() []history.Copy { return editedFiles(folder, saved) }})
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
			c.event.Text = asks
			return
		}
	}
	p.hold(&call{event: history.Event{Kind: history.Call, Name: form.Get("kind").Text(), Tool: history.Question, Text: asks}, form: form})
}

func isPlanReview(form jsonl.Value) bool { return form.Get("kind").Is("planReview") }

func wordingOf(question jsonl.Value) string {
	return cmp.Or(markdownOf(question.Get("message")), question.Get("title").Text())
}

func (p *response) sendProposal(c *call) {
	if isPlanReview(c.form) {
		file := editor.Locate(c.form.Get("planUri")).Path
		p.send(c.child, history.Event{Kind: history.Proposal, Text: markdownOf(c.form.Get("content")), Path: file})
	}
}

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
	asked := map[string]string{} // the form's answers go by id, the model's by title
	for question := range c.form.Get("questions").Items() {
		asked[question.Get("id").Text()] = wordingOf(question)
		asked[question.Get("title").Text()] = wordingOf(question)
	}
	var worded kit.Answers
	for key, answer := range answers.Fields() {
		if words := wordsOf(answer); !strings.HasPrefix(words, standInAnswer) {
			worded.Add(cmp.Or(asked[key], key), words)
		}
	}
	p.Answer(worded.String())
}

// wordsOf joins what the user chose and typed for one question.
func wordsOf(answer jsonl.Value) string {
	words := []string{answer.Ends(history.MaxOutput)}
	for _, key := range []string{"selectedValue", "selectedValues", "selected", "freeformValue", "freeText"} {
		words = append(words, answer.Get(key).Ends(history.MaxOutput))
		for choice := range answer.Get(key).Items() {
			words = append(words, choice.Text())
		}
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ", ")
}
