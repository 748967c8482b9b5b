package shell

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// setContent is the program that stands for every cmdlet that writes its input to a file. It is tee without the output.
const setContent = "set-content"

// cmdlet says how to write a PowerShell command as the POSIX command that does the same.
type cmdlet struct {
	names      string // with its aliases
	program    string
	positional string // the parameters that may go unnamed, in order
	build      func(a arguments, program string) *syntax.Stmt
}

var cmdlets = []cmdlet{
	{"set-location cd sl chdir", "cd", "path", onPaths},
	{"push-location pushd", "pushd", "path", onPaths},
	{"pop-location", "popd", "", onPaths},
	{"get-content gc cat type", "cat", "path", onPaths},
	{"get-childitem gci dir", "ls", "path", onPaths},
	{"mkdir md", "mkdir", "path", onPaths},
	{"remove-item ri rm del erase rd rmdir", "rm", "path", onPaths},
	{"move-item mi mv move", "mv", "path destination", onPaths},
	{"copy-item cpi cp copy", "cp", "path destination", onPaths},
	{"rename-item rni ren", "mv", "path newname", rename},
	{"set-content out-file", setContent, "path value", writeFile},
	{"add-content ac", setContent, "path value", appendFile},
	{"new-item ni", "touch", "path", newItem},
	{"tee-object tee", "tee", "path", writeFile},
	{"out-null", "cat", "", discard},
	{"out-string out-host oh out-default", "cat", "", onPaths},
	{"select-object select", "Select-Object", "property", selectObject},
	{"select-string sls", "grep", "pattern path", selectString},
	{"write-host write-output write echo", "echo", "object", echo},
	{"write-warning write-error write-verbose set-strictmode", ":", "", onPaths},
	{"foreach-object foreach %", "Select-Object", "process", forEachObject},
	{"? where sort measure group gi gl gcm gps", "Select-Object", "", onPaths},
	{"format-table ft format-list fl format-wide format-hex", "Select-Object", "", onPaths},
	{"start-sleep sleep", "sleep", "", onPaths},
	{"exit", "exit", "path", onPaths},
	{"throw", "exit", "", throw},
}

var cmdletsOf = byProgram(cmdlets, func(row *cmdlet) string { return row.names })

// valuedParameters take a value; any other is a switch. A name may be cut short, and the first that fits is meant.
var valuedParameters = strings.Fields("path literalpath filepath value destination newname name itemtype type encoding filter include exclude " +
	"pattern context first last skip totalcount tail head property expandproperty inputobject object process " +
	"erroraction ea warningaction foregroundcolor backgroundcolor depth width variable")

// parameterAliases gives one name to parameters that mean the same here.
var parameterAliases = map[string]string{
	"literalpath": "path",
	"filepath":    "path",
	"inputobject": "value",
	"type":        "itemtype",
}

// arguments are a cmdlet's, bound to its parameters.
type arguments struct {
	span
	values   map[string][]*syntax.Word
	switches []string
}

// powerShellCommand builds the POSIX command that does the same.
func powerShellCommand(place span, program token, tokens []token) *syntax.Stmt {
	name := strings.ToLower(program.bare)
	rows := cmdletsOf()[name]
	if len(rows) == 0 {
		words := make([]*syntax.Word, len(tokens))
		for i, t := range tokens {
			words[i] = t.asOneWord()
		}
		return place.callOf(standardVerb(name, program.asOneWord()), words)
	}
	a := bind(place, tokens, rows[0].positional)
	statement := place.call(":")
	if !a.has("whatif") {
		statement = rows[0].build(a, rows[0].program)
	}
	if len(a.values) == 0 {
		return statement
	}
	// The arguments that the POSIX command has no use for may still run commands.
	var unused []*syntax.Stmt
	for _, name := range slices.Sorted(maps.Keys(a.values)) {
		if words := a.values[name]; slices.ContainsFunc(words, runsCommands) {
			unused = append(unused, span{}.call(":", words...))
		}
	}
	if len(unused) == 0 {
		return statement
	}
	return block(append(unused, statement))
}

func runsCommands(word *syntax.Word) bool {
	return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		_, runs := part.(*syntax.CmdSubst)
		return runs
	})
}

