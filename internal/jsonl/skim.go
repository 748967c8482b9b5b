package jsonl

import (
	"io"
	"math"
	"strings"
)

// Skimmer passes over a document that is too large to parse whole. It goes by
// quotes and brackets alone, so that other damage costs only the value that has it.
type Skimmer struct {
	Offset    int64 // of the next byte
	IsDamaged bool  // the input has ended too soon, or a member was malformed

	input                io.Reader
	err                  error
	buffer, unread, kept []byte
}

// Reset starts on an input that begins at an offset, with the same buffers.
func (s *Skimmer) Reset(input io.Reader, offset int64) {
	if s.buffer == nil {
		s.buffer = make([]byte, chunkSize)
	}
	*s = Skimmer{Offset: offset, input: input, buffer: s.buffer, kept: s.kept}
}

func (s *Skimmer) fill() bool {
	for len(s.unread) == 0 && s.err == nil {
		var size int
		size, s.err = s.input.Read(s.buffer)
		s.unread = s.buffer[:size]
	}
	return len(s.unread) > 0
}

func (s *Skimmer) advance(size int) {
	s.unread = s.unread[size:]
	s.Offset += int64(size)
}

// End is what Peek and Take return after the last byte.
const End = ' '

// Peek returns the next byte that is not white space.
func (s *Skimmer) Peek() byte {
	for ; s.fill(); s.advance(1) {
		if char := s.unread[0]; char != ' ' && char != '\n' && char != '\t' && char != '\r' {
			return char
		}
	}
	return End
}

// Take is Peek, and passes that byte.
func (s *Skimmer) Take() byte {
	char := s.Peek()
	s.advance(min(1, len(s.unread)))
	return char
}

// Members enters the array or object that comes next, and yields before each
// of its values, which the caller must pass. An object's keys are as written, without their quotes.
func (s *Skimmer) Members(yield func(key string) bool) {
	const longestKey = 64 << 10
	isObject := s.Take() == '{'
	for next := s.Peek(); next != ']' && next != '}' && next != End; next = s.Peek() {
		key := ""
		if isObject {
			text, _ := s.pass(longestKey, ':')
			key = strings.Trim(string(text), "\" \t\r\n")
			s.IsDamaged = s.Peek() != ':' || next != '"' || s.IsDamaged
		}
		if isObject && s.Peek() == ':' {
			s.Take()
		}
		s.IsDamaged = s.IsDamaged || strings.IndexByte(`"{[-0123456789tfn`, s.Peek()) < 0
		if !yield(key) {
			return
		}
		if s.Peek() == ',' {
			s.Take()
		}
	}
	s.IsDamaged = s.Take() == End || s.IsDamaged
}

// Skip passes a value.
func (s *Skimmer) Skip() { s.pass(noLimit, ',') }

// Read returns a value's text, which is valid until the next call. It gives up on one of more than limit bytes.
func (s *Skimmer) Read(limit int) (text []byte, fits bool) { return s.pass(limit, ',') }

// noLimit is the limit of a value that is not kept.
const noLimit = math.MaxInt

// pass goes up to the next comma, closing bracket or stop that is outside any string and bracket.
func (s *Skimmer) pass(limit int, stop byte) (text []byte, fits bool) {
	s.kept = s.kept[:0]
	var inside nesting
	for isFound := false; !isFound && len(s.kept) <= limit && s.fill(); {
		size := inside.find(s.unread, stop)
		isFound = size < len(s.unread)
		if limit != noLimit {
			s.kept = append(s.kept, s.unread[:size]...)
		}
		s.advance(size)
	}
	s.IsDamaged = s.IsDamaged || inside != nesting{}
	return s.kept, len(s.kept) <= limit
}

// nesting is where one piece of a value leaves off.
type nesting struct {
	depth               int
	inString, isEscaped bool
}

// find returns how much of text belongs to the value.
func (n *nesting) find(text []byte, stop byte) int {
	for at := 0; at < len(text); at++ {
		switch char := text[at]; {
		case n.isEscaped:
			n.isEscaped = false
		case n.inString:
			content, _, isClosed := cutString(text[at:])
			at += len(content)
			n.inString = !isClosed
			n.isEscaped = !isClosed && isEscaped(content, len(content))
		case char == '"':
			n.inString = true
		case char == '{', char == '[':
			n.depth++
		case n.depth == 0 && (char == ',' || char == stop || char == '}' || char == ']'):
			return at
		case char == '}', char == ']':
			n.depth--
		}
	}
	return len(text)
}
