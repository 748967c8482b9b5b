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

// cmdlet says how to write a PowerShell command as the POSIX command that does
// the same. PowerShell has the built-in commands of cmd among its aliases.
type cmdlet struct {
	programs
	posix      string
	parameters string // those that are its operands; they may go unnamed, in this order
}

var cmdlets = byProgram([]cmdlet{
	{"set-location cd sl chdir", "cd", "path"},
	{"push-location pushd", "pushd", "path"},
	{"pop-location", "popd", ""},
	{"get-content gc cat type", "cat", "path"},
	{"get-childitem gci dir", "ls", "path"},
	{"mkdir md", "mkdir", "path"},
	{"remove-item ri rm del erase rd rmdir", "rm", "path"},
	{"move-item mi mv move", "mv", "path destination"},
	{"copy-item cpi cp copy xcopy", "cp", "path destination"},
	{"rename-item rni ren rename", "mv", "path newname"},
	{"set-content out-file", setContent, "path value"},
	{"add-content ac", setContent + " -a", "path value"},
	{"new-item ni", "touch", "path"},
	{"tee-object tee", "tee", "path"},
	{"out-null", outNull, ""},
	{"out-string out-host oh out-default", "cat", ""},
	{"select-object select", selects, ""},
	{"select-string sls", "grep", "pattern path"},
	{"write-host write-output write echo echo.", "echo", "object"},
	{"write-warning write-error write-verbose set-strictmode set setlocal endlocal chcp", ":", ""},
	{"foreach-object foreach %", selects, "process"},
	{"? where sort measure group gi gl gcm gps", selects, ""},
	{"format-table ft format-list fl format-wide format-hex", selects, ""},
	{"start-sleep sleep timeout", "sleep", ""},
	{"exit", "exit", "path"},
	{"throw", "exit 1", ""},
})

// switches gives the flag for those that matter. A name may be cut short.
var switches = []struct{ programs, name, flag string }{
	{"rm mv cp", "recurse", "-r"},
	{"rm cp", "/s", "-r"},
	{"rm", "rf", "-r"},
	{setContent + " tee", "append", "-a"},
	{"grep", "notmatch", "-v"},
	{"grep", "quiet", "-q"},
}

// valuedParameters take a value; any other is a switch. A name may be cut short, and the first that fits is meant.
var valuedParameters = strings.Fields("path literalpath filepath value destination newname name itemtype type encoding filter include exclude " +
	"pattern context first last skip totalcount tail head property expandproperty inputobject object process " +
	"erroraction ea warningaction foregroundcolor backgroundcolor depth width variable")

// parameterAliases gives one name to parameters that mean the same here.
var parameterAliases = map[string]string{"literalpath": "path", "filepath": "path", "inputobject": "value", "type": "itemtype"}

// arguments holds the words that each parameter of a cmdlet is given. A switch has none.
type arguments map[string][]*syntax.Word

// posixCommand builds the POSIX command that does the same.
func (p *windowsParser) posixCommand(words []*syntax.Word) *syntax.Stmt {
	name := strings.ToLower(words[0].Lit())
	rows := cmdlets(name)
	switch {
	case len(rows) == 0, name == "timeout" && !p.isCmd:
		return call("", words...)
	case name == "set" && p.isCmd && len(words) == 2 && isAssignment(plainText(words[1])):
		variable, value, _ := strings.Cut(plainText(words[1]), "=")
		return assignment(strings.ToUpper(variable), wordOf(plain(value)), true)
	case rows[0].posix == "echo" && p.isCmd:
		return call("echo", words[1:]...) // it has no switches
	}
	return rows[0].translate(p.bind(words[1:], rows[0].parameters))
}

