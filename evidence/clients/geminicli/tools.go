package geminicli

import (
	"cmp"
	"path"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

func (r *reader) toolCalls(calls jsonl.Value) {
	cancelled := false
	for record := range calls.Items() {
		id := record.Get("id").Text()
		key := kit.Key(record.Get("id"))
		if !r.calls[key] || id == "" {
			kit.Remember(&r.calls, key, true, maxRemembered)
			id = r.call(id, record)
		}
		status := record.Get("status")
		if !status.Is("success") && !status.Is("error") && !status.Is("cancelled") {
			continue
		}
		if call, isOpen := r.Take(id); isOpen {
			r.AdvanceTo(record.Get("timestamp").Time())
			r.result(call, record)
			cancelled = cancelled || status.Is("cancelled")
		}
	}
	if cancelled {
		r.settled = true
		r.Hold(schemas.CauseUserInterrupt, "Request cancelled.")
	}
}

var delegation = kit.Tool{Is: history.Delegate, Text: "prompt|objective|request|question", Body: "prompt|objective|request|question"}

var tools = kit.Tools{
	"run_shell_command":     {Is: history.Command, Text: "command", Dir: "dir_path|directory"},
	"replace":               {Is: history.Editor, Path: "file_path", Old: "old_string", New: "new_string"},
	"write_file":            {Is: history.Editor, Path: "file_path", Content: "content"},
	"write_todos":           {Is: history.Planner, List: "todos", Text: "description"},
	"tracker_create_task":   {Is: history.Planner},
	"tracker_update_task":   {Is: history.Planner},
	"ask_user":              {Is: history.Question, List: "questions"},
	"exit_plan_mode":        kit.PlanApproval,
	"invoke_agent":          delegation,
	"delegate_to_agent":     delegation,
	"codebase_investigator": delegation,
	"cli_help":              delegation,
	"generalist":            delegation,
	kit.AnyOther:            {Text: "file_path|absolute_path|pattern|query|dir_path|path|title|name|prompt"},
}

func (r *reader) call(id string, record jsonl.Value) string {
	call := tools.Call(id, record.Get("name").Text(), record.Get("args"))
	switch {
	case call.Tool == history.Editor && isPlanFile(call.Edits[0].Path):
		call.Tool = history.Planner
		call.Edits = nil
	case call.Tool == history.Delegate:
		call.Text = kit.BriefOf(call.Text)
	}
	return r.Call(call).ID
}

func isPlanFile(file string) bool {
	file = files.CleanPath(file)
	return strings.Contains(file, "/.gemini/tmp/") && path.Base(path.Dir(file)) == "plans"
}

// refusals mark a call that never ran.
var refusals = []string{"User denied execution", "User did not allow", "denied by policy", "before it could start"}

func (r *reader) result(call kit.OpenCall, record jsonl.Value) {
	response := responseIn(record.Get("result"), record.Get("id")).Get("response")
	printed := kit.OneOf(response, "output", "error")
	result := history.Event{Output: func() string { return unwrap(printed.Ends(history.MaxOutput)) }}
	status := record.Get("status")
	switch {
	case !status.Is("success") && kit.HasAny(printed.Ends(1024), refusals...):
		result.Status = history.Refused
	case status.Is("cancelled"):
		result.Status = history.CutOff
	case call.Tool == history.Command:
		result = commandResult(printed, status.Is("error"))
	case status.Is("error") || response.Get("error").Exists():
		result.Status = history.Failed
		result.Exit = 1
	case call.Name == "write_file", call.Name == "replace":
		shown := record.Get("resultDisplay")
		result.Copies = kit.Copies(shown.Get("filePath"), shown.Get("originalContent"), shown.Get("newContent"))
		r.revisePlan(record, &result)
	case record.Get("agentId").IsString(), call.Tool == history.Delegate:
		concludeDelegation(&result)
	}
	r.Result(call, result)
	if agent := record.Get("agentId").Text(); agent != "" { // a call names its child only once it has finished
		r.NameChild(call.ID, agent)
	}
	if result.Status == history.Succeeded {
		r.followUp(record, result.Output)
	}
}

// responseIn picks a call's own response, or else the first: a rewritten result lists its whole batch.
func responseIn(parts, id jsonl.Value) (response jsonl.Value) {
	for part := range parts.Items() {
		if own := part.Get("functionResponse"); own.Exists() && (!response.Exists() || own.Get("id").Is(string(id.Word()))) {
			response = own
		}
	}
	return response
}

func unwrap(output string) string {
	if inner, wrapped := strings.CutPrefix(output, "<untrusted_context>\n"); wrapped {
		return strings.TrimSuffix(inner, "\n</untrusted_context>")
	}
	return output
}

// revisePlan also catches a plan file that the call named by a relative path.
func (r *reader) revisePlan(record jsonl.Value, result *history.Event) {
	named := record.Get("args", "file_path").Text()
	file := cmp.Or(record.Get("resultDisplay", "filePath").Text(), named)
	if !isPlanFile(file) {
		return
	}
	if !isPlanFile(named) {
		result.Status = history.Ended // so that the Call's edit does not count
	}
	edit := tools[record.Get("name").Text()].Edits(record.Get("args"))[0]
	edit.Path = file
	r.Revise(edit)
}

var trackerStatuses = map[string]string{"open": "pending", "closed": "completed"}

func (r *reader) followUp(record jsonl.Value, output func() string) {
	args := record.Get("args")
	switch string(record.Get("name").Word()) {
	case "tracker_create_task":
		id, _, _ := strings.Cut(strings.TrimPrefix(output(), "Created task "), ":")
		r.PlanItem(history.Step{ID: id, Text: args.Get("title").Text(), Status: schemas.StepPending})
	case "tracker_update_task":
		word := args.Get("status").Text()
		step := history.NewStep(args.Get("title").Text(), cmp.Or(trackerStatuses[word], word))
		step.ID = args.Get("id").Text()
		r.PlanItem(step)
	case "ask_user":
		reply, _ := jsonl.Parse([]byte(output()))
		r.prompt(history.Event{Via: history.Answered, Text: kit.AnswersIn(reply.Get("answers"), args.Get("questions"))})
	case "exit_plan_mode":
		if strings.HasPrefix(output(), "Plan approved") {
			r.prompt(history.Event{Via: history.Accepted, Text: kit.PlanAccepted})
		} else if feedback, given := strings.CutPrefix(output(), "Plan rejected. User feedback: "); given {
			feedback, _, _ = strings.Cut(feedback, "\n\nThe plan is stored at")
			r.prompt(history.Event{Via: history.Answered, Text: feedback})
		}
	case "complete_task":
		r.Say(cmp.Or(args.Get("result").Text(), args.Get("result", "response").Text()))
		r.Hold(schemas.CauseNone, "")
	}
}

// concludeDelegation takes the report out of "Subagent 'x' finished.\nTermination Reason: GOAL\nResult:\n…".
func concludeDelegation(result *history.Event) {
	header, report, hasHeader := strings.Cut(result.Printed(), "\nResult:\n")
	_, reason, hasReason := strings.Cut(header, "\nTermination Reason: ")
	if !hasHeader || !hasReason {
		return
	}
	if reason != "GOAL" { // it ran out of time or turns, or failed
		result.Status = history.CutOff
	}
	if structured, _ := jsonl.Parse([]byte(report)); structured.Get("response").IsString() {
		report = structured.Get("response").Text()
	}
	result.Output = func() string { return report }
}

// openings replace a command's output when it did not run to its end.
var openings = kit.Openings{
	{Words: "Command moved to background", Status: history.Background},
	{Words: "Command is running in background", Status: history.Background},
	{Words: "Command was cancelled by user before it could start", Status: history.Refused},
	{Words: "Command was cancelled", Status: history.CutOff},
	{Words: "Command was automatically cancelled", Status: history.CutOff},
	{Words: "Command rejected", Status: history.Refused},
}

// commandResult reads the exit status, which is only a line of text, absent when it is 0.
func commandResult(printed jsonl.Value, isError bool) history.Event {
	told := unwrap(printed.Ends(2048))
	_, signal, code := kit.CutLabels(told)
	result := kit.WithSignal(signal, code, history.Succeeded)
	switch status, isStock := openings.StatusOf(told); {
	case isStock:
		result = kit.WithStatus(status)
	case result.Status != history.Succeeded:
	case isError: // the tool rejected the call
		result.Status = history.Refused
	case code != "0" && !strings.HasPrefix(told, "Output:") && !strings.Contains(told, "\nProcess Group PGID: "):
		result.Status = history.Ended // a model's summary stands in for the output
	}
	result.Path = kit.LineAfter(told[:min(len(told), 600)], "For full output see: ")
	result.Output = func() string {
		output, _, _ := kit.CutLabels(unwrap(printed.Ends(history.MaxOutput)))
		return output
	}
	return result
}
