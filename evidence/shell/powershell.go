package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// powerShellParser reads PowerShell's statements. It does not evaluate
// expressions: it only finds the commands in them.
type powerShellParser struct{ scanner }

func parsePowerShell(text string) (statements []*syntax.Stmt, ok bool) {
	p := powerShellParser{scanner{text: text}}
	statements = p.statements(false)
	return statements, p.atEnd() && !p.broken
}

// blanks skips spaces, comments and continued line ends.
func (p *powerShellParser) blanks() {
	for {
		p.skip(" \t\r")
		switch {
		case p.take("`\n"), p.take("`\r\n"):
		case p.take("<#"):
			for !p.atEnd() && !p.take("#>") {
				p.at++
			}
		case p.sees("#"):
			p.until("\n")
		default:
			return
		}
	}
}

// blanksAnd also skips the separators.
func (p *powerShellParser) blanksAnd(separators string) {
	for p.blanks(); p.seesAny(separators); p.blanks() {
		p.at++
	}
}

// statements reads up to a closing bracket or the end. In a hash table, each has a key before it.
func (p *powerShellParser) statements(keyed bool) []*syntax.Stmt {
	var list []*syntax.Stmt
	for p.blanksAnd(";\n"); !p.atEnd() && !p.seesAny(")}"); p.blanksAnd(";\n") {
		if keyed {
			p.until("=}")
			p.take("=")
			p.blanks()
		}
		list = p.appendStatement(list)
	}
	return list
}

// group reads the statements between the bracket that comes next and its partner.
func (p *powerShellParser) group(keyed bool) []*syntax.Stmt {
	closing := ")"
	if p.sees("{") {
		closing = "}"
	}
	if !p.take("(") && !p.take("{") {
		p.fail()
	}
	list := p.nested(func() []*syntax.Stmt { return p.statements(keyed) })
	if !p.take(closing) {
		p.fail()
	}
	return list
}

// statusTests are the conditions, without spaces, that ask how the last command ended.
var statusTests = map[string]syntax.BinCmdOperator{
	"($?)":                syntax.AndStmt,
	"($lastexitcode-eq0)": syntax.AndStmt,
	"(-not$?)":            syntax.OrStmt,
	"(!$?)":               syntax.OrStmt,
	"($lastexitcode-ne0)": syntax.OrStmt,
	"($lastexitcode)":     syntax.OrStmt,
}

// condition reads an if statement and adds it to the list. `a; if ($?) { b }` becomes `a && b`.
func (p *powerShellParser) condition(list []*syntax.Stmt) []*syntax.Stmt {
	const longestTest = 40
	p.blanksAnd("\n")
	start := p.at
	test := p.group(false)
	written := p.text[start:min(p.at, start+longestTest)]
	p.blanksAnd("\n")
	body := p.group(false)
	op, asksStatus := statusTests[strings.ToLower(strings.ReplaceAll(written, " ", ""))]
	asksStatus = asksStatus && len(list) > 0
	if asksStatus {
		list[len(list)-1] = joined(list[len(list)-1], op, block(body...))
	} else {
		list = append(list, captured(test), perhaps(body))
	}
	for {
		end := p.at
		p.blanksAnd("\n")
		keyword := p.takeKeyword("elseif else")
		if keyword == "" {
			p.at = end
			return list
		}
		groups := p.groups()
		if asksStatus && op == syntax.AndStmt && keyword == "else" {
			list[len(list)-1] = joined(list[len(list)-1], syntax.OrStmt, block(groups...))
		} else {
			list = append(list, perhaps(groups))
		}
		asksStatus = false
	}
}

// captured runs statements for their value.
func captured(statements []*syntax.Stmt) *syntax.Stmt {
	return call(":", wordOf(&syntax.CmdSubst{Stmts: statements}))
}

// groups reads what follows a keyword, up to the end of its block.
func (p *powerShellParser) groups() []*syntax.Stmt {
	var list []*syntax.Stmt
	for p.until("({;"); p.sees("("); p.until("({;") {
		list = append(list, captured(p.group(false)))
	}
	if p.sees("{") {
		list = append(list, p.group(false)...)
	}
	return list
}

func (p *powerShellParser) appendStatement(list []*syntax.Stmt) []*syntax.Stmt {
	switch p.takeKeyword("if try finally catch foreach for while until do switch function param return") {
	case "":
	case "if":
		return p.condition(list)
	case "try", "finally":
		return append(list, block(append(p.groups(), block())...)) // it runs, but its exit status is not the line's
	case "return":
		return append(list, block())
	case "param":
		p.blanks()
		return append(list, captured(p.group(false)))
	default:
		return append(list, perhaps(p.groups()))
	}
	if statement := p.assignment(); statement != nil {
		return append(list, statement)
	}
	start := p.at
	statement := p.chain(p.element)
	statement.Background = p.take("&")
	if p.at == start {
		p.fail()
	}
	return append(list, statement)
}