func (p *windowsParser) bind(words []*syntax.Word, positional string) arguments {
	a := arguments{}
	var unnamed []*syntax.Word
	for i := 0; i < len(words); i++ {
		written := words[i].Lit()
		if len(written) < 2 || !isLetter(written[1]) || written[0] != '-' && (written[0] != '/' || !p.isCmd) {
			unnamed = append(unnamed, words[i])
			continue
		}
		given, attached, hasValue := strings.Cut(strings.TrimPrefix(written, "-"), ":")
		switch name, valued := parameterNamed(strings.ToLower(given)); {
		case !valued:
			a[name] = nil
		case hasValue:
			a[name] = append(a[name], wordOf(plain(attached)))
		case i+1 < len(words):
			i++
			a[name] = append(a[name], itemsOf(words[i])...)
		}
	}
	free := slices.DeleteFunc(strings.Fields(positional), func(name string) bool { return a[name] != nil })
	if len(free) == 0 {
		free = []string{"other"}
	}
	for i, word := range unnamed {
		name := free[min(i, len(free)-1)]
		a[name] = append(a[name], itemsOf(word)...)
	}
	return a
}

// parameterNamed returns the parameter that a name stands for.
func parameterNamed(name string) (parameter string, valued bool) {
	for _, parameter := range valuedParameters {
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

func (row *cmdlet) translate(a arguments) *syntax.Stmt {
	program, parameters := row.variant(a)
	name, _, _ := strings.Cut(program, " ")
	if a["path"] == nil && hasWord("rm mv cp touch tee "+setContent, name) || a["name"] != nil && row.posix == "touch" {
		a["path"] = []*syntax.Word{inFolder(a["path"], a["name"])}
	}
	for _, known := range switches {
		if hasWord(known.programs, name) && a.has(known.name) {
			program += " " + known.flag
		}
	}
	statement := call(program)
	command, _ := statement.Cmd.(*syntax.CallExpr)
	for parameter := range strings.FieldsSeq(parameters) {
		switch words := a[parameter]; {
		case parameter == "newname":
			command.Args = append(command.Args, beside(command.Args[1], words))
		case parameter != "value":
			command.Args = append(command.Args, words...)
		case len(words) == 1:
			statement.Redirs = []*syntax.Redirect{{Op: syntax.WordHdoc, Word: words[0]}}
		default:
			continue
		}
		delete(a, parameter)
	}
	// The arguments that the POSIX command has no use for may still run commands.
	for _, parameter := range slices.Sorted(maps.Keys(a)) {
		for _, word := range a[parameter] {
			command.Assigns = append(command.Assigns, &syntax.Assign{Value: word})
		}
	}
	return statement
}

// variant returns the program and its parameters, which for a few cmdlets depend on their arguments.
func (row *cmdlet) variant(a arguments) (program, parameters string) {
	switch {
	case a.has("whatif"):
		return ":", ""
	case row.posix == "touch" && a["itemtype"] != nil && !strings.EqualFold(plainText(a["itemtype"][0]), "file"):
		return "mkdir", "path" // or a link
	case row.posix == "touch" && a["value"] != nil:
		return setContent, "path value"
	case row.posix == "tee" && a["variable"] != nil:
		return "cat", ""
	case row.posix == selects && len(a) == 1 && a["first"] != nil:
		return "head -n", "first"
	case row.posix == selects && len(a) == 1 && a["last"] != nil:
		return "tail -n", "last"
	case row.parameters == "process" && onlyCommands(a["process"]) == nil:
		return "call-method", "process" // as in `| % Delete`
	}
	return row.posix, row.parameters
}

// inFolder is the path of a name in one folder or none. Without a name, a cmdlet works on what is piped to it.
func inFolder(folders, names []*syntax.Word) *syntax.Word {
	switch {
	case len(names) != 1 || len(folders) > 1:
		return unknownWord
	case len(folders) == 0:
		return names[0]
	}
	return wordOf(slices.Concat(folders[0].Parts, []syntax.WordPart{plain("/")}, names[0].Parts)...)
}

// beside is where a file ends up that is given a new name in its own folder.
func beside(file *syntax.Word, names []*syntax.Word) *syntax.Word {
	old := plainText(file)
	if old == "" {
		return unknownWord
	}
	return inFolder([]*syntax.Word{wordOf(plain(old + "/.."))}, names)
}
