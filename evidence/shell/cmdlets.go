package shell

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// These programs stand for cmdlets that no POSIX program matches.
const (
	setContent = "set-content" // tee without the output
	outNull    = "out-null"
	selects    = "select-object" // it changes nothing, and what it lets through is not known
)

// cmdlet says how to write a PowerShell command as the POSIX command that does the same.
type cmdlet struct {
	names      string // with its aliases
	program    string
	parameters string // those that are its operands; they may go unnamed, in this order
}

var cmdlets = []cmdlet{
	{"set-location cd sl chdir", "cd", "path"},
	{"push-location pushd", "pushd", "path"},
	{"pop-location", "popd", ""},
	{"get-content gc cat type", "cat", "path"},
	{"get-childitem gci dir", "ls", "path"},
	{"mkdir md", "mkdir", "path"},
	{"remove-item ri rm del erase rd rmdir", "rm", "path"},
	{"move-item mi mv move", "mv", "path destination"},
	{"copy-item cpi cp copy", "cp", "path destination"},
	{"rename-item rni ren", "mv", "path newname"},
	{"set-content out-file", setContent, "path value"},
	{"add-content ac", setContent + " -a", "path value"},
	{"new-item ni", "touch", "path"},
	{"tee-object tee", "tee", "path"},
	{"out-null", outNull, ""},
	{"out-string out-host oh out-default", "cat", ""},
	{"select-object select", selects, ""},
	{"select-string sls", "grep", "pattern path"},
	{"write-host write-output write echo", "echo", "object"},
	{"write-warning write-error write-verbose set-strictmode", ":", ""},
	{"foreach-object foreach %", selects, "process"},
	{"? where sort measure group gi gl gcm gps", selects, ""},
	{"format-table ft format-list fl format-wide format-hex", selects, ""},
	{"start-sleep sleep", "sleep", ""},
	{"exit", "exit", "path"},
	{"throw", "exit 1", ""},
}

var cmdletsOf = byProgram(cmdlets, func(row *cmdlet) string { return row.names })

// switches gives the flag for those that matter. A name may be cut short.
var switches = []struct{ programs, name, flag string }{
	{"rm mv cp", "recurse", "-r"},
	{"rm", "rf", "-r"},
	{setContent + " tee", "append", "-a"},
	{"grep", "notmatch", "-v"},
	{"grep", "quiet", "-q"},
}

// valuedParameters take a value; any other is a switch. A name may be cut short, and the first that fits is meant.
const valuedParameters = "path literalpath filepath value destination newname name itemtype type encoding filter include exclude " +
	"pattern context first last skip totalcount tail head property expandproperty inputobject object process " +
	"erroraction ea warningaction foregroundcolor backgroundcolor depth width variable"

// parameterAliases gives one name to parameters that mean the same here.
var parameterAliases = map[string]string{"literalpath": "path", "filepath": "path", "inputobject": "value", "type": "itemtype"}

// arguments holds the words that each parameter of a cmdlet is given. A switch has none.
type arguments map[string][]*syntax.Word

// powerShellCommand builds the POSIX command that does the same.
func powerShellCommand(tokens []token) *syntax.Stmt {
	if rows := cmdletsOf()[strings.ToLower(tokens[0].bare)]; len(rows) > 0 {
		return rows[0].translate(bind(tokens[1:], rows[0].parameters))
	}
	words := make([]*syntax.Word, len(tokens))
	for i, t := range tokens {
		words[i] = t.asOneWord()
	}
	return call("", words...)
}

func bind(tokens []token, positional string) arguments {
	a := arguments{}
	var unnamed []token
	for i := 0; i < len(tokens); i++ {
		written := tokens[i].bare
		if len(written) < 2 || written[0] != '-' || !isLetter(written[1]) {
			unnamed = append(unnamed, tokens[i])
			continue
		}
		name, attached, hasValue := strings.Cut(written[1:], ":")
		switch name, valued := parameterNamed(strings.ToLower(name)); {
		case !valued:
			a[name] = nil
		case hasValue:
			a[name] = append(a[name], wordOf(plain(attached)))
		case i+1 < len(tokens):
			i++
			a[name] = append(a[name], tokens[i].words...)
		}
	}
	free := slices.DeleteFunc(strings.Fields(positional), func(name string) bool { return a[name] != nil })
	for i, t := range unnamed {
		name := "other"
		if len(free) > 0 {
			name = free[min(i, len(free)-1)]
		}
		a[name] = append(a[name], t.words...)
	}
	return a
}

