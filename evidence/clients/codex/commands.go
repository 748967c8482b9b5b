package codex

import (
	"bytes"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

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
	status  history.Status
	exit    int
	process string        // its session id, if it goes on running
	text    func() string // what it printed; nil for nothing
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
	run := outcome{status: history.Ended, process: process}
	run.text = func() string { return text.Ends(strings.ToValidUTF8(string(printed), "\uFFFD"), history.MaxOutput) }
	switch exit, err := strconv.Atoi(code); {
	case exit == timeoutExit && bytes.HasPrefix(printed, []byte("command timed out")):
		run.status = history.CutOff
	case err == nil:
		run.status = r.statusOfExit(exit)
		run.exit = exit
	case strings.HasPrefix(opening, "aborted"), says("aborted by user"):
		run.status = history.CutOff
	case process != "":
		run.status = history.Background
	case says("rejected by user"):
		run.status = history.Refused
	}
	return run
}

// polled ends a command that outlived its call, in releases that write no item for it.
func (r *reader) polled(process string, run outcome) {
	if run.status == history.Background {
		return
	}
	if call, awaited := r.TakeFirst(runsAs(process)); awaited {
		r.conclude(call, run)
	}
}

// conclude sends the result of a command or a patch, as its output shows it.
func (r *reader) conclude(call kit.OpenCall, run outcome) {
	if call.Tool == history.Editor && run.status == history.Ended {
		run.status = history.Failed
		if strings.Contains(run.text(), "Success.") {
			run.status = history.Succeeded
		}
	}
	call.Status = run.status
	endComesLater := run.status == history.Background || run.status == history.CutOff && r.paginated
	if call.Tool == history.Command && endComesLater {
		call.Note = run.process
		r.Keep(call)
	}
	r.Result(call, history.Event{Status: run.status, Exit: run.exit, Output: run.text})
}
