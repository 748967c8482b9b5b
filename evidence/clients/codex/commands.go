package codex

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// commandLine gives a string or an argv as one shell line, with the shell if the argv names one.
func commandLine(command jsonl.Value) (line, shell string) {
	if command.IsString() {
		return command.Ends(history.MaxOutput), ""
	}
	words := make([]string, 0, 4)
	for word := range command.Items() {
		words = append(words, word.Ends(history.MaxOutput))
	}
	if last := len(words) - 1; last >= 2 && isScriptFlag(words[last-1]) && isShell(words[0]) {
		return words[last], words[0]
	}
	for i, word := range words {
		if strings.ContainsAny(word, " \n\t\"'$&|;<>()*?\\`#") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " "), ""
}

func isScriptFlag(word string) bool {
	return slices.Contains([]string{"-c", "-lc", "-command", "/c"}, strings.ToLower(word))
}

func isShell(program string) bool {
	name := strings.TrimSuffix(strings.ToLower(program), ".exe")
	return strings.HasSuffix(name, "sh") || strings.HasSuffix(name, "powershell") || strings.HasSuffix(name, "cmd")
}

// controlCExit is the status of a Windows process that was stopped with Ctrl+C.
const controlCExit = -1073741510

// statusOfExit reads an exit code. The client writes -1 for a process that a
// signal ended, but on Windows, which has no signals, negative codes are ordinary failures.
func (s *stream) statusOfExit(exit int) history.Status {
	onWindows := strings.HasPrefix(s.Dir, `\\`) || len(s.Dir) > 1 && s.Dir[1] == ':'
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
	process string // its session id, if it goes on running
	text    string
	unread  jsonl.Value // in place of text: an output that nobody has had to decode yet
}

// outcomeOf leaves a command that succeeded undecoded: most only print a file.
func (s *stream) outcomeOf(output jsonl.Value) outcome {
	const longestHeader = 400
	raw := output.Word()
	header, _, found := bytes.Cut(raw[:min(len(raw), longestHeader)], []byte("Output:\n"))
	succeeded := bytes.HasPrefix(header, []byte("Exit code: 0\n")) || bytes.Contains(header, []byte("\nProcess exited with code 0\n"))
	if found && succeeded {
		return outcome{status: history.Succeeded, unread: output}
	}
	return s.parseOutput(history.TextOf(output))
}

// parseOutput reads the three shapes that releases have given a command's output.
func (s *stream) parseOutput(text string) outcome {
	run := outcome{status: history.Ended, text: text}
	code := ""
	if parsed := objectIn(text); parsed.Get("output").IsString() {
		run.text = parsed.Get("output").Text()
		run.process = string(parsed.Get("session_id").Raw())
		code = string(parsed.Get("exit_code").Raw()) + string(parsed.Get("metadata", "exit_code").Raw())
	} else if header, body, found := strings.Cut(text, "\nOutput:\n"); found {
		run.text = body
		run.process = kit.LineAfter(header, "Process running with session ID ")
		code = kit.LineAfter(header, "Process exited with code ") + kit.LineAfter(header, "Exit code: ")
	}
	const timeoutExit = 124
	exit, err := strconv.Atoi(code)
	switch {
	case exit == timeoutExit && strings.HasPrefix(run.text, "command timed out"):
		run.status = history.CutOff
	case err == nil:
		run.status = s.statusOfExit(exit)
		run.exit = exit
	case strings.HasPrefix(text, "aborted"), strings.Contains(run.text, "aborted by user"):
		run.status = history.CutOff
	case run.process != "":
		run.status = history.Background
	case strings.Contains(text, "rejected by user"):
		run.status = history.Refused
	}
	return run
}

// objectIn spares the outputs that are plain text a copy.
func objectIn(text string) jsonl.Value {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return jsonl.Value{}
	}
	object, _ := jsonl.Parse([]byte(text))
	return object
}

// polled ends a command that outlived its call, in releases that write no item for it.
func (s *stream) polled(process string, run outcome) {
	if run.status == history.Background {
		return
	}
	if call, awaited := s.calls.take(runsAs(process)); awaited {
		s.conclude(call, run)
	}
}

func runsAs(process string) func(pending) bool {
	return func(p pending) bool { return p.tool == history.Command && p.handle == process }
}

// conclude sends the result of a command or a patch, as its output shows it.
func (s *stream) conclude(call pending, run outcome) {
	if call.tool == history.Editor && run.status == history.Ended {
		run.status = history.Failed
		if strings.Contains(run.text, "Success.") {
			run.status = history.Succeeded
		}
	}
	call.wasStopped = run.status == history.CutOff
	endComesLater := run.status == history.Background || call.wasStopped && s.paginated
	if call.tool == history.Command && endComesLater {
		call.handle = run.process
		s.calls.pending = append(s.calls.pending, call)
	}
	output := func() string {
		if run.unread.Exists() {
			return s.parseOutput(history.TextOf(run.unread)).text
		}
		return run.text
	}
	s.Send(history.Event{Kind: history.Result, ID: call.id, Status: run.status, Exit: run.exit, Output: output})
}
