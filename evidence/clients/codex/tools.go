package codex

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// subjectNames are the arguments that may say what an Other call is about, the best first.
const subjectNames = "path|file_path|dir_path|pattern|query|q|url|uri|ref_id|title|target|objective|name"

var commandTool = kit.Tool{Is: history.Command, Dir: "workdir"}

var tools = kit.Tools{
	"exec_command":       commandTool,
	"shell":              commandTool,
	"shell_command":      commandTool,
	"container.exec":     commandTool,
	"apply_patch":        {Is: history.Editor, Patch: "input"},
	"update_plan":        {Is: history.Planner},
	"request_user_input": {Is: history.Question, List: "questions"},
	"spawn_agent":        {Is: history.Delegate},
	kit.AnyOther:         {Text: subjectNames},
}

// nameOf gives an MCP tool its server's name too: "run" alone says nothing.
func nameOf(call jsonl.Value) string {
	name := call.Get("name").Text()
	if namespace := call.Get("namespace").Text(); strings.HasPrefix(namespace, "mcp__") {
		return strings.TrimRight(namespace, "_") + "__" + strings.TrimLeft(name, "_")
	}
	return name
}

// start sends a call. note is the process that it runs in, or the process, cell, child or questions that it is about.
func (r *reader) start(call history.Event, note string) {
	r.turn.spoke = false
	r.turn.end = history.Event{}
	r.Call(call).Note = note
}

func (r *reader) functionCall(id, name string, arguments jsonl.Value) {
	call := tools.Call(id, name, arguments)
	note := ""
	switch name {
	case "exec_command", "shell", "shell_command", "container.exec":
		r.describeCommand(&call, arguments)
	case "update_plan":
		r.sendPlan(history.StepsOf(arguments.Get("plan"), "step"))
	case "request_user_input":
		note = string(arguments.Get("questions").Raw())
	case "spawn_agent":
		call.Text = taskOf(arguments)
	case "close_agent":
		note = history.SubjectOf(arguments, "target", "id")
	case "write_stdin":
		note = kit.Scalar(arguments.Get("session_id"))
		call.Text = r.commandOf(note)
	case "wait":
		note = arguments.Get("cell_id").Text()
		call.Text = r.scripts[note].subject
	case "create_goal":
		r.goal.agentsOwn = arguments.Get("objective").Ends(history.MaxOutput)
	case "run": // the web tool
		call.Text = cmp.Or(call.Text, kit.First(arguments.Get("search_query")).Get("q").Text(), kit.First(arguments.Get("open")).Get("ref_id").Text())
	}
	r.start(call, note)
}

func (r *reader) describeCommand(call *history.Event, arguments jsonl.Value) {
	command := kit.OneOf(arguments, "cmd", "command")
	if command.Len() == 2 && command.Get("0").Is("apply_patch") {
		call.Tool = history.Editor
		call.Edits = history.EditsFromPatch(command.Get("1").Text())
		return
	}
	call.Text, call.Shell = kit.CommandLine(command)
	if command.IsString() {
		call.Shell = cmp.Or(arguments.Get("shell").Text(), r.shell)
	}
}

func (r *reader) customCall(id, name, input string) {
	switch name {
	case "exec":
		r.startScript(id, input)
	case "apply_patch":
		r.start(history.Event{ID: id, Name: name, Tool: history.Editor, Edits: history.EditsFromPatch(input)}, "")
	default:
		r.start(history.Event{ID: id, Name: name}, "")
	}
}

func runsAs(process string) func(kit.OpenCall) bool {
	return func(call kit.OpenCall) bool { return call.Tool == history.Command && call.Note == process }
}

// commandOf returns the command line that runs as a process. A script need not
// print the ids of its processes; then it is the latest command that still runs.
func (r *reader) commandOf(process string) string {
	if at := slices.IndexFunc(r.Open, runsAs(process)); at >= 0 {
		return r.Open[at].Text
	}
	for _, call := range slices.Backward(r.Open) {
		if runsAs("")(call) {
			return call.Text
		}
	}
	return ""
}

func (r *reader) output(id string, output jsonl.Value) {
	call, isOpen := r.Take(id)
	r.scriptOutput(id, output)
	switch {
	case !isOpen:
	case call.Guessed:
		r.Result(call, kit.WithText(history.Succeeded, mcpOutput(history.TextOf(output))))
	case call.Tool == history.Command || call.Tool == history.Editor:
		r.conclude(call, r.outcomeOf(output))
	case call.Tool == history.Delegate:
		r.spawnResult(call, output)
	default:
		if call.Name == "wait" {
			r.scriptOutput(call.Note, output)
		}
		r.Result(call, history.Event{Output: kit.OutputOf(output)})
		r.followUp(call, output)
	}
}

