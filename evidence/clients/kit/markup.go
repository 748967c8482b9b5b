package kit

import "strings"

// Block is an element such as <agent-message from="ada">Done.</agent-message>,
// in which clients wrap what they add to a conversation. It is not XML: the
// content need not be escaped or balanced.
type Block struct {
	Tag   string
	Inner string // without the space around it
	Whole string // as written, tags included

	attributes string
}

// CutBlock takes a block off the start of text. It finds none unless the block is closed.
func CutBlock(text string) (block Block, rest string, found bool) {
	tag := openingTag(text)
	if tag == "" {
		return Block{}, text, false
	}
	attributes, content, _ := strings.Cut(text[len("<")+len(tag):], ">")
	inner, rest, closed := strings.Cut(content, "</"+tag+">")
	if !closed {
		return Block{}, text, false
	}
	block = Block{Tag: tag, Inner: strings.TrimSpace(inner), Whole: text[:len(text)-len(rest)], attributes: attributes}
	return block, strings.TrimSpace(rest), true
}

// openingTag returns the name of the tag that text begins with, or "".
func openingTag(text string) string {
	name, isTag := strings.CutPrefix(text, "<")
	if !isTag {
		return ""
	}
	end := strings.IndexFunc(name, func(char rune) bool { return !isNameChar(char) })
	if end < 0 || !strings.ContainsRune("> \t\r\n", rune(name[end])) {
		return ""
	}
	return name[:end]
}

func isNameChar(char rune) bool {
	isLetter := 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z'
	isDigit := '0' <= char && char <= '9'
	return isLetter || isDigit || char == '-' || char == '_'
}

// Attribute returns the value of name="value" in the opening tag, or "".
func (b Block) Attribute(name string) string { return Between(b.attributes, " "+name+`="`, `"`) }

// entities are undone one after the other, and so &amp; last.
var entities = [][2]string{{"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", `"`}, {"&apos;", "'"}, {"&#39;", "'"}, {"&amp;", "&"}}

// Unescaped undoes the escaping that some releases apply to a block's content.
// Text with a bare < was not escaped, and stays as it is.
func Unescaped(text string) string {
	if strings.Contains(text, "<") || !strings.Contains(text, "&") {
		return text
	}
	for _, entity := range entities {
		text = strings.ReplaceAll(text, entity[0], entity[1])
	}
	return text
}

// WithoutLines leaves out the lines that begin with one of a client's stock openings.
func WithoutLines(text string, openings []string) string {
	var kept strings.Builder
	kept.Grow(len(text))
	for line := range strings.Lines(text) {
		if !HasAnyPrefix(line, openings) {
			kept.WriteString(line)
		}
	}
	return strings.TrimSpace(kept.String())
}

// WithoutFirstLines takes off the lines that stand first and begin with these openings, in their order.
func WithoutFirstLines(text string, openings ...string) string {
	for _, opening := range openings {
		if strings.HasPrefix(text, opening) {
			_, text, _ = strings.Cut(text, "\n")
		}
	}
	return text
}
