package cline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
)

// editTools are the values of "tool" that change a file.
var editTools = map[string]history.Op{
	"newFileCreated":     history.Write,
	"editedExistingFile": history.Modify,
	"appliedDiff":        history.Modify,
	"insertContent":      history.Modify,
	"searchAndReplace":   history.Modify,
	"fileDeleted":        history.Delete,
	"deleteFile":         history.Delete,
}

// toolRecord translates a call or its output.
func (s *taskStream) toolRecord(kind string, record jsonl.Value) {
	text := record.Get("text")
	switch kind {
	case "tool":
		s.tool(record, text.Embedded())
	case "command":
		command := strings.TrimSuffix(text.Ends(history.MaxOutput), "REQ_APP") // Cline's mark for "needs approval"
		call := s.holdCall(record, history.Event{Tool: history.Command, Name: "execute_command", Text: command})
		call.completed = record.Get("commandCompleted").Bool()
	case "command_output":
		s.via = history.Queued
		if call := s.step.lastCall(); call != nil {
			call.addOutput(text.Ends(history.MaxOutput))
		}
	case "use_mcp_server":
		use := text.Embedded()
		name := use.Get("serverName").Ends(maxSubject) + "__" + use.Get("toolName").Ends(maxSubject)
		s.holdCall(record, history.Event{Name: name, Text: use.Get("uri").Ends(maxSubject)})
	case "mcp_server_response", "subtask_result":
		if call := s.step.lastCall(); call != nil {
			call.output = text.Ends(history.MaxOutput)
			call.completed = true
			call.asked = false
		}
	case "browser_action_launch":
		s.holdCall(record, history.Event{Name: "browser_action", Text: text.Ends(maxSubject)})
	case "followup":
		s.question(record)
	case "use_subagents", "subagent":
		s.subagents(record, text.Embedded())
	default:
		s.Unrecognized(kindOf(record), taskBookkeeping...)
	}
}

// addOutput adds a piece of a command's output. Cline records it in pieces, Roo again and again as a whole.
func (c *entry) addOutput(piece string) {
	c.asked = false // it runs, so it was approved
	if strings.HasPrefix(piece, c.output) {
		c.output = piece
		return
	}
	c.output += "\n" + piece
	if len(c.output) > history.MaxOutput {
		c.output = text.Ends(c.output, history.MaxOutput/2)
	}
}

func (s *taskStream) holdCall(record jsonl.Value, event history.Event) *entry {
	event.Kind = history.Call
	call := s.hold(event)
	call.ended = s.now
	call.partial = record.Get("partial").Bool()
	call.asked = record.Get("type").Is("ask")
	s.via = history.Queued
	if call.asked {
		s.via = history.Answered
	}
	return call
}

func (s *taskStream) tool(record, use jsonl.Value) {
	name := cmp.Or(use.Get("tool").Ends(maxSubject), "tool")
	if _, edits := editTools[name]; edits {
		s.edit(record, use, name)
		return
	}
	switch name {
	case "summarizeTask":
		if !record.Get("partial").Bool() {
			s.hold(history.Event{Kind: history.Compaction, Text: use.Get("content").Ends(history.MaxOutput)})
		}
	case "updateTodoList":
		s.holdCall(record, history.Event{Tool: history.Planner, Name: name, Steps: history.StepsOf(use.Get("todos"), "content")})
	case "newTask":
		s.holdCall(record, history.Event{Tool: history.Delegate, Name: name, Text: kit.BriefOf(use.Get("content").Text())})
	case "finishTask": // a subtask asks whether it may hand its closing message back
	default:
		subjects := []string{history.SubjectOf(use, "regex", "query", "path", "mode", "command", "skill")}
		for file := range use.Get("batchFiles").Items() {
			subjects = append(subjects, file.Get("path").Ends(maxSubject))
		}
		s.holdCall(record, history.Event{Name: name, Text: strings.TrimPrefix(strings.Join(subjects, ", "), ", ")})
	}
}

// edit holds a call for each file, since each can fail by itself.
func (s *taskStream) edit(record, use jsonl.Value, name string) {
	files := []jsonl.Value{use}
	if batch := use.Get("batchDiffs"); batch.Exists() {
		files = slices.Collect(batch.Items())
	}
	for _, file := range files {
		if file.Get("path").Text() != "" {
			s.holdCall(record, history.Event{Tool: history.Editor, Name: name, Edits: editsIn(file, editTools[name])})
		}
	}
}

// question reads {question, options, selected}, or in early releases plain text. An option that
// the user picked is written back as selected; a typed answer is the next record.
func (s *taskStream) question(record jsonl.Value) {
	asked := record.Get("text").Embedded()
	text := record.Get("text").Ends(history.MaxOutput)
	question := text
	if asked.IsObject() {
		var suggestions []string // Roo's, in the place of options
		for suggestion := range asked.Get("suggest").Items() {
			suggestions = append(suggestions, cmp.Or(suggestion.Get("answer"), suggestion).Ends(maxSubject))
		}
		text = history.WordQuestion(history.QuestionOf(asked), suggestions)
		question = asked.Get("question").Ends(maxSubject)
	}
	call := s.holdCall(record, history.Event{Tool: history.Question, Name: "ask_followup_question", Text: text})
	call.question = question
	if selected := asked.Get("selected").Text(); selected != "" {
		s.prompt(selected, 0)
	}
}

