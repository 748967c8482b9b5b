package render

import (
	"fmt"
	"strings"

	"mcp-recover/schemas"
)

// Block is one line of a report. Its text is on one line and holds no control
// character, so recovered text can neither forge a heading nor send a terminal escape.
type Block struct {
	Kind  BlockKind
	Label string
	Text  string
}

// BlockKind is the sort of a Block.
type BlockKind int

// The kinds of block.
const (
	Paragraph BlockKind = iota
	Blank
	Title
	Heading
	Labelled // Label names Text
	Bullet
	SubBullet
	Numbered // Label is the number
	Speaker  // Label names who says the quote below, and Text is its ref
	Quote
	Code
)

// Page is a report as blocks, to be written as Markdown or laid out on a terminal.
type Page struct {
	blocks []Block
	// Body is the blocks before the report's ending, in place of which a terminal has its own.
	Body []Block
}

func (p *Page) endBody() { p.Body = p.blocks }

// String returns the page as Markdown.
func (p *Page) String() string {
	var out strings.Builder
	isFenced := false
	for _, block := range append(p.blocks, Block{Kind: Blank}) {
		if isFenced != (block.Kind == Code) {
			isFenced = !isFenced
			out.WriteString("```\n")
		}
		out.WriteString(strings.TrimRight(block.markdown(), " ") + "\n")
	}
	return strings.TrimSpace(out.String()) + "\n"
}

func (b Block) markdown() string {
	switch b.Kind {
	case Title:
		return "# " + b.Text
	case Heading:
		return "## " + b.Text
	case Labelled:
		return "- **" + b.Label + ":** " + b.Text
	case Bullet:
		return "- " + literal(b.Text)
	case SubBullet:
		return "  - " + literal(b.Text)
	case Numbered:
		return b.Label + " " + literal(b.Text)
	case Speaker:
		return Remark("**"+b.Label+"**", b.Text)
	case Quote:
		return "> " + b.Text
	default:
		return b.Text
	}
}

// literal escapes text that opens a list item, where a leading mark would be markup.
func literal(text string) string {
	isMarkup := strings.HasPrefix(text, "#") || strings.HasPrefix(text, "```") || strings.HasPrefix(text, "<")
	return If(isMarkup, `\`) + text
}

func (p *Page) add(kind BlockKind, label, text string) {
	p.blocks = append(p.blocks, Block{kind, Line(label), Line(text)})
}

// addLines adds a block for each line of a text, with its indentation.
func (p *Page) addLines(kind BlockKind, text string) {
	for _, line := range Lines(text) {
		p.blocks = append(p.blocks, Block{Kind: kind, Text: line})
	}
}

func (p *Page) title(title string) { p.apart(Title, Line(title)) }

func (p *Page) heading(title string) { p.apart(Heading, Line(title)) }

// say adds a paragraph of this program's own, or nothing if it is empty.
func (p *Page) say(text string) { p.apart(Paragraph, text) }

func (p *Page) quote(text string) { p.apart(Quote, text) }

// apart adds lines between blank ones, unless there are none.
func (p *Page) apart(kind BlockKind, text string) {
	if text != "" {
		p.gap()
		p.addLines(kind, text)
		p.gap()
	}
}

// gap ends what came before with one blank line.
func (p *Page) gap() {
	if len(p.blocks) > 0 && p.blocks[len(p.blocks)-1].Kind != Blank {
		p.add(Blank, "", "")
	}
}

// line adds a paragraph, or nothing if it is empty.
func (p *Page) line(text string) {
	if text != "" {
		p.add(Paragraph, "", text)
	}
}

// row adds a labelled value, or nothing if it is empty.
func (p *Page) row(label, value string) {
	if value != "" {
		p.add(Labelled, label, value)
	}
}

// list adds a label with one nested bullet for each item, or nothing if there are none.
func (p *Page) list(label string, items ...string) {
	for i, item := range nonEmpty(items...) {
		if i == 0 {
			p.add(Labelled, label, "")
		}
		p.add(SubBullet, "", item)
	}
}

func (p *Page) numbered(items []string) {
	for i, item := range items {
		p.add(Numbered, fmt.Sprint(i+1, "."), item)
	}
}

// section adds a heading over bullets, or nothing if there are none.
func (p *Page) section(title string, items []string) {
	if len(items) > 0 {
		p.heading(title)
	}
	for _, item := range items {
		p.add(Bullet, "", item)
	}
}

func (p *Page) question(question *schemas.Question) {
	if question == nil {
		return
	}
	p.heading("Question")
	p.line(Join(" ", question.Text, question.Unless))
	p.gap()
	p.numbered(Each(question.Options, func(option schemas.Option) string { return option.Label }))
}

func (p *Page) notes(notes schemas.Notes) {
	p.gap()
	p.list("Warnings", notes.Warnings...)
	p.list("Skipped", notes.Skipped...)
	p.row("Shortened to fit", strings.Join(notes.Truncated, ", "))
}
