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
	"mcp-recover/schemas"
)

// callKinds are the kinds of record that show a call.
var callKinds = []string{"tool", "command", "followup", "use_mcp_server", "browser_action_launch", "use_subagents", "subagent"}

// course is what the records after a call show of it.
type course struct {
	ended  time.Time
	output string
	// isAnswered says that output is the tool's answer, or that the user answered the question.
	isAnswered bool
	isCutOff   bool // the task was closed meanwhile
	isOver     bool // the agent went on
	isLast     bool // nothing has happened since
}

// courseOf reads up to the next call, whose kind it returns too.
func courseOf(call shown, later []shown) (c course, next string) {
	c = course{isLast: true, isAnswered: call.details.Get("selected").Text() != ""}
	var pieces []string
	for _, r := range later {
		if slices.Contains(callKinds, r.kind) {
			c.isOver, next = true, r.kind
			break
		}
		switch r.kind {
		case "command_output": // Cline records it in pieces, Roo again and again as a whole
			if len(pieces) == 1 && strings.HasPrefix(r.text, pieces[0]) {
				pieces = nil
			}
			pieces = append(pieces, r.text)
		case "mcp_server_response", "subtask_result":
			pieces, c.isAnswered = []string{r.text}, true
		case "user_feedback":
			c.isAnswered = c.isAnswered || call.kind == "followup" && !c.isCutOff
		case "completion_result":
			c.isOver = c.isOver || !r.isPartial
		}
		c.isLast = c.isLast && (r.reopens() || slices.Contains(bookkeeping, r.kind))
		if c.isCutOff = c.isCutOff || r.reopens(); !c.isCutOff {
			c.ended = r.at
		}
	}
	c.output = text.Ends(strings.Join(pieces, "\n"), history.MaxOutput)
	return c, next
}

// sendCalls translates one of the callKinds. later is the rest of its step.
func (s *taskStream) sendCalls(r shown, later []shown) {
	s.AdvanceTo(r.at)
	s.via, s.question = history.Queued, ""
	if r.isAsk {
		s.via = history.Answered
	}
	course, next := courseOf(r, later)
	switch {
	case next == "subagent" && strings.Contains(r.kind, "subagent"): // that says more of the same children
	case r.kind == "subagent":
		s.sendSubagents(r.details)
	default:
		for _, call := range callsIn(r) {
			s.sendCall(call, r, course)
		}
	}
	if r.kind == "followup" {
		// An option that the user picked is written back into the record; a typed answer is the next.
		s.question = cmp.Or(r.details.Get("question").Ends(maxSubject), r.text)
		s.prompt(r.details.Get("selected").Text(), 0)
	}
}

// sendCall sends a call and, unless it is still open where the records end, its result.
func (s *taskStream) sendCall(call history.Event, r shown, course course) {
	told := s.sent.match(&call)
	if r.isPartial && told == nil {
		return // it never ran
	}
	result, hasEnded := kit.WithText(history.Ended, course.output), true
	switch {
	case course.isAnswered && (call.Tool == history.Question || call.Tool == history.Delegate || call.Tool == history.Other && told == nil):
		result.Status = history.Succeeded
	case told != nil:
		result, call.Dir = told.result(&call), told.dir
	case !r.isCompleted:
		hasEnded = course.isOver || !s.next.IsZero()
		if course.isCutOff {
			result.Status = history.CutOff
		}
	}
	if call.Tool == history.Editor && (told == nil || result.Status == history.Ended) && s.wasSaved(editedPath(&call), r.at) {
		result.Status, hasEnded = history.Succeeded, true
	}
	open, _ := s.Take(s.Call(call).ID)
	open.Steps = nil // the list counts also where no result is on record
	isRejected := result.Status == history.Refused || result.Status == history.Failed
	var childsEnd ending
	if call.Tool == history.Delegate && !isRejected {
		childsEnd = s.readSubtaskOf(open)
	}
	switch {
	case hasEnded:
		s.AdvanceTo(course.ended)
		s.Result(open, result)
	case !course.isLast:
	case childsEnd.cause != "" && childsEnd.cause != schemas.CauseNone:
		s.end(childsEnd) // a subtask takes its parent's place, so what stops it stops both
	case s.isCline && r.isAsk && call.Tool != history.Question:
		s.Hold(schemas.CauseAwaitingUser, "a call was put to the user, and nothing shows that it ran")
	}
	if call.Tool == history.Planner && !isRejected {
		s.Plan(call.Steps)
	}
}

// wasSaved reports whether the task's metadata shows that the agent saved a file in this step, since
// a time. That is the only witness of an edit after which the client stopped before its next request.
func (s *taskStream) wasSaved(path string, since time.Time) bool {
	for file := range s.applied().Items() {
		saved := kit.Later(kit.Millis(file.Get("cline_edit_date")), kit.Millis(file.Get("roo_edit_date")))
		if s.isWithinStep(saved, since) && slashed(file.Get("path").Text()) == slashed(path) {
			return true
		}
	}
	return false
}

