package claudecode

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

var replacement = kit.Tool{Is: history.Editor, Path: "file_path|notebook_path", Old: "old_string", New: "new_string", List: "edits"}

var tools = kit.Tools{
	"Bash":            {Is: history.Command, Text: "command", Shell: "bash"},
	"PowerShell":      {Is: history.Command, Text: "command", Shell: "powershell"},
	"Monitor":         {Is: history.Command, Text: "command", Shell: "bash"},
	"Edit":            replacement,
	"MultiEdit":       replacement,
	"NotebookEdit":    replacement,
	"Write":           {Is: history.Editor, Path: "file_path", Content: "content"},
	"Agent":           {Is: history.Delegate, Text: "description", Body: "prompt"},
	"Task":            {Is: history.Delegate, Text: "description", Body: "prompt"},
	"AskUserQuestion": {Is: history.Question, List: "questions"},
	"ExitPlanMode":    kit.PlanApproval,
	"TodoWrite":       {Is: history.Planner},
	"TaskCreate":      {Is: history.Planner},
	"TaskUpdate":      {Is: history.Planner},
	"Read":            {Text: "file_path"},
	"SendMessage":     {Text: "summary"},
	kit.AnyOther:      {Text: "file_path|pattern|query|url|skill|description|filePath|path|summary"},
}

func preview(record jsonl.Value) {
	for block := range record.Get("message", "content").Items() {
		if block.Get("type").Is("tool_use") {
			tools.Foresee(block.Get("name"), block.Get("input"), record.Get("cwd"))
		}
	}
}

func (r *reader) call(id string, block jsonl.Value) {
	input := block.Get("input")
	call := tools.Call(id, block.Get("name").Text(), input)
	markCuts(call.Edits)
	var planEdits []history.Edit
	if call.Tool == history.Editor && r.isPlanFile(call.Edits[0].Path) {
		if call.Edits[0].Op == history.Write {
			r.revisePlan(call.Edits) // it is the agent's plan whether or not it gets saved
		} else {
			planEdits = call.Edits
		}
		call.Tool = history.Planner
		call.Edits = nil
	}
	switch call.Name {
	case "Agent", "Task":
		r.Alias(id, input.Get("name").Text())
	case "ExitPlanMode":
		r.submitPlan(call.Body, input.Get("planFilePath").Text())
		call.Body = ""
	case "TodoWrite":
		r.Plan(history.StepsOf(input.Get("todos"), "content"))
	}
	open := r.Call(call)
	open.Edits = planEdits
	if call.Name == "TaskCreate" || call.Name == "TaskUpdate" {
		open.Item = stepOf(input)
	}
}

func (r *reader) result(block jsonl.Value) {
	call, isOpen := r.Take(string(block.Get("tool_use_id").Word()))
	if !isOpen {
		r.GoOn()
		return
	}
	content := block.Get("content")
	details := r.record.Get("toolUseResult")
	r.content = content
	result := history.Event{Output: r.output, Edits: shellEdits(details.Get("bashEditDiff")), Copies: r.copies}
	switch task, goesOn := backgroundTask(call, details, content); {
	case block.Get("is_error").Bool():
		r.failure(call, result, history.TextOf(content))
		return
	case call.Tool == history.Delegate:
		r.delegated(call, details, result.Printed())
		return
	case goesOn:
		result.Status = history.Background
		result.Path = outputFileIn(history.TextOf(content))
		r.Alias(call.ID, task)
	case details.Get("interrupted").Bool():
		result.Status = history.CutOff
	case details.Get("exitMeaning").Exists(), details.Get("returnCodeInterpretation").Exists():
		result.Status = history.Ended
	}
	r.Result(call, result)
	r.followUp(call, details, content)
}

// errorStatuses tells calls that never ran, or never ended, from those that failed.
var errorStatuses = kit.Openings{
	{Words: "The user doesn't want to", Status: history.Refused},
	{Words: "<tool_use_error>", Status: history.Refused},
	{Words: "Permission to use", Status: history.Refused},
	{Words: "Permission for this", Status: history.Refused},
	{Words: "Claude requested permissions", Status: history.Refused},
	{Words: "PreToolUse:", Status: history.Refused},
	{Words: "[Request interrupted", Status: history.CutOff},
	{Words: "[Tool call interrupted", Status: history.CutOff},
	{Words: "Command timed out", Status: history.CutOff},
}

