package vscode

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// call is a tool's part, joined with what other records say of it.
type call struct {
	event    history.Event
	part     jsonl.Value
	bytes    int64  // of the part
	child    string // the subagent that made it
	preamble string // what the agent said just before
	approval approval
	model    *modelCall     // nil unless its request has ended
	applied  []history.Edit // the changes that the editor made for it
	form     jsonl.Value    // the part in which the user answers it
	isPast   bool           // later parts show that it is over
}

// approval is whether a call was let run.
type approval int

const (
	undecided approval = iota
	allowed
	refused
)

func approvalOf(confirmed jsonl.Value) approval {
	const denied, skipped = 0, 5
	kind := confirmed.Get("type").Int()
	switch {
	case !confirmed.Exists():
		return undecided
	case confirmed.Bool(): // older files have a boolean
		return allowed
	case kind == denied || kind == skipped:
		return refused
	}
	return allowed
}

func (c *call) data() jsonl.Value { return c.part.Get("toolSpecificData") }

func (p *response) newCall(part jsonl.Value) *call {
	c := &call{part: part, child: part.Get("subAgentInvocationId").Text(), approval: approvalOf(part.Get("isConfirmed"))}
	id := part.Get("toolCallId").Text()
	name := modelName(cmp.Or(part.Get("toolId").Text(), "tool"))
	data := c.data()
	proposed := cmp.Or(data.Get("commandLine", "original").Ends(history.MaxOutput), data.Get("command").Ends(history.MaxOutput))
	if c.child == "" && !part.Get("fromSubAgent").Bool() {
		c.model = p.rounds.claim(id, name, func(arguments jsonl.Value) bool {
			// The client may have taken a cd off the start of the command.
			return strings.Contains(arguments.Get("command").Text(), strings.TrimSpace(proposed))
		})
	}
	arguments := data.Get("rawInput")
	if logged, isLogged := p.second.calls[id]; c.model != nil {
		arguments = c.model.arguments.embedded()
	} else if isLogged {
		arguments = logged.arguments
	}
	c.event = p.callOf(id, name, arguments, quotedWords(part))
	if data.Get("alternativeRecommendation").Exists() {
		c.approval = refused // the client advised another tool, and ran nothing
	}
	switch kind := data.Get("kind"); {
	case kind.Is("terminal"):
		c.event.Tool = history.Command
		c.event.Text = cmp.Or(data.Get("commandLine", "userEdited").Ends(history.MaxOutput), proposed, c.event.Text)
		c.event.Dir = editor.Locate(data.Get("cwd")).Path
		c.event.Shell = data.Get("language").Text()
	case kind.Is("subagent"):
		c.event.Tool = history.Delegate
		c.event.Text = cmp.Or(data.Get("description").Ends(history.MaxOutput), c.event.Text, kit.BriefOf(data.Get("prompt").Text()))
	case c.event.Tool == history.Other && c.event.Text == "":
		c.event.Text = cmp.Or(linkedFile(part), quotedWords(part))
	case c.event.Tool == history.Editor && len(c.event.Edits) == 0 && c.editsOneFile():
		if file := linkedFile(part); file != "" {
			c.event.Edits = []history.Edit{{Path: file}}
		}
	}
	return c
}

// linkedFile returns the first file that a call's caption links to.
func linkedFile(part jsonl.Value) string {
	for _, uri := range part.Get("invocationMessage", "uris").Fields() {
		return editor.Locate(uri).Path
	}
	return ""
}

// quotedWords returns the pattern in a caption such as "Searching for `frost`", in any language.
func quotedWords(part jsonl.Value) string {
	_, rest, _ := strings.Cut(markdownOf(part.Get("invocationMessage")), "`")
	words, _, _ := strings.Cut(rest, "`")
	return words
}

func (p *response) sendCall(c *call) {
	logged := p.second.see(c.event.ID)
	p.advance(logged.started)
	if c.model != nil {
		p.sendSummariesBefore(c.model.round)
		p.advance(c.model.at)
	}
	p.say(c.preamble)
	state := c.data().Get("terminalCommandState")
	started := kit.Millis(state.Get("timestamp"))
	p.advance(started)
	p.spawn(c.child, history.Event{})
	c.settleEdits()
	p.sendProposal(c)
	p.send(c.child, c.event)
	if c.event.Tool == history.Delegate && c.approval != refused {
		p.spawn(c.event.ID, c.event)
		p.delegates = append(p.delegates, c)
		return
	}
	if todos := c.data().Get("todoList"); todos.Exists() && c.approval != refused {
		p.send(c.child, history.Event{Kind: history.Plan, Steps: stepsOf(todos)})
	}
	if !started.IsZero() {
		p.advance(started.Add(time.Duration(state.Get("duration").Int()) * time.Millisecond))
	}
	p.sendResult(c)
}

func (p *response) sendResult(c *call) {
	logged := p.second.see(c.event.ID)
	if !logged.ended.IsZero() && !logged.ended.After(p.saved) {
		c.isPast = true
		p.advance(logged.ended)
	}
	result, isKnown := p.resultOf(c)
	if !isKnown {
		c.event.Child = c.child
		p.unanswered = append(p.unanswered, c.event)
		return
	}
	if result.Status == history.Background && c.child == "" {
		p.noteBackground(c.event.ID, c.terminalID())
	}
	p.send(c.child, result)
	if c.event.Tool == history.Question && c.child == "" {
		p.sendAnswers(c, result.Printed())
	}
}

// spawn introduces a subagent once. Its id is that of the call that started it.
func (p *response) spawn(child string, by history.Event) {
	if !p.spawned[child] {
		p.spawned[child] = true
		p.send(child, history.Event{Kind: history.Spawn, ID: by.ID, Text: by.Text})
	}
}

// endDelegations sends the results of the subagents that have no more calls to come.
func (p *response) endDelegations() {
	p.delegates = slices.DeleteFunc(p.delegates, func(c *call) bool {
		child := c.event.ID
		if slices.ContainsFunc(p.held, func(later *call) bool { return later.child == child }) {
			return false
		}
		if result, isKnown := p.resultOf(c); isKnown && result.Status == history.Succeeded {
			p.send(child, history.Event{Kind: history.Message, Text: result.Printed()})
			p.send(child, history.Event{Kind: history.TurnEnd, Cause: schemas.CauseNone})
		}
		p.sendResult(c)
		return true
	})
}
