package claudecode

import (
	"fmt"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// maxPromptParents bounds the prompts that are remembered. A rewind to one that was forgotten withdraws nothing.
const maxPromptParents = 10_000

// prompt is a request, with the parent of its record in the conversation.
type prompt struct {
	history.Event
	parent string
}

func (r *reader) user() {
	content := r.record.Get("message", "content")
	if r.needsBrief {
		r.needsBrief = false
		r.Prompt(history.Event{Text: history.TextOf(content)})
	}
	var texts []string
	if content.IsString() {
		texts = append(texts, content.Ends(history.MaxOutput))
	}
	for block := range content.Items() {
		if block.Get("type").Is("tool_result") {
			r.result(block)
		} else if text := block.Get("text"); text.IsString() && !text.Is("Tool loaded.") {
			texts = append(texts, text.Ends(history.MaxOutput))
		}
	}
	hasImage := kit.HasBlock(content, "image")
	switch {
	case len(texts) == 0 && !hasImage:
	case r.record.Get("isCompactSummary").Bool():
		r.closeCompaction(strings.Join(texts, "\n"))
	case r.record.Get("isMeta").Bool() && r.command != nil && !r.record.Get("origin").Exists():
		r.expandCommand(strings.Join(texts, "\n"))
	default:
		r.userTexts(texts, hasImage)
	}
}

// userTexts judges block by block: an editor's context shares a record with the user's words.
func (r *reader) userTexts(texts []string, hasImage bool) {
	r.settleCommand()
	r.queue.arrived(texts)
	r.deliverRemoved()
	if origin := r.record.Get("origin"); origin.Get("body").IsString() {
		r.CloseTurn()
		r.agentMessage(origin.Get("from").Text(), origin.Get("body").Ends(history.MaxOutput))
		return
	}
	var words, preambles []string
	for _, text := range texts {
		sorted := kit.SortUserText(text, arrivalOf(r.record))
		switch {
		case len(sorted.Notices) > 0:
			r.CloseTurn()
			r.notices(sorted.Notices)
		case strings.HasPrefix(sorted.Words, "[Request interrupted"):
			r.queue.delivered = nil
			r.EndTurn(schemas.CauseUserInterrupt, sorted.Words)
		case isCommand(sorted.Words):
			r.startCommand(sorted.Words)
		case isRequest(sorted.Words):
			words = append(words, withoutRemarks(sorted.Words))
			preambles = append(preambles, sorted.Preamble)
		}
	}
	if (len(words) > 0 || hasImage && r.command == nil) && isFromUser(r.record) {
		r.sendPrompt(r.promptHere(strings.Join(words, "\n"), kit.JoinLines(preambles...)))
	}
}

// arrivalOf says how the text of a user record, or of a queued_command attachment, came in.
func arrivalOf(record jsonl.Value) kit.Arrival {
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
func (r *reader) promptHere(text, body string) prompt {
	request := history.Event{ID: r.record.Get("uuid").Text(), Text: text, Body: body}
	request.Images = kit.ImagesIn(r.record.Get("message", "content"))
	// The client keeps a pasted image in a file for a while.
	for i, number := range slices.Collect(r.record.Get("imagePasteIds").Items()) {
		kept := kit.Glob(r.root, fmt.Sprintf("image-cache/%s/%d.*", r.Session.ID, number.Int()))
		if i < len(request.Images) && len(kept) > 0 {
			request.Images[i] = kept[0]
		}
	}
	return prompt{request, r.record.Get("parentUuid").Text()}
}

func (r *reader) sendPrompt(request prompt) {
	wasQueued := slices.Contains(r.queue.delivered, request.Text)
	r.queue.delivered = nil
	if r.Child != "" || wasQueued {
		return
	}
	r.closeCompaction("")
	// /rewind leaves no marker: two prompts with one parent are the only proof of it.
	withdrawn, sharesParent := r.byParent[request.parent]
	isProof := request.parent != "" || len(r.byParent) == 1
	if sharesParent && isProof && withdrawn != request.ID {
		r.Rewind(withdrawn)
	}
	kit.Remember(&r.byParent, request.parent, request.ID, maxPromptParents)
	r.Prompt(request.Event)
}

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

func (r *reader) startCommand(text string) {
	r.settleCommand()
	name := history.Tagged(text, "command-name")
	arguments := history.Tagged(text, "command-args")
	typed := strings.TrimSpace(name + " " + arguments)
	r.queue.arrived([]string{typed})
	// The client writes the name first for its own commands, and the message first for the agent's.
	isForAgent := strings.HasPrefix(text, "<command-message>") && name != "/compact"
	relays := slices.Contains(relayingCommands, name) && !slices.Contains(subcommands, arguments)
	if isForAgent || !kit.IsClientCommand(typed) {
		r.command = &command{prompt: r.promptHere(typed, ""), isRequest: isForAgent || relays}
	}
}

// expandCommand takes a text that the client added after a command.
func (r *reader) expandCommand(text string) {
	body := kit.SortUserText(text, kit.Keyboard).Words
	switch {
	case body == "", strings.HasPrefix(body, "[Image"): // a reminder, or a note on an attached picture
		return
	case !strings.HasPrefix(body, "<local-command-"):
		r.command.Body = body
		r.command.isRequest = true
	}
	r.settleCommand()
}

// settleCommand is called once no instructions can follow.
func (r *reader) settleCommand() {
	pending := r.command
	r.command = nil
	if pending != nil && pending.isRequest {
		r.sendPrompt(pending.prompt)
	}
}
