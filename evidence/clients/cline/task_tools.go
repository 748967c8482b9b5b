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
