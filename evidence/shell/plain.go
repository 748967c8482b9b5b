package shell

import (
	"strings"
	"sync"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// plainParser reads the POSIX lines that are only words, quotes, redirections
// and operators, as most are. It builds the tree that the full parser would, in
// memory that is used again: the full parser takes some kilobytes for any line.
type plainParser struct {
	scanner
	stmts  []syntax.Stmt
	calls  []syntax.CallExpr
	words  []syntax.Word
	lits   []syntax.Lit
	quoted []syntax.SglQuoted
	args   []*syntax.Word
	parts  []syntax.WordPart
	list   []*syntax.Stmt
}

var plainParsers = sync.Pool{New: func() any { return new(plainParser) }}

// maxPlain is the length of the longest text that is tried, and so bounds the memory that is kept.
const maxPlain = 2048

// keep puts a value in a list, and returns its address.
func keep[T any](list *[]T, value T) *T {
	*list = append(*list, value)
	return &(*list)[len(*list)-1]
}

// parse returns a tree that is valid until the next call, or false for a line that needs the full parser.
func (p *plainParser) parse(text string) (statements []*syntax.Stmt, ok bool) {
	if len(text) > maxPlain || strings.Contains(text, "<<") {
		return nil, false
	}
	*p = plainParser{
		scanner: scanner{text: text},
		stmts:   p.stmts[:0],
		calls:   p.calls[:0],
		words:   p.words[:0],
		lits:    p.lits[:0],
		quoted:  p.quoted[:0],
		args:    p.args[:0],
		parts:   p.parts[:0],
		list:    p.list[:0],
	}
	for p.skip(" \n"); !p.atEnd(); p.skip(" \n") {
		p.list = append(p.list, p.chain(p.command))
		if !p.take(";") && !p.take("\n") && !p.atEnd() {
			p.fail()
		}
	}
	return p.list, !p.broken
}

func (p *plainParser) command() *syntax.Stmt {
	statement := keep(&p.stmts, syntax.Stmt{})
	first := len(p.args)
	var redirects []*syntax.Redirect
	for p.skip(" "); !p.atEnd() && !endsPlainCommand(p.peek()); p.skip(" ") {
		if p.peek() != '>' && !p.sees("2>") {
			p.args = append(p.args, p.word())
			continue
		}
		redirects = append(redirects, p.redirection(p.word))
		standsAlone := p.atEnd() || p.peek() == ' ' || endsPlainCommand(p.peek())
		if !standsAlone || len(p.args) == first {
			p.fail()
		}
	}
	args := p.args[first:]
	if len(args) == 0 || isSyntax(args[0]) {
		p.fail()
	}
	statement.Cmd = keep(&p.calls, syntax.CallExpr{Args: args})
	statement.Redirs = redirects
	return statement
}

func endsPlainCommand(char byte) bool {
	return char == ';' || char == '|' || char == '&' || char == '\n'
}

// isSyntax reports whether a first word is more than the name of a program.
func isSyntax(word *syntax.Word) bool {
	name, ok := word.Parts[0].(*syntax.Lit)
	if !ok {
		return false
	}
	switch name.Value {
	case "time", "export", "declare", "local", "readonly", "typeset", "nameref", "let", "coproc", "function", "select", "elif", "@test":
		return true
	}
	return syntax.IsKeyword(name.Value) || strings.Contains(name.Value, "=")
}

// isPlainByte marks the bytes that mean only themselves outside quotes.
var isPlainByte = func() (plain [256]bool) {
	for char := range plain {
		plain[char] = isNameByte(byte(char)) || strings.IndexByte("-./:=,+%@^~*?", byte(char)) >= 0
	}
	return plain
}()

func (p *plainParser) word() *syntax.Word {
	first := len(p.parts)
	for {
		start := p.at
		for p.at < len(p.text) && isPlainByte[p.text[p.at]] {
			p.at++
		}
		if p.at > start {
			p.parts = append(p.parts, keep(&p.lits, syntax.Lit{ValuePos: position(start), ValueEnd: position(p.at), Value: p.text[start:p.at]}))
		}
		if p.peek() != '\'' && p.peek() != '"' {
			break
		}
		p.parts = append(p.parts, p.quotation())
	}
	if len(p.parts) == first || p.peek() == '>' {
		p.fail()
		return wordOf()
	}
	return keep(&p.words, syntax.Word{Parts: p.parts[first:]})
}

// quotation reads a string in which nothing is expanded or escaped.
func (p *plainParser) quotation() syntax.WordPart {
	start := p.at
	mark := p.text[start : start+1]
	text, _, closed := strings.Cut(p.text[start+1:], mark)
	p.at += len(text) + 2*len(mark)
	if !closed || !isInert(text, mark == `"`) {
		p.fail()
	}
	return keep(&p.quoted, syntax.SglQuoted{Left: position(start), Right: position(p.at - 1), Value: text})
}

// isInert reports whether the full parser would leave a quoted text as it is.
func isInert(text string, expands bool) bool {
	for i := range len(text) {
		switch char := text[i]; {
		case char < ' ':
			return false
		case !expands:
		case char == '$', char == '`', char == '\\' && (i+1 == len(text) || text[i+1] == '\\'):
			return false
		}
	}
	return utf8.ValidString(text)
}