// editsIn reads what a tool record proposes for one file; there is at least one edit.
// Depending on the tool and the release, the record holds a patch, SEARCH/REPLACE
// blocks, a unified diff or the whole file, and only its shape tells which.
func editsIn(file jsonl.Value, op history.Op) []history.Edit {
	path := file.Get("path").Text()
	if op == history.Delete {
		return []history.Edit{{Path: path, Op: history.Delete}}
	}
	change := file.Get("diff").Text()
	for part := range file.Get("diffs").Items() {
		change += part.Get("content").Text() + "\n"
	}
	isDiff := change != "" || file.Get("diffStats").Exists()
	if change == "" {
		change = file.Get("content").Text()
	}
	if strings.HasPrefix(strings.TrimSpace(change), "*** Begin Patch") || strings.HasPrefix(change, "%%bash") {
		return patchEdits(path, change)
	}
	if edits := replacementsIn(path, change); len(edits) > 0 && op != history.Write {
		return edits
	}
	switch {
	case isDiff && (strings.HasPrefix(change, "@@ ") || strings.Contains(change, "\n@@ ")):
		edit := history.EditFromDiff(path, change)
		if edit.Old == "" {
			edit.Op = op
		}
		return []history.Edit{edit}
	case isDiff || change == "":
		return []history.Edit{{Path: path}}
	}
	return []history.Edit{{Path: path, Op: history.Write, Form: history.Whole, New: change}}
}

// patchEdits returns a patch's edit to one file. Each file has a record of its own, with the whole patch.
func patchEdits(path, patch string) []history.Edit {
	edits := editor.AsJoined(history.EditsFromPatch(patch))
	at := slices.IndexFunc(edits, func(edit history.Edit) bool { return edit.Path == path })
	switch {
	case at < 0:
		return []history.Edit{{Path: path}}
	case at > 0 && strings.Contains(patch, "\n*** Move to: "+path+"\n"):
		return edits[at-1 : at+1] // after the deletion of its old name
	}
	return edits[at : at+1]
}

// The lines around a replacement: Cline's "------- SEARCH" and "+++++++ REPLACE", Roo's "<<<<<<< SEARCH" and ">>>>>>> REPLACE".
var (
	searchMark  = text.Regexp(`^[-<]{3,} SEARCH>?$`)
	dividerMark = text.Regexp(`^={3,}$`)
	replaceMark = text.Regexp(`^[+>]{3,} REPLACE>?$`)
	lineHints   = text.Regexp(`^(:(start|end)_line:.*\n)*(-------\n)?`) // Roo's, before the text to find
)

// replacementsIn reads the SEARCH/REPLACE blocks that are complete.
func replacementsIn(path, blocks string) []history.Edit {
	if !strings.Contains(blocks, " SEARCH") {
		return nil
	}
	var edits []history.Edit
	var old, replacement strings.Builder
	var into *strings.Builder
	form := history.Replace
	for line := range strings.Lines(blocks) {
		switch mark := strings.TrimRight(line, "\r\n"); {
		case into == nil && searchMark().MatchString(mark):
			if mark[0] == '-' { // Cline's spelling
				form = history.Lines
			}
			into = &old
		case into == &old && dividerMark().MatchString(mark):
			into = &replacement
		case into == &replacement && replaceMark().MatchString(mark):
			edits = append(edits, history.Edit{Path: path, Form: form, Old: lineHints().ReplaceAllString(old.String(), ""), New: replacement.String()})
			old.Reset()
			replacement.Reset()
			into = nil
		case into != nil:
			into.WriteString(line)
		}
	}
	return edits
}

// wasSaved reports whether the task's metadata shows that the agent saved a file between a time and the step's
// end. That is the only witness of an edit after which the client stopped before its next request.
func (s *taskStream) wasSaved(path string, since time.Time) bool {
	for file := range s.applied().Items() {
		saved := kit.Later(kit.Millis(file.Get("cline_edit_date")), kit.Millis(file.Get("roo_edit_date")))
		inTime := !saved.Before(since) && (s.step.next.IsZero() || !saved.After(s.step.next))
		if inTime && slashed(file.Get("path").Text()) == slashed(path) {
			return true
		}
	}
	return false
}

func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }

// editedPath returns the file that an Editor's call leaves. A move has the deletion of the old name first.
func editedPath(call *history.Event) string { return call.Edits[len(call.Edits)-1].Path }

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
	named, _, _ := strings.Cut("/"+strings.TrimPrefix(slashed(r.subject), "./"), "' and ")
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
	text := r.text
	if strings.HasPrefix(text, `{"status":"approved"`) { // Roo puts what the user added to an approval before the result
		_, text, _ = strings.Cut(text, "\n")
	}
	text = strings.TrimSpace(text)
	result := history.Event{Exit: 1, Output: func() string { return text }}
	status, isStock := stockReports.StatusOf(text)
	switch {
	case isStock:
		result.Status = status
		if status == history.Background {
			result.Path = kit.LineAfter(text, "\nLog file: ")
		}
	case r.isError:
		result.Status = history.Failed
	case call.Tool == history.Command:
		return commandReport(text)
	case call.Tool == history.Editor:
		result.Status = r.statusOfEdit(text, editedPath(call))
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
	case kit.HasAnyPrefix(text, savedOpenings), savedThis, savedAny && !r.coversSeveralFiles():
		return history.Succeeded
	case hasError:
		return history.Failed
	}
	return history.Ended
}
