package opencode

import (
	"path"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// step is what the model said and called in one reply, with the files that changed meanwhile.
type step struct {
	parts   []jsonl.Value // of the types "text" and "tool"; others are passed over
	toolOf  func(part jsonl.Value) toolUse
	changed jsonl.Value // a list of paths
	root    string      // what relative paths in changed start from
}

// sendStep reports whether the user stopped the turn by refusing a call.
func (s *stream) sendStep(reply step) (stopped bool) {
	changed := s.changedByCommands(reply)
	for _, part := range reply.parts {
		switch kind := part.Get("type"); {
		case kind.Is("tool"):
			stopped = s.sendTool(reply.toolOf(part), changed) || stopped
		case kind.Is("text"):
			s.AdvanceMillis(part.Get("time", "start"))
			s.Say(part.Get("text").Ends(history.MaxOutput))
		}
	}
	return stopped
}

// changedByCommands lists the changed files that no editing tool of the step accounts for.
func (s *stream) changedByCommands(reply step) []string {
	var files []string
	for file := range reply.changed.Items() {
		files = append(files, history.JoinPath(reply.root, file.Text()))
	}
	if len(files) == 0 {
		return nil
	}
	for _, part := range reply.parts {
		use := reply.toolOf(part)
		tool := tools[use.name]
		if tool.Is == history.Delegate {
			return nil // the list includes the child's work
		}
		for _, edit := range tool.Edits(use.input()) {
			edited := history.JoinPath(history.CleanPath(s.Dir), edit.Path)
			files = slices.DeleteFunc(files, func(file string) bool { return file == edited })
		}
	}
	return files
}

// editsBy keeps the changed files that a command names. The client compares two
// snapshots of the worktree, so it also lists what the user saved meanwhile.
func editsBy(command string, changed []string) []history.Edit {
	if len(changed) == 0 {
		return nil
	}
	words := strings.FieldsFunc(command, func(char rune) bool { return strings.ContainsRune(" \t\n\"'`/\\=<>|&;(),", char) })
	var edits []history.Edit
	for _, file := range changed {
		if slices.Contains(words, path.Base(file)) {
			edits = append(edits, history.Edit{Path: file})
		}
	}
	return edits
}
