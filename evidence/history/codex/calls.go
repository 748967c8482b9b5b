package codex

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
)

// maxPending bounds the calls that wait for an item which may never come.
const maxPending = 64

type callState struct {
	pending []pending
	scripts map[string]script // by call id, and by cell id once a script has yielded
}

// pending is a call that has been sent and has no final result yet.
type pending struct {
	id, name string
	within   string // the script that made it
	tool     history.Tool
	command  string
	handle   string // the process or cell that it runs in, or that it polls
}

func (s *stream) responseItem(item jsonl.Value) {
	switch kind := item.Get("type"); string(kind.Word()) {
	case "message":
		if item.Get("role").Is("assistant") {
			s.message(history.TextOf(item.Get("content")))
		}
	case "function_call":
		s.functionCall(item.Get("call_id").Text(), item.Get("name").Text(), item.Get("arguments").Embedded())
	case "local_shell_call":
		s.functionCall(item.Get("call_id").Text(), "shell", item.Get("action"))
	case "custom_tool_call":
		s.customCall(item.Get("call_id").Text(), item.Get("name").Text(), item.Get("input").Text())
	case "function_call_output", "custom_tool_call_output":
		s.output(item.Get("call_id").Text(), item.Get("output"))
	case "reasoning":
		s.Inaccessible(sourcekit.Reasoning)
	case "agent_message", "additional_tools", "configuration_update", "web_search_call", "tool_search_call", "tool_search_output", "compaction", "ghost_snapshot":
	default:
		s.Unrecognized(kind)
	}
}

func (s *stream) start(call history.Event, p pending) {
	call.Kind = history.Call
	p.id, p.name, p.tool, p.command = call.ID, call.Name, call.Tool, call.Text
	if len(s.calls.pending) == maxPending {
		s.calls.pending = slices.Delete(s.calls.pending, 0, 1)
	}
	s.calls.pending = append(s.calls.pending, p)
	s.Spoke = false
	s.turn.end = history.Event{}
	s.Send(call)
}

func (s *stream) functionCall(id, name string, arguments jsonl.Value) {
	call := history.Event{ID: id, Name: name}
	var polls string
	switch name {
	case "exec_command", "shell", "shell_command", "container.exec":
		call.Tool, call.Dir = history.Command, arguments.Get("workdir").Text()
		call.Text = cmp.Or(commandLine(arguments.Get("cmd")), commandLine(arguments.Get("command")))
		if words := slices.Collect(arguments.Get("command").Items()); len(words) == 2 && words[0].Is("apply_patch") {
			call.Tool, call.Text, call.Edits = history.Editor, "", history.EditsFromPatch(words[1].Text())
		}
	case "apply_patch":
		call.Tool, call.Edits = history.Editor, history.EditsFromPatch(arguments.Get("input").Text())
	case "update_plan":
		call.Tool = history.Planner
		s.sendPlan(history.StepsOf(arguments.Get("plan"), "step"))
	case "request_user_input":
		call.Tool, call.Text = history.Question, history.QuestionsOf(arguments.Get("questions"))
	case "spawn_agent":
		call.Tool, call.Text = history.Delegate, cmp.Or(arguments.Get("message").Text(), arguments.Get("task_name").Text())
	case "write_stdin":
		polls = string(arguments.Get("session_id").Raw())
	case "wait":
		polls = arguments.Get("cell_id").Text()
	}
	s.start(call, pending{handle: polls})
}

func (s *stream) customCall(id, name, input string) {
	switch name {
	case "exec":
		s.startScript(id, input)
	case "apply_patch":
		s.start(history.Event{ID: id, Name: name, Tool: history.Editor, Edits: history.EditsFromPatch(input)}, pending{})
	default:
		s.start(history.Event{ID: id, Name: name}, pending{})
	}
}

