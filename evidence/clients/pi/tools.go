package pi

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

var tools = kit.Tools{
	"bash":       {Is: history.Command, Text: "command", Shell: "bash"},
	"powershell": {Is: history.Command, Text: "command", Shell: "powershell"},
	"edit":       {Is: history.Editor, Path: "path|file_path", Old: "oldText", New: "newText", List: "edits"},
	"write":      {Is: history.Editor, Path: "path|file_path", Content: "content"},
	// pi has no plans, questions or subagents of its own. These are its example extensions'.
	"todo":          {Is: history.Planner},
	"subagent":      {Is: history.Delegate, Text: "task", Body: "task"},
	"question":      {Is: history.Question},
	"questionnaire": {Is: history.Question, List: "questions"},

	kit.AnyOther: {Text: "pattern|path|url|query"},
}

var mcpTool = text.Regexp(`mcp__[\w-]+`)

func callOf(id, name string, arguments jsonl.Value) history.Event {
	call := tools.Call(id, name, arguments)
	switch {
	case name == "codemode": // while the script runs, the first MCP tool that it names identifies our caller
		call.Text = mcpTool().FindString(arguments.Get("code").Ends(history.MaxOutput))
	case call.Tool == history.Delegate && call.Text == "":
		var tasks []string // at once, or in turn
		for _, list := range []string{"tasks", "chain"} {
			for task := range arguments.Get(list).Items() {
				tasks = append(tasks, kit.BriefOf(task.Get("task").Text()))
			}
		}
		if call.Text = strings.Join(tasks, "; "); call.Text == "" {
			call.Tool = history.Other // it only lists or manages agents
		}
	}
	return call
}

// delegationIn returns the id of a reply's call that starts a subagent, or "".
func delegationIn(reply jsonl.Value) string {
	for block := range reply.Get("content").Items() {
		if call := callOf(block.Get("id").Text(), block.Get("name").Text(), block.Get("arguments")); call.Tool == history.Delegate {
			return call.ID
		}
	}
	return ""
}

func (r *reader) call(call history.Event) {
	for i, edit := range call.Edits {
		call.Edits[i].Path = r.filePath(edit.Path)
	}
	r.Call(call)
}

// filePath reads a path as pi's tools do, which expand ~. Until release 1.10 they
// also dropped a leading @. The file does not name the release, so the disk decides.
func (r *reader) filePath(written string) string {
	bare, hasSign := strings.CutPrefix(written, "@")
	if hasSign && r.namesOnDisk(written) >= max(r.namesOnDisk(bare), 0) && !kit.HasAnyPrefix(bare, []string{"/", "~"}) {
		return written
	}
	if r.home.Foreign {
		return bare // where that home was is not recorded
	}
	return kit.WithHome(r.home, bare)
}

// namesOnDisk counts how many names of a relative path exist, or is -1 if the launch folder does not.
func (r *reader) namesOnDisk(relative string) int {
	found := -1
	file := r.Dir
	for name := range strings.SplitSeq("./"+relative, "/") {
		file = filepath.Join(file, name)
		if _, err := os.Lstat(file); err != nil {
			break
		}
		found++
	}
	return found
}

func (r *reader) result(message jsonl.Value) {
	r.resultAt = r.At
	call, isOpen := r.Take(message.Get("toolCallId").Text())
	if !isOpen {
		return
	}
	r.nestedCalls(call.ID, message)
	details := message.Get("details")
	result := history.Event{Output: kit.OutputOf(message.Get("content"))}
	switch {
	case message.Get("isError").Bool():
		r.Result(call, errorResult(call.Tool, result.Printed()))
	case call.Tool == history.Question:
		answers := kit.JoinLines(
			kit.AnswerTo(details.Get("question").Text(), details.Get("answer").Text()),
			kit.AnswersIn(details.Get("answers"), details.Get("questions")),
		)
		// The details say more exactly than the text what the user chose, or that they cancelled.
		call.Guessed = call.Guessed && answers == "" && !details.Get("answer").IsNull() && !details.Get("cancelled").Bool()
		r.Result(call, result)
		r.Answer(answers)
	case call.Tool == history.Delegate && details.Get("asyncId").Exists():
		r.Detach(call, "")
		r.waiting = append(r.waiting, call.ID)
	default:
		r.Result(call, result)
		if call.Name == "todo" && details.Get("todos").Exists() {
			r.Plan(stepsOf(details.Get("todos"), "done"))
		}
	}
}

