package droid

import (
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

var tools = kit.Tools{
	"Execute":      {Is: history.Command, Text: "command"},
	"Edit":         {Is: history.Editor, Path: "file_path", Old: "old_str", New: "new_str"},
	"MultiEdit":    {Is: history.Editor, Path: "file_path", Old: "old_str", New: "new_str", List: "changes"},
	"Create":       {Is: history.Editor, Path: "file_path", Content: "content"},
	"ApplyPatch":   {Is: history.Editor, Patch: "input|patch"},
	"TodoWrite":    {Is: history.Planner},
	"Task":         {Is: history.Delegate, Text: "description|prompt", Body: "prompt"},
	"AskUser":      {Is: history.Question},
	"ExitSpecMode": kit.PlanApproval,
	kit.AnyOther:   {Text: "file_path|pattern|path|directory_path|folder|url|query|skill"},
}

func (r *reader) call(block jsonl.Value) {
	input := block.Get("input")
	call := tools.Call(block.Get("id").Text(), block.Get("name").Text(), input)
	switch call.Name {
	case "TodoWrite":
		call.Steps = stepsOf(input)
	case "AskUser":
		call.Text = questionsIn(input.Get("questionnaire").Ends(history.MaxOutput))
	case "Glob":
		call.Text = kit.First(input.Get("patterns")).Ends(maxNotice)
	}
	r.Call(call)
}

// openings begin the text of a call that did not simply succeed or fail, after any "Error: ".
var openings = kit.Openings{
	{Words: "Tool execution cancelled", Status: history.CutOff},
	{Words: "Tool execution was interrupted", Status: history.CutOff},
	{Words: "Tool cancelled:", Status: history.CutOff},
	{Words: "Request cancelled by user", Status: history.CutOff},
	{Words: "Request interrupted by user", Status: history.CutOff},
	{Words: "Plan not approved", Status: history.Refused},
}

func (r *reader) result(block jsonl.Value) {
	content := block.Get("content")
	if content.Is("__TOOL_RESULT_PENDING__") {
		return
	}
	call, _ := r.Take(block.Get("tool_use_id").Text())
	isError := block.Get("is_error").Bool()
	if call.Tool == history.Other && !isError { // most of a transcript is files that were read
		r.Result(call, history.Event{Output: kit.OutputOf(content)})
		return
	}
	printed := strings.TrimPrefix(history.TextOf(content), "Error: ")
	switch status, isStock := openings.StatusOf(printed); {
	case isStock && !strings.Contains(printed, exitLabel):
		r.Result(call, kit.WithText(status, printed))
		if strings.HasPrefix(printed, "Tool execution cancelled by user") || isInterruption(printed) {
			r.Hold(schemas.CauseUserInterrupt, printed)
		}
	case call.Tool == history.Command:
		r.Result(call, commandResult(printed, isError))
	case isError, call.Tool == history.Editor && strings.HasPrefix(printed, `{"success":false`):
		r.Result(call, kit.WithText(history.Failed, printed))
	case call.Name == "Task" && strings.HasPrefix(printed, "Task launched in background"):
		r.Detach(call, "", kit.LineAfter(printed, "\ntask_id: "), kit.LineAfter(printed, "\nsession_id: "))
	case call.Name == "Task":
		r.Result(call, kit.WithText(history.Succeeded, strings.TrimSpace(kit.WithoutFirstLines(printed, "session_id: ", "Use this report as"))))
	default:
		r.success(call, printed)
	}
}

func (r *reader) success(call kit.OpenCall, printed string) {
	steps := call.Steps
	call.Steps = nil
	r.Result(call, kit.WithText(history.Succeeded, printed))
	switch {
	case call.Tool == history.Planner: // only now: "droid exec" lacks the tool, and a call to it then fails
		r.plan(steps)
	case call.Name == "ExitSpecMode":
		r.planVerdict(printed)
	case call.Name == "AskUser":
		r.Answer(answersIn(printed))
	}
}

const exitLabel = "[Process exited with code "

// commandOpenings begin the text of a command that has no exit line. Droid marks none of them as an error.
var commandOpenings = kit.Openings{
	{Words: "Command timed out after", Status: history.CutOff},
	{Words: "Background process started", Status: history.Background},
	{Words: "Background process completed", Status: history.Ended},
}

// commandResult leaves out of the output the lines that only give the exit status.
func commandResult(printed string, isError bool) history.Event {
	const failure, signal = "Command failed (exit code: ", "Command terminated by signal: "
	const brokenPipe = "141"                                                             // the client counts it as no failure: a reader such as head left early
	output, footer, _ := kit.CutLast(kit.WithoutFirstLines(printed, failure), exitLabel) // an earlier one is the command's own output
	code, footer, _ := strings.Cut(footer, "]")
	if isError && strings.HasPrefix(printed, failure) {
		code = kit.Between(printed, failure, ")")
	}
	result := kit.WithCode(code, history.Ended)
	switch status, isStock := commandOpenings.StatusOf(printed); {
	case isStock && status == history.CutOff:
		result = kit.WithStatus(status)
	case isStock:
		result = history.Event{Status: status, Path: kit.LineAfter(printed, "\nOutput: ")}
	case !isError && code == brokenPipe:
		result = kit.WithStatus(history.Ended)
	case !isError:
	case strings.HasPrefix(printed, signal):
		result = kit.WithSignal(kit.LineAfter(printed, signal), code, history.Failed)
	case code == "": // a rule blocked it, or it could not start
		result = kit.WithStatus(history.Refused)
	case result.Status != history.Failed: // with 0, its sandbox denied it something
		result = kit.WithStatus(history.Failed)
	}
	return kit.Printing(result, strings.TrimSpace(output+footer))
}

// taskReport reports whether a message in the user's role was a subagent's report: "Background task completed.\ntask_id: …".
func (r *reader) taskReport(message string) bool {
	if block, _, isWrapped := kit.CutBlock(message); isWrapped {
		message = block.Inner
	}
	heading, _, hasTask := strings.Cut(message, ".\ntask_id: ")
	status, isReport := strings.CutPrefix(heading, "Background task ")
	if !hasTask || !isReport || strings.Contains(status, " ") {
		return false
	}
	_, report, _ := strings.Cut(message, "\noutput: ")
	report, _, _ = kit.CutLast(report, "\n\nBackground task \"") // the client's advice to the agent
	r.CloseTurn()
	r.EndTask(kit.TaskEnd{Task: kit.LineAfter(message, "\ntask_id: "), Status: status, Output: report})
	return true
}

var todoLine = text.Regexp(`^(?:\d+[.)]|[-*])?\s*\[([a-z_]+)\]\s*(.+)`)

// stepsOf reads a todo list, or an object with one under "todos". The list is
// of objects, or one string with a line per step: "2. [in_progress] Run the tests".
func stepsOf(todos jsonl.Value) []history.Step {
	if todos.IsObject() {
		todos = todos.Get("todos")
	}
	steps := history.StepsOf(todos, "content")
	for line := range strings.Lines(todos.Ends(history.MaxOutput)) {
		line = strings.TrimSpace(line)
		if match := todoLine().FindStringSubmatch(line); match != nil {
			steps = append(steps, history.NewStep(match[2], match[1]))
		} else if line != "" {
			steps = append(steps, history.Step{Text: line, Status: schemas.StepUnknown})
		}
	}
	return steps
}

// plan sends a todo list once, although the call and a todo_state both have it.
func (r *reader) plan(steps []history.Step) {
	if !slices.Equal(steps, r.steps) {
		r.steps = steps
		r.Plan(steps)
	}
}

// questionLabel divides questions and answers, which are text with labelled lines:
//
//  1. [question] Which unit?
//     [option] Celsius
//     [answer] Kelvin
var questionLabel = text.Regexp(`(?m)^[ \t]*(?:\d+\.[ \t]*)?\[question\]`)

func sectionsOf(labelled string) []string {
	sections := questionLabel().Split(labelled, -1)
	return sections[min(1, len(sections)):]
}

func questionsIn(questionnaire string) string {
	var questions []string
	for _, section := range sectionsOf(questionnaire) {
		question, rest, _ := strings.Cut(section, "\n")
		var options []string
		for line := range strings.Lines(rest) {
			if option, isOption := strings.CutPrefix(strings.TrimSpace(line), "[option]"); isOption {
				options = append(options, strings.TrimSpace(option))
			}
		}
		questions = append(questions, history.WordQuestion(strings.TrimSpace(question), options))
	}
	if len(questions) == 0 {
		return strings.TrimSpace(questionnaire)
	}
	return strings.Join(questions, "\n")
}

func answersIn(printed string) string {
	var answers kit.Answers
	for _, section := range sectionsOf(printed) {
		question, answer, _ := strings.Cut(section, "\n[answer]")
		answers.Add(strings.TrimSpace(question), answer)
	}
	return answers.String()
}

// planVerdict reads the answer to a proposed plan, which is JSON or only its message.
func (r *reader) planVerdict(printed string) {
	verdict, err := jsonl.Parse([]byte(printed))
	isApproved := verdict.Get("approved").Bool()
	comment := verdict.Get("userComment").Text()
	if err != nil {
		isApproved = kit.HasAnyPrefix(printed, []string{"Spec mode exited", "Specification was approved"})
		_, comment, _ = strings.Cut(printed, "\n\nUser comment:")
	}
	if isApproved {
		r.AcceptPlan()
	}
	r.Answer(comment)
}
