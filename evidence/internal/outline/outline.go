// Package outline flattens Markdown into its blocks, so that readers never
// mistake a fence or a comment for content.
package outline

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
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
	NoBox Box = iota
	Unchecked
	Checked
)

// Block is one piece of a document. Text keeps its inline markup and line breaks.
type Block struct {
	Kind    Kind
	Level   int // of a heading; otherwise the depth of list nesting, 0 outside lists
	Line    int // from 1
	Text    string
	Box     Box
	Ordered bool     // an item of a numbered list
	Cells   []string // of a row
	Header  []string // of a row's table
}

// Parse returns the blocks of source in document order.
func Parse(source string) []Block {
	w := walker{source: []byte(source), breaks: []int{}}
	for offset, char := range w.source {
		if char == '\n' {
			w.breaks = append(w.breaks, offset)
		}
	}
	parser := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
	w.walk(parser.Parse(text.NewReader(w.source)), 0)
	return w.blocks
}

type walker struct {
	source []byte
	breaks []int
	blocks []Block
}

func (w *walker) walk(parent ast.Node, depth int) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Heading:
			w.add(node, Block{Kind: Heading, Level: node.Level})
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

func (w *walker) addText(node ast.Node, depth int) {
	block := Block{Kind: Paragraph, Level: depth}
	if list, ok := node.Parent().Parent().(*ast.List); ok && node.PreviousSibling() == nil {
		block.Kind, block.Ordered = Item, list.IsOrdered()
	}
	w.add(node, block)
}

func (w *walker) add(node ast.Node, block Block) {
	if node.Lines().Len() == 0 {
		return
	}
	block.Line, block.Text = w.line(node), w.text(node)
	if block.Kind == Item {
		block.Box, block.Text = cutBox(block.Text)
	}
	w.blocks = append(w.blocks, block)
}

func (w *walker) addTable(table ast.Node, depth int) {
	var header []string
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		block := Block{Kind: Row, Level: depth, Header: header}
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			if block.Line == 0 && cell.Lines().Len() > 0 {
				block.Line = w.line(cell)
			}
			block.Cells = append(block.Cells, strings.ReplaceAll(w.text(cell), `\|`, "|"))
		}
		if header == nil {
			header = block.Cells
			continue
		}
		block.Text = strings.Join(block.Cells, " | ")
		w.blocks = append(w.blocks, block)
	}
}

func (w *walker) line(node ast.Node) int {
	before, _ := slices.BinarySearch(w.breaks, node.Lines().At(0).Start)
	return before + 1
}

func (w *walker) text(node ast.Node) string {
	return string(bytes.TrimSpace(node.Lines().Value(w.source)))
}

func cutBox(item string) (Box, string) {
	if len(item) < 3 || item[0] != '[' || item[2] != ']' || strings.HasPrefix(item[3:], "(") {
		return NoBox, item
	}
	switch item[1] {
	case ' ':
		return Unchecked, strings.TrimSpace(item[3:])
	case 'x', 'X':
		return Checked, strings.TrimSpace(item[3:])
	}
	return NoBox, item
}
