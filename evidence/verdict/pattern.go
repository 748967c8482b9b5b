package verdict

import "strings"

// A pattern describes a whole line. In it, * stands for any text, # for a
// number and a space for one or more spaces. Every call starts a new process,
// where compiling some hundred regular expressions would cost more than judging.
type pattern string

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

// longestText is the longest part that a matching line must hold as it stands.
func (p pattern) longestText() string {
	longest := ""
	for text := range strings.FieldsFuncSeq(string(p), func(char rune) bool { return char == '*' || char == '#' || char == ' ' }) {
		if len(text) > len(longest) {
			longest = text
		}
	}
	return longest
}

func isDigit(char byte) bool { return '0' <= char && char <= '9' }

func isLetter(char byte) bool { return 'a' <= char|0x20 && char|0x20 <= 'z' }
