package vscode

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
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
	partBytes int64 // of the part in hand
	reports   []report

	confirmation string // the question of a button that is still to be pressed
	hasContent   bool
}

// report is a subagent's answer.
type report struct{ child, text string }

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

func (p *response) read(parts []value) {
	p.sendSummariesBefore(0)
	for _, part := range parts {
		p.partBytes = part.node.end - part.node.start
		if len(p.held) == 0 {
			p.parts.Reset()
		}
		p.add(part.loadWith(p.parts.Parse))
	}
	p.release(1)
	if p.endsUndated() {
		p.AdvanceTo(p.saved)
	}
	p.release(0)
	p.sendReports()
	p.sendSummariesBefore(len(p.rounds.positions) + 1)
	p.AdvanceTo(p.rounds.last)
	p.sendText()
}

// sendReports ends the subagents that have answered. Their calls follow the one that started them, so that has to wait until their parent goes on.
func (p *response) sendReports() {
	for _, report := range p.reports {
		p.in(report.child).Say(report.text)
		p.in(report.child).EndTurn(schemas.CauseNone, "")
	}
	p.reports = nil
}

// endsUndated reports whether nothing but the file's own time tells when the chat's last part was written.
func (p *response) endsUndated() bool {
	isCommand := len(p.held) > 0 && p.held[0].data().Get("terminalCommandState", "timestamp").Exists()
	return p.isLast && p.end.isOpen && p.end.cause == "" && len(p.second) == 0 && !isCommand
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
		p.Inaccessible(history.Reasoning)
	default:
		p.Unrecognized(kind, decorations...)
	}
}

func (p *response) addText(text string) {
	isBlank := strings.TrimSpace(text) == ""
	if isFence(text) || isBlank && p.text.Len() == 0 {
		return
	}
	for _, earlier := range p.held {
		earlier.isPast = true
	}
	p.release(0)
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
	if rel, under := files.Under(p.Session.Dir, editor.Locate(target).Path); under {
		return rel
	}
	return path.Base(target.Get("path").Text())
}

func (p *response) sendText() {
	p.hasContent = p.say(p.text.String()) || p.hasContent
	p.text.Reset()
}

// sendSummariesBefore sends the compactions that came before a round. One that names no round of this request came before them all.
func (p *response) sendSummariesBefore(round int) {
	for len(p.summaries) > 0 {
		covered, isOurs := p.rounds.positions[p.summaries[0].round]
		if isOurs && covered >= round {
			return
		}
		p.Compact(p.summaries[0].text)
		p.summaries = p.summaries[1:]
	}
}

func (p *response) hold(c *call) {
	p.hasContent = true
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
		p.held = slices.Delete(p.held, 0, 1)
		p.heldBytes -= c.bytes
		p.sendCall(c)
	}
}

// modelCall is a tool call as the model made it. Only a request that has ended records these.
type modelCall struct {
	arguments value
	result    value
	round     int
	at        time.Time
}

// rounds are a request's exchanges with the model.
type rounds struct {
	positions map[string]int // of each round, by its id
	byID      map[string]*modelCall
	byName    map[string][]*modelCall
	last      time.Time
}

func readRounds(metadata value) rounds {
	r := rounds{positions: map[string]int{}, byID: map[string]*modelCall{}, byName: map[string][]*modelCall{}}
	results := map[string]value{}
	for _, result := range metadata.get("toolCallResults").items() {
		results[result.node.key] = result
	}
	for position, round := range metadata.get("toolCallRounds").items() {
		r.positions[round.load("id").Text()] = position
		r.last = kit.Millis(round.load("timestamp"))
		for _, entry := range round.get("toolCalls").items() {
			id := string(entry.load("id").Word())
			call := &modelCall{arguments: entry.get("arguments"), result: results[id], round: position, at: r.last}
			id, _, _ = strings.Cut(id, "__vscode-")
			r.byID[id] = call
			name := entry.load("name").Text()
			r.byName[name] = append(r.byName[name], call)
		}
		round.discard()
	}
	return r
}

// claim returns the model's call behind a part, or nil. Older files give the
// two different ids, so there it is the next call of that name that fits.
func (r *rounds) claim(id, name string, fits func(arguments jsonl.Value) bool) *modelCall {
	if call := r.byID[id]; call != nil {
		r.byName = nil // this file's ids agree
		return call
	}
	const mostPassedOver = 8
	calls := r.byName[name]
	for i, call := range calls[:min(len(calls), mostPassedOver)] {
		if fits(call.arguments.embedded()) {
			r.byName[name] = calls[i+1:]
			return call
		}
	}
	return nil
}

// printed returns what the model was told by a tool: strings, or trees with the text in their leaves.
func printed(result jsonl.Value) string {
	var text strings.Builder
	for part := range result.Get("content").Items() {
		value := part.Get("value")
		text.WriteString(value.Ends(history.MaxOutput))
		writeLeaves(&text, value.Get("node"))
		if text.Len() > history.MaxOutput {
			break
		}
	}
	return text.String()
}

func writeLeaves(text *strings.Builder, node jsonl.Value) {
	if text.Len() > history.MaxOutput {
		return
	}
	if node.Get("lineBreakBefore").Bool() && text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") {
		text.WriteByte('\n')
	}
	text.WriteString(node.Get("text").Ends(history.MaxOutput / 2))
	for child := range node.Get("children").Items() {
		writeLeaves(text, child)
	}
}

// summary is a compaction, which covers the conversation up to a round.
type summary struct{ round, text string }

func summariesOf(metadata value) []summary {
	entries := metadata.get("summaries").items()
	if single := metadata.get("summary"); len(entries) == 0 && single.exists() {
		entries = append(entries, single)
	}
	var summaries []summary
	for _, entry := range entries {
		// The client adds a note on where the model can look up the rest.
		text, _, _ := strings.Cut(entry.load("text").Ends(history.MaxOutput), "\nIf you need specific details from before compaction")
		summaries = append(summaries, summary{round: entry.load("toolCallRoundId").Text(), text: text})
	}
	return summaries
}