// mcpOutput takes a server's text out of what the model was given: a header, and the content as JSON.
func mcpOutput(given string) string {
	if strings.HasPrefix(given, "Wall time") {
		_, given, _ = strings.Cut(given, "\nOutput:\n")
	}
	content, _ := jsonl.Parse([]byte(given))
	return cmp.Or(history.TextOf(content), given)
}

// followUp sends what a call's output says of the user, a child or a process.
func (r *reader) followUp(call kit.OpenCall, output jsonl.Value) {
	switch call.Name {
	case "request_user_input":
		questions, _ := jsonl.Parse([]byte(call.Note))
		r.Answer(kit.AnswersIn(output.Embedded().Get("answers"), questions))
	case "wait", "wait_agent", "list_agents":
		r.childrenPolled(output.Embedded())
	case "close_agent":
		r.childClosed(call.Note, output.Embedded())
	case "write_stdin":
		if call.Note != "" && !r.paginated {
			r.polled(call.Note, r.outcomeOf(output))
		}
	}
}

// mcpCall reads the client's record of a call to a server, which has a result or a failure.
func (r *reader) mcpCall(id string, invocation, result, failure jsonl.Value) {
	name := "mcp__" + invocation.Get("server").Text() + "__" + invocation.Get("tool").Text()
	call := tools.Call(id, name, invocation.Get("arguments"))
	ended := kit.WithStatus(history.Succeeded)
	if !result.Exists() || result.Get("isError").Bool() || invocation.Get("status").Is("failed") {
		ended = kit.WithStatus(history.Failed)
	}
	ended.Output = func() string {
		// The model is given the structure, if there is one. {"result": text} is only a wrapper.
		if structure := result.Get("structuredContent"); structure.IsObject() && !structure.Get("result").IsString() {
			return string(structure.Raw())
		}
		return cmp.Or(history.TextOf(result.Get("content")), failure.Text())
	}
	open, _ := r.TakeFirst(func(open kit.OpenCall) bool { return open.ID == id || open.Guessed && open.Text == call.Text })
	r.settle(open, call, ended)
}

// settle sends an item's result for the open call that was taken, or if there was none, together with the call that the item describes.
func (r *reader) settle(open kit.OpenCall, call, result history.Event) {
	if open.ID != "" {
		r.Result(open, result)
		return
	}
	r.CallWithResult(call, result)
	if r.turn.end.Cause != "" { // a late item does not reopen the turn
		r.Send(r.turn.end)
	}
}

func (r *reader) fileChange(id string, changes jsonl.Value, applied bool) {
	result := history.Event{Status: history.Failed}
	if applied {
		result = history.Event{Edits: editsOf(changes), Copies: func() []history.Copy { return deletedIn(changes) }}
	}
	call := history.Event{ID: id + "/patch", Tool: history.Editor, Name: "apply_patch"}
	open, _ := r.TakeFirst(func(open kit.OpenCall) bool { return open.Tool == history.Editor })
	r.settle(open, call, result)
}

func editsOf(changes jsonl.Value) []history.Edit {
	var edits []history.Edit
	for file, change := range changes.Fields() {
		switch string(change.Get("type").Word()) {
		case "add":
			edits = append(edits, history.Edit{Path: file, Op: history.Write, Form: history.Whole, New: change.Get("content").Text()})
		case "delete":
			edits = append(edits, history.Edit{Path: file, Op: history.Delete})
		default:
			edit := history.EditFromDiff(file, change.Get("unified_diff").Text())
			if moved := change.Get("move_path").Text(); moved != "" {
				edits = append(edits, history.Edit{Path: file, Op: history.Delete})
				edit.Path = moved
				edit.From = file
			}
			edits = append(edits, edit)
		}
	}
	return edits
}

// deletedIn returns what the deleted files held.
func deletedIn(changes jsonl.Value) []history.Copy {
	var copies []history.Copy
	for file, change := range changes.Fields() {
		if content := change.Get("content"); change.Get("type").Is("delete") && content.IsString() {
			copies = append(copies, history.Copy{Path: file, Before: true, Text: content.Text})
		}
	}
	return copies
}

// preview takes a command from its item, which spares parsing the script that called it.
func preview(record jsonl.Value) {
	if item := record.Get("payload", "item"); item.Get("type").Is("CommandExecution") {
		line, program := kit.CommandLine(item.Get("command"))
		shell.Foresee(line, shell.DialectOf(program, "", ""))
	}
}

