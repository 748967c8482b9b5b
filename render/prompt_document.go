package render

import (
	"strings"
)

// A document is paragraphs. Recovered text goes in only through quote, extend and list.
type document struct{ paragraphs []string }

func (d *document) String() string { return strings.Join(d.paragraphs, "\n\n") }

func (d *document) say(paragraph string) { d.paragraphs = append(d.paragraphs, nonEmpty(paragraph)...) }

func (d *document) heading(title string) { d.say("## " + title) }

// quote adds text under a label, or nothing if there is no text.
func (d *document) quote(label, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	d.say(Join("\n", label, quoted(text)))
}

// extend adds text to the quote before it.
func (d *document) extend(text string) { d.paragraphs[len(d.paragraphs)-1] += "\n" + quoted(text) }

func quoted(text string) string {
	lines := Each(Lines(text), func(line string) string {
		return strings.TrimRight("> "+inert(line), " ")
	})
	return strings.Join(lines, "\n")
}

// list quotes each item that is not empty on a line of its own.
func (d *document) list(label string, items ...string) {
	d.quote(label, Join("\n", Each(items, Line)...))
}
