package opencode

import (
	"path"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
)

// step holds the parts of one model step until its patch, which comes last, says which files changed.
type step struct {
	parts []jsonl.Value
	bytes int
}

func (s *stream) hold(part jsonl.Value) {
	const mostBytes = 4 << 20
	s.step.parts = append(s.step.parts, part)
	if s.step.bytes += len(part.Raw()); s.step.bytes > mostBytes {
		s.flush(jsonl.Value{})
	}
}

func (s *stream) flush(changed jsonl.Value) {
	var files []string
	if slices.ContainsFunc(s.step.parts, func(part jsonl.Value) bool { return part.Get("tool").Is("bash") }) {
		files = s.unexplained(changed)
	}
	for _, part := range s.step.parts {
		if part.Get("type").Is("tool") {
			s.tool(part, files)
		} else if text := part.Get("text").Ends(history.MaxOutput); strings.TrimSpace(text) != "" {
			s.AdvanceMillis(part.Get("time", "start"))
			s.Send(history.Event{Kind: history.Message, Text: text})
		}
	}
	clear(s.step.parts)
	s.step = step{parts: s.step.parts[:0]}
}

// unexplained lists the changed files that no editing tool of the step accounts for.
func (s *stream) unexplained(changed jsonl.Value) []string {
	var files []string
	for file := range changed.Items() {
		files = append(files, file.Text())
	}
	for _, part := range s.step.parts {
		if part.Get("tool").Is("task") {
			return nil // the patch includes the child's work
		}
		for _, edit := range tools[string(part.Get("tool").Word())].Edits(part.Get("state", "input")) {
			edited := history.JoinPath(history.CleanPath(s.Dir), edit.Path)
			files = slices.DeleteFunc(files, func(file string) bool { return history.CleanPath(file) == edited })
		}
	}
	return files
}

// editsBy keeps the changed files that a command names. A patch compares two
// snapshots of the worktree, so it also lists what the user saved meanwhile.
func editsBy(command string, changed []string) []history.Edit {
	var edits []history.Edit
	if len(changed) == 0 {
		return nil
	}
	words := strings.FieldsFunc(command, func(char rune) bool { return strings.ContainsRune(" \t\n\"'`/\\=<>|&;(),", char) })
	for _, file := range changed {
		if slices.Contains(words, path.Base(history.CleanPath(file))) {
			edits = append(edits, history.Edit{Path: file})
		}
	}
	return edits
}
