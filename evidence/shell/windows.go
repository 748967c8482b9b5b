package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"mcp-recover/internal/text"
)

// These limits keep a text that was built to exhaust the stack from the parser and the walker.
const (
	maxDepth     = 100
	maxOperators = 10000
)

// grammar holds the characters in which PowerShell and cmd differ.
type grammar struct {
	separators string // between statements
	closers    string // they end a bracket
	special    string // they have a meaning inside a word
	escape     string
	variable   string
}

var grammars = map[Dialect]grammar{
	PowerShell: {separators: ";\n", closers: ")}", special: "\"'`$@({,", escape: "`", variable: "$"},
	Cmd:        {separators: "&\n", closers: ")", special: `"^%`, escape: "^", variable: "%"},
}

// windowsParser builds, for PowerShell or cmd, the tree that the same commands would have
// in a POSIX shell. It does not evaluate expressions: it only finds the commands in them.
type windowsParser struct {
	scanner
	grammar
	isCmd     bool
	depth     int
	operators int
}

func parseWindows(text string, dialect Dialect) (statements []*syntax.Stmt, ok bool) {
	p := windowsParser{scanner: scanner{text: text}, grammar: grammars[dialect], isCmd: dialect == Cmd}
	statements = p.statements(false)
	return statements, !p.broken
}

// blanks skips spaces, comments, continued line ends and the given characters.
func (p *windowsParser) blanks(also string) {
	for {
		switch {
		case p.seesAny(" \t\r"), p.seesAny(also):
			p.at++
		case p.continuesLine():
			p.past("\n")
		case p.isCmd:
			return
		case p.sees("<#"):
			p.past("#>")
		case p.sees("#"):
			p.until("\n")
		default:
			return
		}
	}
}

func (p *windowsParser) continuesLine() bool {
	return p.sees(p.escape) && (p.sees(p.escape+"\n") || p.sees(p.escape+"\r\n"))
}

func (p *windowsParser) endsList() bool { return p.atEnd() || p.depth > 0 && p.seesAny(p.closers) }

func (p *windowsParser) endsCommand() bool {
	return p.endsList() || p.seesAny("|&") || p.seesAny(p.separators)
}

// statements reads up to a closing bracket or the end. In a hash table, each has a key before it.
func (p *windowsParser) statements(keyed bool) (list []*syntax.Stmt) {
	for p.blanks(p.separators); !p.endsList(); p.blanks(p.separators) {
		start := p.at
		if keyed {
			p.past("=")
			p.blanks("")
		}
		list = p.appendStatement(list)
		p.require(p.at > start)
	}
	return list
}

// enter goes one level deeper, and returns the function that comes back.
func (p *windowsParser) enter() (leave func()) {
	p.depth++
	p.require(p.depth <= maxDepth)
	return func() { p.depth-- }
}

// group reads the statements between the bracket that comes next and its partner.
func (p *windowsParser) group() []*syntax.Stmt {
	keyed := strings.HasSuffix(p.text[:p.at+1], "@{")
	p.at++
	defer p.enter()()
	list := p.statements(keyed)
	p.require(p.take(")") || p.take("}"))
	return list
}

func (p *windowsParser) appendStatement(list []*syntax.Stmt) []*syntax.Stmt {
	if p.isCmd {
		return append(list, p.chain())
	}
	if keyword := p.takeKeyword("if elseif else try catch finally foreach for while until do switch function param"); keyword != "" {
		return p.appendClause(list, keyword)
	}
	if p.takeKeyword("return") != "" {
		return append(list, perhaps(p.chain()))
	}
	if statement := p.assignment(); statement != nil {
		return append(list, statement)
	}
	statement := p.chain()
	statement.Background = p.take("&")
	return append(list, statement)
}

// statusTests are the clauses, without spaces, that ask how the last command ended.
var statusTests = map[string]syntax.BinCmdOperator{
	"if($?)":                syntax.AndStmt,
	"if($lastexitcode-eq0)": syntax.AndStmt,
	"if(-not$?)":            syntax.OrStmt,
	"if(!$?)":               syntax.OrStmt,
	"if($lastexitcode-ne0)": syntax.OrStmt,
	"if($lastexitcode)":     syntax.OrStmt,
	"else":                  syntax.OrStmt, // after one of the first two
}

// appendClause reads the brackets that follow a keyword. `a; if ($?) { b } else { c }` becomes `a && b || c`.
func (p *windowsParser) appendClause(list []*syntax.Stmt, keyword string) []*syntax.Stmt {
	start := p.at
	var tests, body []*syntax.Stmt
	p.until("({;\n") // a function's name, or the type that is caught
	for p.blanks("\n"); p.sees("("); p.blanks("\n") {
		tests = append(tests, call(":", wordOf(&syntax.CmdSubst{Stmts: p.group()})))
	}
	op, asksStatus := statusTests[keyword+strings.ToLower(strings.Join(strings.Fields(p.text[start:p.at]), ""))]
	if p.sees("{") {
		body = p.group()
	}
	switch last := len(list) - 1; {
	case asksStatus && last >= 0 && (keyword == "if" || asBinary(list[last], syntax.AndStmt) != nil):
		return append(list[:last], p.joined(list[last], op, block(body...)))
	case keyword == "try", keyword == "finally":
		return append(list, block(append(body, block())...)) // it runs, but its exit status is not the line's
	}
	return append(append(list, tests...), perhaps(body...))
}

