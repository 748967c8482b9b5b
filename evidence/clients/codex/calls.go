package codex

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// maxPending bounds the calls that wait for an item which may never come.
const maxPending = 64

type callState struct {
	pending   []pending
	scripts   map[string]script // by call id, and by cell id once a script has yielded
	questions map[string]string // of the last request_user_input, by their ids
	searches  int
}

// pending is a call that has been sent and has no final result yet.
type pending struct {
	id, name   string
	tool       history.Tool
	text       string
	within     string // the script that made it
	handle     string // the process that it runs in, or the process, cell or child that it is about
	wasStopped bool
}

func (c *callState) index(matches func(pending) bool) int {
	return slices.IndexFunc(c.pending, matches)
}

func (c *callState) take(matches func(pending) bool) (pending, bool) {
	return c.takeAt(c.index(matches))
}

func (c *callState) takeAt(at int) (pending, bool) {
	if at < 0 {
		return pending{}, false
	}
	call := c.pending[at]
	c.pending = slices.Delete(c.pending, at, at+1)
	return call, true
}

// commandOf returns the command line that runs as a process. A script need not
// print the ids of its processes; then it is the latest command that still runs.
func (c *callState) commandOf(process string) string {
	if at := c.index(runsAs(process)); at >= 0 {
		return c.pending[at].text
	}
	for _, call := range slices.Backward(c.pending) {
		if runsAs("")(call) {
			return call.text
		}
	}
	return ""
}

func (s *stream) responseItem(item jsonl.Value) {
	switch kind := item.Get("type"); string(kind.Word()) {
	case "message":
		if role := item.Get("role"); role.Is("assistant") {
			s.message(history.TextOf(item.Get("content")))
		} else if role.Is("user") {
			s.injectedMessage(item.Get("content"))
		}
	case "function_call":
		s.functionCall(item.Get("call_id").Text(), item.Get("name").Text(), item.Get("arguments").Embedded())
	case "local_shell_call":
		s.functionCall(item.Get("call_id").Text(), "shell", item.Get("action"))
	case "custom_tool_call":
		s.customCall(item.Get("call_id").Text(), item.Get("name").Text(), item.Get("input").Text())
	case "function_call_output", "custom_tool_call_output":
		s.output(item.Get("call_id").Text(), item.Get("output"))
	case "web_search_call":
		s.webSearch(item.Get("action"))
	case "agent_message":
		s.agentMessage(item)
	case "reasoning":
		s.Inaccessible(kit.Reasoning)
	case "additional_tools", "configuration_update", "tool_search_call", "tool_search_output", "compaction", "ghost_snapshot", "image_generation_call":
	default:
		s.Unrecognized(kind)
	}
}

// start sends a call, and keeps it until its result. p holds what the event does not.
func (s *stream) start(call history.Event, p pending) {
	p.id = call.ID
	p.name = call.Name
	p.tool = call.Tool
	p.text = call.Text
	if len(s.calls.pending) >= maxPending {
		s.calls.takeAt(0)
	}
	s.calls.pending = append(s.calls.pending, p)
	s.Spoke = false
	s.turn.end = history.Event{}
	call.Kind = history.Call
	s.Send(call)
}

// subjectNames are the arguments that may say what an Other call is about, the best first.
var subjectNames = []string{"path", "file_path", "dir_path", "pattern", "query", "q", "url", "uri", "ref_id", "title", "target", "objective", "name"}

func subjectOf(arguments jsonl.Value) string { return history.SubjectOf(arguments, subjectNames...) }

