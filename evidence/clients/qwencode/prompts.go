package qwencode

import (
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

func (s *stream) user(record jsonl.Value) {
	command := s.command
	s.command = ""
	subtype := record.Get("subtype")
	switch {
	case subtype.Is("goal_runtime"):
		s.ending.Drop() // the client starts turn after turn for a goal: it is one piece of work
	case s.Child != "" || !isUsers(record):
		s.ending.Send(&s.Stream)
		for part := range record.Get("message", "parts").Items() {
			s.notices(kit.SortUserText(part.Get("text").Ends(history.MaxOutput), kit.Unmarked).Notices)
		}
	case subtype.Is("mid_turn_user_message"):
		prompt := s.promptOf(record, command)
		prompt.Via = history.Queued
		s.sendPrompt(record, prompt)
	default:
		s.sendPrompt(record, s.promptOf(record, command))
	}
}

// isUsers also serves older releases, which record no provenance.
func isUsers(record jsonl.Value) bool {
	provenance := record.Get("provenance")
	subtype := record.Get("subtype")
	return (provenance.Is("real_user") || !provenance.Exists()) && !subtype.Is("notification") && !subtype.Is("cron")
}

func (s *stream) sendPrompt(record jsonl.Value, prompt history.Event) {
	if prompt.Text == "" {
		return
	}
	prompt.Kind = history.Prompt
	prompt.ID = record.Get("uuid").Text()
	s.ending.Send(&s.Stream)
	s.Send(prompt)
	s.trail.notePrompt(prompt.ID)
}

const (
	// attachedFiles opens the parts that the client adds for each @file.
	attachedFiles = "--- Content from referenced files ---"
	hookContext   = "<qwen:user-prompt-submit-context>"
)

// promptOf returns the user's words. command is the slash command that they are the expansion of, if any.
func (s *stream) promptOf(record jsonl.Value, command string) history.Event {
	var words, preambles []string
	hasImage := false
	for part := range record.Get("message", "parts").Items() {
		hasImage = hasImage || part.Get("inlineData").Exists()
		text := strings.TrimSpace(part.Get("text").Ends(history.MaxOutput))
		if strings.HasPrefix(text, attachedFiles) {
			break
		}
		if !strings.HasPrefix(text, hookContext) {
			sorted := kit.SortUserText(text, kit.Unmarked)
			s.notices(sorted.Notices)
			words = append(words, sorted.Words)
			preambles = append(preambles, sorted.Preamble)
		}
	}
	prompt := history.Event{Text: joinLines(words), Body: joinLines(preambles)}
	shown := strings.TrimSpace(record.Get("systemPayload", "displayText").Ends(history.MaxOutput))
	switch {
	case command != "":
		return history.Event{Text: command, Body: prompt.Text}
	case shown != "" && !strings.HasSuffix(prompt.Text, shown):
		return history.Event{Text: shown, Body: prompt.Text}
	case shown != "":
		prompt.Text = shown // without what the client put before it
	case prompt.Text == "" && hasImage:
		prompt.Text = kit.ImageOnly
	}
	return prompt
}

func joinLines(lines []string) string { return strings.TrimSpace(strings.Join(lines, "\n")) }

// slashCommand notes a command that stands for a prompt. Its expansion follows as an ordinary user record.
func (s *stream) slashCommand(payload jsonl.Value) {
	if !payload.Get("phase").Is("invocation") {
		return
	}
	s.command = ""
	if payload.Get("sentToModel").Bool() {
		s.command = strings.TrimSpace(payload.Get("rawCommand").Ends(history.MaxOutput))
	}
}

// goal sends an objective that the user set with /goal. Each later state repeats it.
func (s *stream) goal(record jsonl.Value) {
	objective := strings.TrimSpace(record.Get("systemPayload", "snapshot", "goal", "objective").Ends(history.MaxOutput))
	isNew := objective != s.objective || record.Get("systemPayload", "cause").Is("create")
	s.objective = objective
	if isNew && objective != s.agentsGoal {
		s.sendPrompt(record, history.Event{Text: objective})
	}
}
