package codex

import (
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// item reads the client's own record of something finished. It outranks what a call's output says.
func (s *stream) item(item jsonl.Value) {
	switch kind := item.Get("type"); string(kind.Word()) {
	case "UserMessage":
		s.userMessage(history.TextOf(item.Get("content")), hasImage(item.Get("content")))
	case "CommandExecution":
		if !item.Get("source").Is("user_shell") {
			s.commandExecution(item)
		}
	case "FileChange":
		s.fileChange(item.Get("id").Text(), item.Get("changes"), item.Get("status").Is("completed"))
	case "Plan":
		s.propose(item.Get("text").Ends(history.MaxOutput))
	case "McpToolCall":
		s.mcpCall(item)
	case "SubAgentActivity":
		s.childActivity(item.Get("id").Text(), item)
	case "CollabAgentToolCall":
		s.collaboration(item)
	case "EnteredReviewMode":
		s.enterReview(item)
	case "ExitedReviewMode":
		s.exitReview(item)
	case "AgentMessage", "Reasoning", "ContextCompaction", "WebSearch", "ImageView", "ImageGeneration", "HookPrompt", "DynamicToolCall":
	default:
		history.AddOnce(&s.Report.Unrecognized, "item "+kind.Ends(80))
	}
}

func (s *stream) commandExecution(item jsonl.Value) {
	id := item.Get("id").Text()
	command, shell := commandLine(item.Get("command"))
	result := history.Event{
		Exit:   item.Get("exit_code").Int(),
		Output: func() string { return item.Get("aggregated_output").Ends(history.MaxOutput) },
	}
	// In a script the ids differ, and only the command's text links an item to its call.
	at := s.calls.index(func(p pending) bool { return p.id == id || p.tool == history.Command && p.text == command })
	wasStopped := s.turn.end.Cause == schemas.CauseUserInterrupt || at >= 0 && s.calls.pending[at].wasStopped
	switch {
	case item.Get("status").Is("declined"):
		result.Status = history.Refused
	case !item.Get("exit_code").Exists(), result.Exit < 0 && wasStopped:
		result.Status = history.CutOff
	default:
		result.Status = s.statusOfExit(result.Exit)
	}
	if !s.settle(at, result) {
		dir := kit.PathOf(item.Get("cwd").Text())
		s.sendUnannounced(history.Event{ID: id, Tool: history.Command, Name: "exec_command", Text: command, Dir: dir, Shell: shell}, result)
	}
}

func (s *stream) fileChange(id string, changes jsonl.Value, applied bool) {
	result := history.Event{Status: history.Failed}
	if applied {
		result = history.Event{Edits: editsOf(changes), Copies: func() []history.Copy { return deletedIn(changes) }}
	}
	if at := s.calls.index(func(p pending) bool { return p.tool == history.Editor }); !s.settle(at, result) {
		s.sendUnannounced(history.Event{ID: id + "/patch", Tool: history.Editor, Name: "apply_patch"}, result)
	}
}

func (s *stream) mcpCall(item jsonl.Value) {
	id := item.Get("id").Text()
	result := history.Event{Output: outputOf(item.Get("result", "content"))}
	if !item.Get("status").Is("completed") {
		result.Status = history.Failed
	}
	if at := s.calls.index(func(p pending) bool { return p.id == id }); !s.settle(at, result) {
		s.sendUnannounced(history.Event{ID: id, Name: item.Get("tool").Text(), Text: subjectOf(item.Get("arguments"))}, result)
	}
}

// settle sends an item's result for the pending call at an index. It reports false if the index is -1.
func (s *stream) settle(at int, result history.Event) bool {
	call, awaited := s.calls.takeAt(at)
	if awaited {
		result.Kind = history.Result
		result.ID = call.id
		s.Send(result)
	}
	return awaited
}

// sendUnannounced sends a call that only its item shows, with its result.
func (s *stream) sendUnannounced(call, result history.Event) {
	call.Kind = history.Call
	s.Send(call)
	result.Kind = history.Result
	result.ID = call.ID
	s.Send(result)
	if s.turn.end.Cause != "" { // a late item does not reopen the turn
		s.Send(s.turn.end)
	}
}

func editsOf(changes jsonl.Value) []history.Edit {
	var edits []history.Edit
	for file, change := range changes.Fields() {
		switch string(change.Get("type").Word()) {
		case "add":
			edits = append(edits, history.Edit{Path: file, Op: history.Write, Form: history.Whole, New: change.Get("content").Text()})
		case "delete":
			edits = append(edits, history.Edit{Path: file, Op: history.Delete})
		default:
			edit := history.EditFromDiff(file, change.Get("unified_diff").Text())
			if moved := change.Get("move_path").Text(); moved != "" {
				edits = append(edits, history.Edit{Path: file, Op: history.Delete})
				edit.Path = moved
				edit.From = file
			}
			edits = append(edits, edit)
		}
	}
	return edits
}

// deletedIn returns what the deleted files held.
func deletedIn(changes jsonl.Value) []history.Copy {
	var copies []history.Copy
	for file, change := range changes.Fields() {
		if content := change.Get("content"); change.Get("type").Is("delete") && content.IsString() {
			copies = append(copies, history.Copy{Path: file, Before: true, Text: content.Text})
		}
	}
	return copies
}
