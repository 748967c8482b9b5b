package terminal

import "strings"

// Markdown adds a report of package render in the screen's styles. Only the marks
// that render puts at the start of a line are read, so "__init__" in a text stays as it is.
func (p *Page) Markdown(report string) {
	isFenced := false
	for line := range strings.SplitSeq(report, "\n") {
		switch {
		case line == "```":
			isFenced = !isFenced
		case line == "":
			p.Gap()
		case isFenced:
			p.Indent("", Text{Words: line, Style: Accent, Whole: true})
		default:
			p.markdownLine(line)
		}
	}
}

func (p *Page) markdownLine(line string) {
	mark, rest, _ := strings.Cut(line, " ")
	isNumber := len(mark) > 1 && strings.TrimLeft(mark, "0123456789") == "."
	switch {
	case mark == "#" || mark == "##":
		p.Say(Heading, rest)
	case line == ">":
		p.lines = append(p.lines, p.paint(Faint, "│"))
	case mark == ">":
		p.Indent("│ ", Text{Words: rest})
	case strings.HasPrefix(line, "- **") && strings.Contains(line, ":**"):
		label, value, _ := strings.Cut(strings.TrimPrefix(line, "- **"), ":**")
		p.labelled(label+":", value)
	case mark == "-":
		p.hang("• ", "  ", Text{Words: unescape(rest)})
	case strings.HasPrefix(line, "  - "):
		p.hang("  • ", "    ", Text{Words: unescape(strings.TrimPrefix(line, "  - "))})
	case isNumber:
		p.hang(mark+" ", padding("", len(mark)+1), Text{Words: unescape(rest)})
	case strings.HasPrefix(line, "**"):
		speaker, _, _ := strings.Cut(strings.TrimPrefix(line, "**"), "**")
		p.Say(Strong, speaker)
	default:
		p.Say(Plain, line)
	}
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

// unescape drops the backslash that keeps an item's first sign from being Markdown.
func unescape(item string) string {
	for _, escaped := range []string{`\#`, "\\```", `\<`} {
		if strings.HasPrefix(item, escaped) {
			return item[1:]
		}
	}
	return item
}
