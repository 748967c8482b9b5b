package claudecode

import (
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
	"mcp-recover/schemas"
)

type promptState struct {
	byParent  map[string]string // a prompt's parent → its own uuid
	command   *typed            // a slash command, which is a request only if a body follows
	queue     []string          // typed during a turn and not yet given to the agent
	delivered string
	compacted bool // a boundary waits for its summary
}

type typed struct{ text, uuid, parent string }

// injected opens text that the client wrote in the user's name.
var injected = []string{
	"<local-command-", "<bash-", "<user-prompt-submit-hook>",
	"<teammate-message", "Stop hook feedback:", "Caveat: The messages below",
}

// wrappers may precede the user's words in the same block.
var wrappers = []string{"system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics"}

func (s *stream) user() {
	content := s.record.Get("message", "content")
	var texts []string
	if content.IsString() {
		texts = append(texts, content.Ends(history.MaxOutput))
	}
	for block := range content.Items() {
		if block.Get("type").Is("tool_result") {
			s.Spoke = false
			s.result(block)
		} else if text := block.Get("text"); text.IsString() {
			texts = append(texts, text.Ends(history.MaxOutput))
		}
	}
	if len(texts) == 0 {
		return
	}
	command := s.prompts.command
	s.prompts.command = nil
	switch {
	case s.record.Get("isCompactSummary").Bool():
		s.closeCompaction(strings.Join(texts, "\n"))
	case !s.record.Get("isMeta").Bool():
		s.userTexts(texts)
	case command != nil && !strings.HasPrefix(texts[0], "<local-command-"):
		s.prompt(*command)
	}
}

func (s *stream) userTexts(texts []string) {
	prompt := typed{uuid: s.record.Get("uuid").Text(), parent: s.record.Get("parentUuid").Text()}
	var words []string
	for _, text := range texts {
		switch text = unwrap(text); {
		case strings.HasPrefix(text, "[Request interrupted"):
			s.EndTurn(schemas.CauseUserInterrupt, text)
		case strings.HasPrefix(text, "<command-"):
			command := prompt
			command.text = strings.TrimSpace(history.Tagged(text, "command-name") + " " + history.Tagged(text, "command-args"))
			s.prompts.command = &command
		case isNotification(text):
			s.CloseTurn()
			s.notification(text)
		case isUsers(text):
			words = append(words, text)
		}
	}
	if origin := s.record.Get("origin", "kind"); len(words) > 0 && (!origin.Exists() || origin.Is("human")) {
		prompt.text = strings.Join(words, "\n")
		s.prompt(prompt)
	}
}

func (s *stream) prompt(prompt typed) {
	if s.Child != "" {
		return
	}
	s.closeCompaction("")
	s.CloseTurn()
	// /rewind leaves no marker: two prompts with one parent are the only proof of it.
	withdrawn, rewound := s.prompts.byParent[prompt.parent]
	if rewound && withdrawn != prompt.uuid && (prompt.parent != "" || len(s.prompts.byParent) == 1) {
		s.Send(history.Event{Kind: history.Rewind, ID: withdrawn})
	}
	s.prompts.byParent[prompt.parent] = prompt.uuid
	s.prompts.queue = slices.DeleteFunc(s.prompts.queue, func(queued string) bool { return strings.TrimSpace(queued) == prompt.text })
	s.Send(history.Event{Kind: history.Prompt, ID: prompt.uuid, Text: prompt.text})
}

func (s *stream) queueOperation(record jsonl.Value) {
	switch string(record.Get("operation").Word()) {
	case "enqueue":
		s.prompts.queue = append(s.prompts.queue, history.TextOf(record.Get("content")))
	case "dequeue": // it comes again as a user record
		s.dequeue()
	case "remove":
		if text := history.TextOf(record.Get("content")); text != "" {
			s.deliver(text)
		} else {
			s.deliver(s.dequeue())
		}
	case "popAll":
		s.prompts.queue = nil
	}
}

func (s *stream) dequeue() string {
	if len(s.prompts.queue) == 0 {
		return ""
	}
	first := s.prompts.queue[0]
	s.prompts.queue = s.prompts.queue[1:]
	return first
}

func (s *stream) attachment(attachment jsonl.Value) {
	switch string(attachment.Get("type").Word()) {
	case "queued_command":
		text, origin := history.TextOf(attachment.Get("prompt")), attachment.Get("origin", "kind")
		if !origin.Exists() || origin.Is("human") || isNotification(text) {
			s.deliver(text)
		}
	case "plan_file_reference":
		if !s.calls.proposed {
			s.propose(attachment.Get("planContent").Text(), attachment.Get("planFilePath").Text())
		}
	}
}

// deliver passes on what arrived during a turn. Newer releases record it twice.
func (s *stream) deliver(text string) {
	s.prompts.queue = slices.DeleteFunc(s.prompts.queue, func(queued string) bool { return queued == text })
	if text == s.prompts.delivered {
		return
	}
	s.prompts.delivered = text
	if text = unwrap(text); isNotification(text) {
		s.notification(text)
	} else if isUsers(text) && s.Child == "" && !isBareCommand(text) {
		s.Send(history.Event{Kind: history.Prompt, Via: history.Queued, Text: text})
	}
}

func isNotification(text string) bool {
	return strings.HasPrefix(text, "<task-notification>") || strings.HasPrefix(text, "<agent-notification>")
}

func isBareCommand(text string) bool { return text[0] == '/' && !strings.ContainsAny(text[1:], " /") }

func isUsers(text string) bool {
	return text != "" && !sourcekit.HasAnyPrefix(text, injected)
}

func unwrap(text string) string {
	for {
		text = strings.TrimSpace(text)
		at := slices.IndexFunc(wrappers, func(tag string) bool { return strings.HasPrefix(text, "<"+tag+">") })
		if at < 0 {
			return text
		}
		_, text, _ = strings.Cut(text, "</"+wrappers[at]+">")
	}
}
