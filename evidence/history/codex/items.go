package codex

import (
	"path"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
)

// item reads the client's own record of something finished. It outranks what a call's output says.
func (s *stream) item(item jsonl.Value) {
	switch kind := item.Get("type"); string(kind.Word()) {
	case "UserMessage":
		s.prompt(history.TextOf(item.Get("content")))
	case "CommandExecution":
		if !item.Get("source").Is("user_shell") {
			s.commandExecution(item)
		}
	case "FileChange":
		s.fileChange(item.Get("id").Text(), item.Get("changes"), item.Get("status").Is("completed"))
	case "Plan":
		s.Send(history.Event{Kind: history.Proposal, Text: strings.TrimSpace(item.Get("text").Text())})
	case "McpToolCall":
		s.mcpCall(item)
	case "SubAgentActivity":
		s.addChild(item.Get("agent_thread_id").Text(), item.Get("id").Text(), path.Base(item.Get("agent_path").Text()))
	case "CollabAgentToolCall":
		for thread := range item.Get("receiver_thread_ids").Items() {
			if strings.HasPrefix(item.Get("tool").Text(), "spawn") {
				s.addChild(thread.Text(), item.Get("id").Text(), item.Get("prompt").Text())
			}
		}
	case "AgentMessage", "Reasoning", "ContextCompaction", "WebSearch", "ImageView":
	default:
		history.AddOnce(&s.Report.Unrecognized, "item "+kind.Ends(80))
	}
}

func (s *stream) addChild(thread, call, task string) {
	if thread != "" {
		s.Children.Add(sourcekit.Child{ID: thread, Call: call, Task: task})
	}
}

func (s *stream) commandExecution(item jsonl.Value) {
	id, command := item.Get("id").Text(), commandLine(item.Get("command"))
	result := history.Event{Exit: item.Get("exit_code").Int(), Output: func() string { return item.Get("aggregated_output").Ends(history.MaxOutput) }}
	switch {
	case item.Get("status").Is("declined"):
		result.Status = history.Refused
	case result.Exit < 0 || !item.Get("exit_code").Exists():
		result.Status = history.CutOff
	case result.Exit > 0:
		result.Status = history.Failed
	}
	// In a script the ids differ, and only the command's text links an item to its call.
	s.settle(func(p pending) bool { return p.id == id || p.tool == history.Command && p.command == command }, result, func() history.Event {
		return history.Event{ID: id, Tool: history.Command, Name: "exec_command", Text: command, Dir: sourcekit.PathOf(item.Get("cwd").Text())}
	})
}

func (s *stream) fileChange(id string, changes jsonl.Value, applied bool) {
	result := history.Event{Status: history.Failed}
	if applied {
		result = history.Event{Edits: editsOf(changes)}
	}
	s.settle(func(p pending) bool { return p.tool == history.Editor }, result, func() history.Event {
		return history.Event{ID: id + "/patch", Tool: history.Editor, Name: "apply_patch"}
	})
}

func (s *stream) mcpCall(item jsonl.Value) {
	id := item.Get("id").Text()
	result := history.Event{Output: func() string { return history.TextOf(item.Get("result", "content")) }}
	if !item.Get("status").Is("completed") {
		result.Status = history.Failed
	}
	s.settle(func(p pending) bool { return p.id == id }, result, func() history.Event {
		return history.Event{ID: id, Name: item.Get("tool").Text()}
	})
}

// settle sends an item's result for the call that awaits it, or else for a call made up from the item.
func (s *stream) settle(awaits func(pending) bool, result history.Event, describe func() history.Event) {
	if at := slices.IndexFunc(s.calls.pending, awaits); at >= 0 {
		result.Kind, result.ID = history.Result, s.calls.pending[at].id
		s.calls.pending = slices.Delete(s.calls.pending, at, at+1)
		s.Send(result)
		return
	}
	call := describe()
	call.Kind, result.Kind, result.ID = history.Call, history.Result, call.ID
	s.Send(call)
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
			edits = append(edits, history.Edit{Path: file, Op: history.Write, New: change.Get("content").Ends(history.MaxOutput)})
		case "delete":
			edits = append(edits, history.Edit{Path: file, Op: history.Delete})
		default:
			if moved := change.Get("move_path").Text(); moved != "" {
				edits, file = append(edits, history.Edit{Path: file, Op: history.Delete}), moved
			}
			edits = append(edits, history.EditFromDiff(file, change.Get("unified_diff").Ends(history.MaxOutput)))
		}
	}
	return edits
}

// commandLine gives a string or an argv as one shell line.
func commandLine(command jsonl.Value) string {
	if command.IsString() {
		return command.Ends(history.MaxOutput)
	}
	words := make([]string, 0, 4)
	for word := range command.Items() {
		words = append(words, word.Ends(history.MaxOutput))
	}
	if last := len(words) - 1; last >= 2 && slices.Contains([]string{"-c", "-lc", "-Command", "/c"}, words[last-1]) && isShell(words[0]) {
		return words[last]
	}
	for i, word := range words {
		if strings.ContainsAny(word, " \n\t\"'$&|;<>()*?\\`#") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func isShell(program string) bool {
	name := strings.TrimSuffix(strings.ToLower(program), ".exe")
	return strings.HasSuffix(name, "sh") || strings.HasSuffix(name, "powershell") || strings.HasSuffix(name, "cmd")
}
