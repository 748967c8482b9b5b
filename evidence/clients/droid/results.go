package droid

import (
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// results reads the results among a message's blocks. Parallel calls share one message.
func (s *stream) results(content jsonl.Value) {
	for block := range content.Items() {
		if block.Get("type").Is("tool_result") && !block.Get("content").Is("__TOOL_RESULT_PENDING__") {
			s.result(block)
		}
	}
}

const userCancelled = "Tool execution cancelled by user"

// openings begin the text of a call that did not simply succeed or fail, after any "Error: ".
var openings = kit.Openings{
	{Words: "Tool execution cancelled", Status: history.CutOff},
	{Words: "Tool execution was interrupted", Status: history.CutOff},
	{Words: "Tool cancelled:", Status: history.CutOff},
	{Words: "Request cancelled by user", Status: history.CutOff},
	{Words: "Request interrupted by user", Status: history.CutOff},
	{Words: "Plan not approved", Status: history.Refused},
}

func (s *stream) result(block jsonl.Value) {
	id := block.Get("tool_use_id").Text()
	call, isOpen := s.calls.Take(id)
	if !isOpen {
		return
	}
	content := block.Get("content")
	isError := block.Get("is_error").Bool()
	result := kit.WithStatus(history.Succeeded)
	if call.Tool == history.Other && !isError { // most of a transcript is files that were read
		result.ID = id
		result.Output = func() string { return history.TextOf(content) }
		s.Send(result)
		return
	}
	text := strings.TrimPrefix(history.TextOf(content), "Error: ")
	output := text
	status, isStock := openings.StatusOf(text)
	_, hasExited := exitIn(text)
	switch {
	case isStock && !hasExited:
		result = kit.WithStatus(status)
		if strings.HasPrefix(text, userCancelled) || isInterruption(text) {
			s.ending.Hold(&s.Stream, schemas.CauseUserInterrupt, text)
		}
	case call.Tool == history.Command:
		result = commandResult(text, isError)
		output = commandOutput(text)
	case isError, call.Tool == history.Editor && strings.HasPrefix(text, `{"success":false`):
		result = kit.WithStatus(history.Failed)
	case call.Tool == history.Delegate:
		result, output = s.delegationResult(id, text)
	}
	result.ID = id
	result.Output = func() string { return output }
	s.Send(result)
	if result.Status == history.Succeeded {
		s.afterSuccess(call, text)
	}
}

func (s *stream) afterSuccess(call kit.OpenCall, text string) {
	switch {
	case call.Tool == history.Planner: // "droid exec" lacks the tool, and a call to it then fails
		s.plan(call.Steps)
	case call.Name == planTool:
		s.planVerdict(text)
	case call.Tool == history.Question:
		s.Answer(answersIn(text))
	}
}

const (
	exitLabel   = "[Process exited with code "
	failedLabel = "Command failed (exit code: "
	signalLabel = "Command terminated by signal: "
)

// exitIn reads the last exit line. An earlier one is the command's own output.
func exitIn(text string) (exit int, found bool) {
	at := strings.LastIndex(text, exitLabel)
	if at < 0 {
		return 0, false
	}
	code, _, _ := strings.Cut(text[at+len(exitLabel):], "]")
	exit, err := strconv.Atoi(code)
	return exit, err == nil
}

// commandOpenings begin the text of a command that has no exit line. Droid marks none of them as an error.
var commandOpenings = kit.Openings{
	{Words: "Command timed out after", Status: history.CutOff},
	{Words: "Background process started", Status: history.Background},
	{Words: "Background process completed", Status: history.Ended},
}

func commandResult(text string, isError bool) history.Event {
	const brokenPipe = 141 // the client counts it as no failure: a reader such as head left early
	firstLine, rest, _ := strings.Cut(text, "\n")
	exit, hasExited := exitIn(text)
	status, isStock := commandOpenings.StatusOf(text)
	signal, isSignalled := strings.CutPrefix(firstLine, signalLabel)
	code, hasFailed := strings.CutPrefix(firstLine, failedLabel)
	switch {
	case isStock:
		result := kit.WithStatus(status)
		if status != history.CutOff {
			result.Path = fieldIn(rest, "Output")
		}
		return result
	case isError && isSignalled:
		return kit.WithSignal(strings.TrimSpace(signal))
	case isError && hasFailed:
		if exit, err := strconv.Atoi(strings.TrimRight(code, ")\r")); err == nil {
			return kit.WithExit(exit)
		}
		return kit.WithStatus(history.Failed)
	case isError && hasExited && exit == 0: // its sandbox denied it something
		return kit.WithStatus(history.Failed)
	case hasExited && (isError || exit != brokenPipe):
		return kit.WithExit(exit)
	case isError: // a rule blocked it, or it could not start
		return kit.WithStatus(history.Refused)
	}
	return kit.WithStatus(history.Ended)
}

// commandOutput leaves out the lines that only give the exit status.
func commandOutput(text string) string {
	if strings.HasPrefix(text, failedLabel) {
		_, text, _ = strings.Cut(text, "\n")
	}
	if at := strings.LastIndex(text, exitLabel); at >= 0 {
		_, after, _ := strings.Cut(text[at:], "]")
		text = text[:at] + after
	}
	return strings.TrimSpace(text)
}

// fieldIn returns the value on the first line that reads "name: value", or "".
func fieldIn(text, name string) string {
	for line := range strings.Lines(text) {
		if value, found := strings.CutPrefix(line, name+": "); found {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
