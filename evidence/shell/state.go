package shell

import (
	"path"
	"slices"
	"strings"

	"mcp-recover/internal/files"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxVariables is how many assignments are followed. After more, no variable is known.
	maxVariables = 64
	// maxValue is the length of the longest value, folder or setting command that is kept.
	maxValue = 1024
)

// state is what one command leaves for the next, and a subshell takes with it.
type state struct {
	place
	source    string // the script being read
	dialect   Dialect
	nesting   int // how many shells have started this one
	pushed    []place
	variables []variable // in order of assignment
	errexit   bool
	pipefail  bool
	// mayHaveSucceeded is true after an `exit 0`: the line can succeed without running the rest.
	mayHaveSucceeded bool
}

// place is the working folder.
type place struct {
	dir   string
	route string // when dir is UnknownDir, the commands that led there
}

// variable is one assignment, or the activation of an environment, which has no name.
type variable struct {
	name     string
	value    string // "" if it is not known
	text     string // the command that set it
	dir      string // where that ran
	exported bool
}

func (w *walker) set(v variable) {
	if len(v.value) > maxValue {
		v.value = ""
	}
	if len(v.text) > maxValue {
		v.text = ""
	}
	if len(w.variables) <= maxVariables {
		v.dir = w.dir
		w.variables = append(w.variables, v)
	}
}

// valueOf returns "" for a variable that the line did not set to a literal.
func (s *state) valueOf(name string) string {
	for _, v := range slices.Backward(s.variables) {
		if v.name == name && len(s.variables) <= maxVariables {
			return v.value
		}
	}
	return ""
}

// assign reads the assignments of a command that runs no program.
func (w *walker) assign(assignments []*syntax.Assign, text string, exported bool, around flow) {
	for _, assignment := range assignments {
		w.within(assignment, around)
		if assignment.Name == nil {
			continue
		}
		v := variable{name: assignment.Name.Value, text: text, exported: exported}
		switch {
		case assignment.Naked:
			v.value = w.valueOf(v.name)
		case !around.inBranch && !assignment.Append:
			v.value = w.literal(assignment.Value)
		}
		w.set(v)
	}
}

// prepared puts before a check's text the commands that it needs to run as it ran.
func (w *walker) prepared(text string) string {
	later := ""
	for _, v := range slices.Backward(w.variables) {
		isUsed := v.name != "" && mentions(text, v.name)
		needed := v.exported || isUsed || v.name == "" && v.dir == w.dir
		if needed && v.text != "" && v.text != later {
			text = w.dialect.then(v.text, text)
			later = v.text
		}
	}
	if w.route != "" {
		return w.dialect.then(w.route, text)
	}
	return text
}

func mentions(text, name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(text, "$") && containsAny(strings.ToLower(text), []string{"$" + name, "${" + name})
}

// builtin carries out a command that changes the shell's own state, and reports whether it was one.
func (w *walker) builtin(c *command) bool {
	switch c.program {
	case "set":
		w.setOptions(c.args)
	case "pushd":
		w.pushed = append(w.pushed, w.place)
		fallthrough
	case "cd":
		w.changeDir(firstOperand(c.args, ""), c.text)
	case "popd":
		if last := len(w.pushed) - 1; last >= 0 {
			w.place, w.pushed = w.pushed[last], w.pushed[:last:last]
		}
	case "exit":
		w.mayHaveSucceeded = w.mayHaveSucceeded || slices.Contains(c.args, "0")
	default:
		if !w.activates(c) {
			return false
		}
		w.set(variable{text: c.text})
	}
	return true
}

// activates recognises a command that picks the environment or the version of a language.
func (w *walker) activates(c *command) bool {
	script := c.program
	switch script {
	case "nvm", "fnm", "conda":
		return len(c.args) > 0 && hasWord("use activate", c.args[0])
	case "source", ".":
		script = strings.ToLower(path.Base(w.dialect.path(firstOperand(c.args, ""))))
	}
	return script == "activate" || script == "activate.ps1" || script == "nvm.sh"
}

func (w *walker) setOptions(args []string) {
	on := false
	for _, arg := range args {
		switch {
		case arg == "pipefail":
			w.pipefail = on
		case arg == "errexit":
			w.errexit = on
		case strings.HasPrefix(arg, "-"), strings.HasPrefix(arg, "+"):
			on = arg[0] == '-'
			if strings.Contains(arg, "e") {
				w.errexit = on
			}
		}
	}
}

func (w *walker) changeDir(word, text string) {
	target := w.dialect.path(word)
	known := target != "" && target[0] != '~' && len(w.dir)+len(target) <= maxValue
	switch {
	case known && isAbsolute(target):
		w.place = place{dir: files.CleanPath(target)}
	case known && w.dir != UnknownDir:
		w.dir = files.JoinPath(w.dir, target)
	case len(w.route)+len(text) > maxValue:
		w.dir = UnknownDir
	case w.route == "":
		w.place = place{dir: UnknownDir, route: InFolder(w.dir, text, w.dialect)}
	default:
		w.route = w.dialect.then(w.route, text)
	}
}

// locate resolves a word that names a file against the line's start. It returns "" if that cannot be done.
func (w *walker) locate(word string) string {
	file := w.dialect.path(word)
	switch {
	case file == "" || file[0] == '~':
		return ""
	case isAbsolute(file):
		return files.CleanPath(file)
	case w.dir == UnknownDir:
		return ""
	}
	return files.JoinPath(w.dir, file)
}
