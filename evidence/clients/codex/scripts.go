package codex

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// script is a code-mode call. Its commands are announced from its source,
// because a client that is killed records them nowhere else.
type script struct {
	id        string
	subject   string // what a call that waits for it is about
	branches  bool
	polls     string         // the process that it writes to or reads from
	laterPlan []history.Step // follows a command, so it counts only if the script completes
}

func (s *stream) startScript(id, source string) {
	parsed := Parse(source)
	state := script{id: id, branches: parsed.Branches}
	outer := history.Event{ID: id, Name: "exec"}
	nested := make([]history.Event, 0, 2)
	plans := false
	for _, call := range parsed.Calls {
		switch command := call.Argument.Field("cmd").Or(call.Argument.Field("command")); {
		case call.Tool == "update_plan" && len(nested) > 0:
			state.laterPlan = s.planOf(call.Argument)
		case call.Tool == "update_plan":
			plans = true
			s.sendPlan(s.planOf(call.Argument))
		case call.Tool == "apply_patch":
			nested = append(nested, history.Event{Name: call.Tool, Tool: history.Editor, Edits: history.EditsFromPatch(call.Argument.Text)})
		case call.Tool == "write_stdin":
			state.polls = call.Argument.Field("session_id").Text
			outer.Text = cmp.Or(s.calls.commandOf(state.polls), call.Tool)
		case call.Tool == "create_goal":
			s.goal.agentsOwn = call.Argument.Field("objective").Text
			outer.Text = call.Tool
		case (call.Tool == "exec_command" || call.Tool == "shell_command") && command.Text != "":
			state.subject = command.Text
			nested = append(nested, s.nestedCommand(call, command.Text))
		default:
			outer.Text = subjectOfNested(call)
		}
	}
	state.subject = cmp.Or(state.subject, outer.Text)
	if s.calls.scripts == nil || len(s.calls.scripts) > maxPending {
		s.calls.scripts = map[string]script{}
	}
	s.calls.scripts[id] = state
	if plans && outer.Text == "" {
		outer.Tool = history.Planner
	}
	if len(nested) == 0 || outer.Text != "" { // otherwise the nested calls say all that it does
		s.start(outer, pending{})
	}
	for i, call := range nested[:min(len(nested), maxPending/2)] {
		call.ID = id + "/" + strconv.Itoa(i)
		s.start(call, pending{within: id})
	}
}

func (s *stream) nestedCommand(call Call, command string) history.Event {
	return history.Event{
		Name:  call.Tool,
		Tool:  history.Command,
		Text:  command,
		Dir:   call.Argument.Field("workdir").Text,
		Shell: cmp.Or(call.Argument.Field("shell").Text, s.shell),
	}
}

// subjectOfNested says what a script's call is about. For an MCP tool that is
// its name, by which a session that is calling this server is recognised.
func subjectOfNested(call Call) string {
	if strings.HasPrefix(call.Tool, "mcp__") {
		return call.Tool
	}
	arguments := slices.Concat(
		[]Value{call.Argument},
		call.Argument.Field("search_query").Items,
		call.Argument.Field("open").Items,
	)
	for _, argument := range arguments {
		for _, name := range subjectNames {
			if subject := argument.Field(name).Text; subject != "" {
				return subject
			}
		}
	}
	return call.Tool
}

func (s *stream) planOf(argument Value) []history.Step {
	var steps []history.Step
	entries := argument.Field("plan").Items
	for _, entry := range entries {
		if text := entry.Field("step").Text; text != "" {
			step := history.Step{Text: text}
			step.Status, step.Removed = history.StepStatus(entry.Field("status").Text)
			steps = append(steps, step)
		}
	}
	if len(steps) == 0 || len(steps) < len(entries) {
		s.Inaccessible("a plan update that a script computed; the plan shown may be older")
		return nil
	}
	return steps
}

func (s *stream) sendPlan(steps []history.Step) {
	if len(steps) > 0 {
		s.Plan(steps)
	}
}

// scriptOutput reads the output of an exec or wait call, and ends the nested calls that got no item.
func (s *stream) scriptOutput(key string, output jsonl.Value) {
	state, known := s.calls.scripts[key]
	if !known {
		return
	}
	delete(s.calls.scripts, key)
	header := output
	parts := slices.AppendSeq(make([]jsonl.Value, 0, 4), output.Items())
	if len(parts) > 0 {
		header = parts[0].Get("text")
		parts = parts[1:]
	}
	if bytes.HasPrefix(header.Word(), []byte("Script running")) {
		s.calls.scripts[kit.LineAfter(header.Ends(400), "Script running with cell ID ")] = state
	} else {
		s.endScript(state, header.Word(), parts)
	}
}

func (s *stream) endScript(state script, verdict []byte, printed []jsonl.Value) {
	var unanswered []pending
	for {
		call, ok := s.calls.take(func(p pending) bool { return p.within == state.id })
		if !ok {
			break
		}
		call.within = ""
		unanswered = append(unanswered, call)
	}
	completed := bytes.HasPrefix(verdict, []byte("Script completed"))
	for i, call := range unanswered {
		run := outcome{status: history.Refused}
		switch {
		case !completed && !bytes.HasPrefix(verdict, []byte("Script failed")):
			run.status = history.CutOff
		case call.tool == history.Editor:
			run.status = history.Failed
		case !s.paginated && len(printed) == len(unanswered) && completed:
			run = s.parseOutput(history.TextOf(printed[i].Get("text")))
		case !s.paginated:
			run = outcome{status: history.Ended, text: joinParts(printed)}
		case completed && !state.branches:
			run.status = history.Background
		}
		s.conclude(call, run)
	}
	if completed {
		s.sendPlan(state.laterPlan)
	}
	if state.polls != "" && !s.paginated {
		s.polled(state.polls, s.parseOutput(joinParts(printed)))
	}
}

func joinParts(parts []jsonl.Value) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = history.TextOf(part.Get("text"))
	}
	return strings.Join(texts, "\n")
}
