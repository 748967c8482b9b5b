package redact

import "strings"

// A table is read only so far: its rows, and the bytes of a row.
const (
	maxRows = 20
	maxRow  = 256
)

// findColumn withholds the cells under a name in the header of a table: Markdown, CSV, or set out with tabs or spaces.
func (s *scanner) findColumn(owner name) {
	if owner.strength < medium || owner.settingOnly || s.tableRows.holds(owner.start) {
		return
	}
	start := skipBack(s.text, owner.start, maxRow, isInLine)
	header := s.text[start:skip(upTo(s.text, start+maxRow), owner.start, isInLine)]
	separator, ok := headerSeparator(header)
	at := start + len(header)
	if !ok || isInLine(byteAt(s.text, start-1)) || at < owner.end {
		s.tableRows = span{start, at}
		return
	}
	s.tableRows = span{at, at}
	column := len(cellsOf(s.text, span{start, owner.start + 1}, separator)) - 1
	columns := len(cellsOf(s.text, span{start, at}, separator))
	for range maxRows {
		lineBreak := lineBreakAt(s.text, at)
		row := span{at + lineBreak, skip(upTo(s.text, at+lineBreak+maxRow), at+lineBreak, isInLine)}
		isRule := row.end > row.start && strings.Trim(row.of(s.text), "-+= ") == ""
		if cells := cellsOf(s.text, row, separator); lineBreak > 0 && len(cells) == columns {
			s.findInCell(owner, cells[column], separator)
		} else if !isRule {
			return
		}
		at = row.end
		s.tableRows.end = at
	}
}

const padding = "  "

// headerSeparator accepts a line of nothing but titles. Between spaces they must be in capitals.
func headerSeparator(line string) (separator string, ok bool) {
	isTitleByte := func(char byte) bool { return isLetter(char) || isOneOf(char, "|,\t _-.*\"") || char > '~' }
	if !all(line, isTitleByte) || strings.Contains(line, ", ") || strings.HasSuffix(line, ",") {
		return "", false
	}
	line = strings.TrimLeft(line, "\t")
	if at := strings.IndexAny(line, "|,\t"); at >= 0 {
		return line[at : at+1], true
	}
	return padding, !has(line, isLower) && strings.Contains(strings.TrimSpace(line), padding)
}

func cellsOf(text string, row span, separator string) (cells []span) {
	for cell := range strings.SplitSeq(row.of(text), separator) {
		if cell != "" || separator != padding {
			cells = append(cells, span{row.start, row.start + len(cell)})
		}
		row.start += len(cell) + len(separator)
	}
	return cells
}

func (s *scanner) findInCell(owner name, cell span, separator string) {
	candidate := readValue(s.text[:cell.end], skip(s.text[:cell.end], cell.start, isBlank))
	tie := adjacent
	if owner.strength == password {
		tie = stated
	} else if separator == "\t" {
		tie = near
	}
	if all(s.text[candidate.next:cell.end], isBlank) && isSecret(s.text, owner, tie, candidate) {
		s.withhold(candidate.span)
	}
}
