package verdict

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"
)

// A pattern describes a whole line. In it, * stands for any text, # for a
// number and a space for one or more spaces. Every call starts a new process,
// where compiling some hundred regular expressions would cost more than judging.
type pattern string

type patterns []pattern

func (p pattern) matches(line string) bool {
	piece, rest, more := strings.Cut(string(p), "*")
	line, ok := cutPiece(line, piece)
	for ok && more {
		piece, rest, more = strings.Cut(rest, "*")
		if piece != "" {
			line, ok = findPiece(line, piece, !more)
		} else if !more {
			return true
		}
	}
	return ok && line == ""
}

// findPiece returns what follows the first match of piece, or the match that ends the line.
func findPiece(line, piece string, atEnd bool) (rest string, found bool) {
	for start := range len(line) {
		if rest, ok := cutPiece(line[start:], piece); ok && (!atEnd || rest == "") {
			return rest, true
		}
	}
	return "", false
}

// cutPiece matches a part of a pattern that has no star against the start of line.
func cutPiece(line, piece string) (rest string, ok bool) {
	for i := range len(piece) {
		length := 0
		switch piece[i] {
		case '#':
			for length < len(line) && isDigit(line[length]) {
				length++
			}
		case ' ':
			for length < len(line) && line[length] == ' ' {
				length++
			}
		default:
			if line != "" && line[0] == piece[i] {
				length = 1
			}
		}
		if length == 0 {
			return "", false
		}
		line = line[length:]
	}
	return line, true
}

// rule is one pattern of the marks.
type rule struct {
	mark
	pattern pattern
	text    string // the longest part that a matching line must hold as it stands
}

// slots is the size of the table in which four bytes of text are looked up.
const slots = 1 << 10

func slotOf(text string) uint32 {
	const spread = 2654435761
	return binary.LittleEndian.Uint32([]byte(text[:4])) * spread / (1 << 32 / slots)
}

// ruleIndex finds the few rules that a line may match, by their places in the list.
type ruleIndex struct {
	rules     []rule
	byOpening [256][]int
	byText    [slots][]int // those that open with a star
}

var indexOfMarks = sync.OnceValue(func() *ruleIndex {
	x := &ruleIndex{}
	for _, row := range marks {
		for _, p := range row.patterns {
			texts := strings.FieldsFunc(string(p), func(char rune) bool { return char == '*' || char == '#' || char == ' ' })
			text := slices.MaxFunc(texts, func(a, b string) int { return len(a) - len(b) })
			list := &x.byOpening[p[0]]
			if p[0] == '*' {
				list = &x.byText[slotOf(text)]
			}
			*list = append(*list, len(x.rules))
			x.rules = append(x.rules, rule{row.mark, p, text})
		}
	}
	return x
})

// markOf returns the mark of the first rule that matches a line, which is not empty.
func markOf(line string) mark {
	x := indexOfMarks()
	first := len(x.rules)
	try := func(places []int) {
		for _, at := range places {
			if at < first && strings.Contains(line, x.rules[at].text) && x.rules[at].pattern.matches(line) {
				first = at
			}
		}
	}
	try(x.byOpening[line[0]])
	if isDigit(line[0]) {
		try(x.byOpening['#'])
	}
	var tried [slots]bool
	for at := range len(line) - 3 {
		if slot := slotOf(line[at:]); x.byText[slot] != nil && !tried[slot] {
			tried[slot] = true
			try(x.byText[slot])
		}
	}
	if first < len(x.rules) {
		return x.rules[first].mark
	}
	// It may open like "TypeError: …" or "java.io.IOException".
	word, _, _ := strings.Cut(line, " ")
	if word = strings.TrimSuffix(word, ":"); strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception") {
		return mark{meaning: symptom}
	}
	return mark{}
}

func isDigit(char byte) bool { return '0' <= char && char <= '9' }

func isLetter(char byte) bool { return 'a' <= char|0x20 && char|0x20 <= 'z' }
