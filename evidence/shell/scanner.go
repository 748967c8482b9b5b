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

// plainUntil reads one character, whatever it is, and then up to the next of chars.
func (s *scanner) plainUntil(chars string) syntax.WordPart {
	start := s.at
	s.at++
	s.until(chars)
	return plain(s.text[start:s.at])
}

// fail gives up on the whole text.
func (s *scanner) fail() {
	s.broken = true
	s.at = len(s.text)
}

// nested reads statements one bracket deeper.
func (s *scanner) nested(read func() []*syntax.Stmt) []*syntax.Stmt {
	if s.depth == maxDepth {
		s.fail()
		return nil
	}
	s.depth++
	defer func() { s.depth-- }()
	return read()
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
	if !s.seesAny("123456*<>") {
		return nil
	}
	start := s.at
	redirect := &syntax.Redirect{Op: syntax.RdrOut}
	if s.seesAny("123456*") {
		if !s.sees("*") {
			redirect.N = &syntax.Lit{Value: s.text[s.at : s.at+1]}
		}
		s.at++
	}
	switch {
	case s.take(">&"):
		if !s.take("1") && !s.take("2") {
			s.fail()
		}
		return &syntax.Redirect{Op: syntax.DplOut, Word: wordOf(plain("1"))}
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

func block(statements ...*syntax.Stmt) *syntax.Stmt {
	return &syntax.Stmt{Cmd: &syntax.Block{Stmts: statements}}
}

// perhaps holds statements that may or may not run.
func perhaps(statements []*syntax.Stmt) *syntax.Stmt {
	return &syntax.Stmt{Cmd: &syntax.IfClause{Then: statements}}
}

// plain is a part of a word with nothing left to unquote.
func plain(text string) syntax.WordPart { return &syntax.SglQuoted{Value: text} }

func wordOf(parts ...syntax.WordPart) *syntax.Word {
	if len(parts) == 0 {
		parts = append(parts, plain(""))
	}
	return &syntax.Word{Parts: parts}
}

var unknownWord = wordOf(reference(""))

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

// call builds a command of a POSIX program, which may be given with its first arguments.
func call(program string, args ...*syntax.Word) *syntax.Stmt {
	var words []*syntax.Word
	for word := range strings.FieldsSeq(program) {
		words = append(words, wordOf(&syntax.Lit{Value: word}))
	}
	return &syntax.Stmt{Cmd: &syntax.CallExpr{Args: append(words, args...)}}
}

// assignment builds NAME=value, or export NAME=value.
func assignment(name string, value *syntax.Word, exported bool) *syntax.Stmt {
	list := []*syntax.Assign{{Name: &syntax.Lit{Value: name}, Value: value}}
	if exported {
		return &syntax.Stmt{Cmd: &syntax.DeclClause{Variant: &syntax.Lit{Value: "export"}, Args: list}}
	}
	return &syntax.Stmt{Cmd: &syntax.CallExpr{Assigns: list}}
}

// spanning notes where a simple command stands in the text, which its words no longer show.
func spanning(start, end int, statement *syntax.Stmt) *syntax.Stmt {
	statement.Position = syntax.NewPos(uint(start), 1, 1)
	statement.Semicolon = syntax.NewPos(uint(end), 1, 1)
	return statement
}

// renamed is where a file ends up that is given a new name in its own folder.
func renamed(file, name *syntax.Word) *syntax.Word {
	old := plainText(file)
	if old == "" {
		return unknownWord
	}
	folder := old[:strings.LastIndexAny(old, `/\`)+1]
	return wordOf(append([]syntax.WordPart{plain(folder)}, name.Parts...)...)
}