func (s *stream) take(matches func(pending) bool) (pending, bool) {
	at := slices.IndexFunc(s.calls.pending, matches)
	if at < 0 {
		return pending{}, false
	}
	p := s.calls.pending[at]
	s.calls.pending = slices.Delete(s.calls.pending, at, at+1)
	return p, true
}

func (s *stream) output(id string, output jsonl.Value) {
	call, awaited := s.take(func(p pending) bool { return p.id == id })
	if !awaited {
		return
	}
	result := history.Event{Kind: history.Result, ID: id, Output: func() string { return history.TextOf(output) }}
	switch {
	case call.name == "exec":
		s.scriptOutput(id, result, output)
	case call.name == "wait":
		s.scriptOutput(call.handle, result, output)
	case call.tool == history.Command || call.tool == history.Editor:
		s.conclude(call, parseOutput(history.TextOf(output)))
	case call.tool == history.Delegate:
		result.Status = history.Background
		s.addChild(output.Embedded().Get("agent_id").Text(), id, call.command)
		s.Send(result)
	case call.tool == history.Question:
		s.Send(result)
		s.answers(output.Embedded().Get("answers"))
	default:
		s.Send(result)
		if call.handle != "" && !s.paginated {
			s.polled(call.handle, parseOutput(history.TextOf(output)))
		}
	}
}

func (s *stream) answers(answers jsonl.Value) {
	var texts []string
	for _, answer := range answers.Fields() {
		for text := range answer.Get("answers").Items() {
			texts = append(texts, text.Text())
		}
	}
	s.Answer(strings.Join(texts, "; "))
}

// polled ends a command that outlived its call, in releases that write no item for it.
func (s *stream) polled(process string, run outcome) {
	if run.status == history.Background {
		return
	}
	if call, ok := s.take(func(p pending) bool { return p.tool == history.Command && p.handle == process }); ok {
		s.conclude(call, run)
	}
}

func (s *stream) conclude(call pending, run outcome) {
	if call.tool == history.Editor && run.status == history.Ended {
		if run.status = history.Failed; strings.Contains(run.text, "Success.") {
			run.status = history.Succeeded
		}
	}
	if call.tool == history.Command && (run.status == history.Background || run.status == history.CutOff && s.paginated) {
		call.handle = run.process
		s.calls.pending = append(s.calls.pending, call) // its item is still to come
	}
	s.Send(history.Event{Kind: history.Result, ID: call.id, Status: run.status, Exit: run.exit, Output: func() string { return run.text }})
}

// outcome is what a call's output says of a process.
type outcome struct {
	status  history.Status
	exit    int
	process string
	text    string
}

// parseOutput reads the three shapes that releases have given a command's output.
func parseOutput(text string) outcome {
	run, code := outcome{status: history.Ended, text: text}, ""
	if parsed, err := jsonl.Parse([]byte(text)); err == nil && parsed.Get("output").IsString() {
		run.text, run.process = parsed.Get("output").Text(), string(parsed.Get("session_id").Raw())
		code = string(parsed.Get("exit_code").Raw()) + string(parsed.Get("metadata", "exit_code").Raw())
	} else if header, body, ok := strings.Cut(text, "\nOutput:\n"); ok {
		run.text, run.process = body, lineAfter(header, "Process running with session ID ")
		code = lineAfter(header, "Process exited with code ") + lineAfter(header, "Exit code: ")
	}
	exit, err := strconv.Atoi(code)
	switch {
	case err == nil && exit == 0:
		run.status = history.Succeeded
	case err == nil && exit > 0:
		run.status, run.exit = history.Failed, exit
	case err == nil, strings.HasPrefix(text, "aborted"), strings.Contains(run.text, "aborted by user"):
		run.status = history.CutOff
	case run.process != "":
		run.status = history.Background
	case strings.Contains(text, "rejected by user"):
		run.status = history.Refused
	}
	return run
}

func lineAfter(text, label string) string {
	_, rest, _ := strings.Cut(text, label)
	line, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(line)
}
