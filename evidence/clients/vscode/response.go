package vscode

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// response translates the parts of one request's answer.
type response struct {
	*reader
	rounds    rounds
	summaries []summary
	end       ending

	text strings.Builder
	// held are the latest calls, not yet sent: what a call did shows only in later parts.
	held      []*call
	heldBytes int64
	partBytes int64   // of the part in hand
	delegates []*call // sent, and waiting for their subagent's calls to end
	spawned   map[string]bool

	confirmation string // the question of a button that is still to be pressed
	isEmpty      bool
}

// How many calls are held at most, and how much of their parts.
const (
	maxHeld      = 32
	maxHeldBytes = 4 << 20
)

// decorations are the kinds of part that say nothing of the work.
var decorations = []string{
	"autoModeResolution", "clearToPreviousToolInvocation", "codeblockUri", "command", "disabledClaudeHooks",
	"elicitation", "elicitationSerialized", "extensions", "hook", "info", "mcpServersStarting", "multiDiffData",
	"prepareToolInvocation", "progressMessage", "progressTask", "progressTaskSerialized", "pullRequest",
	"treeData", "undoStop", "warning",
}

func (r *reader) newResponse(metadata value, end ending) *response {
	return &response{
		reader:    r,
		rounds:    readRounds(metadata),
		summaries: summariesOf(metadata),
		end:       end,
		spawned:   map[string]bool{"": true},
		isEmpty:   true,
	}
}

func (p *response) read(parts []value) {
	p.sendSummariesBefore(0)
	for _, part := range parts {
		p.partBytes = part.node.end - part.node.start
		p.add(part.load())
	}
	p.release(1)
	if p.endsUndated() {
		p.advance(p.saved)
	}
	p.release(0)
	p.endDelegations()
	p.sendSummariesBefore(len(p.rounds.positions) + 1)
	p.advance(p.rounds.last)
	p.sendText()
}

// endsUndated reports whether nothing but the file's own time tells when the chat's last part was written.
func (p *response) endsUndated() bool {
	isCommand := len(p.held) > 0 && p.held[0].data().Get("terminalCommandState", "timestamp").Exists()
	return p.isLast && p.end.isRunning && len(p.second.calls) == 0 && !isCommand
}

func (p *response) add(part jsonl.Value) {
	switch kind := part.Get("kind"); string(kind.Word()) {
	case "":
		p.addText(markdownOf(part))
	case "markdownContent", "markdownVuln":
		p.addText(markdownOf(part.Get("content")))
	case "inlineReference":
		p.addText("`" + p.referenceName(part) + "`")
	case "toolInvocationSerialized":
		p.hold(p.newCall(part))
	case "textEditGroup", "notebookEditGroup", "workspaceEdit", "externalEdit":
		for _, edit := range editsOf(part) {
			p.addEdit(edit)
		}
	case "questionCarousel", "planReview":
		p.addForm(part)
	case "confirmation":
		if !part.Get("isUsed").Bool() {
			p.confirmation = cmp.Or(markdownOf(part.Get("title")), "it asks for a confirmation")
		}
	case "thinking":
		p.Inaccessible(kit.Reasoning)
	default:
		if !slices.Contains(decorations, string(kind.Word())) {
			p.Unrecognized(kind)
		}
	}
}

func (p *response) addText(text string) {
	isBlank := strings.TrimSpace(text) == ""
	if isFence(text) || isBlank && p.text.Len() == 0 {
		return
	}
	for _, earlier := range slices.Concat(p.held, p.delegates) {
		earlier.isPast = true
	}
	p.release(0)
	p.endDelegations()
	if p.text.Len()+len(text) > history.MaxOutput {
		p.sendText()
	}
	p.text.WriteString(text)
}

// isFence recognises the parts that only open or close the code block around an edit.
func isFence(text string) bool {
	language, fenced := strings.CutPrefix(strings.TrimSpace(text), "```")
	return fenced && !strings.ContainsAny(strings.TrimLeft(language, "`"), " \n`")
}

// referenceName returns the symbol or the file that a sentence was split around.
func (p *response) referenceName(part jsonl.Value) string {
	target := part.Get("inlineReference")
	if name := cmp.Or(part.Get("name").Text(), target.Get("name").Text()); name != "" {
		return name
	}
	if uri := target.Get("uri"); uri.Exists() {
		target = uri
	}
	file := editor.Locate(target).Path
	if rel, under := files.Under(p.session.Dir, file); under {
		return rel
	}
	return path.Base(target.Get("path").Text())
}

func (p *response) sendText() {
	if p.say(p.text.String()) {
		p.isEmpty = false
	}
	p.text.Reset()
}

// sendSummariesBefore sends the compactions that came before a round. One that names no round of this request came before them all.
func (p *response) sendSummariesBefore(round int) {
	for len(p.summaries) > 0 {
		covered, isOurs := p.rounds.positions[p.summaries[0].round]
		if isOurs && covered >= round {
			return
		}
		p.send("", history.Event{Kind: history.Compaction, Text: p.summaries[0].text})
		p.summaries = p.summaries[1:]
	}
}

func (p *response) hold(c *call) {
	p.isEmpty = false
	p.calls++
	c.event.ID = cmp.Or(c.event.ID, "call-"+strconv.Itoa(p.calls))
	c.preamble = p.text.String()
	p.text.Reset()
	// Calls run in turn, so one that was let run shows that those before it are over. Subagents run side by side.
	for _, earlier := range p.held {
		if c.approval == allowed && earlier.child == c.child && earlier.event.Tool != history.Delegate {
			earlier.isPast = true
		}
	}
	p.held = append(p.held, c)
	c.bytes = p.partBytes
	p.heldBytes += c.bytes
	p.release(maxHeld)
}

// release sends the oldest held calls, until at most keep are left.
func (p *response) release(keep int) {
	for len(p.held) > keep || len(p.held) > 1 && p.heldBytes > maxHeldBytes {
		c := p.held[0]
		if c.child == "" {
			p.endDelegations()
		}
		p.held = slices.Delete(p.held, 0, 1)
		p.heldBytes -= c.bytes
		p.sendCall(c)
	}
}
