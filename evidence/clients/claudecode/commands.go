package claudecode

import (
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
)

// command is a slash command or a skill that the user typed. It is a request
// if instructions follow, and otherwise usually one of the client's own.
type command struct {
	prompt
	isRequest bool // even if no instructions follow
}

// relayingCommands are the client's own, but pass their arguments on to the agent.
var relayingCommands = []string{"/goal", "/plan"}

// subcommands are the arguments that a relaying command keeps for itself.
var subcommands = []string{"", "clear", "off", "open", "stop"}

func isCommand(text string) bool {
	return strings.HasPrefix(text, "<command-name>") || strings.HasPrefix(text, "<command-message>")
}

func (s *stream) startCommand(text string) {
	s.settleCommand()
	name := history.Tagged(text, "command-name")
	arguments := history.Tagged(text, "command-args")
	typed := strings.TrimSpace(name + " " + arguments)
	s.queue.arrived([]string{typed})
	// The client writes the name first for its own commands, and the message first for the agent's.
	isForAgent := strings.HasPrefix(text, "<command-message>") && name != "/compact"
	relays := slices.Contains(relayingCommands, name) && !slices.Contains(subcommands, arguments)
	if isForAgent || !kit.IsClientCommand(typed) {
		s.prompts.command = &command{prompt: s.promptHere(typed, ""), isRequest: isForAgent || relays}
	}
}

// expandCommand takes a text that the client added after a command.
func (s *stream) expandCommand(text string) {
	body := kit.SortUserText(text, kit.Keyboard).Words
	switch {
	case body == "", strings.HasPrefix(body, "[Image"): // a reminder, or a note on an attached picture
		return
	case !strings.HasPrefix(body, "<local-command-"):
		s.prompts.command.body = body
		s.prompts.command.isRequest = true
	}
	s.settleCommand()
}

// settleCommand is called once no instructions can follow.
func (s *stream) settleCommand() {
	pending := s.prompts.command
	s.prompts.command = nil
	if pending != nil && pending.isRequest {
		s.sendPrompt(pending.prompt)
	}
}
