package view

import (
	"maps"
	"slices"
	"strings"

	"mcp-recover/cmd/mcp-recover/internal/plain"
	"mcp-recover/cmd/mcp-recover/internal/screen"
	"mcp-recover/internal/handover"
	"mcp-recover/internal/lazy"
	"mcp-recover/schemas"
)

var speakers = map[schemas.FragmentKind]screen.Text{
	schemas.FragmentPrompt:  {Words: "User", Style: screen.Heading},
	schemas.FragmentMessage: {Words: "Agent", Style: screen.Strong},
	schemas.FragmentPlan:    {Words: "Plan", Style: screen.Strong},
	schemas.FragmentSummary: {Words: "Summary", Style: screen.Strong},
}

// actionMarks begin the line of what is not speech.
var actionMarks = map[schemas.FragmentKind]string{
	schemas.FragmentCommand: "$ ",
	schemas.FragmentPlan:    "plan ",
	schemas.FragmentEdit:    "edit ",
	schemas.FragmentCall:    "call ",
	schemas.FragmentOutput:  "output ",
	schemas.FragmentStop:    "-- ",
}

// A Conversation words a thread one fragment at a time, so that its length does not matter.
// What was said stands behind a margin, where it cannot pass for another speaker's name.
type Conversation struct {
	screen.Screen
	// Full adds tool output, the text of edits, and what subagents did.
	Full bool

	started, afterAction bool
}

// Kinds returns the kinds of fragment to read, or nil for all.
func (c *Conversation) Kinds() []schemas.FragmentKind {
	if c.Full {
		return nil
	}
	kinds := slices.AppendSeq(slices.Collect(maps.Keys(speakers)), maps.Keys(actionMarks))
	return slices.DeleteFunc(kinds, func(kind schemas.FragmentKind) bool { return kind == schemas.FragmentOutput })
}

// Shows reports whether a fragment of those kinds belongs in the conversation.
func (c *Conversation) Shows(fragment schemas.Fragment) bool {
	if fragment.Kind == schemas.FragmentStop && strings.HasPrefix(fragment.Text, turnEnded+string(schemas.CauseNone)) {
		return false
	}
	return c.Full || !inSubagent(fragment.Ref)
}

// inSubagent tells a subagent's ref, such as c1a2b.e3 or p.c1a2b.e3, from the thread's own.
func inSubagent(ref string) bool { return strings.HasPrefix(strings.TrimLeft(ref, "p."), "c") }

var todoItem = lazy.Regexp(`^(\S+ )?\[\w*\]`)

// isTodoUpdate tells a change to a list of steps, such as "2 [done]", from a plan in prose.
func isTodoUpdate(fragment schemas.Fragment) bool {
	return fragment.Kind == schemas.FragmentPlan && todoItem().MatchString(fragment.Text)
}

// Next returns the lines for a fragment.
func (c *Conversation) Next(fragment schemas.Fragment) string {
	page := c.NewPage()
	speaker, isSpeech := speakers[fragment.Kind]
	isSpeech = isSpeech && !isTodoUpdate(fragment)
	if isSpeech {
		c.speech(page, speaker, fragment)
	} else {
		c.action(page, fragment)
	}
	needsGap := c.started && (isSpeech || !c.afterAction)
	c.started = true
	c.afterAction = !isSpeech
	return plain.If(needsGap, "\n") + page.String()
}

func (c *Conversation) speech(page *screen.Page, speaker screen.Text, fragment schemas.Fragment) {
	text := fragment.Text
	client, id, isHandover := handover.ParseOpening(text)
	switch {
	case inSubagent(fragment.Ref) && fragment.Kind == schemas.FragmentPrompt:
		speaker = screen.Text{Words: "Subagent's task", Style: screen.Strong}
	case inSubagent(fragment.Ref):
		speaker.Words = "Subagent"
	case isHandover && fragment.Kind == schemas.FragmentPrompt:
		speaker.Words = "Handover"
		if !c.Full {
			text = handover.Opening(client, id) // the rest repeats what came before
		}
	}
	page.Say(speaker.Style, speaker.Words)
	page.Indent("│ ", screen.Text{Words: text, Whole: !c.HasWidth})
}

// turnEnded begins the text of most fragments of kind stop. The cause follows.
const turnEnded = "turn ended, interruption "

func (c *Conversation) action(page *screen.Page, fragment schemas.Fragment) {
	text := fragment.Text
	if rest, ok := strings.CutPrefix(text, turnEnded); ok && fragment.Kind == schemas.FragmentStop {
		cause, detail, _ := strings.Cut(rest, ": ")
		text = plain.Remark("It "+plain.Cause(schemas.Cause(cause)), detail)
	}
	first, rest, _ := strings.Cut(text, "\n")
	line := screen.Text{Words: plain.If(inSubagent(fragment.Ref), "subagent: ") + actionMarks[fragment.Kind] + first, Style: screen.Faint}
	switch {
	case c.Full:
		page.Indent("  ", screen.Text{Words: line.Words, Style: line.Style, Whole: !c.HasWidth})
		page.Indent("  │ ", screen.Text{Words: rest, Whole: !c.HasWidth})
		return
	case fragment.Kind != schemas.FragmentEdit:
		line.Words += " " + rest
	}
	line.MaxLines = 2
	page.Indent("  ", line)
}
