package render

import (
	"fmt"
	"strings"
	"unicode"

	"mcp-recover/schemas"
)

// page builds Markdown. Recovered text goes in only through inline or quote,
// so it can neither forge a heading nor send a terminal escape.
type page struct{ out strings.Builder }

func (p *page) String() string { return strings.TrimSpace(p.out.String()) + "\n" }

func (p *page) heading(level int, title string) {
	p.gap()
	fmt.Fprintf(&p.out, "%s %s\n\n", strings.Repeat("#", level), inline(title))
}

// gap ends the current block with one blank line.
func (p *page) gap() {
	if p.out.Len() > 0 && !strings.HasSuffix(p.out.String(), "\n\n") {
		p.out.WriteByte('\n')
	}
}

// line writes text on one line, or nothing if it is empty.
func (p *page) line(text string) {
	if text != "" {
		p.out.WriteString(inline(text) + "\n")
	}
}

// row writes a labelled bullet, or nothing if the value is empty.
func (p *page) row(label, value string) {
	if value != "" {
		fmt.Fprintf(&p.out, "- **%s:** %s\n", label, inline(value))
	}
}

// list writes a labelled bullet with one nested bullet per item.
func (p *page) list(label string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(&p.out, "- **%s:**\n", label)
	}
	for _, item := range items {
		fmt.Fprintf(&p.out, "  - %s\n", literal(item))
	}
}

// quote writes text of several lines as a block quote.
func (p *page) quote(text string) {
	if text == "" {
		return
	}
	p.gap()
	p.quoteLines(text)
	p.gap()
}

func (p *page) quoteLines(text string) {
	for line := range strings.Lines(text) {
		p.out.WriteString(strings.TrimRight("> "+Printable(strings.TrimSuffix(line, "\n")), " ") + "\n")
	}
}

func (p *page) question(question *schemas.Question) {
	if question == nil {
		return
	}
	p.heading(2, "Question")
	p.line(question.Text)
	p.gap()
	for i, option := range question.Options {
		fmt.Fprintf(&p.out, "%d. %s\n", i+1, literal(option.Label))
	}
}

func (p *page) notes(notes schemas.Notes) {
	p.gap()
	p.list("Warnings", notes.Warnings)
	p.list("Skipped", notes.Skipped)
	p.row("Shortened to fit", strings.Join(notes.Truncated, ", "))
}

func inline(text string) string { return Printable(strings.Join(strings.Fields(text), " ")) }

// literal is inline for text that opens a block, where a leading mark would be markup.
func literal(text string) string {
	text = inline(text)
	if strings.HasPrefix(text, "#") || strings.HasPrefix(text, "```") || strings.HasPrefix(text, "<") {
		return `\` + text
	}
	return text
}

// Printable removes control characters, tabs aside, and the marks that reorder text.
func Printable(text string) string {
	return strings.Map(func(char rune) rune {
		if char != '\t' && (unicode.IsControl(char) || unicode.Is(unicode.Bidi_Control, char)) {
			return -1
		}
		return char
	}, text)
}