// assignment reads `$name = …`, and the `$name in …` of a foreach. It returns nil if neither comes next.
func (p *powerShellParser) assignment() *syntax.Stmt {
	start := p.at
	if !p.take("$") {
		return nil
	}
	name := p.variableName()
	p.skip(" \t")
	replaces := p.take("=")
	if !replaces && !p.take("+=") && p.takeKeyword("in") == "" {
		p.at = start
		return nil
	}
	p.blanksAnd("\n")
	value := p.nested(func() []*syntax.Stmt { return p.appendStatement(nil) })
	word := wordOf(&syntax.CmdSubst{Stmts: value})
	if len(value) == 1 && replaces {
		if args, isValue := simpleCall(value[0], "echo"); isValue && len(args) == 1 {
			word = args[0]
		}
	}
	end := start + len(strings.TrimRight(p.text[start:p.at], " \t\r"))
	variable, exported := strings.CutPrefix(name, environment)
	return spanning(start, end, assignment(variable, word, exported))
}

// token is one argument. A list such as a,b is one token of several words.
type token struct {
	words []*syntax.Word
	bare  string // its text, if it has no quotes or variables
	// isCode shows that more than a value is meant, as in `$a.b = git push` or `7z x`.
	isCode bool
}

// element reads one command or expression of a pipeline.
func (p *powerShellParser) element() *syntax.Stmt {
	p.blanksAnd("\n")
	start, end := p.at, p.at
	invoked := p.take("&") || p.take(". ")
	p.blanks()
	isExpression := !invoked && p.seesAny(`$'"(@[{-!+,0123456789`)
	tokens := make([]token, 0, 8)
	var redirects []*syntax.Redirect
	for ; !p.atEnd() && !p.seesAny(";\n|&)}"); p.blanks() {
		if p.sees("<") {
			p.fail() // PowerShell has no input redirection and no here-documents
			break
		}
		if redirect := p.redirection(p.redirectionTarget); redirect != nil {
			redirects = append(redirects, redirect)
			continue
		}
		t := p.token()
		tokens = append(tokens, t)
		isExpression = isExpression && !t.isCode
		end = p.at
	}
	var statement *syntax.Stmt
	switch {
	case len(tokens) == 0:
		statement = block()
	case len(tokens) == 1 && onlyCommands(tokens[0].words) != nil && (invoked || p.text[start] == '('):
		statement = block(onlyCommands(tokens[0].words)...)
	case isExpression:
		statement = call("echo", valueOf(tokens))
	default:
		statement = powerShellCommand(tokens)
	}
	statement.Redirs = append(statement.Redirs, redirects...)
	return spanning(start, end, statement)
}

// onlyCommands returns the statements of words that are one pair of brackets, or nil.
func onlyCommands(words []*syntax.Word) []*syntax.Stmt {
	if len(words) == 1 && len(words[0].Parts) == 1 {
		if commands, ok := words[0].Parts[0].(*syntax.CmdSubst); ok {
			return commands.Stmts
		}
	}
	return nil
}

// valueOf is the word that an expression yields. Only that of a lone string or variable can be known.
func valueOf(tokens []token) *syntax.Word {
	if len(tokens) == 1 && len(tokens[0].words) == 1 {
		return tokens[0].words[0]
	}
	parts := []syntax.WordPart{reference("")}
	for _, t := range tokens {
		parts = append(parts, t.asOneWord().Parts...)
	}
	return wordOf(parts...)
}

func (p *powerShellParser) redirectionTarget() *syntax.Word {
	if strings.EqualFold(p.text[p.at:min(len(p.text), p.at+len("$null"))], "$null") {
		p.at += len("$null")
		return wordOf(plain("/dev/null"))
	}
	return p.word()
}

func (p *powerShellParser) token() token {
	start := p.at
	t := token{words: []*syntax.Word{p.word()}}
	for p.take(",") {
		p.blanksAnd("\n")
		t.words = append(t.words, p.word())
	}
	if p.at == start {
		p.fail()
	}
	written := p.text[start:p.at]
	if !strings.ContainsAny(written, "'\"`$({") {
		t.bare = written
	}
	at := strings.IndexAny(written, `='"({`)
	t.isCode = at >= 0 && written[at] == '=' || t.bare != "" && isLetter(t.bare[0])
	return t
}

// asOneWord is how a program other than a cmdlet gets a token.
func (t token) asOneWord() *syntax.Word {
	word := t.words[0]
	if len(t.words) > 1 {
		word = wordOf(slices.Clone(word.Parts)...)
	}
	for _, next := range t.words[1:] {
		word.Parts = append(append(word.Parts, plain(",")), next.Parts...)
	}
	return word
}
