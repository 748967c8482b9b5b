package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// command is one program with its wrappers taken off.
type command struct {
	program  string
	path     string   // the program as written
	args     []string // "" stands for a word that is not literal
	text     string   // all of it as written
	input    content
	verbatim bool // a POSIX shell passes the arguments on as they stand here
}

// step is a simple command that has been read.
type step struct {
	printed content // its output, where that is plain from its words
	view    View    // what it lets through of a check's output that is piped to it
}

// opaque is the view through a command of which nothing is known.
var opaque = View{Filtered: true, HidesFailures: true}

func (w *walker) call(node *syntax.CallExpr, text string, around flow) step {
	if len(node.Args) == 0 {
		w.assign(node.Assigns, text, false, around)
		return step{view: opaque}
	}
	for _, assignment := range node.Assigns {
		w.within(assignment, around)
		if assignment.Name != nil {
			around.launch.addVariable(w.textOf(assignment))
		}
	}
	words := w.literals(node.Args)
	for i, word := range words {
		if word == "" {
			w.within(node.Args[i], around)
		}
	}
	mayBeSaved := around.view.Hidden || around.piped
	verbatim := mayBeSaved && !w.dialect.usesBackslash() && !slices.ContainsFunc(node.Args, mayExpand)
	return w.run(&command{text: text, input: around.input, verbatim: verbatim}, words, around)
}

// isQuiet finds the programs that neither fail in a check's place nor run for long.
func (c *command) isQuiet() bool {
	switch c.program {
	case "echo", "printf", "true", ":", "cat", "tee", "head", "tail", "sleep", "wc", "sort", "pwd", "date", outNull:
		return true
	}
	return false
}

// run reads one simple command into c. It may overwrite words.
func (w *walker) run(c *command, words []string, around flow) step {
	words = c.unwrap(words, w.dialect, &around.launch)
	for ; w.lastEdits < len(w.line.Edits); w.lastEdits++ {
		w.line.Edits[w.lastEdits].Last = false
	}
	if w.builtin(c) || w.innerScript(c, around) {
		return step{view: opaque}
	}
	w.noteScratch(c.args...)
	isQuiet := c.isQuiet()
	if len(w.line.Checks) > 0 {
		check := &w.line.Checks[len(w.line.Checks)-1]
		check.Last = check.Last && isQuiet
		if check.View.Hidden && hasWord("head tail grep egrep rg sed awk", c.program) {
			check.View = check.View.and(c.view()) // it may be showing the check's log
		}
	}
	isCheck := w.noteEffects(c, around)
	if !isQuiet && !isCheck {
		w.otherDecides = w.otherDecides || around.decides
		around.signals.share()
	}
	if !isQuiet && c.program != "mkdir" && c.program != "touch" {
		w.fallible++
	}
	if !isQuiet && c.program != "" {
		w.line.Programs = append(w.line.Programs, words)
	}
	done := step{printed: c.prints()}
	if done.printed.text != "" && !around.view.Hidden {
		w.line.Echoes = append(w.line.Echoes, done.printed.text)
	}
	if w.afterPipedCheck {
		done.view = c.view()
	}
	return done
}

// view is what the command lets through as a stage of a pipe.
func (c *command) view() View {
	switch c.program {
	case setContent, outNull:
		return View{Hidden: true}
	case "tee", "cat", "uniq", "less", "more", "tr", "nl":
		return View{}
	case "head":
		return View{HeadLines: lineCount(c.args)}
	case "tail":
		return View{TailLines: lineCount(c.args)}
	case "sed":
		last, isHead := strings.CutPrefix(strings.Join(c.args, " "), "-n 1,")
		if count, err := strconv.Atoi(strings.TrimSuffix(last, "p")); isHead && err == nil {
			return View{HeadLines: max(count, 1)}
		}
	case "grep", "egrep", "rg", "findstr":
		namesFailures := strings.Contains(strings.ToLower(strings.Join(c.args, " ")), "fail")
		isInverted := hasFlag(c.args, "-v /v /V --invert-match")
		return View{Filtered: true, HidesFailures: namesFailures == isInverted || hasFlag(c.args, "-c -q")}
	}
	return opaque
}

// lineCount reads the arguments of head or tail.
func lineCount(args []string) int {
	if hasFlag(args, "-c --bytes") {
		return 1 // any output may have been cut
	}
	for _, arg := range args {
		if count, err := strconv.Atoi(strings.TrimLeft(strings.TrimPrefix(arg, "--lines="), "-n")); err == nil {
			return max(count, 1)
		}
	}
	return 10
}

// innerScript reads the script that a command hands to another shell, and reports whether there was one.
func (w *walker) innerScript(c *command, around flow) bool {
	script, dialect := c.script(w.dialect)
	if script == "" || w.nesting == maxNesting {
		return false
	}
	outer := w.state
	firstCheck := len(w.line.Checks)
	risksBefore := w.risks
	w.dialect = dialect
	w.nesting++
	w.errexit = false
	w.pipefail = false
	if !dialect.usesBackslash() {
		w.setOptions(c.args)
	}
	around.exitDecides = around.decides
	around.input = content{}
	w.script(script, around)
	w.state = outer

	// Under a wrapper or in another dialect, only the whole command runs as it ran.
	// It is never offered for a second run if it also does something risky.
	needsWhole := dialect != w.dialect || around.launch.wrapped || len(around.launch.variables) > 0
	if checks := w.line.Checks[firstCheck:]; needsWhole && w.risks == risksBefore && len(checks) > 0 {
		whole := w.prepared(c.text)
		for i := range checks {
			checks[i].runAs(whole, w.dir)
		}
	}
	return true
}

// script finds the script in `bash -c`, `bash <<END`, `powershell -Command` and `cmd /c`. It is "" if it is not literal.
func (c *command) script(outer Dialect) (script string, dialect Dialect) {
	switch {
	case c.program == "cmd":
		return commandLine(argsAfter(c.args, "/c //c /k")), Cmd
	case c.program == "pwsh", c.program == "powershell":
		return commandLine(argsAfter(c.args, "-c -command")), PowerShell
	case !hasWord(posixShells, c.program):
		return "", outer
	case outer != POSIX:
		dialect = GitBash
	}
	script, rest, hasOperand := cutOperand(c.args, "-o -eo -euo")
	switch {
	case !hasOperand:
		return c.input.text, dialect
	case hasFlag(c.args[:len(c.args)-len(rest)], "-c"):
		return script, dialect
	}
	return "", outer
}

// commandLine joins words as Windows does.
func commandLine(words []string) string {
	if slices.Contains(words, "") {
		return ""
	}
	words = slices.Clone(words)
	for i, word := range words {
		if len(words) > 1 && strings.Contains(word, " ") {
			words[i] = `"` + word + `"`
		}
	}
	return strings.Join(words, " ")
}
