package kimicode

import (
	"cmp"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const exitPlanMode = "ExitPlanMode"

var tools = kit.Tools{
	"Bash":            {Is: history.Command, Text: "command", Dir: "cwd", Shell: "bash"},
	"Edit":            {Is: history.Editor, Path: "path", Old: "old_string", New: "new_string"},
	"Write":           {Is: history.Editor, Path: "path", Content: "content"},
	"TodoList":        {Is: history.Planner, List: "todos", Text: "title"},
	"Agent":           {Is: history.Delegate, Text: "description|prompt", Body: "prompt"},
	"AgentSwarm":      {Is: history.Delegate, Text: "description", Body: "prompt_template"},
	"AskUserQuestion": {Is: history.Question, List: "questions"},
	exitPlanMode:      kit.PlanApproval,
	kit.AnyOther:      {Text: "pattern|path|url|query|skill|task_id"},
}

// approval is the user's answer to a request for permission.
type approval struct {
	isGiven  bool
	feedback string
}

// request notes that the client waits for permission. The call itself is recorded only after the answer.
func (r *reader) request(id string, request jsonl.Value) {
	switch name := request.Get("toolName"); {
	case name.Is(exitPlanMode):
		r.call(id, exitPlanMode, request)
	case name.Exists():
		r.Hold(schemas.CauseAwaitingUser, "it asked for approval: "+request.Get("action").Ends(maxMessage))
	}
}

func (r *reader) call(id, name string, event jsonl.Value) {
	arguments := event.Get("args")
	if name == exitPlanMode {
		if r.IsOpen(id) {
			return
		}
		arguments = event.Get("display")
	}
	call := tools.Call(id, name, arguments)
	switch {
	case len(call.Edits) == 0:
	case strings.Contains(files.CleanPath(call.Edits[0].Path), "/agents/main/plans/"): // the plan is shown when it is proposed
		call = history.Event{ID: id, Name: name, Text: call.Edits[0].Path}
	case arguments.Get("mode").Is("append"):
		call.Edits[0].Op = history.Modify
		call.Edits[0].Form = history.Append
	}
	r.Call(call)
}

func (r *reader) result(id string, result jsonl.Value) {
	answer, wasAsked := r.approvals[id]
	delete(r.approvals, id)
	call, isOpen := r.Take(id)
	output := result.Get("output")
	isError := result.Get("isError").Bool()
	switch {
	case !isOpen:
	case wasAsked && !answer.isGiven:
		r.Result(call, kit.WithText(history.Refused, history.TextOf(output)))
		r.Answer(answer.feedback)
	case isError:
		r.Result(call, r.failure(call, history.TextOf(output)))
	case call.Tool == history.Command:
		r.Result(call, r.withWholeOutput(kit.WithExit(0), history.TextOf(output)))
	case call.Tool == history.Delegate:
		r.Result(call, kit.WithText(history.Succeeded, reportIn(history.TextOf(output))))
	default:
		r.Result(call, history.Event{Output: kit.OutputOf(output)})
		if call.Name == exitPlanMode && wasAsked {
			r.AcceptPlan()
		} else if call.Name == "AskUserQuestion" {
			r.Answer(answersIn(history.TextOf(output)))
		}
	}
}

// exitLabel begins the client's last remark on a command that failed.
const exitLabel = "Command failed with exit code: "

func (r *reader) failure(call kit.OpenCall, printed string) history.Event {
	_, code, hasExited := kit.CutLast(printed, exitLabel)
	code, _, _ = strings.Cut(code, ".")
	switch stock, ended := `Tool "`+call.Name+`" was `, kit.WithCode(code, history.CutOff); {
	case strings.HasPrefix(printed, stock+"not run"), strings.HasPrefix(printed, stock+"denied"):
		return kit.WithText(history.Refused, printed)
	case call.Tool == history.Command && ended.Exit > 0:
		return r.withWholeOutput(ended, printed)
	case call.Tool == history.Command && (hasExited || strings.Contains(printed, "Command killed by timeout")), // a signal gives -1
		strings.HasSuffix(printed, "Interrupted by user"):
		return kit.WithText(history.CutOff, printed)
	}
	return kit.WithText(history.Failed, printed)
}

// withWholeOutput gives a command's result what it printed, without the client's own remarks.
func (r *reader) withWholeOutput(result history.Event, printed string) history.Event {
	if !strings.HasPrefix(printed, "Tool output exceeded ") {
		printed, _, _ = kit.CutLast(printed, exitLabel)
		return kit.Printing(result, cmp.Or(strings.TrimSuffix(printed, "Command executed successfully."), "\n"))
	}
	result.Path = kit.LineAfter(printed, "\noutput_path: ")
	_, task, _ := kit.CutLast(printed, "\ntask_id: ")
	task, _, _ = strings.Cut(task, "\n")
	return kit.Printing(result, cmp.Or(r.outputOf(task), strings.Replace(printed, "\n[elided: ", "\n"+text.Ellipsis+"\n[elided: ", 1)))
}

// outputOf returns "" if a task's output is gone.
func (r *reader) outputOf(task string) string {
	if !history.ValidID(task) {
		return ""
	}
	output, _ := kit.ReadOutput(r.folder, filepath.Join("tasks", task, "output.log"))
	return output
}

func reportIn(printed string) string {
	_, report, found := strings.Cut(printed, "\n[summary]\n")
	if !found {
		return printed
	}
	report, _, _ = kit.CutLast(report, "\nresume_hint: ")
	return strings.TrimSpace(report)
}

func answersIn(printed string) string {
	given, _ := jsonl.Parse([]byte(printed))
	return kit.AnswersIn(given.Get("answers"), jsonl.Value{})
}

func (r *reader) taskStarted(task jsonl.Value) {
	if !task.Get("detached").Bool() {
		return
	}
	if call, isOpen := r.Take(cmp.Or(task.Get("parentToolCallId").Text(), task.Get("toolCallId").Text())); isOpen {
		r.Detach(call, "", task.Get("taskId").Text())
	}
}

func (r *reader) taskEnded(task jsonl.Value) {
	id := task.Get("taskId").Text()
	if !r.Knows(id) {
		return
	}
	end := kit.TaskEnd{Task: id, Status: task.Get("status").Text(), Code: kit.Scalar(task.Get("exitCode")), Output: r.outputOf(id)}
	if task.Get("exitCode").Int() < 0 { // a signal
		end.Status = "killed"
	}
	r.EndTask(end)
	if task.Get("kind").Is("question") {
		r.Answer(answersIn(end.Output))
	}
}
