package terminal

import (
	"slices"
	"strings"

	"mcp-recover/render"
)

const (
	columnGap = 2
	// minLastColumn is the least room in which the last column of a table still says something.
	minLastColumn = 26
)

// table adds rows under a header. The last column gets the room that the
// others leave, or a line of its own if that is too little. Each row may have a detail below it.
func (p *Page) table(header []string, rows [][]Text, details ...string) {
	rows = slices.Concat([][]Text{styled(Faint, header...)}, rows)
	widths := columnWidths(rows)
	last := len(header) - 1
	room := p.Width
	for _, width := range widths[:last] {
		room -= width + columnGap
	}
	for i, row := range rows {
		switch {
		case room >= min(minLastColumn, widths[last]):
			p.lines = append(p.lines, p.cells(row, widths))
		case i == 0:
			p.lines = append(p.lines, p.cells(row[:last], widths))
		default:
			p.lines = append(p.lines, p.cells(row[:last], widths), p.cells([]Text{{}, row[last]}, []int{0, widths[last]}))
		}
		if i > 0 && i <= len(details) && details[i-1] != "" {
			p.lines = append(p.lines, p.cells([]Text{{}, {Words: details[i-1], Style: Faint}}, []int{0, p.Width}))
		}
	}
}

func columnWidths(rows [][]Text) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], widthOf(render.Line(cell.Words)))
		}
	}
	return widths
}

// cells puts a row on one line, and leaves out what is past the screen's edge.
func (s Screen) cells(row []Text, widths []int) string {
	var line strings.Builder
	room := s.Width
	for i, cell := range row {
		words := truncate(render.Line(cell.Words), min(widths[i], room))
		line.WriteString(s.paint(cell.Style, words) + padding(words, widths[i]+columnGap))
		room -= widths[i] + columnGap
	}
	return strings.TrimRight(line.String(), " ")
}
