package geminicli

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

type callProgress uint8

const (
	unsent callProgress = iota
	called
	answered
)

func (s *stream) toolCalls(calls jsonl.Value) {
	cancelled := false
	for call := range calls.Items() {
		key := s.key(call.Get("id"))
		if s.calls[key] == unsent || !call.Get("id").IsString() {
			s.calls[key] = called
			s.Spoke = false
			s.turn.ended = false
			s.call(call)
		}
		status := call.Get("status")
		hasEnded := status.Is("success") || status.Is("error") || status.Is("cancelled")
		if s.calls[key] == called && hasEnded {
			s.calls[key] = answered
			s.advance(call)
			s.result(call)
			cancelled = cancelled || status.Is("cancelled")
		}
	}
	if cancelled {
		s.turn.settled = true
		s.endTurn(schemas.CauseUserInterrupt, "Request cancelled.")
	}
}

var delegation = kit.Tool{Is: history.Delegate, Text: "prompt|objective|request"}

var tools = kit.Tools{
	"run_shell_command":     {Is: history.Command, Text: "command", Dir: "dir_path|directory"},
	"replace":               {Is: history.Editor, Path: "file_path", Old: "old_string", New: "new_string"},
	"write_file":            {Is: history.Editor, Path: "file_path", Content: "content"},
	"write_todos":           {Is: history.Planner},
	"tracker_create_task":   {Is: history.Planner},
	"tracker_update_task":   {Is: history.Planner},
	"ask_user":              {Is: history.Question, List: "questions"},
	"exit_plan_mode":        kit.PlanApproval,
	"invoke_agent":          delegation,
	"delegate_to_agent":     delegation,
	"codebase_investigator": delegation,
	"generalist":            delegation,
	kit.AnyOther:            {Text: "file_path|absolute_path|pattern|query|dir_path|path|title|name|prompt"},
}

func (s *stream) call(record jsonl.Value) {
	call := tools.Call(record.Get("id").Text(), record.Get("name").Text(), record.Get("args"))
	switch {
	case call.Tool == history.Editor && isPlanFile(call.Edits[0].Path):
		call.Tool = history.Planner
		call.Edits = nil
	case call.Tool == history.Delegate:
		call.Text = kit.BriefOf(call.Text)
		s.Children.Add(kit.Child{Call: call.ID, Task: call.Text, Brief: call.Text})
	}
	s.Send(call)
}

func isPlanFile(file string) bool {
	file = history.CleanPath(file)
	return strings.Contains(file, "/.gemini/tmp/") && path.Base(path.Dir(file)) == "plans"
}

// refusals mark a call that never ran.
var refusals = []string{"User denied execution", "User did not allow", "denied by policy", "before it could start"}

func (s *stream) result(record jsonl.Value) {
	response := responseOf(record)
	printed := response.Get("output")
	if !printed.Exists() {
		printed = response.Get("error")
	}
	result := history.Event{Kind: history.Result, ID: record.Get("id").Text(), Output: func() string { return unwrap(printed.Ends(history.MaxOutput)) }}
	status := record.Get("status")
	name := record.Get("name")
	switch {
	case !status.Is("success") && slices.ContainsFunc(refusals, func(words string) bool { return strings.Contains(printed.Ends(1024), words) }):
		result.Status = history.Refused
	case status.Is("cancelled"):
		result.Status = history.CutOff
	case name.Is("run_shell_command"):
		concludeCommand(&result, printed, status.Is("error"))
	case status.Is("error") || response.Get("error").Exists():
		result.Status = history.Failed
		result.Exit = 1
	case name.Is("write_file") || name.Is("replace"):
		shown := record.Get("resultDisplay")
		result.Copies = kit.Copies(shown.Get("filePath"), shown.Get("originalContent"), shown.Get("newContent"))
		s.revisePlan(record, &result)
	case record.Get("agentId").IsString(), tools[string(name.Word())].Is == history.Delegate:
		concludeDelegation(&result)
	}
	s.Send(result)
	if agent := record.Get("agentId"); agent.IsString() {
		s.linkChild(result.ID, agent.Text())
	}
	if result.Status == history.Succeeded {
		s.followUp(record, result.Output)
	}
}

// responseOf picks a call's own response: a rewritten result lists its whole batch.
func responseOf(record jsonl.Value) (response jsonl.Value) {
	for part := range record.Get("result").Items() {
		if own := part.Get("functionResponse"); !response.Exists() || own.Get("id").Is(string(record.Get("id").Word())) {
			response = own.Get("response")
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
func (s *stream) revisePlan(record jsonl.Value, result *history.Event) {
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
	if proposal, known := s.draft.Apply(edit); known {
		s.Send(proposal)
	}
}

// answersTo reads the output of ask_user, which names each question by its position.
func answersTo(questions jsonl.Value, output string) string {
	reply, _ := jsonl.Parse([]byte(output))
	var answers kit.Answers
	for position, question := range slices.Collect(questions.Items()) {
		answers.Add(question.Get("question").Text(), reply.Get("answers", strconv.Itoa(position)).Text())
	}
	return answers.String()
}

var trackerStatuses = map[string]string{"open": "pending", "closed": "completed"}

func (s *stream) followUp(record jsonl.Value, output func() string) {
	args := record.Get("args")
	switch string(record.Get("name").Word()) {
	case "write_todos":
		s.Plan(history.StepsOf(args.Get("todos"), "description"))
	case "tracker_create_task":
		id, _, _ := strings.Cut(strings.TrimPrefix(output(), "Created task "), ":")
		s.Send(history.Event{Kind: history.PlanItem, Steps: []history.Step{{ID: id, Text: args.Get("title").Text(), Status: schemas.StepPending}}})
	case "tracker_update_task":
		step := history.Step{ID: args.Get("id").Text(), Text: args.Get("title").Text()}
		word := args.Get("status").Text()
		step.Status, step.Removed = history.StepStatus(cmp.Or(trackerStatuses[word], word))
		s.Send(history.Event{Kind: history.PlanItem, Steps: []history.Step{step}})
	case "ask_user":
		s.prompt(history.Event{Via: history.Answered, Text: answersTo(args.Get("questions"), output())})
	case "exit_plan_mode":
		if strings.HasPrefix(output(), "Plan approved") {
			s.prompt(history.Event{Via: history.Accepted, Text: kit.PlanAccepted})
		} else if feedback, given := strings.CutPrefix(output(), "Plan rejected. User feedback: "); given {
			feedback, _, _ = strings.Cut(feedback, "\n\nThe plan is stored at")
			s.prompt(history.Event{Via: history.Answered, Text: feedback})
		}
	case "complete_task":
		if report := cmp.Or(args.Get("result").Text(), args.Get("result", "response").Text()); report != "" {
			s.say(report)
		}
		s.endTurn(schemas.CauseNone, "")
	}
}
