package grok

import (
	"cmp"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

const exitPlanMode = "exit_plan_mode"

var tools = kit.Tools{
	"run_terminal_command": {Is: history.Command, Text: "command"},
	"monitor":              {Is: history.Command, Text: "command"},
	"search_replace":       {Is: history.Editor, Path: "file_path", Old: "old_string", New: "new_string"},
	"write":                {Is: history.Editor, Path: "file_path", Content: "content"},
	"todo_write":           {Is: history.Planner}, // a call may give only what changed, and its result has the whole list
	"spawn_subagent":       {Is: history.Delegate, Text: "description|prompt", Body: "prompt"},
	"ask_user_question":    {Is: history.Question, List: "questions"},
	exitPlanMode:           kit.PlanApproval,
	kit.AnyOther:           {Text: "target_file|pattern|target_directory|path|url|query"},
}

func (r *reader) call(update jsonl.Value) {
	id := update.Get("toolCallId").Text()
	name := cmp.Or(update.Get("_meta", "x.ai/tool", "name").Ends(maxName), update.Get("title").Ends(maxName), "tool")
	arguments := update.Get("rawInput")
	switch {
	case update.Get("_meta", "bash_mode").Bool():
		r.command = arguments.Get("command").Ends(history.MaxOutput)
		return
	case name == "use_tool" && arguments.Get("tool_name").Exists():
		name = arguments.Get("tool_name").Text()
		arguments = arguments.Get("tool_input")
	}
	call := tools.Call(id, name, arguments)
	if len(call.Edits) > 0 && isPlanFile(call.Edits[0].Path) { // the plan is shown when it is proposed
		call = history.Event{ID: id, Name: name, Text: call.Edits[0].Path}
	}
	r.Call(call)
	if update.Get("status").Is("completed") { // a tool that ran on the model's side
		r.result(update)
	}
}

func isPlanFile(path string) bool {
	path = files.CleanPath(path)
	return strings.HasSuffix(path, "/plan.md") && strings.Contains(path, "/sessions/") && strings.Contains(path, "%")
}

// openings begin the text of a call that did not run.
var openings = kit.Openings{
	{Words: "User rejected the execution", Status: history.Refused},
	{Words: "The user elected to avoid running", Status: history.Refused},
	{Words: "User cancelled the execution", Status: history.Refused},
	{Words: "Tool execution cancelled due to earlier", Status: history.Refused},
	{Words: "Tool `", Status: history.Refused}, // … was not executed
	{Words: "Hook denied: ", Status: history.Refused},
	{Words: "Tool execution cancelled", Status: history.CutOff},
}

func (r *reader) result(update jsonl.Value) {
	isError := update.Get("status").Is("failed")
	if !isError && !update.Get("status").Is("completed") {
		return
	}
	id := update.Get("toolCallId").Text()
	raw := update.Get("rawOutput")
	call, isOpen := r.Take(id)
	switch {
	case !isOpen && r.command != "":
		r.UserCommand(id, r.command, kit.Printing(endingOf(raw), raw.Get("output_for_prompt").Ends(history.MaxOutput)))
	case !isOpen:
	case raw.Get("type").Is("Bash"):
		result := endingOf(raw)
		result.Output = func() string { return printedBy(update) }
		if raw.Get("truncated").Bool() {
			result.Path = raw.Get("output_file").Text()
		}
		r.Result(call, result)
	case isError:
		result := openings.Result(printedBy(update), history.Failed)
		r.Result(call, result)
		r.refusal = r.refusal || result.Status == history.Refused
	default:
		r.success(call, update, raw)
	}
}

func (r *reader) success(call kit.OpenCall, update, raw jsonl.Value) {
	result := history.Event{Output: func() string { return printedBy(update) }}
	switch call.Tool {
	case history.Command: // it went to the background, or its exit status is not on record
		result.Status = history.Ended
		if task := raw.Get("task_id").Text(); task != "" {
			r.Alias(call.ID, task)
			result = history.Event{Status: history.Background, Path: raw.Get("output_file").Text()}
		}
	case history.Planner:
		call.Steps = history.StepsOf(raw.Get("TodosUpdated", "todos"), "content")
	case history.Delegate:
		r.NameChild(call.ID, cmp.Or(raw.Get("subagent_id").Text(), kit.LineAfter(printedBy(update), "subagent_id: ")))
		if result = kit.WithText(history.Succeeded, raw.Get("output").Ends(history.MaxOutput)); !raw.Get("type").Is("SubagentCompleted") {
			result = kit.WithStatus(history.Background)
		}
	case history.Question:
		if !call.Guessed {
			r.answered(call, printedBy(update), raw.Get("PlanReady"))
			return
		}
	default:
	}
	r.Result(call, result)
}

// printedBy returns what the user was shown of a call, else what the model was.
func printedBy(update jsonl.Value) string {
	var texts []string
	for block := range update.Get("content").Items() {
		texts = append(texts, block.Get("content", "text").Ends(history.MaxOutput))
	}
	for _, output := range update.Get("rawOutput", "output").Fields() { // an MCP tool's, under the name of its outcome
		texts = append(texts, output.Ends(history.MaxOutput))
	}
	return kit.JoinLines(texts...)
}

// endingOf reads a command's, in the foreground or the background.
func endingOf(run jsonl.Value) history.Event {
	signal, isNumbered := strings.CutPrefix(run.Get("signal").Ends(maxName), "signal ")
	if run.Get("timed_out").Bool() || run.Get("explicitly_killed").Bool() || signal != "" && !isNumbered {
		return kit.WithStatus(history.CutOff)
	}
	return kit.WithSignal(signal, kit.Scalar(run.Get("exit_code")), history.CutOff)
}

func (r *reader) answered(call kit.OpenCall, printed string, plan jsonl.Value) {
	revision, isRevised := strings.CutPrefix(printed, "The user wants to revise the plan. The user said:")
	switch {
	case plan.Exists():
		r.Propose(plan.Get("plan_content").Ends(history.MaxOutput))
		r.Result(call, kit.WithStatus(history.Succeeded))
		if !r.Session.Unattended {
			r.AcceptPlan()
		}
	case strings.HasPrefix(printed, "User has answered"):
		r.Result(call, kit.WithStatus(history.Succeeded))
		r.Answer(kit.QuotedAnswers(printed))
	default:
		r.Result(call, kit.WithText(history.Refused, printed))
		if isRevised {
			r.Answer(revision)
		}
	}
}

// taskStarted is also the only word of a command that the user's next prompt sent to the background.
func (r *reader) taskStarted(update jsonl.Value) {
	if call, isOpen := r.Take(update.Get("tool_call_id").Text()); isOpen {
		r.Detach(call, update.Get("output_file").Text(), update.Get("task_id").Text())
	}
}
