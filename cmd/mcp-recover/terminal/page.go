package terminal

import (
	"strings"

	"mcp-recover/internal/text"
	"mcp-recover/render"
)

// labelWidth is the column at which the values of rows begin.
const labelWidth = 11

// Text is words with their style.
type Text struct {
	Words string
	Style Style
	// MaxLines, if set, is how many lines it may take. The last then ends in an ellipsis.
	MaxLines int
	// Whole is true for a command, which is never broken, so that it can be copied.
	Whole bool
}

// A Page collects lines that fit a screen.
type Page struct {
	Screen
	lines []string
}

// newPage starts an empty page.
func (s Screen) newPage() *Page { return &Page{Screen: s} }

// String returns the page, with a line end after each line.
func (p *Page) String() string {
	if len(p.lines) == 0 {
		return ""
	}
	return strings.TrimRight(strings.Join(p.lines, "\n"), "\n") + "\n"
}

// Gap ends a block with one blank line.
func (p *Page) Gap() {
	if len(p.lines) > 0 && p.lines[len(p.lines)-1] != "" {
		p.lines = append(p.lines, "")
	}
}

// Say adds a paragraph, or nothing if there are no words.
func (p *Page) Say(style Style, words string) { p.hang("", "", Text{Words: words, Style: style}) }

// Indent adds a paragraph, each line of which begins with a margin.
func (p *Page) Indent(margin string, text Text) { p.hang(margin, margin, text) }

// Row adds a label with its values beside it, one below the other. Without values it adds nothing.
func (p *Page) Row(label string, values ...Text) {
	margin := padding("", labelWidth)
	first := label + padding(label, labelWidth)
	for _, value := range values {
		if p.hang(first, margin, value) {
			first = margin
		}
	}
}

// hang adds text behind one margin for its first line and another for the rest, and reports whether there was any.
func (p *Page) hang(first, rest string, text Text) bool {
	if strings.TrimSpace(text.Words) == "" {
		return false
	}
	margin := first
	for _, line := range text.fit(p.Width - max(widthOf(first), widthOf(rest))) {
		if line == "" {
			margin = strings.TrimRight(margin, " ")
		}
		if strings.TrimSpace(margin) != "" {
			margin = p.paint(Faint, margin)
		}
		p.lines = append(p.lines, margin+p.paint(text.Style, line))
		margin = rest
	}
	return true
}

func (t Text) fit(width int) []string {
	switch {
	case t.Whole:
		return clean(t.Words)
	case t.MaxLines == 0:
		return wrap(t.Words, width)
	}
	lines := wrap(render.Line(t.Words), width)
	if len(lines) > t.MaxLines {
		last := t.MaxLines - 1
		lines = append(lines[:last], truncate(lines[last]+" "+lines[last+1]+text.Ellipsis, width))
	}
	return lines
}