func (r *reader) failure(call kit.OpenCall, result history.Event, text string) {
	result.Status = history.Failed
	result.Exit = 1
	rest := text
	if numbered, hasCode := strings.CutPrefix(text, "Exit code "); hasCode {
		var code string
		code, rest, _ = strings.Cut(numbered, "\n")
		result.Exit, _ = strconv.Atoi(strings.TrimSpace(code))
	}
	if status, found := errorStatuses.StatusOf(strings.TrimSpace(rest)); found {
		result.Status = status
	}
	shutDown := strings.Contains(rest, "This command was cut off")
	if shutDown || r.record.Get("toolCallEnded").Exists() {
		result.Status = history.CutOff
	} else if r.record.Get("toolDenialKind").Exists() {
		result.Status = history.Refused
	}
	r.Result(call, result)
	if shutDown {
		r.EndTurn(schemas.CauseAbrupt, "the client shut down while a command ran")
	}
	if result.Status != history.Failed {
		r.Answer(reasonIn(text))
	}
}

// followUp sends what a call's success means for the plan, the user's words or a background task.
func (r *reader) followUp(call kit.OpenCall, details, content jsonl.Value) {
	switch call.Name {
	case "TaskCreate":
		r.itemCreated(call.Item, details, history.TextOf(content))
	case "TaskUpdate":
		r.itemUpdated(call.Item, details)
	case "ExitPlanMode":
		r.planApproved(details)
	case "AskUserQuestion":
		r.Answer(answersIn(details, history.TextOf(content)))
	case "BashOutput", "TaskOutput", "AgentOutputTool":
		r.EndTask(polledEnd(details, history.TextOf(content)))
	case "TaskStop", "KillShell":
		r.LateResult(history.SubjectOf(details, "task_id", "shell_id"), kit.WithStatus(history.CutOff))
	}
	if len(call.Edits) > 0 {
		r.revisePlan(call.Edits)
	}
}

// shellEdits reads the changes that the client saw a command make.
func shellEdits(diff jsonl.Value) []history.Edit {
	var edits []history.Edit
	for file := range diff.Get("files").Items() {
		edit := history.EditFromDiff(file.Get("filePath").Text(), unifiedDiff(file.Get("hunks")))
		if file.Get("deleted").Bool() {
			edit.Op = history.Delete
		}
		edits = append(edits, edit)
	}
	described := edits
	for file := range diff.Get("changedFiles").Items() {
		if !slices.ContainsFunc(described, func(edit history.Edit) bool { return file.Is(edit.Path) }) {
			edits = append(edits, history.Edit{Path: file.Text()})
		}
	}
	return edits
}

// withSavedOutput swaps a large output's preview for the file, where a test's
// summary is. Only the file's name is trusted; it is sought in the session's folder.
func (r *reader) withSavedOutput(output string) string {
	before, preview, saved := strings.Cut(output, "<persisted-output>")
	if !saved {
		return output
	}
	name := path.Base(files.CleanPath(kit.LineAfter(preview, "saved to: ")))
	for _, folder := range append([]string{kit.Stem(r.Session.Path)}, r.Report.Bases...) {
		if whole, err := kit.ReadOutput(filepath.Dir(r.Session.Path), filepath.Join(folder, "tool-results", name)); err == nil {
			return before + whole
		}
	}
	r.Inaccessible(history.SavedOutput)
	return output + "\n" + text.Ellipsis
}

// answersIn reads the result of AskUserQuestion. It is "" if the user was away.
func answersIn(details jsonl.Value, printed string) string {
	if !details.Get("answers").Exists() {
		return kit.QuotedAnswers(printed)
	}
	var answers kit.Answers
	for question, answer := range details.Get("answers").Fields() {
		choices := kit.Choices(answer)
		if note := details.Get("annotations", question, "notes").Text(); note != choices {
			choices = strings.Trim(choices+"; "+note, "; ")
		}
		answers.Add(question, choices)
	}
	return answers.String()
}

// reasonIn returns what the user said when they refused a call, or "".
func reasonIn(refusal string) string {
	_, reason, _ := strings.Cut(refusal, "the user said:\n")
	if _, asked, isStock := strings.Cut(reason, "Questions asked"); isStock && strings.HasPrefix(reason, "The user ") {
		return answersSoFar(asked)
	}
	return kit.WithoutLines(reason, []string{"Note: The user's next message may contain"}) // the client's own remark
}

// answersSoFar reads the list that the client writes when the user leaves a form to talk about it.
func answersSoFar(asked string) string {
	var answers kit.Answers
	question := ""
	for line := range strings.Lines(asked) {
		line = strings.TrimSpace(line)
		if quoted, isQuestion := strings.CutPrefix(line, "- "); isQuestion {
			question = strings.Trim(quoted, `"`)
		} else if answer, isAnswer := strings.CutPrefix(line, "Answer: "); isAnswer {
			answers.Add(question, answer)
		}
	}
	return answers.String()
}
