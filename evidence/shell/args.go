package shell

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// The tables hold lists as words with a space between them. Such a list costs
// nothing when the program starts, and a row of them reads at a glance.

// hasWord reports whether word is in a list.
func hasWord(list, word string) bool {
	for from := 0; word != "" && from < len(list); {
		at := strings.Index(list[from:], word)
		if at < 0 {
			break
		}
		at += from
		from = at + len(word)
		if (at == 0 || list[at-1] == ' ') && (from == len(list) || list[from] == ' ') {
			return !strings.Contains(word, " ")
		}
	}
	return false
}

// hasAny reports whether one of the arguments is in the list, with or without "=value".
func hasAny(args []string, list string) bool {
	return list != "" && slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return hasWord(list, name)
	})
}

// hasFlag is hasAny that also finds a short flag that is bundled or has its value attached, as in -rf or -XPOST.
func hasFlag(args []string, list string) bool {
	const longestBundle = len("-abcde")
	return hasAny(args, list) || list != "" && slices.ContainsFunc(args, func(arg string) bool {
		if len(arg) < len("-ab") || arg[0] != '-' || arg[1] == '-' {
			return false
		}
		letters := arg[1:]
		if len(arg) > longestBundle {
			letters = arg[1:2]
		}
		return strings.ContainsFunc(letters, func(letter rune) bool { return hasWord(list, "-"+string(letter)) })
	})
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// cutOperand returns the first argument that is neither a flag nor the value of a valued flag, and what follows it.
func cutOperand(args []string, valued string) (first string, rest []string, found bool) {
	for i := 0; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") {
			return args[i], args[i+1:], true
		}
		if hasWord(valued, args[i]) {
			i++
		}
	}
	return "", nil, false
}

func firstOperand(args []string, valued string) string {
	first, _, _ := cutOperand(args, valued)
	return first
}

func operands(args []string, valued string) (list []string) {
	for word, rest, found := cutOperand(args, valued); found; word, rest, found = cutOperand(rest, valued) {
		list = append(list, word)
	}
	return list
}

// argsAfter returns what follows the first of the flags, in any letter case.
func argsAfter(args []string, flags string) []string {
	at := slices.IndexFunc(args, func(arg string) bool { return hasWord(flags, strings.ToLower(arg)) })
	if at < 0 {
		return nil
	}
	return args[at+1:]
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

// shape picks out commands. Each field is a list, and an empty one admits anything.
type shape struct {
	programs
	first   string // its first operand; "-" stands for none
	second  string // its second, likewise
	third   string
	with    string // it has one of these arguments
	without string // it has none of these
}

// globalFlags take a value before the subcommands of gh, kubectl and the like, or among git's.
const globalFlags = "-C -c -R --repo -n --namespace --context --profile --region -f --filter --prefix --sort --format"

func (s *shape) matches(args []string) bool {
	rest := args
	for _, list := range [...]string{s.first, s.second, s.third} {
		word, after, found := cutOperand(rest, globalFlags)
		if !found {
			word = "-"
		}
		if list != "" && !hasWord(list, word) {
			return false
		}
		rest = after
	}
	return (s.with == "" || hasFlag(args, s.with)) && !hasFlag(args, s.without)
}

// programs is the list of those that a row of a table is about.
type programs string

func (p programs) list() string { return string(p) }

// byProgram returns the function that finds a program's rows. It indexes the table on first use.
func byProgram[Row interface{ list() string }](table []Row) func(program string) []*Row {
	index := sync.OnceValue(func() map[string][]*Row {
		index := make(map[string][]*Row, 2*len(table))
		for i, row := range table {
			for program := range strings.FieldsSeq(row.list()) {
				index[program] = append(index[program], &table[i])
			}
		}
		return index
	})
	return func(program string) []*Row { return index()[program] }
}

// rule says something of the commands of one shape.
type rule[T any] struct {
	shape
	value T
}

// firstRule returns the first rule that the arguments match, or nil.
func firstRule[T any](rules []*rule[T], args []string) *rule[T] {
	if at := slices.IndexFunc(rules, func(r *rule[T]) bool { return r.matches(args) }); at >= 0 {
		return rules[at]
	}
	return nil
}

// programName gives a program one name wherever and in whichever version it is installed.
func programName(word string) string {
	name := word[max(strings.LastIndexByte(word, '/'), strings.LastIndexByte(word, '\\'))+1:]
	if at := strings.IndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	if dot := strings.LastIndexByte(name, '.'); dot > 0 && hasWord(".exe .EXE .cmd .CMD .bat .phar", name[dot:]) {
		name = name[:dot]
	}
	inVersion := func(char rune) bool { return '0' <= char && char <= '9' || char == '.' || char == '-' }
	switch unversioned := strings.TrimRightFunc(name, inVersion); unversioned {
	case "python", "py", "pypy":
		return "python"
	case "pip", "php", "phpunit", "ruby":
		return unversioned
	}
	return name
}

// nameWords returns the words of a name such as test:ci, lint-all or testDebugUnitTest, in small letters.
func nameWords(name string) []string {
	var spaced strings.Builder
	for i, char := range name {
		if i > 0 && unicode.IsUpper(char) && name[i-1] >= 'a' {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(char))
	}
	return strings.FieldsFunc(spaced.String(), func(char rune) bool { return !unicode.IsLetter(char) && !unicode.IsDigit(char) })
}

func isLetter(char byte) bool { return 'a' <= char|0x20 && char|0x20 <= 'z' }

func isNameByte(char byte) bool { return isLetter(char) || '0' <= char && char <= '9' || char == '_' }

// isAssignment reports whether text opens with NAME=.
func isAssignment(text string) bool {
	end := 0
	for end < len(text) && isNameByte(text[end]) {
		end++
	}
	return end > 0 && strings.HasPrefix(text[end:], "=")
}
