package shell

import (
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// maxOperators keeps a text that was built to exhaust the stack from the recursive parsers.
const maxOperators = 20000

// parsers are reused because each holds several kilobytes of buffers.
var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

func parse(text string, dialect Dialect) (statements []*syntax.Stmt, ok bool) {
	if len(text) > maxOperators && countOperators(text) > maxOperators {
		return nil, false
	}
	switch dialect {
	case PowerShell:
		return parsePowerShell(text)
	case Cmd:
		return parseCmd(text)
	default:
		return parsePOSIX(text)
	}
}

func parsePOSIX(text string) (statements []*syntax.Stmt, ok bool) {
	parser, _ := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	file, err := parser.Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, false
	}
	return file.Stmts, true
}

func countOperators(text string) int {
	count := 0
	for _, operator := range []string{"(", "{", "|", "&", "if ", "do "} {
		count += strings.Count(text, operator)
	}
	return count
}
