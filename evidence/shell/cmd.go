package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// cmdParser reads the language of cmd.exe.
type cmdParser struct{ scanner }

// cmdBuiltins gives the POSIX program that does what a built-in command does.
var cmdBuiltins = map[string]string{
	"cd":    "cd",
	"chdir": "cd",
	"pushd": "pushd",
	"type":  "cat",
	"dir":   "ls",
	"del":   "rm",
	"erase": "rm",
	"rd":    "rm",
	"rmdir": "rm",
	"md":    "mkdir",
	"mkdir": "mkdir",
	"copy":  "cp",
	"xcopy": "cp",
	"move":  "mv",
	"exit":  "exit",

	"setlocal": ":",
	"endlocal": ":",
	"chcp":     ":",
	"timeout":  "sleep",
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

func (p *cmdParser) closes() bool { return p.depth > 0 && p.peek() == ')' }

func (p *cmdParser) endsCommand() bool { return p.atEnd() || p.seesAny("&|\n") || p.closes() }

func (p *cmdParser) element() *syntax.Stmt {
	p.skip(" \t@")
	if p.sees("::") || p.takeKeyword("rem") != "" {
		p.until("\n")
		return block(nil)
	}
	if keyword := p.takeKeyword("if for else"); keyword != "" {
		return p.conditional(keyword)
	}
	if !p.take("(") {
		return p.command()
	}
	group := block(nil)
	p.nested(func() { group = block(p.statements()) })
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
	var body []*syntax.Stmt
	p.nested(func() { body = append(body, p.chain(p.element)) })
	return perhaps(body)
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
	place := span{p.at, p.at}
	var words []*syntax.Word
	var redirects []*syntax.Redirect
	for ; !p.endsCommand(); p.skip(" \t\r") {
		if redirect := p.redirection(p.word); redirect != nil {
			redirects = append(redirects, redirect)
			continue
		}
		words = append(words, p.word())
		place.end = p.at
	}
	statement := block(nil)
	if len(words) > 0 {
		statement = cmdCommand(place, words[0], words[1:])
	}
	statement.Redirs = redirects
	return statement
}

func (p *cmdParser) word() *syntax.Word {
	var parts []syntax.WordPart
	quoted := false
	for !p.atEnd() && p.peek() != '\n' && (quoted || !p.seesAny(" \t\r<>") && !p.endsCommand()) {
		switch {
		case p.take(`"`):
			quoted = !quoted
		case p.peek() == '%':
			parts = append(parts, p.variable())
		case !quoted && (p.take("^\r\n") || p.take("^\n")):
		default:
			if !quoted && p.at+1 < len(p.text) {
				p.take("^")
			}
			start := p.at
			p.at++
			p.until("\"%^ \t\r\n<>&|)")
			parts = append(parts, plain(p.text[start:p.at]))
		}
	}
	return wordOf(parts...)
}

// variable reads %NAME%, or the %f of a for loop.
func (p *cmdParser) variable() syntax.WordPart {
	p.at++
	start := p.at
	for isNameByte(p.peek()) {
		p.at++
	}
	name := p.text[start:p.at]
	if closed := p.take("%"); !closed && name == "" && !p.sees("~") {
		return plain("%")
	}
	return reference(strings.ToUpper(name))
}

// cmdCommand builds the POSIX command that does the same.
func cmdCommand(place span, program *syntax.Word, args []*syntax.Word) *syntax.Stmt {
	name := strings.ToLower(plainText(program))
	switch name {
	case "echo", "echo.":
		return place.call("echo", args...)
	case "set":
		if len(args) == 1 && isAssignment(plainText(args[0])) {
			variable, value, _ := strings.Cut(plainText(args[0]), "=")
			return place.assignment(strings.ToUpper(variable), plainWord(value), true)
		}
		return place.call(":")
	case "ren", "rename":
		if len(args) == 2 {
			return place.call("mv", args[0], renamed(args[0], args[1]))
		}
	}
	posix, isBuiltin := cmdBuiltins[name]
	if !isBuiltin {
		return place.callOf(program, args)
	}
	recursive := slices.ContainsFunc(args, func(arg *syntax.Word) bool { return strings.HasPrefix(strings.ToLower(plainText(arg)), "/s") })
	args = slices.DeleteFunc(args, func(arg *syntax.Word) bool { return strings.HasPrefix(plainText(arg), "/") })
	if recursive {
		args = append(args, plainWord("-r"))
	}
	return place.call(posix, args...)
}

// renamed is where a file ends up that is given a new name in its own folder.
func renamed(file, name *syntax.Word) *syntax.Word {
	old := plainText(file)
	if old == "" {
		return wordOf(reference(""))
	}
	folder := old[:strings.LastIndexAny(old, `/\`)+1]
	return wordOf(append([]syntax.WordPart{plain(folder)}, name.Parts...)...)
}