// assignment reads `$name = …`, and the `$name in …` of a foreach. It returns nil if neither comes next.
func (p *windowsParser) assignment() *syntax.Stmt {
	start := p.at
	if !p.take("$") {
		return nil
	}
	name, exported := p.variableName()
	p.blanks("")
	replaces := p.take("=")
	if !replaces && !p.take("+=") && p.takeKeyword("in") == "" {
		p.at = start
		return nil
	}
	p.blanks("\n")
	defer p.enter()()
	value := p.appendStatement(nil)
	word := wordOf(&syntax.CmdSubst{Stmts: value})
	if args, _ := simpleCall(value[0], "echo"); len(args) == 1 && replaces {
		word = args[0]
	}
	return spanning(start, len(strings.TrimRight(p.text[:p.at], " \t\r")), assignment(name, word, exported))
}

// chain reads pipelines that are joined by && and ||.
func (p *windowsParser) chain() *syntax.Stmt {
	left := p.pipeline()
	for {
		switch {
		case p.take("&&"):
			left = p.joined(left, syntax.AndStmt, p.pipeline())
		case p.take("||"):
			left = p.joined(left, syntax.OrStmt, p.pipeline())
		default:
			return left
		}
	}
}

func (p *windowsParser) pipeline() *syntax.Stmt {
	left := p.element()
	for !p.sees("||") && p.take("|") {
		left = p.joined(left, syntax.Pipe, p.element())
	}
	return left
}

func (p *windowsParser) joined(left *syntax.Stmt, op syntax.BinCmdOperator, right *syntax.Stmt) *syntax.Stmt {
	p.operators++
	p.require(p.operators <= maxOperators)
	return &syntax.Stmt{Cmd: &syntax.BinaryCmd{Op: op, X: left, Y: right}}
}

// cmdCondition matches what stands before the body of an if, an else or a for, unless it runs a command.
var cmdCondition = text.Regexp(`(?i)^(?:else\b|for [^(&\n]*\([^)'` + "`" + `]*\) *do\b` +
	`|if +(?:/i +|not +)*(?:exist +|defined +|errorlevel +|\S+ *== *|\S+ +[a-z]{3} +)(?:"[^"]*"|\S+))`)

// element reads one stage of a pipeline.
func (p *windowsParser) element() *syntax.Stmt {
	if !p.isCmd {
		p.blanks("\n")
		return p.command()
	}
	p.blanks("@")
	switch condition := cmdCondition().FindString(p.text[p.at:min(p.at+maxValue, len(p.text))]); {
	case p.take("::"), p.takeKeyword("rem") != "":
		p.until("\n")
		return block()
	case condition != "":
		p.at += len(condition)
		defer p.enter()()
		return perhaps(p.chain())
	case p.sees("("):
		group := block(p.group()...)
		group.Redirs = p.appendRedirections(nil)
		return group
	case p.takeKeyword("call") != "":
		p.blanks("")
	}
	return p.command()
}

// command reads a simple command, or one of PowerShell's expressions.
func (p *windowsParser) command() *syntax.Stmt {
	start, end := p.at, p.at
	invoked := !p.isCmd && (p.take("&") || p.take(". "))
	isExpression := !p.isCmd && !invoked && p.seesAny(`$'"(@[{-!+,0123456789`)
	words := make([]*syntax.Word, 0, 8)
	redirects := p.appendRedirections(nil)
	for ; !p.endsCommand(); redirects = p.appendRedirections(redirects) {
		words = append(words, p.word())
		end = p.at
	}
	var statement *syntax.Stmt
	switch {
	case len(words) == 0:
		statement = block()
	case onlyCommands(words) != nil && (invoked || p.text[start] == '('):
		statement = block(onlyCommands(words)...)
	case !isExpression || slices.ContainsFunc(words, isCode):
		statement = p.posixCommand(words)
	case len(words) == 1 && len(itemsOf(words[0])) == 1:
		statement = call("echo", words...)
	default: // only the value of a lone string or variable can be known
		statement = call("echo", append(words, unknownWord)...)
	}
	statement.Redirs = append(statement.Redirs, redirects...)
	return spanning(start, end, statement)
}

// isCode finds the words which show that more than a value is meant, as in `$a.b = git push` or `7z x`.
func isCode(word *syntax.Word) bool {
	bare := word.Lit()
	return bare != "" && isLetter(bare[0]) || slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		bare, ok := part.(*syntax.Lit)
		return ok && strings.Contains(bare.Value, "=")
	})
}

// appendRedirections reads any such as `> a`, `2>> a`, `*> a` or `2>&1` that come next, and the blanks around them.
func (p *windowsParser) appendRedirections(list []*syntax.Redirect) []*syntax.Redirect {
	for p.blanks(""); p.seesAny("123456*<>"); p.blanks("") {
		start := p.at
		redirect := &syntax.Redirect{Op: syntax.RdrOut}
		if !p.take("*") && !p.seesAny("<>") {
			p.at++
			redirect.N = &syntax.Lit{Value: p.text[start:p.at]}
		}
		switch {
		case p.take(">&"):
			redirect.Op = syntax.DplOut
		case p.take(">>"):
			redirect.Op = syntax.AppOut
		case p.take(">"):
		case p.take("<"):
			redirect.Op = syntax.RdrIn
			p.require(p.isCmd) // PowerShell has no input redirection and no here-documents
		default:
			p.at = start
			return list
		}
		p.blanks("")
		start = p.at
		if redirect.Word = p.word(); strings.EqualFold(p.text[start:p.at], "$null") {
			redirect.Word = wordOf(plain("/dev/null"))
		}
		list = append(list, redirect)
	}
	return list
}
