package opencode

import (
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
)

// sendPrompt sends the user's words. A child's prompts are its parent's, and are not sent.
func (s *stream) sendPrompt(prompt history.Event) {
	if prompt.Text == "" || s.Child != "" {
		return
	}
	if s.undone && s.rewindTo == "" {
		s.rewindTo = prompt.ID
	}
	prompt.Kind = history.Prompt
	s.Send(prompt)
}

// pluginMark opens or closes the prompts that the oh-my-opencode plugin sends in the user's name.
const pluginMark = "<!-- OMO_INTERNAL_INITIATOR -->"

// sortTyped takes from a user's text what a plugin put there, which the client does not mark as synthetic.
func sortTyped(text string) kit.UserText {
	const opening, closing = "\n<system-reminder>", "</system-reminder>"
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, pluginMark) || strings.HasSuffix(text, pluginMark) {
		return kit.UserText{}
	}
	for strings.HasSuffix(text, closing) && strings.Contains(text, opening) {
		text = strings.TrimSpace(text[:strings.LastIndex(text, opening)])
	}
	return kit.SortUserText(text, kit.Unmarked)
}

// unquote undoes what `opencode run` does to an argument with spaces.
func unquote(text string) string {
	if len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' {
		return text
	}
	inner := text[1 : len(text)-1]
	if strings.Count(inner, `"`) != strings.Count(inner, `\"`) {
		return text
	}
	return strings.ReplaceAll(inner, `\"`, `"`)
}

// What Kilo writes in the user's name for each choice that it offers after a plan.
const (
	kiloImplement = "Implement the plan above."
	kiloRefine    = "Continue refining the plan. Do not implement yet."
	// In a new session: "Plan file: PATH", this sentence, and notes from the planning session.
	kiloPlanFile = "Plan file: "
	kiloHandover = "Read this file first and treat it as the source of truth for implementation."
)

// kiloChoice translates one of Kilo's stock prompts, and reports whether text was one.
func (s *stream) kiloChoice(id, text string) bool {
	accepted := history.Event{ID: id, Via: history.Accepted, Text: kit.PlanAccepted}
	switch {
	case s.product != kilo:
		return false
	case text == kiloImplement:
		s.sendPrompt(accepted)
	case text == kiloRefine:
		s.sendPrompt(history.Event{ID: id, Via: history.Answered, Text: text})
	case strings.HasPrefix(text, kiloPlanFile) && strings.Contains(text, kiloHandover):
		path, _, _ := strings.Cut(strings.TrimPrefix(text, kiloPlanFile), "\n")
		s.Send(history.Event{Kind: history.Proposal, Path: path, Text: text})
		s.sendPrompt(accepted)
	default:
		return false
	}
	return true
}
