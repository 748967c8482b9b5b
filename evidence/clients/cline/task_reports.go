package cline

import (
	"cmp"
	"html"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
)

// report is what the client told the model about one call.
type report struct {
	name    string // of the tool, as the model knows it
	subject string // the command, or text that names the files
	dir     string // where a command ran, if the model chose that
	text    string
	isError bool
	taken   bool // a call has been matched with it
}

// request is what the client sent to the model after a step.
type request struct {
	reports []report
	other   []string // prompts, reminders and the like
}

// apiLog reads a task's API file in step with its UI file.
type apiLog struct {
	messages *kit.List
	next     jsonl.Value // absent at the end, and if there is no file
}

func (l *apiLog) advance() {
	for more := true; more; {
		l.next, more = l.messages.Next()
		if l.next.IsObject() && !l.next.Get("isSummary").Bool() {
			return
		}
	}
}

func (l *apiLog) atReply() bool { return l.next.Get("role").Is("assistant") }

// requestAfter returns the user messages that follow the model's reply in the
// step between two times. A zero until is no bound. Messages of early releases
// have no time, and are passed over.
func (l *apiLog) requestAfter(since, until time.Time) request {
	for l.next.Exists() && kit.Millis(l.next.Get("ts")).Before(since) {
		l.advance()
	}
	var reply jsonl.Value
	if l.atReply() && (until.IsZero() || !kit.Millis(l.next.Get("ts")).After(until)) {
		reply = l.next.Get("content")
		l.advance()
	}
	var sent request
	for l.next.Exists() && !l.atReply() {
		sent.addMessage(l.next.Get("content"), reply)
		l.advance()
	}
	if !reply.Exists() {
		sent.reports = nil // they answer an earlier step
	}
	return sent
}

func (r *request) addMessage(content, reply jsonl.Value) {
	if content.IsString() {
		r.addText(content.Ends(history.MaxOutput), reply)
	}
	for block := range content.Items() {
		switch kind := block.Get("type"); {
		case kind.Is("text"):
			r.addText(block.Get("text").Ends(history.MaxOutput), reply)
		case kind.Is("tool_result"):
			r.reports = append(r.reports, nativeReport(block, reply))
		}
	}
}

// addText reads a text block. A result is one with a header; early releases put its text in the next block.
func (r *request) addText(text string, reply jsonl.Value) {
	last := len(r.reports) - 1
	found, isReport := headedReport(text)
	switch {
	case isReport:
		if found.name == "execute_command" {
			found.dir = history.Tagged(history.TextOf(reply), "cwd")
		}
		r.reports = append(r.reports, found)
	case last >= 0 && r.reports[last].text == "":
		r.reports[last].text = text
	default:
		r.other = append(r.other, text)
	}
}

func nativeReport(block, reply jsonl.Value) report {
	text := history.TextOf(block.Get("content"))
	found, _ := headedReport(text)
	found.isError = block.Get("is_error").Bool()
	for use := range reply.Items() {
		if use.Get("type").Is("tool_use") && use.Get("id").Text() == block.Get("tool_use_id").Text() {
			input := use.Get("input")
			found.name = use.Get("name").Text()
			found.subject = cmp.Or(history.SubjectOf(input, "command", "regex", "path", "file_path", "absolutePath"), found.subject)
			found.dir = input.Get("cwd").Ends(maxSubject)
		}
	}
	return found
}

// headedReport reads "[execute_command for 'make'] Result:\nTEXT". Some headers have no subject.
func headedReport(text string) (found report, ok bool) {
	if !strings.HasPrefix(text, "[") {
		return report{text: text}, false
	}
	header, body, closes := strings.Cut(text[1:], "] Result:")
	name, subject, _ := strings.Cut(header, " ")
	if !closes || name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") != "" {
		return report{text: text}, false
	}
	found = report{name: name, text: strings.TrimSpace(body)}
	if quoted, isQuoted := strings.CutPrefix(subject, "for '"); isQuoted {
		found.subject = strings.TrimSuffix(quoted, "'")
	}
	return found, true
}

// requestTrailers begin what the client appends to the results in a request.
var requestTrailers = []string{"\n<environment_details>", "\n# task_progress ", "\n# TODO LIST UPDATE"}

// requestFromText reads the copy of a request in a UI record: its blocks, joined by empty lines.
func requestFromText(text string) request {
	for _, trailer := range requestTrailers {
		text, _, _ = kit.CutLast(text, trailer)
	}
	sent := request{other: []string{text}}
	text = "\n\n" + strings.ReplaceAll(text, "[Tool]\n[", "[")
	// Backwards, so that each report is all that is left from its header on.
	const opening = "\n\n["
	for end := len(text); end > 0; {
		at := max(strings.LastIndex(text[:end], opening), 0)
		if _, isReport := headedReport(strings.TrimPrefix(text[at:end], "\n\n")); isReport {
			found, _ := headedReport(text[at+len("\n\n"):])
			sent.reports = append(sent.reports, found)
			text = text[:at]
		}
		end = at
	}
	slices.Reverse(sent.reports)
	return sent
}

