package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// comma parts the items of a list, which is one word to any program but a cmdlet.
var comma syntax.WordPart = &syntax.Lit{Value: ","}

func (p *windowsParser) word() *syntax.Word {
	var parts []syntax.WordPart
	for !p.endsCommand() && !p.seesAny(" \t\r<>") && !p.continuesLine() {
		switch {
		case !p.seesAny(p.special):
			parts = append(parts, p.bare())
		case p.take(`"`):
			parts = p.appendExpandable(parts, `"`)
		case p.take(p.escape):
			parts = append(parts, p.escaped())
		case p.take(p.variable):
			parts = append(parts, p.expansion())
			if !p.isCmd && p.seesAny(".[") {
				parts = append(parts, reference("")) // a member or an item of it
			}
		case p.take("'"):
			parts = append(parts, plain(p.past("'")))
			if p.sees("'") {
				parts = append(parts, plain("'"))
			}
		case p.take(","):
			parts = append(parts, comma)
			p.blanks("\n")
		case p.seesAny("({"):
			parts = append(parts, p.brackets())
		case p.opensHereString():
			parts = p.appendHereString(parts)
		default:
			parts = append(parts, p.bare())
		}
	}
	return wordOf(parts...)
}

// bare reads one character, whatever it is, and then up to the next that may have a meaning.
func (p *windowsParser) bare() syntax.WordPart {
	start := p.at
	p.at++
	if p.isCmd {
		p.until(" \t\r\n|&)\"^%<>")
	} else {
		p.until(" \t\r\n|&)\"`$;},'({@") // a>b is one word
	}
	return &syntax.Lit{Value: p.text[start:p.at]}
}

func (p *windowsParser) opensHereString() bool {
	return (p.sees("@'") || p.sees(`@"`)) && strings.HasPrefix(strings.TrimLeft(p.text[p.at+2:], " \t\r"), "\n")
}

// appendHereString reads @' … '@ or @" … "@. The line ends next to the marks are no part of it.
func (p *windowsParser) appendHereString(parts []syntax.WordPart) []syntax.WordPart {
	closing := p.past("\n")[1:2] + "@"
	switch {
	case p.take(closing):
		return parts
	case closing == `"@`:
		return p.appendExpandable(parts, "\n"+closing)
	}
	return append(parts, plain(strings.TrimSuffix(p.past("\n"+closing), "\r")))
}

// appendExpandable reads a string with variables in it, up to and past its closing mark.
func (p *windowsParser) appendExpandable(parts []syntax.WordPart, closing string) []syntax.WordPart {
	for {
		switch start := p.at; {
		case p.atEnd():
			p.require(false)
			return parts
		case closing == `"` && p.take(`""`):
			parts = append(parts, plain(`"`))
		case p.take(closing):
			return parts
		case !p.isCmd && p.take(p.escape):
			parts = append(parts, p.escaped())
		case p.take(p.variable):
			parts = append(parts, p.expansion())
		default:
			p.at++
			p.until("\"`$%\n")
			parts = append(parts, plain(p.text[start:p.at]))
		}
	}
}

var escapes = map[string]string{"`n": "\n", "`r": "\r", "`t": "\t"}

// escaped reads the character after the escape.
func (p *windowsParser) escaped() syntax.WordPart {
	char := p.text[p.at:min(p.at+1, len(p.text))]
	p.at += len(char)
	return plain(cmp.Or(escapes[p.escape+char], char))
}

// expansion reads what follows the $ of PowerShell, or the first % of cmd.
func (p *windowsParser) expansion() syntax.WordPart {
	if p.isCmd {
		if name := p.name(); p.take("%") || name != "" || p.sees("~") {
			return reference(strings.ToUpper(name))
		}
		return plain("%")
	}
	if p.sees("(") {
		return &syntax.CmdSubst{Stmts: p.group()}
	}
	switch name, _ := p.variableName(); name {
	case "":
		return plain("$")
	case "lastexitcode":
		return reference(pipeStatus)
	case "?":
		return reference("") // True or False, not a number
	default:
		return reference(name)
	}
}

// variableName returns the name in small letters or, if it is one of the environment's, in capitals.
func (p *windowsParser) variableName() (name string, exported bool) {
	start := p.at
	switch {
	case p.take("?"):
	case p.take("{"):
		p.past("}")
	default:
		for p.name(); p.sees(":") && p.at+1 < len(p.text) && isLetter(p.text[p.at+1]); p.name() {
			p.at++
		}
	}
	if name, exported = strings.CutPrefix(strings.ToLower(strings.Trim(p.text[start:p.at], "{}")), "env:"); exported {
		name = strings.ToUpper(name)
	}
	return name, exported
}

// pureMethods are the .NET methods that change nothing outside the shell.
const pureMethods = "trim trimstart trimend split join replace substring contains startswith endswith indexof lastindexof insert " +
	"tostring tolower toupper padleft padright format match matches ismatch escape parse round min max add containskey getenumerator " +
	"isnullorempty isnullorwhitespace exists combine getfullpath getfilename readalltext readalllines readallbytes getbytes getstring " +
	"addminutes addhours adddays touniversaltime where foreach"

// brackets reads (…) or {…}. After a name they are the arguments of a method, whose call counts as a command.
func (p *windowsParser) brackets() syntax.WordPart {
	owner := strings.TrimRightFunc(p.text[:p.at], func(char rune) bool { return isNameByte(byte(char)) })
	method := strings.ToLower(p.text[len(owner):p.at])
	isMethod := p.sees("(") && (strings.HasSuffix(owner, ".") || strings.HasSuffix(owner, "::"))
	statements := p.group()
	switch makesEncoding := method == "new" && strings.HasSuffix(owner, "Encoding]::"); {
	case !isMethod, makesEncoding, hasWord(pureMethods, method):
	case hasWord("writealltext writealllines appendalltext", method) && len(statements) > 0:
		statements = append(statements, call(setContent, firstItem(statements[0])))
	default:
		statements = append(statements, call("", unknownWord))
	}
	return &syntax.CmdSubst{Stmts: statements}
}

// firstItem returns the string or variable that a list opens with.
func firstItem(list *syntax.Stmt) *syntax.Word {
	if words, _ := simpleCall(list, "echo"); len(words) > 0 {
		if items := itemsOf(words[0]); len(items) > 1 && len(items[0].Parts) == 1 {
			return items[0]
		}
	}
	return unknownWord
}
