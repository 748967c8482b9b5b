package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func literals(words []*syntax.Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = literal(word)
	}
	return texts
}

// literal returns a word without its quotes, or "" if it holds an expansion.
func literal(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	var text strings.Builder
	if !appendParts(&text, word.Parts) {
		return ""
	}
	return text.String()
}

func appendParts(text *strings.Builder, parts []syntax.WordPart) bool {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(strings.ReplaceAll(strings.ReplaceAll(part.Value, `\ `, " "), `\"`, `"`))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			if !appendParts(text, part.Parts) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

// hereDocument returns its text as written, or "" if the shell would expand part of it.
func hereDocument(redirect *syntax.Redirect) string {
	if redirect.Hdoc == nil {
		return ""
	}
	return redirect.Hdoc.Lit()
}

// after returns the arguments that follow if the command begins with these words.
func (c command) after(words string) (rest []string, ok bool) {
	subcommands, ok := strings.CutPrefix(words, c.program)
	if !ok || subcommands != "" && subcommands[0] != ' ' {
		return nil, false
	}
	rest = c.args
	for word := range strings.FieldsSeq(subcommands) {
		if len(rest) == 0 || rest[0] != word {
			return nil, false
		}
		rest = rest[1:]
	}
	return rest, true
}

func programName(word string) string {
	if word == "" {
		return ""
	}
	name := path.Base(strings.ReplaceAll(word, `\`, "/"))
	for _, suffix := range [...]string{".exe", ".cmd", ".bat", ".phar", "@latest"} {
		name = strings.TrimSuffix(name, suffix)
	}
	if stem := strings.TrimRight(name, "0123456789."); stem == "python" || stem == "py" || stem == "pypy" {
		return "python"
	}
	return name
}

// hasWord reports whether word is in a space-separated list.
func hasWord(list, word string) bool {
	for from := 0; word != "" && !strings.Contains(word, " "); {
		at := strings.Index(list[from:], word)
		if at < 0 {
			break
		}
		at += from
		if from = at + len(word); (at == 0 || list[at-1] == ' ') && (from == len(list) || list[from] == ' ') {
			return true
		}
	}
	return false
}

// operands returns the arguments that are neither flags nor the values of the valued flags.
func operands(args []string, valued string) []string {
	var found []string
	for i := 0; i < len(args); i++ {
		if hasWord(valued, args[i]) {
			i++
		} else if !strings.HasPrefix(args[i], "-") {
			found = append(found, args[i])
		}
	}
	return found
}

// prints returns a command's output where its words and input tell it.
func (c command) prints(input string) string {
	switch {
	case c.program == "cat" && len(c.args) == 0:
		return input
	case c.program == "echo" && !slices.Contains(c.args, "") && !slices.Contains(c.args, "-e"):
		return strings.Join(operands(c.args, ""), " ") + "\n"
	}
	return ""
}

func printedBy(statement *syntax.Stmt) string {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return ""
	}
	input := ""
	for _, redirect := range statement.Redirs {
		input = cmp.Or(hereDocument(redirect), input)
	}
	return unwrap(literals(call.Args)).prints(input)
}

// through narrows a view by one stage of a pipe.
func (v View) through(filter command) View {
	switch filter.program {
	case "tee", "cat", "tail", "sort", "uniq", "less", "tr", "Out-String":
	case "head":
		v.HeadLines = 10
		for _, arg := range filter.args {
			if count, err := strconv.Atoi(strings.TrimLeft(arg, "-n")); err == nil {
				v.HeadLines = max(count, 1)
			}
		}
		if slices.Contains(filter.args, "-c") {
			v.HeadLines = 1
		}
	case "grep", "egrep", "rg":
		pattern := strings.ToLower(strings.Join(filter.args, " "))
		v.Filtered = true
		v.OnlyGood = v.OnlyGood || strings.Contains(pattern, "fail") == slices.Contains(filter.args, "-v")
	default:
		v.Filtered, v.OnlyGood = true, true
	}
	return v
}

// statusLabel recognises `echo "exit: $?"` and returns the text before the status.
func statusLabel(statement *syntax.Stmt) (label string, ok bool) {
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) < 2 || len(statement.Redirs) > 0 || call.Args[0].Lit() != "echo" {
		return "", false
	}
	parts := call.Args[len(call.Args)-1].Parts
	if quoted, isQuoted := parts[0].(*syntax.DblQuoted); isQuoted && len(parts) == 1 && len(quoted.Parts) > 0 {
		parts = quoted.Parts
	}
	status, isParameter := parts[len(parts)-1].(*syntax.ParamExp)
	if !isParameter || status.Param == nil || status.Param.Value != "?" {
		return "", false
	}
	words := append(literals(call.Args[1:len(call.Args)-1]), literal(&syntax.Word{Parts: parts[:len(parts)-1]}))
	return strings.Join(words, " "), true
}
