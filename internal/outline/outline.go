// Package outline flattens Markdown into its blocks, so that readers never
// mistake a fence or a comment for content.
package outline

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Kind is the sort of a block. HTML blocks and comments are left out.
type Kind int

// The kinds of block.
const (
	Heading Kind = iota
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
	Kind    Kind
	Level   int // of a heading; otherwise the depth of list nesting, 0 outside lists
	Line    int // from 1
	Text    string
	Box     Box
	Ordered bool     // an item of a numbered list
	Cells   []string // of a row: at least one, and not always as many as in Header
	Header  []string // of a row's table, if it has one
}

// Parse returns the blocks of source in document order.
func Parse(source string) []Block {
	w := walker{lines: strings.Split(repair(source), "\n")}
	w.source = []byte(strings.Join(w.lines, "\n"))
	offset := -1
	for _, line := range w.lines {
		offset += len(line) + 1
		w.breaks = append(w.breaks, offset)
	}
	// Inline markup is kept as written, so no inline parser runs.
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 0)))
	w.walk(blocks.Parse(text.NewReader(w.source)), 0)
	// goldmark can put a table before the text that it was cut from.
	slices.SortStableFunc(w.blocks, func(a, b Block) int { return a.Line - b.Line })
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
	lines  []string
	breaks []int    // the offset at which each line ends
	header []string // of the last table in this section
	blocks []Block
}

func (w *walker) walk(parent ast.Node, depth int) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Heading:
			w.addHeading(node, depth)
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			w.add(node, Block{Kind: Code, Level: depth})
		case *ast.Paragraph, *ast.TextBlock:
			w.addText(node, depth)
		case *tables.Table:
			w.addTable(node, depth)
		case *ast.ListItem:
			w.walk(node, depth+1)
		case *ast.List, *ast.Blockquote:
			w.walk(node, depth)
		}
	}
}

// addHeading takes "Status: done" above "---" for text above a rule, as its writer meant.
func (w *walker) addHeading(node *ast.Heading, depth int) {
	if count := node.Lines().Len(); count > 0 {
		first := w.line(node)
		ruled := first+count <= len(w.lines) && strings.TrimSpace(w.lines[first+count-1]) == "---"
		if ruled && !strings.HasPrefix(strings.TrimLeft(w.lines[first-1], " >"), "#") && strings.ContainsAny(w.text(node), ":：|\n") {
			w.addText(node, depth)
			return
		}
	}
	w.header = nil
	w.add(node, Block{Kind: Heading, Level: node.Level})
}

func (w *walker) addText(node ast.Node, depth int) {
	if list, ok := node.Parent().Parent().(*ast.List); ok && node.PreviousSibling() == nil {
		w.add(node, Block{Kind: Item, Level: depth, Ordered: list.IsOrdered()})
		return
	}
	// Rows that a blank line has split from their table are still its rows.
	if rows := w.text(node); strings.HasPrefix(rows, "|") {
		for i, row := range strings.Split(rows, "\n") {
			w.addRow(row, w.line(node)+i, depth)
		}
		return
	}
	w.add(node, Block{Kind: Paragraph, Level: depth})
}

func (w *walker) add(node ast.Node, block Block) {
	if node.Lines().Len() == 0 {
		return
	}
	block.Line = w.line(node)
	block.Text = w.text(node)
	if block.Kind != Code {
		block.Text = strings.TrimSpace(WithoutComments(block.Text))
	}
	if block.Kind == Item {
		block.Box, block.Text = CutBox(block.Text)
	}
	w.blocks = append(w.blocks, block)
}

// addTable splits each row's own line, because goldmark drops the cells that exceed the header.
func (w *walker) addTable(table ast.Node, depth int) {
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		cell := row.FirstChild()
		if cell == nil || cell.Lines().Len() == 0 {
			continue
		}
		line := w.line(cell)
		written := strings.TrimLeft(w.lines[line-1], " \t>")
		if row == table.FirstChild() {
			w.header = SplitRow(written)
		} else {
			w.addRow(written, line, depth)
		}
	}
}

func (w *walker) addRow(written string, line, depth int) {
	cells := SplitRow(WithoutComments(written))
	w.blocks = append(w.blocks, Block{Kind: Row, Level: depth, Line: line, Text: strings.Join(cells, " | "), Cells: cells, Header: w.header})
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

func (w *walker) line(node ast.Node) int {
	before, _ := slices.BinarySearch(w.breaks, node.Lines().At(0).Start)
	return min(before+1, len(w.lines))
}

func (w *walker) text(node ast.Node) string {
	return string(bytes.TrimSpace(node.Lines().Value(w.source)))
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
