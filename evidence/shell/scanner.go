package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxDepth is how deep brackets may nest in PowerShell and cmd.
const maxDepth = 100

// scanner holds what the parsers of PowerShell and cmd share. Each builds the
// tree that the same commands would have in a POSIX shell.
type scanner struct {
	text   string
	at     int
	depth  int
	broken bool // the text is not valid, and the tree is of no use
}

// peek returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	if s.at >= len(s.text) {
		return 0
	}
	return s.text[s.at]
}

func (s *scanner) atEnd() bool { return s.at >= len(s.text) }

func (s *scanner) sees(prefix string) bool { return strings.HasPrefix(s.text[s.at:], prefix) }

func (s *scanner) seesAny(chars string) bool {
	return !s.atEnd() && strings.IndexByte(chars, s.peek()) >= 0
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
	end := s.at
	for end < len(s.text) && isLetter(s.text[end]) {
		end++
	}
	word := strings.ToLower(s.text[s.at:end])
	if !hasWord(list, word) || end < len(s.text) && strings.IndexByte(" \t\r\n({", s.text[end]) < 0 {
		return ""
	}
	s.at = end
	return word
}

func (s *scanner) skip(chars string) {
	for s.seesAny(chars) {
		s.at++
	}
}

// until returns the text up to the next of chars, or to the end.
func (s *scanner) until(chars string) string {
	start := s.at
	if length := strings.IndexAny(s.text[start:], chars); length >= 0 {
		s.at += length
	} else {
		s.at = len(s.text)
	}
	return s.text[start:s.at]
}

// fail gives up on the whole text.
func (s *scanner) fail() {
	s.broken = true
	s.at = len(s.text)
}

// nested runs read one bracket deeper.
func (s *scanner) nested(read func()) {
	s.depth++
	if s.depth > maxDepth {
		s.fail()
	} else {
		read()
	}
	s.depth--
}

// chain reads commands joined by &&, || and |. Each call of element reads one, with the blanks around it.
func (s *scanner) chain(element func() *syntax.Stmt) *syntax.Stmt {
	left := s.pipeline(element)
	for {
		switch {
		case s.take("&&"):
			left = joined(left, syntax.AndStmt, s.pipeline(element))
		case s.take("||"):
			left = joined(left, syntax.OrStmt, s.pipeline(element))
		default:
			return left
		}
	}
}

func (s *scanner) pipeline(element func() *syntax.Stmt) *syntax.Stmt {
	left := element()
	for !s.sees("||") && s.take("|") {
		left = joined(left, syntax.Pipe, element())
	}
	return left
}

// redirection reads an operator such as >, 2>>, *> or 2>&1, and then the file by calling word. It returns nil if none comes next.
func (s *scanner) redirection(word func() *syntax.Word) *syntax.Redirect {
	start := s.at
	redirect := &syntax.Redirect{Op: syntax.RdrOut}
	if s.seesAny("123456*") {
		if s.peek() != '*' {
			redirect.N = &syntax.Lit{Value: s.text[s.at : s.at+1]}
		}
		s.at++
	}
	switch {
	case s.take(">&"):
		if !s.take("1") && !s.take("2") {
			s.fail()
		}
		return &syntax.Redirect{Op: syntax.DplOut, Word: plainWord("1")}
	case s.take(">>"):
		redirect.Op = syntax.AppOut
	case s.take(">"):
	case s.take("<"):
		redirect.Op = syntax.RdrIn
	default:
		s.at = start
		return nil
	}
	s.skip(" \t")
	redirect.Word = word()
	return redirect
}

func joined(left *syntax.Stmt, op syntax.BinCmdOperator, right *syntax.Stmt) *syntax.Stmt {
	return &syntax.Stmt{Cmd: &syntax.BinaryCmd{Op: op, X: left, Y: right}}
}

func block(statements []*syntax.Stmt) *syntax.Stmt {
	return &syntax.Stmt{Cmd: &syntax.Block{Stmts: statements}}
}

// perhaps holds statements that may or may not run.
func perhaps(statements []*syntax.Stmt) *syntax.Stmt {
	return &syntax.Stmt{Cmd: &syntax.IfClause{Then: statements}}
}

// plain is a part of a word with nothing left to unquote.
func plain(text string) syntax.WordPart { return &syntax.SglQuoted{Value: text} }

func plainWord(text string) *syntax.Word { return wordOf(plain(text)) }

func wordOf(parts ...syntax.WordPart) *syntax.Word {
	if len(parts) == 0 {
		parts = append(parts, plain(""))
	}
	return &syntax.Word{Parts: parts}
}

// reference is the value of a variable. Without a name it is any value that is not known.
func reference(name string) syntax.WordPart {
	return &syntax.ParamExp{Short: true, Param: &syntax.Lit{Value: name}}
}

// plainText returns a word's text if it has no variable or command in it.
func plainText(word *syntax.Word) string {
	var text strings.Builder
	for _, part := range word.Parts {
		quoted, ok := part.(*syntax.SglQuoted)
		if !ok {
			return ""
		}
		text.WriteString(quoted.Value)
	}
	return text.String()
}

// span is where a command stands in the text.
type span struct{ start, end int }

// call builds a command of a POSIX program. Its name holds no backslash.
func (s span) call(program string, args ...*syntax.Word) *syntax.Stmt {
	return s.callOf(wordOf(&syntax.Lit{Value: program}), args)
}

// callOf builds a command. Empty parts at its two ends carry its place in the text.
func (s span) callOf(program *syntax.Word, args []*syntax.Word) *syntax.Stmt {
	first := wordOf(append([]syntax.WordPart{&syntax.Lit{ValuePos: position(s.start)}}, program.Parts...)...)
	words := append([]*syntax.Word{first}, args...)
	words[len(words)-1] = s.closing(words[len(words)-1])
	return &syntax.Stmt{Cmd: &syntax.CallExpr{Args: words}}
}

// assignment builds NAME=value, or export NAME=value.
func (s span) assignment(name string, value *syntax.Word, exported bool) *syntax.Stmt {
	assignments := []*syntax.Assign{{Name: &syntax.Lit{ValuePos: position(s.start), Value: name}, Value: s.closing(value)}}
	if exported {
		return &syntax.Stmt{Cmd: &syntax.DeclClause{Variant: &syntax.Lit{ValuePos: position(s.start), Value: "export"}, Args: assignments}}
	}
	return &syntax.Stmt{Cmd: &syntax.CallExpr{Assigns: assignments}}
}

func (s span) closing(word *syntax.Word) *syntax.Word {
	parts := word.Parts[:len(word.Parts):len(word.Parts)]
	return wordOf(append(parts, &syntax.Lit{ValueEnd: position(s.end)})...)
}

func position(offset int) syntax.Pos { return syntax.NewPos(uint(offset), 1, 1) }
