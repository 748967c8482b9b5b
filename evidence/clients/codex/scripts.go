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
	nested    int    // how many of its calls were announced
	branches  bool
	polls     string         // the process that it writes to or reads from
	laterPlan []history.Step // follows a command, so it counts only if the script completes
}

const (
	maxScripts     = 64 // that wait for an output which may never come
	maxNestedCalls = 32
)

func (r *reader) startScript(id, source string) {
	parsed := parseScript(source)
	state := script{id: id, branches: parsed.Branches}
	outer := history.Event{ID: id, Name: "exec"}
	nested := make([]history.Event, 0, 2)
	plans := false
	for _, call := range parsed.Calls {
		switch command := cmp.Or(call.Argument.Field("cmd").Text, call.Argument.Field("command").Text); {
		case call.Tool == "update_plan" && len(nested) > 0:
			state.laterPlan = r.planOf(call.Argument)
		case call.Tool == "update_plan":
			plans = true
			r.sendPlan(r.planOf(call.Argument))
		case call.Tool == "apply_patch":
			nested = append(nested, history.Event{Name: call.Tool, Tool: history.Editor, Edits: history.EditsFromPatch(call.Argument.Text)})
		case call.Tool == "write_stdin":
			state.polls = call.Argument.Field("session_id").Text
			outer.Text = cmp.Or(r.commandOf(state.polls), call.Tool)
		case call.Tool == "create_goal":
			r.goal.agentsOwn = call.Argument.Field("objective").Text
			outer.Text = call.Tool
		case (call.Tool == "exec_command" || call.Tool == "shell_command") && command != "":
			state.subject = command
			dir, shell := call.Argument.Field("workdir").Text, cmp.Or(call.Argument.Field("shell").Text, r.shell)
			nested = append(nested, history.Event{Name: call.Tool, Tool: history.Command, Text: command, Dir: dir, Shell: shell})
		case strings.HasPrefix(call.Tool, "mcp__") && kit.IsLocalCommand(call.Tool, command):
			state.subject = command
			nested = append(nested, history.Event{Name: call.Tool, Tool: history.Command, Guessed: true, Text: command})
		default:
			outer.Text = subjectOfNested(call)
		}
	}
	state.subject = cmp.Or(state.subject, outer.Text)
	state.nested = min(len(nested), maxNestedCalls)
	kit.Remember(&r.scripts, id, state, maxScripts)
	if plans && outer.Text == "" {
		outer.Tool = history.Planner
	}
	if len(nested) == 0 || outer.Text != "" { // otherwise the nested calls say all that it does
		r.start(outer, "")
	}
	for i, call := range nested[:state.nested] {
		call.ID = id + "/" + strconv.Itoa(i)
		r.start(call, "")
	}
}

// subjectOfNested says what a script's call is about. For an MCP tool that is
// its name, by which a session that is calling this server is recognised.
func subjectOfNested(call scriptCall) string {
	if strings.HasPrefix(call.Tool, "mcp__") {
		return call.Tool
	}
	arguments := slices.Concat(
		[]literal{call.Argument},
		call.Argument.Field("search_query").Items,
		call.Argument.Field("open").Items,
	)
	for _, argument := range arguments {
		for name := range strings.SplitSeq(subjectNames, "|") {
			if subject := argument.Field(name).Text; subject != "" {
				return subject
			}
		}
	}
	return call.Tool
}

func (r *reader) planOf(argument literal) []history.Step {
	var steps []history.Step
	entries := argument.Field("plan").Items
	for _, entry := range entries {
		if text := entry.Field("step").Text; text != "" {
			steps = append(steps, history.NewStep(text, entry.Field("status").Text))
		}
	}
	if len(steps) == 0 || len(steps) < len(entries) {
		r.Inaccessible(history.ComputedPlan)
		return nil
	}
	return steps
}

func (r *reader) sendPlan(steps []history.Step) {
	if len(steps) > 0 {
		r.Plan(steps)
	}
}

// scriptOutput reads the output of an exec or wait call, and ends the nested calls that got no item.
func (r *reader) scriptOutput(key string, output jsonl.Value) {
	state, known := r.scripts[key]
	if !known {
		return
	}
	delete(r.scripts, key)
	header := output
	parts := slices.AppendSeq(make([]jsonl.Value, 0, 4), output.Items())
	if len(parts) > 0 {
		header = parts[0].Get("text")
		parts = parts[1:]
	}
	if bytes.HasPrefix(header.Word(), []byte("Script running")) {
		r.scripts[kit.LineAfter(header.Ends(400), "Script running with cell ID ")] = state
	} else {
		r.endScript(state, header.Word(), parts)
	}
}

func (r *reader) endScript(state script, verdict []byte, printed []jsonl.Value) {
	unanswered := make([]kit.OpenCall, 0, 4)
	for i := range state.nested {
		if call, isOpen := r.Take(state.id + "/" + strconv.Itoa(i)); isOpen {
			unanswered = append(unanswered, call)
		}
	}
	whole := func() string { return joinParts(printed) }
	completed := bytes.HasPrefix(verdict, []byte("Script completed"))
	for i, call := range unanswered {
		var run outcome
		switch {
		case !completed && !bytes.HasPrefix(verdict, []byte("Script failed")):
			run.Status = history.CutOff
		case call.Tool == history.Editor:
			run.Status = history.Failed
		case !call.Guessed && !r.paginated && len(printed) == len(unanswered) && completed:
			run = r.outcomeOf(printed[i].Get("text"))
		case call.Guessed, !r.paginated:
			run.Event = history.Event{Status: history.Ended, Output: whole}
		case completed && !state.branches:
			run.Status = history.Background
		default:
			run.Status = history.Refused
		}
		r.conclude(call, run)
	}
	if completed {
		r.sendPlan(state.laterPlan)
	}
	if state.polls != "" && !r.paginated {
		r.polled(state.polls, r.parseOutput([]byte(whole())))
	}
}

func joinParts(parts []jsonl.Value) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = history.TextOf(part.Get("text"))
	}
	return strings.Join(texts, "\n")
}
