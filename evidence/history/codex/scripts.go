package codex

import (
	"bytes"
	"strconv"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/history/codex/internal/javascript"
	"mcp-recover/evidence/internal/jsonl"
)

// script is a code-mode call. Its commands are announced from its source,
// because a client that is killed records them nowhere else.
type script struct {
	id        string
	branches  bool
	polls     string
	laterPlan []history.Step // follows a command, so it counts only if the script completes
}

func (s *stream) startScript(id, source string) {
	parsed := javascript.Parse(source)
	state, outer := script{id: id, branches: parsed.Branches}, history.Event{ID: id, Name: "exec"}
	nested := make([]history.Event, 0, 2)
	for _, call := range parsed.Calls {
		switch command := call.Argument.Field("cmd").Or(call.Argument.Field("command")); {
		case call.Tool == "update_plan" && len(nested) > 0:
			state.laterPlan = s.planOf(call.Argument)
		case call.Tool == "update_plan":
			s.sendPlan(s.planOf(call.Argument))
		case call.Tool == "apply_patch":
			nested = append(nested, history.Event{Name: call.Tool, Tool: history.Editor, Edits: history.EditsFromPatch(call.Argument.Text)})
		case call.Tool == "write_stdin":
			state.polls = call.Argument.Field("session_id").Text
		case (call.Tool == "exec_command" || call.Tool == "shell_command") && command.Text != "":
			nested = append(nested, history.Event{Name: call.Tool, Tool: history.Command, Text: command.Text, Dir: call.Argument.Field("workdir").Text})
		default:
			outer.Text = call.Tool
		}
	}
	if s.calls.scripts == nil || len(s.calls.scripts) > maxPending {
		s.calls.scripts = map[string]script{}
	}
	s.calls.scripts[id] = state
	s.start(outer, pending{})
	for i, call := range nested[:min(len(nested), maxPending/2)] {
		call.ID = id + "/" + strconv.Itoa(i)
		s.start(call, pending{within: id})
	}
}

func (s *stream) planOf(argument javascript.Value) []history.Step {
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

// scriptOutput answers an exec or wait call, and ends the nested calls that got no item.
func (s *stream) scriptOutput(key string, result history.Event, output jsonl.Value) {
	state, known := s.calls.scripts[key]
	delete(s.calls.scripts, key)
	header, parts := output, make([]jsonl.Value, 0, 4)
	for part := range output.Items() {
		parts = append(parts, part)
	}
	if len(parts) > 0 {
		header, parts = parts[0].Get("text"), parts[1:]
	}
	if verdict := header.Word(); known && bytes.HasPrefix(verdict, []byte("Script running")) {
		s.calls.scripts[lineAfter(header.Ends(400), "Script running with cell ID ")] = state
	} else if known {
		s.endScript(state, verdict, parts)
	}
	s.Send(result)
}

func (s *stream) endScript(state script, verdict []byte, printed []jsonl.Value) {
	var unanswered []pending
	for {
		call, ok := s.take(func(p pending) bool { return p.within == state.id })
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
			run = parseOutput(history.TextOf(printed[i].Get("text")))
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
		s.polled(state.polls, parseOutput(joinParts(printed)))
	}
}

func joinParts(parts []jsonl.Value) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = history.TextOf(part.Get("text"))
	}
	return strings.Join(texts, "\n")
}
