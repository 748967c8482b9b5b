package text

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gmtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// BlockKind is the sort of a block. HTML blocks and comments are left out.
type BlockKind int

// The kinds of block.
const (
	Heading BlockKind = iota
	Paragraph
	Item // a list item's own text; nested items follow it
	Row
	Code
)

// Box is the state of a list item's checkbox.
type Box int

// The states of a checkbox.
const (
	NoBox     Box = iota
	Unchecked     // empty, or with a sign such as ! that stays in the text
	Begun         // with one of ~ / > -, which stays in the text
	Checked
)

// IsOpen reports whether there is a box, and it is not ticked.
func (b Box) IsOpen() bool { return b == Unchecked || b == Begun }

// Block is one piece of a document. Text keeps its inline markup and line breaks.
type Block struct {
	Kind    BlockKind
	Level   int // of a heading; otherwise the depth of list nesting, 0 outside lists
	Line    int // from 1
	Text    string
	Box     Box
	Ordered bool     // an item of a numbered list
	Cells   []string // of a row: at least one, and not always as many as in Header
	Header  []string // of a row's table, if it has one
}

// Outline flattens Markdown into its blocks, in document order, so that readers never mistake a fence or a comment for content.
func Outline(source string) []Block {
	var w walker
	for line := range strings.Lines(source) {
		w.starts = append(w.starts, len(w.source))
		w.source = append(w.source, repair(line)...)
	}
	// Inline markup is kept as written, so no inline parser runs.
	w.walk(parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(gmtext.NewReader(w.source)), 0)
	return w.blocks
}

// Section returns the blocks under the heading at index at, its subsections included.
func Section(blocks []Block, at int) []Block {
	return until(blocks[at+1:], func(b Block) bool { return b.Kind == Heading && b.Level <= blocks[at].Level })
}

// Nested returns the blocks inside the list item at index at.
func Nested(blocks []Block, at int) []Block {
	depth := blocks[at].Level
	return until(blocks[at+1:], func(b Block) bool { return b.Kind == Heading || b.Level < depth || b.Level == depth && b.Kind == Item })
}

func until(blocks []Block, ends func(Block) bool) []Block {
	if end := slices.IndexFunc(blocks, ends); end >= 0 {
		return blocks[:end]
	}
	return blocks
}

// Labelled returns the rest of a "Label:" line, or the first block under a heading
// that is not ticked off, for the first label or heading whose Key is accepted.
func Labelled(blocks []Block, accept func(key string) bool) string {
	const longestLabel = 60
	under := false
	for _, block := range blocks {
		if under && block.Kind != Heading && block.Box != Checked {
			return block.Text
		}
		if block.Kind == Code || block.Kind == Row {
			continue
		}
		under = under && block.Kind != Heading
		for line := range strings.Lines(block.Text) {
			label, value, _ := strings.Cut(strings.Replace(line, "：", ":", 1), ":")
			if len(label) > longestLabel || !accept(Key(label)) {
				continue
			}
			if value = strings.TrimLeft(value, "*_ \n"); value != "" {
				return value
			}
			under = under || block.Kind == Heading
		}
	}
	return ""
}

type walker struct {
	source []byte
	starts []int    // the offset of each line
	header []string // of the last table in this section
	blocks []Block
}

func (w *walker) walk(parent ast.Node, depth int) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch {
		case node.Kind() == ast.KindListItem:
			w.walk(node, depth+1)
		case node.Lines().Len() == 0:
			w.walk(node, depth)
		case node.Kind() != ast.KindHTMLBlock:
			w.add(node, depth)
		}
	}
}

var (
	tableRule = Regexp(`^[|: \t]*-[-|: \t\r]*$`)
	ruleBelow = Regexp(`^[ \t]*---[ \t\r]*(?:\n|$)`)
)

func (w *walker) add(node ast.Node, depth int) {
	line, _ := slices.BinarySearch(w.starts, node.Lines().At(0).Start+1)
	block := Block{Kind: Paragraph, Level: depth, Line: line, Text: strings.TrimSpace(string(node.Lines().Value(w.source)))}
	if node.IsRaw() {
		block.Kind = Code
		w.blocks = append(w.blocks, block)
		return
	}
	lines := strings.Split(WithoutComments(block.Text), "\n")
	header := headerRow(lines)
	table := header
	if strings.HasPrefix(lines[0], "|") {
		table = 0 // rows that a blank line has split from their table are still its rows
	}
	block.Text = strings.TrimSpace(strings.Join(lines[:table], "\n"))
	if heading, ok := node.(*ast.Heading); ok && table == len(lines) && !w.standsAboveRule(block, len(lines)) {
		block.Kind = Heading
		block.Level = heading.Level
		w.header = nil
	} else if list, ok := node.Parent().Parent().(*ast.List); ok && node.PreviousSibling() == nil {
		block.Kind = Item
		block.Ordered = list.IsOrdered()
		block.Box, block.Text = CutBox(block.Text)
	}
	if table > 0 {
		w.blocks = append(w.blocks, block)
	}
	for at := table; at < len(lines); at++ {
		cells := SplitRow(lines[at])
		if at == header {
			w.header = cells
			at++
			continue
		}
		w.blocks = append(w.blocks, Block{Kind: Row, Level: depth, Line: line + at, Text: strings.Join(cells, " | "), Cells: cells, Header: w.header})
	}
}

// standsAboveRule takes "Status: done" above "---" for text above a rule, as its writer meant.
func (w *walker) standsAboveRule(heading Block, lines int) bool {
	below := heading.Line - 1 + lines
	isMarked := bytes.HasPrefix(bytes.TrimLeft(w.source[w.starts[heading.Line-1]:], " >"), []byte("#"))
	return !isMarked && below < len(w.starts) && strings.ContainsAny(heading.Text, ":：|\n") && ruleBelow().Match(w.source[w.starts[below]:])
}

// headerRow returns the line of a paragraph that heads a table, or the number of lines.
func headerRow(lines []string) int {
	for at, below := range lines[1:] {
		if strings.Contains(below, "|") && tableRule().MatchString(below) {
			return at
		}
	}
	return len(lines)
}

// SplitRow returns the cells of one line of a table.
func SplitRow(row string) []string {
	const escapedPipe = "\x00"
	row = strings.ReplaceAll(strings.TrimSpace(row), `\|`, escapedPipe)
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(row, "|"), "|"), "|")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.ReplaceAll(cell, escapedPipe, "|"))
	}
	return cells
}

// CutBox reads the checkbox that opens a list item's text, and returns the rest.
func CutBox(item string) (Box, string) {
	if len(item) < 3 || item[0] != '[' || item[2] != ']' || strings.HasPrefix(item[3:], "(") {
		return NoBox, item
	}
	switch mark := item[1]; {
	case mark == ' ':
		return Unchecked, strings.TrimSpace(item[3:])
	case mark == 'x', mark == 'X':
		return Checked, strings.TrimSpace(item[3:])
	case strings.IndexByte("~/>-", mark) >= 0:
		return Begun, item
	case util.IsPunct(mark):
		return Unchecked, item
	}
	return NoBox, item
}
