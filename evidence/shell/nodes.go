package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// These functions build and take apart the nodes of a POSIX shell's syntax tree.

func block(statements ...*syntax.Stmt) *syntax.Stmt {
	return &syntax.Stmt{Cmd: &syntax.Block{Stmts: statements}}
}

// perhaps holds statements that may or may not run.
func perhaps(statements ...*syntax.Stmt) *syntax.Stmt {
	return &syntax.Stmt{Cmd: &syntax.IfClause{Then: statements}}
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

func wordOf(parts ...syntax.WordPart) *syntax.Word {
	if len(parts) == 0 {
		parts = append(parts, plain(""))
	}
	return &syntax.Word{Parts: parts}
}

// plain is a part of a word that stood in quotes.
func plain(text string) syntax.WordPart { return &syntax.SglQuoted{Value: text} }

// reference is the value of a variable. Without a name it is any value that is not known.
func reference(name string) syntax.WordPart {
	return &syntax.ParamExp{Short: true, Param: &syntax.Lit{Value: name}}
}

var unknownWord = wordOf(reference(""))

// plainText returns the text of a word of PowerShell or cmd, if it has no variable or command in it.
func plainText(word *syntax.Word) string { return (&state{dialect: Cmd}).literal(word) }

// itemsOf parts one of PowerShell's lists at its commas.
func itemsOf(word *syntax.Word) (items []*syntax.Word) {
	parts := word.Parts
	for at := slices.Index(parts, comma); at >= 0; at = slices.Index(parts, comma) {
		items = append(items, wordOf(parts[:at:at]...))
		parts = parts[at+1:]
	}
	return append(items, wordOf(parts...))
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

// simpleCall returns a statement's words if it is the named command, unredirected.
func simpleCall(statement *syntax.Stmt, name string) (args []*syntax.Word, ok bool) {
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) == 0 || len(statement.Redirs) > 0 || call.Args[0].Lit() != name {
		return nil, false
	}
	return call.Args[1:], true
}

// asBinary returns a statement's two sides if one of the operators joins them, or nil.
func asBinary(statement *syntax.Stmt, operators ...syntax.BinCmdOperator) *syntax.BinaryCmd {
	if binary, ok := statement.Cmd.(*syntax.BinaryCmd); ok && slices.Contains(operators, binary.Op) {
		return binary
	}
	return nil
}
