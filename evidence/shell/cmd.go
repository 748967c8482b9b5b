package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// cmdParser reads the language of cmd.exe.
type cmdParser struct{ scanner }

// cmdBuiltins gives the POSIX program that does what a built-in command does.
var cmdBuiltins = []struct{ names, program string }{
	{"cd chdir", "cd"},
	{"pushd", "pushd"},
	{"type", "cat"},
	{"dir", "ls"},
	{"del erase rd rmdir", "rm"},
	{"md mkdir", "mkdir"},
	{"copy xcopy", "cp"},
	{"move", "mv"},
	{"exit", "exit"},
	{"set setlocal endlocal chcp", ":"},
	{"timeout", "sleep"},
}

func parseCmd(text string) (statements []*syntax.Stmt, ok bool) {
	p := cmdParser{scanner{text: text}}
	statements = p.statements()
	return statements, p.atEnd() && !p.broken
}

// statements reads up to a closing bracket or the end.
func (p *cmdParser) statements() []*syntax.Stmt {
	var list []*syntax.Stmt
	for p.skip(" \t\r\n&"); !p.atEnd() && !p.closes(); p.skip(" \t\r\n&") {
		list = append(list, p.chain(p.element))
	}
	return list
}

func (p *cmdParser) closes() bool { return p.depth > 0 && p.sees(")") }

func (p *cmdParser) endsCommand() bool { return p.atEnd() || p.seesAny("&|\n") || p.closes() }

func (p *cmdParser) element() *syntax.Stmt {
	p.skip(" \t@")
	if p.sees("::") || p.takeKeyword("rem") != "" {
		p.until("\n")
		return block()
	}
	if keyword := p.takeKeyword("if for else"); keyword != "" {
		return p.conditional(keyword)
	}
	if !p.take("(") {
		return p.command()
	}
	group := block(p.nested(p.statements)...)
	if !p.take(")") {
		p.fail()
	}
	for p.skip(" \t\r"); ; p.skip(" \t\r") {
		redirect := p.redirection(p.word)
		if redirect == nil {
			return group
		}
		group.Redirs = append(group.Redirs, redirect)
	}
}

// conditional skips the head of an if or a for, and reads its body as something that may run.
func (p *cmdParser) conditional(keyword string) *syntax.Stmt {
	p.skip(" \t")
	switch keyword {
	case "for":
		if strings.ContainsAny(p.until(")"), "'`") {
			p.fail() // it runs a command for its list
		}
		p.skip(") \t")
		p.takeKeyword("do")
	case "if":
		p.skipCondition()
	}
	return perhaps(p.nested(func() []*syntax.Stmt { return []*syntax.Stmt{p.chain(p.element)} }))
}

func (p *cmdParser) skipCondition() {
	for {
		word := strings.ToLower(p.until(" \t\n"))
		p.skip(" \t")
		switch {
		case word == "not", word == "/i":
			continue
		case hasWord("exist defined errorlevel", word):
			p.word()
		case !strings.Contains(word, "=="): // a EQU b
			p.until(" \t\n")
			p.skip(" \t")
			p.word()
		}
		return
	}
}

func (p *cmdParser) command() *syntax.Stmt {
	if p.takeKeyword("call") != "" {
		p.skip(" \t")
	}
	start, end := p.at, p.at
	var words []*syntax.Word
	var redirects []*syntax.Redirect
	for ; !p.endsCommand(); p.skip(" \t\r") {
		if redirect := p.redirection(p.word); redirect != nil {
			redirects = append(redirects, redirect)
			continue
		}
		words = append(words, p.word())
		end = p.at
	}
	statement := block()
	if len(words) > 0 {
		statement = spanning(start, end, cmdCommand(words))
	}
	statement.Redirs = redirects
	return statement
}

func (p *cmdParser) word() *syntax.Word {
	var parts []syntax.WordPart
	quoted := false
	for !p.atEnd() && !p.sees("\n") && (quoted || !p.seesAny(" \t\r<>") && !p.endsCommand()) {
		switch {
		case p.take(`"`):
			quoted = !quoted
		case p.take("%"):
			parts = append(parts, p.variable())
		case !quoted && (p.take("^\r\n") || p.take("^\n")):
		default:
			if !quoted && p.at+1 < len(p.text) {
				p.take("^")
			}
			parts = append(parts, p.plainUntil("\"%^ \t\r\n<>&|)"))
		}
	}
	return wordOf(parts...)
}

// variable reads the rest of %NAME%, or of the %f of a for loop.
func (p *cmdParser) variable() syntax.WordPart {
	name := p.name()
	if closed := p.take("%"); !closed && name == "" && !p.sees("~") {
		return plain("%")
	}
	return reference(strings.ToUpper(name))
}

// cmdCommand builds the POSIX command that does the same.
func cmdCommand(words []*syntax.Word) *syntax.Stmt {
	name := strings.ToLower(plainText(words[0]))
	args := words[1:]
	switch {
	case name == "echo", name == "echo.":
		return call("echo", args...)
	case name == "set" && len(args) == 1 && isAssignment(plainText(args[0])):
		variable, value, _ := strings.Cut(plainText(args[0]), "=")
		return assignment(strings.ToUpper(variable), wordOf(plain(value)), true)
	case hasWord("ren rename", name) && len(args) == 2:
		return call("mv", args[0], renamed(args[0], args[1]))
	}
	for _, row := range cmdBuiltins {
		if !hasWord(row.names, name) {
			continue
		}
		if slices.ContainsFunc(args, func(arg *syntax.Word) bool { return strings.HasPrefix(strings.ToLower(plainText(arg)), "/s") }) {
			row.program += " -r"
		}
		return call(row.program, slices.DeleteFunc(args, func(arg *syntax.Word) bool { return strings.HasPrefix(plainText(arg), "/") })...)
	}
	return call("", words...)
}
