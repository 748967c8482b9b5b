package terminal

import (
	"maps"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

var speakers = map[schemas.FragmentKind]Text{
	schemas.FragmentPrompt:  {Words: "User", Style: Heading},
	schemas.FragmentMessage: {Words: "Agent", Style: Strong},
	schemas.FragmentPlan:    {Words: "Plan", Style: Strong},
	schemas.FragmentSummary: {Words: "Summary", Style: Strong},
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
	Screen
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
	return fragment.Stopped != schemas.CauseNone && (c.Full || !fragment.InSubagent)
}

// Next returns the lines for a fragment.
func (c *Conversation) Next(fragment schemas.Fragment) string {
	page := c.newPage()
	speaker, isSpeech := speakers[fragment.Kind]
	isSpeech = isSpeech && !fragment.IsTodo
	if isSpeech {
		c.speech(page, speaker, fragment)
	} else {
		c.action(page, fragment)
	}
	needsGap := c.started && (isSpeech || !c.afterAction)
	c.started = true
	c.afterAction = !isSpeech
	return render.If(needsGap, "\n") + page.String()
}

func (c *Conversation) speech(page *Page, speaker Text, fragment schemas.Fragment) {
	text := fragment.Text
	client, id, isHandover := history.ParseHandoverOpening(text)
	switch {
	case fragment.InSubagent && fragment.Kind == schemas.FragmentPrompt:
		speaker = Text{Words: "Subagent's task", Style: Strong}
	case fragment.InSubagent:
		speaker.Words = "Subagent"
	case isHandover && fragment.Kind == schemas.FragmentPrompt:
		speaker.Words = "Handover"
		if !c.Full {
			text = history.HandoverOpening(client, id) // the rest repeats what came before
		}
	}
	page.Say(speaker.Style, speaker.Words)
	page.Indent("│ ", Text{Words: text, Whole: !c.HasWidth})
}

func (c *Conversation) action(page *Page, fragment schemas.Fragment) {
	text := fragment.Text
	if fragment.Stopped != "" {
		text = render.Remark("It "+render.Cause(fragment.Stopped), render.If(text != schemas.TurnEnded, text))
	}
	first, rest, _ := strings.Cut(text, "\n")
	line := Text{Words: render.If(fragment.InSubagent, "subagent: ") + actionMarks[fragment.Kind] + first, Style: Faint}
	switch {
	case c.Full:
		page.Indent("  ", Text{Words: line.Words, Style: line.Style, Whole: !c.HasWidth})
		page.Indent("  │ ", Text{Words: rest, Whole: !c.HasWidth})
		return
	case fragment.Kind != schemas.FragmentEdit:
		line.Words += " " + rest
	}
	line.MaxLines = 2
	page.Indent("  ", line)
}
