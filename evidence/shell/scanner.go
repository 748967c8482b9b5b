package shell

import "strings"

// scanner moves through a text.
type scanner struct {
	text   string
	at     int
	broken bool // the text is not valid, and what was read is of no use
}

func (s *scanner) atEnd() bool { return s.at >= len(s.text) }

func (s *scanner) sees(prefix string) bool { return strings.HasPrefix(s.text[s.at:], prefix) }

func (s *scanner) seesAny(chars string) bool {
	return !s.atEnd() && strings.IndexByte(chars, s.text[s.at]) >= 0
}

// take moves past prefix if it comes next.
func (s *scanner) take(prefix string) bool {
	found := s.sees(prefix)
	if found {
		s.at += len(prefix)
	}
	return found
}

// takeKeyword moves past the next word if it is in the list, in any letter case, and returns it.
func (s *scanner) takeKeyword(list string) string {
	start := s.at
	word := strings.ToLower(s.name())
	if hasWord(list, word) && (s.atEnd() || s.seesAny(" \t\r\n({")) {
		return word
	}
	s.at = start
	return ""
}

// name reads letters, digits and underscores.
func (s *scanner) name() string {
	start := s.at
	for !s.atEnd() && isNameByte(s.text[s.at]) {
		s.at++
	}
	return s.text[start:s.at]
}

// until moves to the next of chars, or to the end.
func (s *scanner) until(chars string) {
	if length := strings.IndexAny(s.text[s.at:], chars); length >= 0 {
		s.at += length
	} else {
		s.at = len(s.text)
	}
}

// past returns the text up to a closing mark, and moves past that.
func (s *scanner) past(closing string) string {
	text, _, _ := strings.Cut(s.text[s.at:], closing)
	s.at += len(text)
	s.require(s.take(closing))
	return text
}

// require gives up on the whole text unless ok is true.
func (s *scanner) require(ok bool) {
	if !ok {
		s.broken = true
		s.at = len(s.text)
	}
}
