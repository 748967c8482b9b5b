package codex

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

type promptState struct {
	entry   kit.Entry
	count   int
	openers []string // ids of the prompts that began a turn, for a rewind to name
	last    string
	held    *history.Event // it names a $skill, whose instructions follow
}

// entryOf tells Codex's own terminal from the applications that embed it.
func entryOf(originator string) kit.Entry {
	switch originator {
	case "", "codex-tui", "codex_cli_rs", "codex_exec":
		return kit.Unmarked
	}
	return kit.Hosted
}

// userMessage takes what the client recorded as the user's own message.
func (s *stream) userMessage(text string, withImage bool) {
	if s.review.awaitsBrief { // the client's instructions for its reviewer
		s.review.awaitsBrief = false
		return
	}
	sorted := kit.SortUserText(s.undelegated(text), s.prompts.entry)
	s.notices(sorted.Notices)
	words, context := cutEditorContext(sorted.Words)
	if words == "" && withImage {
		words = kit.ImageOnly
	}
	prompt := history.Event{Text: cmp.Or(words, context), Body: sorted.Preamble}
	if words != "" {
		prompt.Body = strings.TrimSpace(prompt.Body + "\n" + context)
	}
	if prompt.Text == "" || kit.IsClientCommand(prompt.Text) || s.repeatsGoal(prompt.Text) {
		return
	}
	if s.turn.isMarked && !s.turn.awaitsPrompt {
		prompt.Via = history.Queued
	} else if approval, isStock := s.approvalIn(prompt.Text); isStock {
		prompt.Via = history.Accepted
		prompt.Text = approval
	}
	s.sendPrompt(prompt)
}

func hasImage(content jsonl.Value) bool {
	for part := range content.Items() {
		if bytes.HasSuffix(part.Get("type").Word(), []byte("image")) {
			return true
		}
	}
	return false
}

// undelegated unwraps the task with which another thread opened this one. Its later messages are a peer's.
func (s *stream) undelegated(text string) string {
	block, _, found := kit.CutBlock(strings.TrimSpace(text))
	switch {
	case !found || block.Tag != "codex_delegation":
		return text
	case s.prompts.count > 0:
		return ""
	}
	return kit.Unescaped(history.Tagged(block.Inner, "input"))
}

// approvalIn recognises the stock words for accepting a plan. The desktop app repeats the plan below them.
func (s *stream) approvalIn(text string) (approval string, isStock bool) {
	line, below, _ := strings.Cut(text, "\n")
	repeatsPlan := line == "PLEASE IMPLEMENT THIS PLAN:" && strings.TrimSpace(below) == s.proposed
	return line, text == "Implement the plan." || repeatsPlan
}

func (s *stream) sendPrompt(prompt history.Event) {
	if s.Child != "" {
		return
	}
	s.releasePrompt()
	s.sayFindings()
	s.closeUnmarkedTurn()
	s.prompts.count++
	s.prompts.last = prompt.Text
	prompt.Kind = history.Prompt
	prompt.ID = strconv.Itoa(s.prompts.count)
	if prompt.Via != history.Queued {
		s.prompts.openers = append(s.prompts.openers, prompt.ID)
	}
	s.turn.awaitsPrompt = false
	s.turn.end = history.Event{}
	s.prompts.held = &prompt
	if !strings.Contains(prompt.Text, "$") {
		s.releasePrompt()
	}
}

func (s *stream) releasePrompt() {
	if held := s.prompts.held; held != nil {
		s.prompts.held = nil
		s.Send(*held)
	}
}

// isContext is true of the records that may stand between a prompt and its skill's instructions.
func isContext(record jsonl.Value) bool {
	kind := record.Get("type")
	role := record.Get("payload", "role")
	return kind.Is("turn_context") || kind.Is("world_state") || role.Is("user") || role.Is("developer")
}

// injectedMessage reads what the model was given in the user's role. The user's own words have another record.
func (s *stream) injectedMessage(content jsonl.Value) {
	for part := range content.Items() {
		text := part.Get("text")
		if !bytes.HasPrefix(text.Word(), []byte("<")) && !bytes.HasPrefix(text.Word(), []byte(`\u003c`)) {
			continue
		}
		block, _, _ := kit.CutBlock(text.Ends(history.MaxOutput))
		switch block.Tag {
		case "environment_context":
			s.shell = cmp.Or(history.Tagged(block.Inner, "shell"), s.shell)
		case "skill":
			s.addSkill(block.Inner)
		case "goal_context", "codex_internal_context":
			s.goalContext(block.Inner)
		case "user_action":
			s.noteFindings(history.Tagged(block.Inner, "results"))
		case "subagent_notification":
			s.notices([]kit.Block{block})
		}
	}
}

func (s *stream) addSkill(skill string) {
	held := s.prompts.held
	if held == nil || len(held.Body) > history.MaxOutput {
		return
	}
	if _, instructions, found := strings.Cut(skill, "</path>"); found {
		skill = strings.TrimSpace(instructions)
	}
	held.Body = strings.TrimSpace(held.Body + "\n\n" + skill)
}

// ambientSections begin the headings of context that the user did not choose to send.
var ambientSections = []string{"# Context from my IDE", "# In app browser", "# Chrome tabs"}

// cutEditorContext divides a message at a heading such as "## My request for Codex:".
// context is what the user attached before it: files, selections and review comments.
func cutEditorContext(text string) (request, context string) {
	if !strings.HasPrefix(text, "#") {
		return text, ""
	}
	var attached strings.Builder
	isAmbient := false
	rest := text
	for line := range strings.Lines(text) {
		rest = rest[len(line):]
		if isRequestHeading(strings.TrimSpace(line)) {
			return strings.TrimSpace(rest), strings.TrimSpace(attached.String())
		}
		// A selection can hold headings of its own, but the client's end in a colon.
		if strings.HasPrefix(line, "# ") && strings.HasSuffix(strings.TrimSpace(line), ":") {
			isAmbient = kit.HasAnyPrefix(line, ambientSections)
		}
		if !isAmbient {
			attached.WriteString(line)
		}
	}
	return text, ""
}

func isRequestHeading(line string) bool {
	title := strings.ToLower(strings.TrimLeft(line, "# "))
	addressee, isRequest := strings.CutPrefix(title, "my request")
	isAddressed := strings.HasPrefix(addressee, " for ") && strings.HasSuffix(addressee, ":")
	return strings.HasPrefix(line, "#") && isRequest && (addressee == ":" || isAddressed)
}

func (s *stream) rewindTo(kept int) {
	if kept < len(s.prompts.openers) {
		s.releasePrompt()
		s.Send(history.Event{Kind: history.Rewind, ID: s.prompts.openers[kept]})
		s.prompts.openers = s.prompts.openers[:kept]
	}
}
