package geminicli

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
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
			s.turn.spoke, s.turn.ended = false, false
			s.call(call)
		}
		if status := call.Get("status"); s.calls[key] == called && (status.Is("success") || status.Is("error") || status.Is("cancelled")) {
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

func (s *stream) call(record jsonl.Value) {
	args := record.Get("args")
	call := history.Event{Kind: history.Call, ID: record.Get("id").Text(), Name: record.Get("name").Text()}
	switch call.Name {
	case "run_shell_command":
		call.Tool, call.Text = history.Command, args.Get("command").Ends(history.MaxOutput)
		call.Dir = history.SubjectOf(args, "dir_path", "directory")
	case "replace", "write_file":
		if call.Tool = history.Planner; !isPlanFile(args.Get("file_path").Text()) {
			call.Tool, call.Edits = history.Editor, []history.Edit{editOf(record)}
		}
	case "write_todos", "tracker_create_task", "tracker_update_task":
		call.Tool = history.Planner
	case "ask_user":
		call.Tool, call.Text = history.Question, history.QuestionsOf(args.Get("questions"))
	case "exit_plan_mode":
		call.Tool, call.Text = history.Question, "Approve the proposed plan?"
	case "invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist":
		call.Tool, call.Text = history.Delegate, briefOf(history.SubjectOf(args, "prompt", "objective", "request"))
		s.delegations = append(s.delegations, delegation{call: call.ID, task: call.Text})
	default:
		call.Text = history.SubjectOf(args, "file_path", "absolute_path", "pattern", "query", "dir_path", "path", "title", "name", "prompt")
	}
	s.send(call)
}

func briefOf(prompt string) string { return excerpt.Line(prompt, 200) }

func editOf(record jsonl.Value) history.Edit {
	args := record.Get("args")
	edit := history.Edit{Path: args.Get("file_path").Text()}
	if record.Get("name").Is("write_file") {
		edit.Op, edit.New = history.Write, args.Get("content").Ends(history.MaxOutput)
	} else {
		edit.Old, edit.New = args.Get("old_string").Ends(history.MaxOutput), args.Get("new_string").Ends(history.MaxOutput)
	}
	return edit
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
	status, name := record.Get("status"), record.Get("name")
	switch {
	case !status.Is("success") && slices.ContainsFunc(refusals, func(words string) bool { return strings.Contains(printed.Ends(1024), words) }):
		result.Status = history.Refused
	case status.Is("cancelled"):
		result.Status = history.CutOff
	case name.Is("run_shell_command"):
		concludeCommand(&result, printed, status.Is("error"))
	case status.Is("error") || response.Get("error").Exists():
		result.Status, result.Exit = history.Failed, 1
	case name.Is("write_file") || name.Is("replace"):
		s.revisePlan(record, &result)
	}
	s.send(result)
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
	edit := editOf(record)
	edit.Path = file
	if proposal, known := s.draft.Apply(edit); known {
		s.send(proposal)
	}
}

var trackerStatuses = map[string]string{"open": "pending", "closed": "completed"}

func (s *stream) followUp(record jsonl.Value, output func() string) {
	args := record.Get("args")
	switch string(record.Get("name").Word()) {
	case "write_todos":
		s.send(history.Event{Kind: history.Plan, Steps: history.StepsOf(args.Get("todos"), "description")})
	case "tracker_create_task":
		id, _, _ := strings.Cut(strings.TrimPrefix(output(), "Created task "), ":")
		s.send(history.Event{Kind: history.PlanItem, Steps: []history.Step{{ID: id, Text: args.Get("title").Text(), Status: schemas.StepPending}}})
	case "tracker_update_task":
		step, word := history.Step{ID: args.Get("id").Text(), Text: args.Get("title").Text()}, args.Get("status").Text()
		step.Status, step.Removed = history.StepStatus(cmp.Or(trackerStatuses[word], word))
		s.send(history.Event{Kind: history.PlanItem, Steps: []history.Step{step}})
	case "ask_user":
		var texts []string
		reply, _ := jsonl.Parse([]byte(output()))
		for _, answer := range reply.Get("answers").Fields() {
			texts = append(texts, answer.Text())
		}
		s.prompt(history.Answered, strings.Join(texts, "; "))
	case "exit_plan_mode":
		if strings.HasPrefix(output(), "Plan approved") {
			s.prompt(history.Accepted, "(approved the plan)")
		} else if feedback, given := strings.CutPrefix(output(), "Plan rejected. User feedback: "); given {
			feedback, _, _ = strings.Cut(feedback, "\n\nThe plan is stored at")
			s.prompt(history.Answered, feedback)
		}
	case "complete_task":
		if report := cmp.Or(args.Get("result").Text(), args.Get("result", "response").Text()); report != "" {
			s.say(report)
		}
		s.endTurn(schemas.CauseNone, "")
	}
}