// switchesToActMode reports whether the user answered a reply in plan mode so.
func (r request) switchesToActMode() bool {
	return slices.ContainsFunc(r.reports, func(told report) bool { return strings.HasPrefix(told.text, "[The user has switched to ACT MODE") })
}

// commandBody returns what a slash command stood for, which only the request has.
func (r request) commandBody() string {
	texts := r.other
	for _, told := range r.reports {
		if reportedTools[told.name] == history.Question {
			texts = append(texts, told.text)
		}
	}
	for _, text := range texts {
		for _, tag := range []string{"explicit_instructions", "command"} { // Cline's, and Roo's
			_, rest, _ := strings.Cut(text, "<"+tag+" ")
			_, rest, _ = strings.Cut(rest, ">")
			if body, _, closed := strings.Cut(rest, "</"+tag+">"); closed {
				return strings.TrimSpace(body)
			}
		}
	}
	return ""
}

// savedCopy returns the file as Cline shows it to the model, if the user or a formatter changed the edit.
// Otherwise the edit itself is more exact, since what is shown always ends in one line break.
func savedCopy(report, path string) func() []history.Copy {
	remarks, rest, _ := strings.Cut(report, "<final_file_content path=\""+path+"\">\n")
	content, _, isClosed := kit.CutLast(rest, "\n</final_file_content>")
	wasChanged := mentions(remarks, "applied the following auto-formatting", "the user made the following updates")
	if !wasChanged || !isClosed || kit.HasAny(content, "\n…\n", "<final_file_content ") {
		return nil
	}
	return func() []history.Copy { return []history.Copy{{Path: path, Text: func() string { return content }}} }
}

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
		subject = editedPath(call)
	}
	var unnamed, shared *report
	for i := range r.reports {
		told := &r.reports[i]
		switch {
		case reportedTools[told.name] != call.Tool:
		case told.taken:
			if told.coversSeveralCalls() {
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
	if tool == history.Command { // some models write entities, which the client undoes before it shows and runs a command
		return html.UnescapeString(strings.TrimSpace(r.subject)) == html.UnescapeString(subject)
	}
	// One side may be absolute, and the UI shortens a path outside the workspace.
	named, _, _ := strings.Cut("/"+strings.TrimPrefix(slashed(r.subject), "./"), "' and ")
	file := "/" + strings.TrimPrefix(slashed(subject), "./")
	return r.subject != "" && (strings.HasSuffix(named, file) || strings.HasSuffix(file, named))
}

func (r *report) coversSeveralCalls() bool {
	return r.name == "use_subagents" || r.name == "apply_patch" || r.name == "apply_diff" && (r.subject == "" || strings.Contains(r.subject, "' and "))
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
	text := r.text
	if strings.HasPrefix(text, `{"status":"approved"`) { // Roo puts what the user added to an approval before the result
		_, text, _ = strings.Cut(text, "\n")
	}
	text = strings.TrimSpace(text)
	result := stockReports.Result(text, history.Succeeded)
	switch {
	case result.Status == history.Background:
		result.Path = kit.LineAfter(text, "\nLog file: ")
	case result.Status != history.Succeeded:
	case r.isError:
		return kit.WithText(history.Failed, text)
	case call.Tool == history.Command:
		return commandReport(text)
	case call.Tool == history.Editor:
		result = kit.WithText(r.statusOfEdit(text, editedPath(call)), text)
		result.Copies = savedCopy(text, editedPath(call))
	}
	return result
}

// exitCode is in Cline's "Command failed with exit code 1." and Roo's "Exit code: 1".
var exitCode = text.Regexp(`(?:exit code|Exit code:) (-?\d+)`)

// commandReport looks for the exit code only before the output, which may speak of others.
func commandReport(told string) history.Event {
	head, output, _ := strings.Cut(told, "\nOutput")
	result := kit.WithStatus(history.Ended)
	switch {
	case !strings.HasPrefix(head, "Command "):
		return kit.Printing(result, told)
	case exitCode().MatchString(head):
		result = kit.WithExit(kit.NumberIn(head, exitCode()))
	case strings.Contains(head, "terminated by signal"):
		result.Status = history.CutOff
	}
	result.Output = func() string { return strings.TrimLeft(output, ":\n") }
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
	savedAny := kit.HasAny(text, `","operation":"`, "<file_write_result>")
	savedThis := kit.HasAny(text, path+`","operation":"`, path+"</path>\n<operation>")
	hasError := strings.Contains(text, "<error") || strings.HasPrefix(text, "Unable to apply") || strings.HasPrefix(text, "Error")
	switch {
	case kit.HasAnyPrefix(text, savedOpenings), savedThis, savedAny && !r.coversSeveralCalls():
		return history.Succeeded
	case hasError:
		return history.Failed
	}
	return history.Ended
}