// standardVerb spells the verb of a cmdlet that only looks as lookingVerbs does.
func standardVerb(name string, program *syntax.Word) *syntax.Word {
	verb, noun, isCmdlet := strings.Cut(name, "-")
	if !isCmdlet || strings.ContainsAny(noun, `./\`) {
		return program
	}
	for standard := range strings.FieldsSeq(lookingVerbs) {
		if strings.EqualFold(standard, verb) {
			return plainWord(standard + "-" + noun)
		}
	}
	return program
}

// asOneWord is how a program other than a cmdlet gets a token.
func (t token) asOneWord() *syntax.Word {
	var parts []syntax.WordPart
	for i, word := range t.words {
		if i > 0 {
			parts = append(parts, plain(","))
		}
		parts = append(parts, word.Parts...)
	}
	return wordOf(parts...)
}

func bind(place span, tokens []token, positional string) arguments {
	a := arguments{span: place, values: map[string][]*syntax.Word{}}
	var unnamed []token
	for i := 0; i < len(tokens); i++ {
		written := tokens[i].bare
		if len(written) < 2 || written[0] != '-' || !isLetter(written[1]) {
			unnamed = append(unnamed, tokens[i])
			continue
		}
		name, attached, hasValue := strings.Cut(written[1:], ":")
		name = strings.ToLower(name)
		switch parameter := valuedParameter(name); {
		case parameter == "":
			a.switches = append(a.switches, name)
		case hasValue:
			a.values[parameter] = []*syntax.Word{plainWord(attached)}
		case i+1 < len(tokens):
			i++
			a.values[parameter] = append(a.values[parameter], tokens[i].words...)
		}
	}
	free := slices.DeleteFunc(strings.Fields(positional), func(name string) bool { return a.values[name] != nil })
	for i, t := range unnamed {
		name := "other"
		if len(free) > 0 {
			name = free[min(i, len(free)-1)]
		}
		a.values[name] = append(a.values[name], t.words...)
	}
	return a
}

// valuedParameter returns the parameter that a name stands for, or "" for a switch such as -Recurse or -rf.
func valuedParameter(name string) string {
	for _, parameter := range valuedParameters {
		if parameter == name || len(name) > 2 && strings.HasPrefix(parameter, name) {
			return cmp.Or(parameterAliases[parameter], parameter)
		}
	}
	return ""
}

// has reports whether a switch is given, in full or cut short.
func (a arguments) has(name string) bool {
	return slices.ContainsFunc(a.switches, func(given string) bool { return strings.HasPrefix(name, given) })
}

// take returns a parameter's words, and marks them as used.
func (a arguments) take(name string) []*syntax.Word {
	words := a.values[name]
	delete(a.values, name)
	return words
}

// paths takes the files that a cmdlet works on. Without any it works on what is piped to it, which is not known.
func (a arguments) paths() []*syntax.Word {
	if words := a.take("path"); len(words) > 0 {
		return words
	}
	return []*syntax.Word{wordOf(reference(""))}
}

func onPaths(a arguments, program string) *syntax.Stmt {
	if !hasWord("rm mv cp", program) {
		return a.call(program, a.take("path")...)
	}
	words := slices.Concat(a.paths(), a.take("destination"))
	if a.has("recurse") || a.has("rf") {
		words = append(words, plainWord("-r"))
	}
	return a.call(program, words...)
}

func rename(a arguments, program string) *syntax.Stmt {
	words := a.paths()
	for _, name := range a.take("newname") {
		words = append(words, renamed(words[0], name))
	}
	return a.call(program, words...)
}

func writeFile(a arguments, program string) *syntax.Stmt {
	if a.values["variable"] != nil {
		return a.call("cat")
	}
	words := a.paths()
	if a.has("append") {
		words = append(words, plainWord("-a"))
	}
	write := a.call(program, words...)
	if len(a.values["value"]) != 1 {
		return write
	}
	return joined(a.call("echo", a.take("value")...), syntax.Pipe, write)
}

func appendFile(a arguments, program string) *syntax.Stmt {
	a.switches = append(a.switches, "append")
	return writeFile(a, program)
}

func newItem(a arguments, program string) *syntax.Stmt {
	if names := a.take("name"); len(names) > 0 {
		var parts []syntax.WordPart
		for _, folder := range a.take("path") {
			parts = append(slices.Clone(folder.Parts), plain("/"))
		}
		a.values["path"] = []*syntax.Word{wordOf(append(parts, names[0].Parts...)...)}
	}
	kind := "file"
	for _, word := range a.values["itemtype"] {
		kind = strings.ToLower(plainText(word))
	}
	switch {
	case strings.HasPrefix(kind, "d"):
		return a.call("mkdir", a.paths()...)
	case !strings.HasPrefix(kind, "f"):
		return a.call("ln", a.paths()...)
	case a.values["value"] != nil:
		return writeFile(a, setContent)
	}
	return a.call(program, a.paths()...)
}

func discard(a arguments, program string) *syntax.Stmt {
	statement := a.call(program)
	statement.Redirs = []*syntax.Redirect{{Op: syntax.RdrOut, Word: plainWord("/dev/null")}}
	return statement
}

func selectObject(a arguments, program string) *syntax.Stmt {
	switch {
	case len(a.values) != 1:
	case a.values["first"] != nil:
		return a.call("head", append([]*syntax.Word{plainWord("-n")}, a.take("first")...)...)
	case a.values["last"] != nil:
		return a.call("tail")
	}
	return a.call(program)
}

func selectString(a arguments, program string) *syntax.Stmt {
	words := slices.Concat(a.take("pattern"), a.take("path"))
	if a.has("notmatch") {
		words = append(words, plainWord("-v"))
	}
	if a.has("quiet") {
		words = append(words, plainWord("-q"))
	}
	return a.call(program, words...)
}

func echo(a arguments, program string) *syntax.Stmt { return a.call(program, a.take("object")...) }

// forEachObject does what its block does. Given a bare name, as in `| % Delete`, it calls that method.
func forEachObject(a arguments, program string) *syntax.Stmt {
	if !slices.ContainsFunc(a.values["process"], runsCommands) {
		return a.callOf(wordOf(reference("")), nil)
	}
	return a.call(program)
}

func throw(a arguments, program string) *syntax.Stmt { return a.call(program, plainWord("1")) }