// parameterNamed returns the parameter that a name stands for.
func parameterNamed(name string) (parameter string, valued bool) {
	for parameter := range strings.FieldsSeq(valuedParameters) {
		if parameter == name || len(name) > 2 && strings.HasPrefix(parameter, name) {
			return cmp.Or(parameterAliases[parameter], parameter), true
		}
	}
	return name, false
}

// has reports whether a switch is given, in full or cut short.
func (a arguments) has(name string) bool {
	for given, words := range a {
		if words == nil && strings.HasPrefix(name, given) {
			return true
		}
	}
	return false
}

// take returns a parameter's words, and marks them as used.
func (a arguments) take(name string) []*syntax.Word {
	defer delete(a, name)
	return a[name]
}

func (row *cmdlet) translate(a arguments) *syntax.Stmt {
	program, parameters := row.variant(a)
	name, _, _ := strings.Cut(program, " ")
	if a["path"] == nil && hasWord("rm mv cp touch tee "+setContent, name) {
		a["path"] = []*syntax.Word{unknownWord} // it works on what is piped to it
	}
	var words []*syntax.Word
	var input []*syntax.Redirect
	for parameter := range strings.FieldsSeq(parameters) {
		switch {
		case parameter == "newname" && len(a[parameter]) == 1:
			words = append(words, renamed(words[0], a.take(parameter)[0]))
		case parameter != "value":
			words = append(words, a.take(parameter)...)
		case len(a[parameter]) == 1:
			input = append(input, &syntax.Redirect{Op: syntax.WordHdoc, Word: a.take(parameter)[0]})
		}
	}
	for _, known := range switches {
		if hasWord(known.programs, name) && a.has(known.name) {
			program += " " + known.flag
		}
	}
	statement := call(program, words...)
	statement.Redirs = input
	// The arguments that the POSIX command has no use for may still run commands.
	if command, ok := statement.Cmd.(*syntax.CallExpr); ok {
		for _, parameter := range slices.Sorted(maps.Keys(a)) {
			for _, word := range a[parameter] {
				command.Assigns = append(command.Assigns, &syntax.Assign{Value: word})
			}
		}
	}
	return statement
}

// variant returns the program and its parameters, which for a few cmdlets depend on their arguments.
func (row *cmdlet) variant(a arguments) (program, parameters string) {
	switch {
	case a.has("whatif"):
		return ":", ""
	case row.program == "touch":
		return newItem(a)
	case row.program == "tee" && a["variable"] != nil:
		return "cat", ""
	case row.program == selects && len(a) == 1 && a["first"] != nil:
		return "head -n", "first"
	case row.program == selects && len(a) == 1 && a["last"] != nil:
		return "tail -n", "last"
	case row.parameters == "process" && onlyCommands(a["process"]) == nil:
		return "call-method", "process" // as in `| % Delete`
	}
	return row.program, row.parameters
}

func newItem(a arguments) (program, parameters string) {
	if names := a.take("name"); len(names) > 0 {
		var parts []syntax.WordPart
		for _, folder := range a["path"] {
			parts = append(slices.Clone(folder.Parts), plain("/"))
		}
		a["path"] = []*syntax.Word{wordOf(append(parts, names[0].Parts...)...)}
	}
	kind := "file"
	for _, word := range a["itemtype"] {
		kind = strings.ToLower(plainText(word))
	}
	switch {
	case strings.HasPrefix(kind, "d"):
		return "mkdir", "path"
	case !strings.HasPrefix(kind, "f"):
		return "ln", "path"
	case a["value"] != nil:
		return setContent, "path value"
	}
	return "touch", "path"
}
