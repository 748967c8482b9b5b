package opencode

import (
	"cmp"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// sendCompletion sends the result of a call whose status is "completed", which a failed command's is too.
func (s *stream) sendCompletion(call *history.Event, use toolUse, changed []string) history.Status {
	output := use.output
	result := history.Event{Kind: history.Result, ID: call.ID, Path: use.metadata("outputPath").Text()}
	result.Output = func() string { return history.TextOf(output) }
	detached := use.metadata("status").Is("running") || use.metadata("background").Bool() || use.name == backgroundTool
	switch {
	case use.name == "invalid" || use.name == "execute" && use.metadata("error").Bool():
		result.Status = history.Failed
		result.Exit = 1
	case call.Tool == history.Command && detached:
		result.Status = history.Background
		result.Path = outputFileIn(history.TextOf(output))
		s.background[use.metadata("shellID").Text()] = call.ID
	case call.Tool == history.Command:
		result.Status, result.Exit = statusOfCommand(use.state.Get("metadata"))
		result.Edits = editsBy(call.Text, changed)
	case call.Tool == history.Delegate && detached:
		result.Status = history.Background
		result.Output = nil
		s.background[use.childID()] = call.ID
	case call.Tool == history.Delegate:
		result.Output = func() string { return unwrap(history.TextOf(output)) }
	case use.name == "plan_exit" && s.product == kilo:
		result.Status = history.Ended // Kilo asks for approval only after the call
	}
	s.Send(result)
	return result.Status
}

func outputFileIn(notice string) string {
	_, rest, _ := strings.Cut(notice, "Output is streaming to: ")
	path, _, _ := strings.Cut(rest, "\n")
	return path
}

// statusOfCommand reads a command's metadata. After an abort or a timeout, version 1 has an exit of null.
func statusOfCommand(metadata jsonl.Value) (history.Status, int) {
	exit := metadata.Get("exit")
	exitIsNull := exit.Raw() != nil && !exit.Exists()
	switch {
	case exitIsNull || metadata.Get("timeout").Bool() || metadata.Get("signal").Exists():
		return history.CutOff, 0
	case !exit.Exists():
		return history.Ended, 0
	case exit.Int() != 0:
		return history.Failed, exit.Int()
	}
	return history.Succeeded, 0
}

// sendJobResult sends the further result of a call that went on in the background.
// job is the id of its child or shell; notice is the client's message about it.
func (s *stream) sendJobResult(job, notice string, status history.Status, exit int) {
	call, started := s.background[job]
	if !started || job == "" {
		return
	}
	delete(s.background, job)
	output := func() string { return unwrap(notice) }
	s.Send(history.Event{Kind: history.Result, ID: call, Status: status, Exit: exit, Output: output})
}

// statusOfJob translates the state in a notice about a background job.
func statusOfJob(state string) (history.Status, int) {
	switch state {
	case "completed":
		return history.Succeeded, 0
	case "error":
		return history.Failed, 1
	}
	return history.CutOff, 0
}

// wrappers are the tags that the client puts around a subagent's answer or a job's output.
var wrappers = []struct{ opening, closing string }{
	{`<subagent sessionID="`, "</subagent>"},
	{`<shell id="`, "</shell>"},
}

// unwrap returns a subagent's answer, or a job's output, without the client's markup.
func unwrap(text string) string {
	for _, tag := range wrappers {
		if strings.HasPrefix(text, tag.opening) {
			_, inner, _ := strings.Cut(text, "\">\n")
			return strings.TrimSpace(strings.TrimSuffix(inner, tag.closing))
		}
	}
	for _, tag := range []string{"task_result", "task_error"} {
		if strings.Contains(text, "<"+tag+">") {
			return history.Tagged(text, tag)
		}
	}
	answer, _, _ := strings.Cut(text, "<task_metadata>") // early releases
	return strings.TrimSpace(answer)
}

// The words with which each version says that a rule refused a call, and not the user.
const (
	v1RuleRefusal = "The user has specified a rule"
	v2RuleRefusal = "Permission denied"
)

var errorStatuses = kit.Openings{
	{Words: "The user rejected permission", Status: history.Refused},
	{Words: "The user declined", Status: history.Refused},
	{Words: "The user dismissed", Status: history.Refused},
	{Words: v1RuleRefusal, Status: history.Refused},
	{Words: "Tool execution aborted", Status: history.CutOff},
	{Words: "Tool execution was interrupted", Status: history.CutOff},
	{Words: "Cancelled", Status: history.CutOff},
}

// toolError is what the error of a call says.
type toolError struct {
	status   history.Status
	feedback string // the user's reason for a refusal
	byRule   bool
}

// toolErrorOf reads an error's message and, in version 2, its type.
func toolErrorOf(kind jsonl.Value, message string) toolError {
	if kind.Is("permission.rejected") {
		if strings.HasPrefix(message, v2RuleRefusal) {
			return toolError{status: history.Refused, byRule: true}
		}
		return toolError{status: history.Refused, feedback: message}
	}
	message = strings.TrimPrefix(message, "Error: ")
	status, isStock := errorStatuses.StatusOf(message)
	switch {
	case isStock:
		_, feedback, _ := strings.Cut(message, "with the following feedback: ")
		return toolError{status: status, feedback: feedback, byRule: strings.HasPrefix(message, v1RuleRefusal)}
	case kind.Is("aborted") || kind.Is("tool.interrupted"):
		return toolError{status: history.CutOff}
	}
	return toolError{status: history.Failed}
}

// sendFailure sends the result of a call whose status is "error". A refusal
// without a reason stops the turn; with one, the agent goes on.
func (s *stream) sendFailure(use toolUse) (stopped bool) {
	recorded := use.state.Get("error") // text in version 1, {type, message} in version 2
	message := cmp.Or(recorded.Ends(history.MaxOutput), recorded.Get("message").Ends(history.MaxOutput))
	failure := toolErrorOf(recorded.Get("type"), message)
	s.Send(history.Event{Kind: history.Result, ID: use.id, Status: failure.status, Exit: 1, Output: func() string { return message }})
	s.Answer(failure.feedback)
	return failure.status == history.Refused && failure.feedback == "" && !failure.byRule
}
