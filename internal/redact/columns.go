package redact

import "strings"

// A table is read only so far: its rows, and the bytes of a row.
const (
	maxRows = 20
	maxRow  = 256
)

// findColumn withholds the cells under a name in the header of a Markdown, CSV or tab-separated table.
func (s *scanner) findColumn(owner name) {
	inRow := s.tableRows.start <= owner.start && owner.start < s.tableRows.end
	if owner.strength < medium || owner.settingOnly || inRow {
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
	column := strings.Count(s.text[start:owner.start], separator)
	for range maxRows {
		lineBreak := lineBreakAt(s.text, at)
		at += lineBreak
		row := s.text[at:skip(upTo(s.text, at+maxRow), at, isInLine)]
		if lineBreak == 0 || strings.Count(row, separator) != strings.Count(header, separator) {
			return
		}
		s.findInCell(owner, at, row, separator, column)
		at += len(row)
		s.tableRows.end = at
	}
}

// headerSeparator accepts a line of nothing but titles.
func headerSeparator(line string) (separator string, ok bool) {
	isTitleByte := func(char byte) bool { return isLetter(char) || isOneOf(char, "|,\t _-.*\"") || char > '~' }
	at := strings.IndexAny(strings.TrimLeft(line, "\t"), "|,\t")
	if at < 0 || !all(line, isTitleByte) || strings.Contains(line, ", ") || strings.HasSuffix(line, ",") {
		return "", false
	}
	return strings.TrimLeft(line, "\t")[at:][:1], true
}

func (s *scanner) findInCell(owner name, at int, row, separator string, column int) {
	for cell := range strings.SplitSeq(row, separator) {
		if column == 0 {
			cellEnd := at + len(cell)
			candidate := readValue(s.text[:cellEnd], skip(s.text[:cellEnd], at, isBlank))
			tie := near
			if owner.strength == password {
				tie = stated
			} else if separator != "\t" {
				tie = adjacent
			}
			if all(s.text[candidate.next:cellEnd], isBlank) && isSecret(s.text, owner, tie, candidate) {
				s.withhold(candidate.span)
			}
			return
		}
		at += len(cell) + len(separator)
		column--
	}
}