func (r *reader) commandExecution(item jsonl.Value) {
	call := history.Event{ID: item.Get("id").Text(), Tool: history.Command, Name: "exec_command"}
	call.Text, call.Shell = kit.CommandLine(item.Get("command"))
	// In a script the ids differ, and only the command's text links an item to its call.
	matches := func(open kit.OpenCall) bool {
		return open.ID == call.ID || open.Tool == history.Command && open.Text == call.Text
	}
	open, isOpen := r.TakeFirst(matches)
	if !isOpen {
		call.Dir = kit.PathOf(item.Get("cwd").Text())
	}
	wasStopped := r.turn.end.Cause == schemas.CauseUserInterrupt || open.Status == history.CutOff
	result := history.Event{Exit: item.Get("exit_code").Int(), Output: kit.OutputOf(item.Get("aggregated_output"))}
	switch {
	case item.Get("status").Is("declined"):
		result.Status = history.Refused
	case !item.Get("exit_code").Exists(), result.Exit < 0 && wasStopped:
		result.Status = history.CutOff
	default:
		result.Status = r.statusOfExit(result.Exit)
	}
	r.settle(open, call, result)
}

// controlCExit is the status of a Windows process that was stopped with Ctrl+C.
const controlCExit = -1073741510

// statusOfExit reads an exit code. The client writes -1 for a process that a
// signal ended, but on Windows, which has no signals, negative codes are ordinary failures.
func (r *reader) statusOfExit(exit int) history.Status {
	onWindows := strings.HasPrefix(r.Dir, `\\`) || len(r.Dir) > 1 && r.Dir[1] == ':'
	switch {
	case exit == 0:
		return history.Succeeded
	case exit == controlCExit, exit == -1 && !onWindows:
		return history.CutOff
	}
	return history.Failed
}

// outcome is what a call's output says of a process.
type outcome struct {
	history.Event
	process string // its session id, if it goes on running
}

// outcomeOf copies no output until it is asked for: most commands only print a file.
func (r *reader) outcomeOf(output jsonl.Value) outcome {
	if output.IsString() {
		return r.parseOutput(output.Word())
	}
	return r.parseOutput([]byte(history.TextOf(output)))
}

// parseOutput reads the three shapes that releases have given a command's output.
func (r *reader) parseOutput(given []byte) outcome {
	const reach = 512 // the client's own words are at either end; what lies between is the command's
	const timeoutExit = 124
	printed, code, process := given, "", ""
	opening := string(given[:min(len(given), reach)])
	if strings.HasPrefix(strings.TrimSpace(opening), "{") {
		if parsed, _ := jsonl.Parse(given); parsed.Get("output").IsString() {
			printed = parsed.Get("output").Word()
			process = kit.Scalar(parsed.Get("session_id"))
			code = kit.Scalar(parsed.Get("exit_code")) + kit.Scalar(parsed.Get("metadata", "exit_code"))
		}
	} else if header, _, found := strings.Cut(opening, "\nOutput:\n"); found {
		printed = given[len(header)+len("\nOutput:\n"):]
		process = kit.LineAfter(header, "Process running with session ID ")
		code = kit.LineAfter(header, "Process exited with code ") + kit.LineAfter(header, "Exit code: ")
	}
	says := func(words string) bool {
		return strings.Contains(opening, words) || bytes.Contains(given[max(len(given)-reach, 0):], []byte(words))
	}
	run := outcome{kit.WithCode(code, history.Ended), process}
	run.Output = func() string { return text.Ends(strings.ToValidUTF8(string(printed), "\uFFFD"), history.MaxOutput) }
	switch {
	case run.Exit == timeoutExit && bytes.HasPrefix(printed, []byte("command timed out")):
		run.Status = history.CutOff
	case run.Status != history.Ended:
		run.Status = r.statusOfExit(run.Exit)
	case strings.HasPrefix(opening, "aborted"), says("aborted by user"):
		run.Status = history.CutOff
	case process != "":
		run.Status = history.Background
	case says("rejected by user"):
		run.Status = history.Refused
	}
	return run
}

// polled ends a command that outlived its call, in releases that write no item for it.
func (r *reader) polled(process string, run outcome) {
	if run.Status == history.Background {
		return
	}
	if call, awaited := r.TakeFirst(runsAs(process)); awaited {
		r.conclude(call, run)
	}
}

// conclude sends the result of a command or a patch, as its output shows it.
func (r *reader) conclude(call kit.OpenCall, run outcome) {
	if call.Tool == history.Editor && run.Status == history.Ended {
		run.Status = history.Failed
		if strings.Contains(run.Printed(), "Success.") {
			run.Status = history.Succeeded
		}
	}
	call.Status = run.Status
	endComesLater := run.Status == history.Background || run.Status == history.CutOff && r.paginated
	if call.Tool == history.Command && endComesLater {
		call.Note = run.process
		r.Keep(call)
	}
	r.Result(call, run.Event)
}
