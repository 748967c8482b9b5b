package cline

import (
	"regexp"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
)

// reportedTools says what the tools do, by the names that the model knows. Any other is history.Other.
var reportedTools = map[string]history.Tool{
	"execute_command":       history.Command,
	"write_to_file":         history.Editor,
	"replace_in_file":       history.Editor,
	"apply_diff":            history.Editor,
	"apply_patch":           history.Editor,
	"insert_content":        history.Editor,
	"search_and_replace":    history.Editor,
	"search_replace":        history.Editor,
	"edit_file":             history.Editor,
	"edit":                  history.Editor,
	"delete_file":           history.Editor,
	"new_rule":              history.Editor,
	"update_todo_list":      history.Planner,
	"new_task":              history.Delegate,
	"use_subagents":         history.Delegate,
	"ask_followup_question": history.Question,
	"plan_mode_respond":     history.Question,
	"attempt_completion":    history.Question,
}

// match returns the report on a call, or nil. The UI and the request share no
// ids, so it goes by the command or the file, and failing that takes a report
// of the same sort that names neither.
func (r request) match(call *history.Event) *report {
	subject := strings.TrimSpace(call.Text)
	if call.Tool == history.Editor {
		subject = call.Edits[0].Path
	}
	var unnamed, shared *report
	for i := range r.reports {
		told := &r.reports[i]
		switch {
		case reportedTools[told.name] != call.Tool:
		case told.taken:
			if told.coversSeveralFiles() {
				shared = told
			}
		case told.names(call.Tool, subject):
			told.taken = true
			return told
		case unnamed == nil && (told.subject == "" || call.Tool == history.Other):
			unnamed = told
		}
	}
	if unnamed == nil {
		return shared
	}
	unnamed.taken = true
	return unnamed
}

func (r *report) names(tool history.Tool, subject string) bool {
	if tool == history.Command {
		return entities.Replace(strings.TrimSpace(r.subject)) == entities.Replace(subject)
	}
	// One side may be absolute, and the UI shortens a path outside the workspace.
	named := "/" + strings.TrimPrefix(slashed(r.subject), "./")
	if first, _, several := strings.Cut(named, "' and "); several {
		named = first
	}
	file := "/" + strings.TrimPrefix(slashed(subject), "./")
	return r.subject != "" && (strings.HasSuffix(named, file) || strings.HasSuffix(file, named))
}

// entities are what some models write in a command, and the client undoes before it shows and runs it.
var entities = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&#39;", "'", "&apos;", "'")

func (r *report) coversSeveralFiles() bool {
	return r.name == "apply_patch" || r.name == "apply_diff" && (r.subject == "" || strings.Contains(r.subject, "' and "))
}

// stockReports begin the reports on calls that did not run to their end.
var stockReports = kit.Openings{
	{Words: "The user denied this", Status: history.Refused},
	{Words: `{"status":"denied"`, Status: history.Refused},
	{Words: "Changes were rejected by the user", Status: history.Refused},
	{Words: "Skipping tool", Status: history.Refused},
	{Words: "Command execution blocked", Status: history.Refused},
	{Words: "Task was interrupted", Status: history.CutOff},
	{Words: "Tool execution was interrupted", Status: history.CutOff},
	{Words: "Command cancelled", Status: history.CutOff},
	{Words: "Command was cancelled", Status: history.CutOff},
	{Words: "Command terminated by signal", Status: history.CutOff},
	{Words: "The command was terminated", Status: history.CutOff},
	{Words: "Command is still running", Status: history.Background},
	{Words: "Command is running in the background", Status: history.Background},
	{Words: "Command timed out after", Status: history.Background},
	{Words: "The tool execution failed", Status: history.Failed},
	{Words: `{"status":"error"`, Status: history.Failed},
}

// result translates a report on a call.
func (r *report) result(call *history.Event) history.Event {
	text := withoutApproval(r.text)
	result := history.Event{Exit: 1, Output: func() string { return text }}
	status, isStock := stockReports.StatusOf(text)
	switch {
	case isStock:
		result.Status = status
		if status == history.Background {
			result.Path = logFileIn(text)
		}
	case r.isError:
		result.Status = history.Failed
	case call.Tool == history.Command:
		return commandReport(text)
	case call.Tool == history.Editor:
		result.Status = r.statusOfEdit(text, call.Edits[0].Path)
	}
	return result
}

// withoutApproval drops the words that the user added to an approval, which Roo puts before the result.
func withoutApproval(text string) string {
	if strings.HasPrefix(text, `{"status":"approved"`) {
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.TrimSpace(text)
}

func logFileIn(text string) string {
	_, rest, _ := strings.Cut(text, "\nLog file: ")
	path, _, _ := strings.Cut(rest, "\n")
	return path
}

// exitCode is in Cline's "Command failed with exit code 1." and Roo's "Exit code: 1".
var exitCode = regexp.MustCompile(`(?:exit code|Exit code:) (-?\d+)`)

// commandReport looks for the exit code only before the output, which may speak of others.
func commandReport(text string) history.Event {
	head, output, hasOutput := strings.Cut(text, "\nOutput")
	if hasOutput {
		output = strings.TrimLeft(output, ":\n")
	}
	result := history.Event{Status: history.Ended, Output: func() string { return output }}
	code := exitCode.FindStringSubmatch(head)
	switch {
	case !strings.HasPrefix(head, "Command "):
		result.Output = func() string { return text }
	case code != nil:
		result.Exit, _ = strconv.Atoi(code[1])
		result.Status = history.Succeeded
		if result.Exit != 0 {
			result.Status = history.Failed
		}
	case strings.Contains(head, "terminated by signal"):
		result.Status = history.CutOff
	}
	return result
}

// savedOpenings begin the reports on edits that were saved.
var savedOpenings = []string{
	"The content was successfully",
	"The user made the following updates",
	"Successfully applied patch",
	"Changes successfully applied",
	"Deleted ",
	"Successfully deleted",
}

// statusOfEdit is Ended where the report is in unknown words.
func (r *report) statusOfEdit(text, path string) history.Status {
	// Roo reports each saved file as {"path", "operation"}, or earlier in <file_write_result>.
	savedAny := strings.Contains(text, `","operation":"`) || strings.Contains(text, "<file_write_result>")
	savedThis := strings.Contains(text, path+`","operation":"`) || strings.Contains(text, path+"</path>\n<operation>")
	hasError := strings.Contains(text, "<error") || strings.HasPrefix(text, "Unable to apply") || strings.HasPrefix(text, "Error")
	switch {
	case kit.HasAnyPrefix(text, savedOpenings), savedThis, savedAny && !r.coversSeveralFiles():
		return history.Succeeded
	case hasError:
		return history.Failed
	}
	return history.Ended
}
