package shell

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) literals(words []*syntax.Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = w.literal(word)
	}
	return texts
}

// literal returns a word as its program gets it, or "" if part of it is not known.
func (w *walker) literal(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	text, _ := w.join(word.Parts, false)
	return text
}

func (w *walker) join(parts []syntax.WordPart, quoted bool) (text string, known bool) {
	if len(parts) == 1 {
		return w.part(parts[0], quoted)
	}
	var joined strings.Builder
	for _, part := range parts {
		text, known := w.part(part, quoted)
		if !known {
			return "", false
		}
		joined.WriteString(text)
	}
	return joined.String(), true
}

func (w *walker) part(part syntax.WordPart, quoted bool) (text string, known bool) {
	switch part := part.(type) {
	case *syntax.Lit:
		return unescape(part.Value, quoted), true
	case *syntax.SglQuoted:
		return part.Value, true
	case *syntax.DblQuoted:
		return w.join(part.Parts, true)
	case *syntax.ParamExp:
		if len(w.variables) == 0 || part.Param == nil {
			return "", false
		}
		plain := part.Short || w.textOf(part) == "${"+part.Param.Value+"}"
		value := w.valueOf(part.Param.Value)
		splits := !quoted && w.dialect != PowerShell && strings.ContainsAny(value, " \t\n")
		if plain && value != "" && !splits {
			return value, true
		}
	}
	return "", false
}

// unescape takes out the backslashes that a POSIX shell would.
func unescape(text string, quoted bool) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		}
		plain = append(plain, text[i])
	}
	return string(plain)
}

// programName gives a program one name wherever and in whichever version it is installed.
func programName(word string) string {
	name := word[strings.LastIndexAny(word, `/\`)+1:]
	if at := strings.IndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	if dot := strings.LastIndexByte(name, '.'); dot > 0 && hasWord(".exe .EXE .cmd .CMD .bat .phar", name[dot:]) {
		name = name[:dot]
	}
	switch unversioned := strings.TrimRight(name, "0123456789.-"); unversioned {
	case "python", "py", "pypy":
		return "python"
	case "pip", "php", "phpunit", "ruby":
		return unversioned
	}
	return name
}

// hasWord reports whether word is in a space-separated list.
func hasWord(list, word string) bool {
	if word == "" {
		return false
	}
	for from := 0; ; {
		at := strings.Index(list[from:], word)
		if at < 0 {
			return false
		}
		at += from
		from = at + len(word)
		if (at == 0 || list[at-1] == ' ') && (from == len(list) || list[from] == ' ') {
			return !strings.Contains(word, " ")
		}
	}
}

// hasAny reports whether one of the arguments is in the list, with or without "=value".
func hasAny(args []string, list string) bool {
	return list != "" && slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return hasWord(list, name)
	})
}

// hasLetter reports whether arg is a bundle of short flags, such as -rf, with this one in it.
func hasLetter(arg string, letter byte) bool {
	const longestBundle = len("-abcde")
	isBundle := len(arg) > 1 && len(arg) <= longestBundle && arg[0] == '-' && arg[1] != '-'
	return isBundle && strings.IndexByte(arg, letter) > 0
}

// operands yields, with their indexes, the arguments that are neither flags nor the values of the valued flags.
func operands(args []string, valued string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := 0; i < len(args); i++ {
			isFlag := strings.HasPrefix(args[i], "-")
			if isFlag && hasWord(valued, args[i]) {
				i++
			} else if !isFlag && !yield(i, args[i]) {
				return
			}
		}
	}
}

func allOperands(args []string, valued string) []string {
	var found []string
	for _, word := range operands(args, valued) {
		found = append(found, word)
	}
	return found
}

// operand returns the operand at a position counted from 0, or "".
func operand(args []string, valued string, position int) string {
	for _, word := range operands(args, valued) {
		if position == 0 {
			return word
		}
		position--
	}
	return ""
}

// cutOperand returns the first operand and what follows it.
func cutOperand(args []string, valued string) (first string, rest []string, found bool) {
	for i, word := range operands(args, valued) {
		return word, args[i+1:], true
	}
	return "", nil, false
}

// flagValue returns the value of the first of the flags that is given, as "-f x" or "--flag=x".
func flagValue(args []string, flags string) (value string, found bool) {
	for i, arg := range args {
		name, attached, hasValue := strings.Cut(arg, "=")
		switch {
		case !hasWord(flags, name):
		case hasValue || i+1 == len(args):
			return attached, true
		default:
			return args[i+1], true
		}
	}
	return "", false
}

func isLetter(char byte) bool { return 'a' <= char|0x20 && char|0x20 <= 'z' }

func isDigit(char byte) bool { return '0' <= char && char <= '9' }

func isNameByte(char byte) bool { return isLetter(char) || isDigit(char) || char == '_' }

// isAssignment reports whether text opens with NAME=.
func isAssignment(text string) bool {
	end := 0
	for end < len(text) && isNameByte(text[end]) {
		end++
	}
	return end > 0 && strings.HasPrefix(text[end:], "=")
}

// byProgram indexes a table, on first use, by the programs that each row lists.
func byProgram[Row any](table []Row, programsOf func(*Row) string) func() map[string][]*Row {
	return sync.OnceValue(func() map[string][]*Row {
		index := make(map[string][]*Row, 2*len(table))
		for i := range table {
			for program := range strings.FieldsSeq(programsOf(&table[i])) {
				index[program] = append(index[program], &table[i])
			}
		}
		return index
	})
}
