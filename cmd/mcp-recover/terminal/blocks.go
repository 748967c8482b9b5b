package terminal

import (
	"strings"

	"mcp-recover/render"
)

// Blocks adds a report of package render in the screen's styles.
func (p *Page) Blocks(blocks []render.Block) {
	for _, block := range blocks {
		words := Text{Words: block.Text}
		switch block.Kind {
		case render.Paragraph:
			p.Say(Plain, block.Text)
		case render.Blank:
			p.Gap()
		case render.Title, render.Heading:
			p.Say(Heading, block.Text)
		case render.Labelled:
			p.labelled(block.Label+":", " "+block.Text)
		case render.Bullet:
			p.hang("• ", "  ", words)
		case render.SubBullet:
			p.hang("  • ", "    ", words)
		case render.Numbered:
			p.hang(block.Label+" ", padding("", len(block.Label)+1), words)
		case render.Speaker:
			p.Say(Strong, block.Label)
		case render.Quote:
			p.quoteLine(words)
		case render.Code:
			p.Indent("", Text{Words: block.Text, Style: Accent, Whole: true})
		}
	}
}

func (p *Page) quoteLine(line Text) {
	if line.Words == "" {
		p.lines = append(p.lines, p.paint(Faint, "│"))
		return
	}
	p.Indent("│ ", line)
}

// labelled adds a paragraph that begins with a label in bold.
func (p *Page) labelled(label, value string) {
	const indent = "  "
	for i, line := range wrap(label+value, p.Width-len(indent)) {
		rest, hasLabel := strings.CutPrefix(line, label)
		switch {
		case i > 0:
			line = indent + line
		case hasLabel:
			line = p.paint(Strong, label) + rest
		}
		p.lines = append(p.lines, line)
	}
}