func (s *stream) functionCall(id, name string, arguments jsonl.Value) {
	call := history.Event{ID: id, Name: name}
	handle := ""
	switch name {
	case "exec_command", "shell", "shell_command", "container.exec":
		s.describeCommand(&call, arguments)
	case "apply_patch":
		call.Tool = history.Editor
		call.Edits = history.EditsFromPatch(arguments.Get("input").Text())
	case "update_plan":
		call.Tool = history.Planner
		s.sendPlan(history.StepsOf(arguments.Get("plan"), "step"))
	case "request_user_input":
		call.Tool = history.Question
		call.Text = history.QuestionsOf(arguments.Get("questions"))
		s.calls.questions = questionsByID(arguments.Get("questions"))
	case "spawn_agent":
		call.Tool = history.Delegate
		call.Text = taskOf(arguments)
	case "close_agent":
		handle = history.SubjectOf(arguments, "target", "id")
	case "write_stdin":
		handle = string(arguments.Get("session_id").Raw())
		call.Text = s.calls.commandOf(handle)
	case "wait":
		handle = arguments.Get("cell_id").Text()
		call.Text = s.calls.scripts[handle].subject
	case "create_goal":
		s.goal.agentsOwn = arguments.Get("objective").Ends(history.MaxOutput)
		call.Text = subjectOf(arguments)
	default:
		call.Text = subjectOf(arguments)
	}
	s.start(call, pending{handle: handle})
}

func (s *stream) describeCommand(call *history.Event, arguments jsonl.Value) {
	command := arguments.Get("cmd")
	if !command.Exists() {
		command = arguments.Get("command")
	}
	call.Dir = arguments.Get("workdir").Text()
	if words := slices.Collect(command.Items()); len(words) == 2 && words[0].Is("apply_patch") {
		call.Tool = history.Editor
		call.Edits = history.EditsFromPatch(words[1].Text())
		return
	}
	call.Tool = history.Command
	call.Text, call.Shell = commandLine(command)
	if command.IsString() {
		call.Shell = cmp.Or(arguments.Get("shell").Text(), s.shell)
	}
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

// webSearch sends a search that the model's provider ran. Its findings are not recorded.
func (s *stream) webSearch(action jsonl.Value) {
	s.calls.searches++
	id := "web_search/" + strconv.Itoa(s.calls.searches)
	s.Send(history.Event{Kind: history.Call, ID: id, Name: "web_search", Text: subjectOf(action)})
	s.Send(history.Event{Kind: history.Result, ID: id})
}

func outputOf(content jsonl.Value) func() string {
	return func() string { return history.TextOf(content) }
}

func (s *stream) output(id string, output jsonl.Value) {
	call, awaited := s.calls.take(func(p pending) bool { return p.id == id })
	if _, isScript := s.calls.scripts[id]; isScript {
		s.scriptOutput(id, output)
	}
	switch {
	case !awaited:
	case call.tool == history.Command || call.tool == history.Editor:
		s.conclude(call, s.outcomeOf(output))
	case call.tool == history.Delegate:
		s.spawned(call, output)
	default:
		if call.name == "wait" {
			s.scriptOutput(call.handle, output)
		}
		s.Send(history.Event{Kind: history.Result, ID: id, Output: outputOf(output)})
		s.followUp(call, output)
	}
}

// followUp sends what a call's output says of the user, a child or a process.
func (s *stream) followUp(call pending, output jsonl.Value) {
	switch call.name {
	case "request_user_input":
		s.answers(output.Embedded().Get("answers"))
	case "wait", "wait_agent", "list_agents":
		s.childrenPolled(output.Embedded())
	case "close_agent":
		s.childClosed(call.handle, output.Embedded())
	case "write_stdin":
		if call.handle != "" && !s.paginated {
			s.polled(call.handle, s.parseOutput(history.TextOf(output)))
		}
	}
}

func questionsByID(questions jsonl.Value) map[string]string {
	byID := map[string]string{}
	for question := range questions.Items() {
		byID[question.Get("id").Text()] = question.Get("question").Text()
	}
	return byID
}

func (s *stream) answers(byID jsonl.Value) {
	var answers kit.Answers
	for id, answer := range byID.Fields() {
		var choices []string
		for choice := range answer.Get("answers").Items() {
			choices = append(choices, strings.TrimPrefix(choice.Text(), "user_note: "))
		}
		answers.Add(s.calls.questions[id], strings.Join(choices, "; "))
	}
	s.Answer(answers.String())
}
