package claudecode

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// backgroundWords serve a child's own transcript, whose results have no details.
const backgroundWords = "Command running in background with ID: "

func (s *stream) result(block jsonl.Value) {
	content := block.Get("content")
	details := s.record.Get("toolUseResult")
	result := history.Event{Kind: history.Result, ID: block.Get("tool_use_id").Text()}
	result.Output = func() string { return s.withSavedOutput(history.TextOf(content)) }
	result.Edits = shellEdits(details.Get("bashEditDiff"))
	result.Copies = func() []history.Copy { return copiesIn(details) }
	call, isSpecial := s.calls.open[result.ID]
	if isSpecial {
		delete(s.calls.open, result.ID)
	}
	switch task := details.Get("backgroundTaskId"); {
	case block.Get("is_error").Bool():
		s.failure(result, history.TextOf(content))
		return
	case call.name == "Agent", call.name == "Task":
		s.delegated(result.ID, details, result.Printed())
		return
	case task.IsString(), bytes.HasPrefix(content.Word(), []byte(backgroundWords)):
		printed := history.TextOf(content)
		result.Status = history.Background
		result.Path = outputFileIn(printed)
		s.calls.background[cmp.Or(task.Text(), strings.TrimSuffix(wordAfter(printed, backgroundWords), "."))] = result.ID
		s.calls.background[result.ID] = result.ID
	case details.Get("interrupted").Bool():
		result.Status = history.CutOff
	case details.Get("exitMeaning").Exists(), details.Get("returnCodeInterpretation").Exists():
		result.Status = history.Ended
	}
	s.Send(result)
	if isSpecial {
		s.followUp(call, details, history.TextOf(content))
	}
}

// errorStatuses tells calls that never ran, or never ended, from those that failed.
var errorStatuses = kit.Openings{
	{Words: "The user doesn't want to", Status: history.Refused},
	{Words: "<tool_use_error>", Status: history.Refused},
	{Words: "Permission to use", Status: history.Refused},
	{Words: "Permission for this", Status: history.Refused},
	{Words: "Claude requested permissions", Status: history.Refused},
	{Words: "PreToolUse:", Status: history.Refused},
	{Words: "[Request interrupted", Status: history.CutOff},
	{Words: "[Tool call interrupted", Status: history.CutOff},
	{Words: "Command timed out", Status: history.CutOff},
}

func (s *stream) failure(result history.Event, text string) {
	result.Status = history.Failed
	result.Exit = 1
	rest := text
	if numbered, hasCode := strings.CutPrefix(text, "Exit code "); hasCode {
		var code string
		code, rest, _ = strings.Cut(numbered, "\n")
		result.Exit, _ = strconv.Atoi(strings.TrimSpace(code))
	}
	if status, found := errorStatuses.StatusOf(strings.TrimSpace(rest)); found {
		result.Status = status
	}
	shutDown := strings.Contains(rest, "This command was cut off")
	if shutDown || s.record.Get("toolCallEnded").Exists() {
		result.Status = history.CutOff
	} else if s.record.Get("toolDenialKind").Exists() {
		result.Status = history.Refused
	}
	s.Send(result)
	if shutDown {
		s.EndTurn(schemas.CauseAbrupt, "the client shut down while a command ran")
	}
	if result.Status != history.Failed {
		s.Answer(reasonIn(text))
	}
}

// followUp sends what a call's success means for the plan, the user's words or a background task.
func (s *stream) followUp(call openCall, details jsonl.Value, printed string) {
	switch call.name {
	case "TaskCreate":
		s.itemCreated(call.step, details, printed)
	case "TaskUpdate":
		s.itemUpdated(call.step, details)
	case "ExitPlanMode":
		s.planApproved(details)
	case "AskUserQuestion":
		s.Answer(answersIn(details, printed))
	case "BashOutput", "TaskOutput", "AgentOutputTool":
		s.endTask(polledEnd(details, printed))
	case "TaskStop", "KillShell":
		s.endTask(taskEnd{task: cmp.Or(details.Get("task_id").Text(), details.Get("shell_id").Text()), status: "stopped"})
	default:
		s.revisePlan(call.planEdits)
	}
}

// shellEdits reads the changes that the client saw a command make.
func shellEdits(diff jsonl.Value) []history.Edit {
	if !diff.Exists() {
		return nil
	}
	var edits []history.Edit
	described := map[string]bool{}
	for file := range diff.Get("files").Items() {
		edit := history.EditFromDiff(file.Get("filePath").Text(), unifiedDiff(file.Get("hunks")))
		if file.Get("deleted").Bool() {
			edit.Op = history.Delete
		}
		edits = append(edits, edit)
		described[edit.Path] = true
	}
	for file := range diff.Get("changedFiles").Items() {
		if !described[file.Text()] {
			edits = append(edits, history.Edit{Path: file.Text()})
		}
	}
	return edits
}
