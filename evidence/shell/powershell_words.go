package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// wordEnds are the characters that end an unquoted word of PowerShell.
const wordEnds = " \t\r\n;|&)},<>"

func (p *powerShellParser) word() *syntax.Word {
	var parts []syntax.WordPart
	for !p.atEnd() && !p.seesAny(wordEnds) && !p.sees("`\n") && !p.sees("`\r") {
		switch {
		case p.opensHereString():
			parts = append(parts, p.hereString()...)
		case p.take("'"):
			parts = append(parts, plain(p.singleQuoted()))
		case p.take(`"`):
			parts = append(parts, p.expandable(`"`)...)
		case p.sees("@{"), p.sees("@("), p.sees("$("):
			p.at++
			parts = append(parts, &syntax.CmdSubst{Stmts: p.group(p.sees("{"))})
		case p.seesAny("({"):
			parts = append(parts, p.brackets())
		case p.take("$"):
			parts = append(parts, p.variable())
			if p.seesAny(".[") {
				parts = append(parts, reference("")) // a member or an item of it
			}
		case p.take("`"):
			parts = append(parts, plain(p.escaped()))
		default:
			parts = append(parts, p.plainUntil(" \t\r\n;|&)},'\"({$`@")) // a>b is one word
		}
	}
	return wordOf(parts...)
}

// pureMethods are the .NET methods that change nothing outside the shell.
const pureMethods = "trim trimstart trimend split join replace substring contains startswith endswith indexof lastindexof insert " +
	"tostring tolower toupper padleft padright format match matches ismatch escape parse round min max add containskey getenumerator " +
	"isnullorempty isnullorwhitespace exists combine getfullpath getfilename readalltext readalllines readallbytes getbytes getstring " +
	"addminutes addhours adddays touniversaltime where foreach"

// brackets reads (…) or {…}. After a name they are the arguments of a method, whose call counts as a command.
func (p *powerShellParser) brackets() syntax.WordPart {
	nameStart := p.at
	for nameStart > 0 && isNameByte(p.text[nameStart-1]) {
		nameStart--
	}
	method := strings.ToLower(p.text[nameStart:p.at])
	before := p.text[:nameStart]
	isMethod := p.sees("(") && (strings.HasSuffix(before, ".") || strings.HasSuffix(before, "::"))
	makesEncoding := method == "new" && strings.HasSuffix(before, "Encoding]::")
	firstArgument := p.firstArgument()
	statements := p.group(false)
	switch {
	case !isMethod, makesEncoding, hasWord(pureMethods, method):
	case hasWord("writealltext writealllines appendalltext", method):
		statements = append(statements, call(setContent, firstArgument))
	default:
		statements = append(statements, call("", unknownWord))
	}
	return &syntax.CmdSubst{Stmts: statements}
}

// firstArgument looks ahead for a lone string or variable after the bracket that comes next.
func (p *powerShellParser) firstArgument() *syntax.Word {
	ahead := powerShellParser{scanner{text: p.text[p.at+1 : min(len(p.text), p.at+maxValue)]}}
	if first := ahead.until(",()[]{}"); !ahead.sees(",") || strings.Contains(first, "+") {
		return unknownWord
	}
	ahead.text = strings.TrimSpace(ahead.text[:ahead.at])
	ahead.at = 0
	return ahead.word()
}

func (p *powerShellParser) singleQuoted() string {
	var text strings.Builder
	for {
		text.WriteString(p.until("'"))
		if !p.take("'") {
			p.fail()
		}
		if !p.take("'") {
			return text.String()
		}
		text.WriteByte('\'')
	}
}

func (p *powerShellParser) opensHereString() bool {
	if !p.sees("@'") && !p.sees(`@"`) {
		return false
	}
	return strings.HasPrefix(strings.TrimLeft(p.text[p.at+2:], " \t\r"), "\n")
}

// hereString reads @' … '@ or @" … "@. The line ends next to the marks are no part of it.
func (p *powerShellParser) hereString() []syntax.WordPart {
	mark := p.text[p.at+1 : p.at+2]
	closing := "\n" + mark + "@"
	p.until("\n")
	if p.take(closing) {
		return nil
	}
	p.at++
	if mark == `"` {
		return p.expandable(closing)
	}
	text, _, closed := strings.Cut(p.text[p.at:], closing)
	if !closed {
		p.fail()
		return nil
	}
	p.at += len(text) + len(closing)
	return []syntax.WordPart{plain(strings.TrimSuffix(text, "\r"))}
}

// expandable reads a string with variables in it, up to and past its closing mark.
func (p *powerShellParser) expandable(closing string) []syntax.WordPart {
	var parts []syntax.WordPart
	for {
		switch {
		case p.atEnd():
			p.fail()
			return nil
		case closing == `"` && p.take(`""`):
			parts = append(parts, plain(`"`))
		case p.take(closing):
			return parts
		case p.take("`"):
			parts = append(parts, plain(p.escaped()))
		case p.sees("$("):
			p.at++
			parts = append(parts, &syntax.CmdSubst{Stmts: p.group(false)})
		case p.take("$"):
			parts = append(parts, p.variable())
		default:
			parts = append(parts, p.plainUntil("\"`$\n"))
		}
	}
}

var escapes = map[string]string{"n": "\n", "r": "\r", "t": "\t"}

// escaped reads the character after a backtick.
func (p *powerShellParser) escaped() string {
	char := p.text[p.at:min(p.at+1, len(p.text))]
	p.at += len(char)
	return cmp.Or(escapes[char], char)
}

// variable reads what follows a dollar sign.
func (p *powerShellParser) variable() syntax.WordPart {
	switch name := p.variableName(); name {
	case "":
		return plain("$")
	case "lastexitcode":
		return reference(pipeStatus)
	case "?":
		return reference("") // True or False, not a number
	default:
		return reference(strings.TrimPrefix(name, environment))
	}
}

// environment is the drive that holds the environment's variables.
const environment = "env:"

// variableName returns the name in small letters or, behind that drive, in capitals.
func (p *powerShellParser) variableName() string {
	start := p.at
	switch {
	case p.take("?"):
	case p.take("{"):
		p.until("}")
		p.take("}")
	default:
		for p.name(); p.sees(":") && p.at+1 < len(p.text) && isLetter(p.text[p.at+1]); p.name() {
			p.at++
		}
	}
	name := strings.ToLower(strings.Trim(p.text[start:p.at], "{}"))
	if rest, found := strings.CutPrefix(name, environment); found {
		return environment + strings.ToUpper(rest)
	}
	return name
}
