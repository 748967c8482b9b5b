package claudecode

import (
	"io"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
	"mcp-recover/evidence/internal/textfile"
	"mcp-recover/schemas"
)

func (s *stream) result(block jsonl.Value) {
	content, details := block.Get("content"), s.record.Get("toolUseResult")
	result := history.Event{Kind: history.Result, ID: block.Get("tool_use_id").Text()}
	result.Output = func() string { return s.withSavedOutput(history.TextOf(content)) }
	call, special := s.calls.open[result.ID]
	delete(s.calls.open, result.ID)
	if block.Get("is_error").Bool() {
		s.failure(result, history.TextOf(content))
		return
	}
	switch task := details.Get("backgroundTaskId"); {
	case task.IsString():
		result.Status, s.calls.background[task.Text()] = history.Background, result.ID
	case details.Get("status").Is("async_launched"):
		result.Status, s.calls.background[details.Get("agentId").Text()] = history.Background, result.ID
	case details.Get("interrupted").Bool():
		result.Status = history.CutOff
	case details.Get("exitMeaning").Exists(), details.Get("returnCodeInterpretation").Exists():
		result.Status = history.Ended
	}
	result.Edits = shellEdits(details.Get("bashEditDiff"))
	s.Send(result)
	if special {
		s.followUp(call, details, history.TextOf(content))
	}
}

// errorStatuses tells calls that never ran, or never ended, from those that failed.
var errorStatuses = sourcekit.Openings{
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
	result.Status, result.Exit = history.Failed, 1
	rest := text
	if numbered, ok := strings.CutPrefix(text, "Exit code "); ok {
		var code string
		code, rest, _ = strings.Cut(numbered, "\n")
		result.Exit, _ = strconv.Atoi(code)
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
	result.Edits = shellEdits(s.record.Get("toolUseResult", "bashEditDiff"))
	s.Send(result)
	if shutDown {
		s.EndTurn(schemas.CauseAbrupt, "the client shut down while a command ran")
	}
	if _, reason, ok := strings.Cut(text, "the user said:\n"); ok && result.Status != history.Failed {
		s.Answer(reason)
	}
}

func (s *stream) followUp(call openCall, details jsonl.Value, output string) {
	switch call.name {
	case "TaskCreate", "TaskUpdate":
		s.taskChanged(call, details, output)
	case "ExitPlanMode":
		s.AcceptPlan()
	case "AskUserQuestion":
		var answers []string
		for _, answer := range details.Get("answers").Fields() {
			answers = append(answers, answer.Text())
		}
		if len(answers) == 0 {
			_, quoted, _ := strings.Cut(output, ": ")
			answers = strings.SplitN(quoted, ". You can now continue", 2)[:1]
		}
		s.Answer(strings.Join(answers, "; "))
	default:
		code := history.Tagged(output, "exit_code")
		s.backgroundEnded(s.calls.background[history.Tagged(output, "task_id")+details.Get("shellId").Text()], history.Tagged(output, "status"), code, "",
			func() string {
				return history.Tagged(output, "output") + history.Tagged(output, "stdout") + "\n" + history.Tagged(output, "stderr")
			})
	}
}

// notification reports the end of a background command or child.
func (s *stream) notification(text string) {
	call := history.Tagged(text, "tool-use-id")
	if call == "" {
		call = s.calls.background[history.Tagged(text, "task-id")+history.Tagged(text, "agent-id")]
	}
	_, code, _ := strings.Cut(history.Tagged(text, "summary"), "exit code ")
	var output func() string
	if answer := history.Tagged(text, "result"); answer != "" {
		output = func() string { return answer }
	}
	s.backgroundEnded(call, history.Tagged(text, "status"), strings.TrimRight(code, ")."), history.Tagged(text, "output-file"), output)
}

func (s *stream) backgroundEnded(call, status, code, file string, output func() string) {
	result := history.Event{Kind: history.Result, ID: call, Path: file, Output: output}
	result.Exit, _ = strconv.Atoi(code)
	switch {
	case call == "" || status == "running" || status == "":
		return
	case status != "completed" && status != "failed":
		result.Status = history.CutOff
	case status == "failed" || result.Exit != 0:
		result.Status = history.Failed
	}
	s.Send(result)
}

func shellEdits(diff jsonl.Value) []history.Edit {
	if !diff.Exists() {
		return nil
	}
	var edits []history.Edit
	described := map[string]bool{}
	for file := range diff.Get("files").Items() {
		var lines []string
		for hunk := range file.Get("hunks").Items() {
			for line := range hunk.Get("lines").Items() {
				lines = append(lines, line.Text())
			}
		}
		edit := history.EditFromDiff(file.Get("filePath").Text(), strings.Join(lines, "\n"))
		if file.Get("deleted").Bool() {
			edit.Op = history.Delete
		}
		edits, described[edit.Path] = append(edits, edit), true
	}
	for file := range diff.Get("changedFiles").Items() {
		if !described[file.Text()] {
			edits = append(edits, history.Edit{Path: file.Text()})
		}
	}
	return edits
}

// withSavedOutput swaps a large output's preview for the file, where a test's
// summary is. Only the file's name is trusted; it is sought in the session's folder.
func (s *stream) withSavedOutput(output string) string {
	before, preview, saved := strings.Cut(output, "<persisted-output>")
	if !saved {
		return output
	}
	_, location, _ := strings.Cut(preview, "saved to: ")
	location, _, _ = strings.Cut(location, "\n")
	for _, folder := range s.folders() {
		name := path.Base(history.CleanPath(strings.TrimSpace(location)))
		if text, err := readEnds(filepath.Dir(folder), filepath.Join(folder, "tool-results", name)); err == nil {
			return before + text
		}
	}
	s.Inaccessible("a large tool output whose saved file is gone")
	return output + "\n" + excerpt.Mark
}

func readEnds(root, name string) (string, error) {
	file, info, err := textfile.Open(root, name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	const span = history.MaxOutput
	var input io.Reader = file
	if info.Size() > 2*span {
		input = io.MultiReader(io.NewSectionReader(file, 0, span), io.NewSectionReader(file, info.Size()-span, span))
	}
	content, err := io.ReadAll(io.LimitReader(input, 2*span))
	return excerpt.Ends(strings.ToValidUTF8(string(content), "\uFFFD"), span), err
}
