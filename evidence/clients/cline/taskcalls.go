package cline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
)

// taskCall is what the UI records show of a call, beside its event.
type taskCall struct {
	ended     time.Time // the last record that came while it was the latest call
	partial   bool      // the model was still writing it
	asked     bool      // it was put to the user
	answered  bool      // the user replied in words
	completed bool      // the UI shows that it came to an end
	output    string    // as the UI shows it
	question  string    // as it was asked, without its options
	steps     []history.Step
	subagent  *subagent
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

// toolRecord translates a call or its output, and reports whether the record was of such a kind.
func (s *taskStream) toolRecord(kind string, record jsonl.Value) bool {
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
		return false
	}
	return true
}

// addOutput adds a piece of a command's output. Cline records it in pieces, Roo again and again as a whole.
func (c *taskCall) addOutput(piece string) {
	c.asked = false // it runs, so it was approved
	if strings.HasPrefix(piece, c.output) {
		c.output = piece
		return
	}
	c.output += "\n" + piece
	if len(c.output) > history.MaxOutput {
		c.output = text.WordEnds(c.output, history.MaxOutput/2)
	}
}

// newCallID numbers the calls, since the UI records have no ids.
func (s *taskStream) newCallID() string {
	s.calls++
	return "call-" + strconv.Itoa(s.calls)
}

func (s *taskStream) holdCall(record jsonl.Value, event history.Event) *taskCall {
	event.Kind = history.Call
	event.ID = s.newCallID()
	call := &taskCall{ended: s.now, partial: record.Get("partial").Bool(), asked: record.Get("type").Is("ask")}
	s.step.add(entry{at: s.now, event: event, call: call})
	s.failure = history.Event{}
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
			s.compaction(use.Get("content").Ends(history.MaxOutput))
		}
	case "updateTodoList":
		call := s.holdCall(record, history.Event{Tool: history.Planner, Name: name})
		call.steps = history.StepsOf(use.Get("todos"), "content")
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
		text = questionIn(asked)
		question = asked.Get("question").Ends(maxSubject)
	}
	call := s.holdCall(record, history.Event{Tool: history.Question, Name: "ask_followup_question", Text: text})
	call.question = question
	if selected := asked.Get("selected").Text(); selected != "" {
		s.prompt(selected)
	}
}
