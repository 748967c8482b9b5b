package terminal

import (
	"maps"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/text"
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
	if fragment.Kind == schemas.FragmentStop && strings.HasPrefix(fragment.Text, turnEnded+string(schemas.CauseNone)) {
		return false
	}
	return c.Full || !inSubagent(fragment.Ref)
}

// inSubagent tells a subagent's ref, such as c1a2b.e3 or p.c1a2b.e3, from the thread's own.
func inSubagent(ref string) bool { return strings.HasPrefix(strings.TrimLeft(ref, "p."), "c") }

var todoItem = text.Regexp(`^(\S+ )?\[\w*\]`)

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
	return render.If(needsGap, "\n") + page.String()
}

func (c *Conversation) speech(page *Page, speaker Text, fragment schemas.Fragment) {
	text := fragment.Text
	client, id, isHandover := history.ParseHandoverOpening(text)
	switch {
	case inSubagent(fragment.Ref) && fragment.Kind == schemas.FragmentPrompt:
		speaker = Text{Words: "Subagent's task", Style: Strong}
	case inSubagent(fragment.Ref):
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

// turnEnded begins the text of most fragments of kind stop. The cause follows.
const turnEnded = "turn ended, interruption "

func (c *Conversation) action(page *Page, fragment schemas.Fragment) {
	text := fragment.Text
	if rest, ok := strings.CutPrefix(text, turnEnded); ok && fragment.Kind == schemas.FragmentStop {
		cause, detail, _ := strings.Cut(rest, ": ")
		text = render.Remark("It "+render.Cause(schemas.Cause(cause)), detail)
	}
	first, rest, _ := strings.Cut(text, "\n")
	line := Text{Words: render.If(inSubagent(fragment.Ref), "subagent: ") + actionMarks[fragment.Kind] + first, Style: Faint}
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