// sendUnshownFailures sends the edits that failed before the UI had a record of them.
func (s *taskStream) sendUnshownFailures() {
	for _, told := range s.sent.reports {
		if told.taken || reportedTools[told.name] != history.Editor || told.subject == "" || told.coversSeveralCalls() {
			continue
		}
		call := history.Event{Tool: history.Editor, Name: told.name, Edits: []history.Edit{{Path: told.subject}}}
		if result := told.result(&call); result.Status == history.Failed && s.Held() == "" {
			s.CallWithResult(call, result)
		}
	}
}

// sendSubagents reads the progress of Cline's children. They only read, and leave nothing but this record.
func (s *taskStream) sendSubagents(progress jsonl.Value) {
	for item := range progress.Get("items").Items() {
		call, _ := s.Take(s.Call(delegation("use_subagents", item.Get("prompt"))).ID)
		child := s.Thread.Stream("subagent-" + call.ID)
		child.At = s.At
		child.Spawn(kit.Child{Call: call.ID, Task: call.Text})
		switch answer := item.Get("result").Ends(history.MaxOutput); {
		case item.Get("status").Is("completed"):
			child.Say(answer)
			child.EndTurn(schemas.CauseNone, "")
			s.Result(call, kit.WithText(history.Succeeded, answer))
		case item.Get("status").Is("failed"):
			failure := requestFailure(item.Get("error").Ends(maxSubject))
			child.EndTurn(failure.cause, failure.text)
			s.Result(call, kit.WithText(history.Failed, failure.text))
		case !s.next.IsZero():
			s.Result(call, kit.WithStatus(history.CutOff))
		}
	}
}

func delegation(tool string, brief jsonl.Value) history.Event {
	return history.Event{Tool: history.Delegate, Name: tool, Text: kit.BriefOf(brief.Text())}
}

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

// callsIn returns a call for each file that a record edits, since each can fail by itself, and for each child that it asks for.
func callsIn(r shown) (calls []history.Event) {
	use := r.details
	call := history.Event{Name: cmp.Or(use.Get("tool").Ends(maxSubject), r.kind), Text: r.text}
	if op, edits := editTools[call.Name]; edits {
		files := []jsonl.Value{use}
		if batch := use.Get("batchDiffs"); batch.Exists() {
			files = slices.Collect(batch.Items())
		}
		for _, file := range files {
			if file.Get("path").Text() != "" {
				calls = append(calls, history.Event{Tool: history.Editor, Name: call.Name, Edits: editsIn(file, op)})
			}
		}
		return calls
	}
	switch call.Name {
	case "command":
		call = history.Event{Tool: history.Command, Name: "execute_command", Text: strings.TrimSuffix(r.text, "REQ_APP")} // Cline's mark for "needs approval"
	case "followup":
		var suggestions []string // Roo's, in the place of options
		for suggestion := range use.Get("suggest").Items() {
			suggestions = append(suggestions, cmp.Or(suggestion.Get("answer"), suggestion).Ends(maxSubject))
		}
		call = history.Event{Tool: history.Question, Name: "ask_followup_question", Text: history.WordQuestion(r.text+history.QuestionOf(use), suggestions)}
	case "use_mcp_server":
		call = history.Event{Name: use.Get("serverName").Ends(maxSubject) + "__" + use.Get("toolName").Ends(maxSubject), Text: use.Get("uri").Ends(maxSubject)}
	case "updateTodoList":
		call.Tool, call.Steps = history.Planner, history.StepsOf(use.Get("todos"), "content")
	case "newTask":
		call = delegation(call.Name, use.Get("content"))
	case "use_subagents":
		for prompt := range use.Get("prompts").Items() {
			calls = append(calls, delegation(call.Name, prompt))
		}
		return calls
	default:
		call.Text = cmp.Or(history.SubjectOf(use, "regex", "query", "path", "mode", "command", "skill"), subjectsIn(use), r.text)
	}
	return []history.Event{call}
}

// editsIn reads what a tool record proposes for one file; there is at least one edit.
// Depending on the tool and the release, the record holds a patch, SEARCH/REPLACE
// blocks, a unified diff or the whole file, and only its shape tells which.
func editsIn(file jsonl.Value, op history.Op) []history.Edit {
	path := file.Get("path").Text()
	change := file.Get("diff").Text()
	for part := range file.Get("diffs").Items() {
		change += part.Get("content").Text() + "\n"
	}
	isDiff := change != "" || file.Get("diffStats").Exists()
	change = cmp.Or(change, file.Get("content").Text())
	switch replacements := replacementsIn(path, change); {
	case op == history.Delete:
		return []history.Edit{{Path: path, Op: op}}
	case strings.HasPrefix(strings.TrimSpace(change), "*** Begin Patch"), strings.HasPrefix(change, "%%bash"):
		return patchEdits(path, change)
	case len(replacements) > 0 && op != history.Write:
		return replacements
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
	case edits[at].From != "":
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

func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }

// editedPath returns the file that an Editor's call leaves. A move has the deletion of the old name first.
func editedPath(call *history.Event) string { return call.Edits[len(call.Edits)-1].Path }
