package claudecode

import (
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// maxPromptParents bounds the prompts that are remembered. A rewind to one that was forgotten withdraws nothing.
const maxPromptParents = 10_000

type promptState struct {
	byParent map[string]string // a prompt's parent → its own uuid
	command  *command          // a slash command whose instructions may follow
}

// prompt is a request, with the place of its record in the conversation.
type prompt struct{ text, body, uuid, parent string }

func (s *stream) user() {
	content := s.record.Get("message", "content")
	var texts []string
	if content.IsString() {
		texts = append(texts, content.Ends(history.MaxOutput))
	}
	hasImage := false
	for block := range content.Items() {
		switch string(block.Get("type").Word()) {
		case "tool_result":
			s.Spoke = false
			s.result(block)
		case "image":
			hasImage = true
		default:
			if text := block.Get("text"); text.IsString() && !text.Is("Tool loaded.") {
				texts = append(texts, text.Ends(history.MaxOutput))
			}
		}
	}
	switch {
	case len(texts) == 0 && !hasImage:
	case s.record.Get("isCompactSummary").Bool():
		s.closeCompaction(strings.Join(texts, "\n"))
	case s.record.Get("isMeta").Bool() && s.prompts.command != nil && !s.record.Get("origin").Exists():
		s.expandCommand(strings.Join(texts, "\n"))
	default:
		s.userTexts(texts, hasImage)
	}
}

// userTexts judges block by block: an editor's context shares a record with the user's words.
func (s *stream) userTexts(texts []string, hasImage bool) {
	s.settleCommand()
	s.queue.arrived(texts)
	s.deliverRemoved()
	if origin := s.record.Get("origin"); origin.Get("body").IsString() {
		s.CloseTurn()
		s.agentMessage(origin.Get("from").Text(), origin.Get("body").Ends(history.MaxOutput))
		return
	}
	var words, preambles []string
	for _, text := range texts {
		sorted := kit.SortUserText(text, entryOf(s.record))
		switch {
		case len(sorted.Notices) > 0:
			s.CloseTurn()
			s.notices(sorted.Notices)
		case strings.HasPrefix(sorted.Words, "[Request interrupted"):
			s.queue.forgetDelivered()
			s.EndTurn(schemas.CauseUserInterrupt, sorted.Words)
		case isCommand(sorted.Words):
			s.startCommand(sorted.Words)
		case isRequest(sorted.Words):
			words = append(words, withoutRemarks(sorted.Words))
			preambles = append(preambles, sorted.Preamble)
		}
	}
	if len(words) == 0 && hasImage && s.prompts.command == nil {
		words = []string{kit.ImageOnly}
	}
	if len(words) > 0 && isFromUser(s.record) {
		s.sendPrompt(s.promptHere(strings.Join(words, "\n"), strings.Join(preambles, "\n")))
	}
}

// entryOf says how the text of a user record, or of a queued_command attachment, came in.
func entryOf(record jsonl.Value) kit.Entry {
	entrypoint := record.Get("entrypoint")
	switch {
	case entrypoint.IsString() && !entrypoint.Is("cli"):
		return kit.Hosted
	case record.Get("origin", "kind").Is("human"):
		return kit.Keyboard
	}
	return kit.Unmarked
}

// isFromUser is false where a record names another author. Older releases name none.
func isFromUser(record jsonl.Value) bool {
	if record.Get("isMeta").Bool() || record.Get("promptSource").Is("system") {
		return false
	}
	origin := record.Get("origin", "kind")
	return !origin.Exists() || origin.Is("human")
}

// isRequest is false for what only the client acts on: its own commands, and its records of background tasks.
func isRequest(words string) bool {
	if strings.HasPrefix(words, "{") {
		task, _ := jsonl.Parse([]byte(words))
		return !task.Get("task_id").Exists() || !task.Get("task_type").Exists()
	}
	return words != "" && !kit.IsClientCommand(words)
}

// promptRemarks begin the lines that the client adds to an approved plan or a scheduled task.
var promptRemarks = []string{
	"If you need specific details from before exiting plan mode",
	"If this plan can be broken down into multiple independent tasks",
	"This is an automated run of a scheduled task",
}

const scheduledTag = "scheduled-task"

func withoutRemarks(words string) string {
	if block, _, found := kit.CutBlock(words); found && block.Tag == scheduledTag {
		return kit.WithoutLines(block.Inner, promptRemarks)
	}
	if slices.ContainsFunc(promptRemarks, func(remark string) bool { return strings.Contains(words, "\n"+remark) }) {
		return kit.WithoutLines(words, promptRemarks)
	}
	return words
}

// promptHere places a request at the record in hand.
func (s *stream) promptHere(text, body string) prompt {
	return prompt{
		text:   text,
		body:   strings.TrimSpace(body),
		uuid:   s.record.Get("uuid").Text(),
		parent: s.record.Get("parentUuid").Text(),
	}
}

func (s *stream) sendPrompt(request prompt) {
	wasQueued := s.queue.wasDelivered(request.text)
	s.queue.forgetDelivered()
	if s.Child != "" || request.text == "" || wasQueued {
		return
	}
	s.closeCompaction("")
	s.CloseTurn()
	// /rewind leaves no marker: two prompts with one parent are the only proof of it.
	withdrawn, sharesParent := s.prompts.byParent[request.parent]
	isProof := request.parent != "" || len(s.prompts.byParent) == 1
	if sharesParent && isProof && withdrawn != request.uuid {
		s.Send(history.Event{Kind: history.Rewind, ID: withdrawn})
	}
	if len(s.prompts.byParent) == maxPromptParents {
		clear(s.prompts.byParent)
	}
	s.prompts.byParent[request.parent] = request.uuid
	s.Send(history.Event{Kind: history.Prompt, ID: request.uuid, Text: request.text, Body: request.body})
}