// lastLines are how pi ends the output of a command that did not exit by itself.
var lastLines = kit.Openings{
	{Words: "Command aborted", Status: history.CutOff},
	{Words: "Command timed out after", Status: history.CutOff},
	{Words: "Command terminated without", Status: history.CutOff},
	{Words: "Operation aborted", Status: history.CutOff},
}

// errorResult reads the text of a result that is marked as an error.
func errorResult(tool history.Tool, printed string) history.Event {
	lastLine := printed[strings.LastIndexByte(printed, '\n')+1:]
	if code, hasExited := strings.CutPrefix(lastLine, "Command exited with code "); hasExited {
		return kit.Printing(kit.WithCode(code, history.Failed), strings.TrimSpace(strings.TrimSuffix(printed, lastLine)))
	}
	if status, wasStopped := lastLines.StatusOf(lastLine); wasStopped {
		return kit.WithText(status, printed)
	}
	if tool == history.Command {
		// Every command that ran ends with one of those lines, so an extension blocked this one, or it could not start.
		return kit.WithText(history.Refused, printed)
	}
	return kit.WithText(history.Failed, printed)
}

// nestedCalls sends the calls that a script made, which are recorded only in its result.
func (r *reader) nestedCalls(outerID string, message jsonl.Value) {
	nested := message.Get("nestedCalls")
	if complete := nested.Get("complete"); complete.Exists() && !complete.Bool() {
		r.Inaccessible(history.ScriptCalls)
	}
	for i, made := range slices.Collect(nested.Get("calls").Items()) {
		id := outerID + "/" + strconv.Itoa(i+1)
		name := made.Get("name").Text()
		if arguments := made.Get("arguments"); arguments.Exists() {
			r.call(callOf(id, name, arguments))
		} else {
			r.call(callFromPreview(id, name, message, made.Get("id").Text()))
		}
		call, _ := r.Take(id)
		result := nestedResult(call.Tool, made)
		if nested.Get("calls").Len() == 1 && result.Output == nil && strings.HasPrefix(name, "mcp__") {
			printed := history.TextOf(message.Get("content"))
			if _, output, hasHeading := strings.Cut(printed, "\nOutput:\n"); hasHeading {
				printed = strings.TrimSpace(output)
			}
			result = kit.Printing(result, printed)
		}
		r.Result(call, result)
	}
}

// callFromPreview describes a call whose arguments were too large to keep. An edit's path may be in the start that pi displays.
func callFromPreview(id, name string, message jsonl.Value, shownID string) history.Event {
	call := history.Event{ID: id, Name: name}
	for shown := range message.Get("details", "calls").Items() {
		file := jsonl.Peek(shown.Get("args").Word(), "path")
		if shown.Get("id").Is(shownID) && file != "" && tools[name].Is == history.Editor {
			call.Tool = history.Editor
			call.Edits = []history.Edit{{Path: file}}
		}
	}
	return call
}

func nestedResult(tool history.Tool, made jsonl.Value) history.Event {
	const keptOfError = 500
	switch string(made.Get("status").Word()) {
	case "ok":
		return kit.WithStatus(history.Succeeded)
	case "error":
		// A longer error has lost its last line, so its absence does not mean that the command never ran.
		if size := len(made.Get("error").Word()); size == 0 || size >= keptOfError {
			tool = history.Other
		}
		return errorResult(tool, made.Get("error").Ends(maxError))
	case "unfinished":
		return kit.WithStatus(history.CutOff)
	}
	return kit.WithStatus(history.Ended)
}

// subagentNews passes the report of a subagent in the background on to the oldest call that waits for one.
func (r *reader) subagentNews(news string) {
	if len(r.waiting) == 0 {
		return
	}
	status := history.Succeeded
	if heading, _, _ := strings.Cut(news, "\n"); strings.Contains(heading, "failed") {
		status = history.CutOff
	}
	r.CloseTurn()
	r.LateResult(r.waiting[0], kit.WithText(status, news))
	r.waiting = r.waiting[1:]
}

func stepsOf(todos jsonl.Value, doneKey string) []history.Step {
	var steps []history.Step
	for todo := range todos.Items() {
		step := history.Step{Text: todo.Get("text").Text(), Status: schemas.StepUnknown}
		switch done := todo.Get(doneKey); {
		case done.Bool():
			step.Status = schemas.StepDone
		case done.Exists():
			step.Status = schemas.StepPending
		}
		if step.Text != "" {
			steps = append(steps, step)
		}
	}
	return steps
}
