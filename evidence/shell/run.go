package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// command is one program with its wrappers taken off.
type command struct {
	program string
	path    string   // the program as written
	args    []string // "" stands for a word that is not literal
	// verbatim says that a POSIX shell passes the arguments on as they stand here.
	verbatim bool
}

func (w *walker) call(node *syntax.CallExpr, around flow) step {
	if len(node.Args) == 0 {
		w.assign(node, node.Assigns, false, around)
		return step{}
	}
	for _, assignment := range node.Assigns {
		w.within(assignment, around)
		around.launch.variables = append(slices.Clip(around.launch.variables), w.textOf(assignment))
	}
	words := make([]string, len(node.Args))
	for i, word := range node.Args {
		text, known := w.join(word.Parts, false)
		if !known {
			w.within(word, around)
		}
		words[i] = text
	}
	mayBeSaved := around.view.Hidden || around.piped
	around.verbatim = mayBeSaved && !w.dialect.usesBackslash() && !slices.ContainsFunc(node.Args, mayExpand)
	return w.run(words, w.textOf(node), around)
}

// isQuiet names the programs that neither fail in a check's place nor run for long.
func isQuiet(program string) bool {
	switch program {
	case "echo", "printf", "true", ":", "cat", "tee", "head", "tail", "sleep", "wc", "sort", "pwd", "date":
		return true
	}
	return false
}

// run reads one simple command. It may overwrite words.
func (w *walker) run(words []string, text string, around flow) step {
	if len(words) == 0 {
		return step{}
	}
	c, words := unwrap(words, w.dialect, &around.launch)
	c.verbatim = around.verbatim
	for ; w.lastEdits < len(w.line.Edits); w.lastEdits++ {
		w.line.Edits[w.lastEdits].Last = false
	}
	if w.builtin(c, text) || w.innerScript(c, text, around) {
		return step{}
	}
	w.noteScratch(c.args)
	w.followCheck(c)
	if !w.check(c, text, around) {
		w.other(c, around)
	}
	if w.line.Risk != "" && w.line.RiskText == "" {
		w.line.RiskText = text
	}
	w.noteRewrites(c, around.input)
	if !isQuiet(c.program) && !hasWord("mkdir touch", c.program) {
		w.fallible++
	}
	if !isQuiet(c.program) && c.program != "" {
		w.line.Programs = append(w.line.Programs, words)
	}
	printed := c.prints(around.input)
	if printed.text != "" && !around.view.Hidden {
		w.line.Echoes = append(w.line.Echoes, printed.text)
	}
	return step{command: c, printed: printed}
}

// followCheck notes what a command means for the check before it.
func (w *walker) followCheck(c command) {
	if len(w.line.Checks) == 0 {
		return
	}
	check := &w.line.Checks[len(w.line.Checks)-1]
	check.Last = check.Last && isQuiet(c.program)
	if check.View.Hidden && hasWord("head grep egrep rg sed awk", c.program) {
		check.View = check.View.and(step{command: c}.view()) // it may be showing the check's log
	}
}

// other reads a command that is no check.
func (w *walker) other(c command, around flow) {
	w.edits(c, around.input)
	w.noteReads(c)
	w.noteGit(c)
	w.noteEffect(c)
	w.noteRisk(c, around.input.text)
	if !isQuiet(c.program) {
		w.otherDecides = w.otherDecides || around.decides
		around.signals.share()
	}
}

// innerScript reads the script that a command hands to another shell, and reports whether there was one.
func (w *walker) innerScript(c command, text string, around flow) bool {
	script, dialect, found := scriptOf(c, around.input.text, w.dialect)
	if !found || w.nesting == maxNesting {
		return false
	}
	outer := w.state
	outerDialect := w.dialect
	checksBefore := len(w.line.Checks)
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
	w.nesting--
	w.dialect = outerDialect
	w.state = outer

	// Under a wrapper or in another dialect, only the whole command runs as it ran.
	// It is never offered for a second run if it also does something risky.
	needsWhole := dialect != outerDialect || around.launch.wrapped || len(around.launch.variables) > 0
	if needsWhole && w.line.Risk == "" && len(w.line.Checks) > checksBefore {
		whole := w.prepared(text)
		for i := checksBefore; i < len(w.line.Checks); i++ {
			w.line.Checks[i].runAs(whole, w.dir)
		}
	}
	return true
}

// scriptOf finds the script in `bash -c`, `bash <<END`, `powershell -Command` and `cmd /c`.
func scriptOf(c command, input string, outer Dialect) (script string, dialect Dialect, found bool) {
	switch c.program {
	case "cmd":
		script = wordsAfter(c.args, "/c //c /k")
		return script, Cmd, script != ""
	case "pwsh", "powershell":
		script = wordsAfter(c.args, "-c -command")
		return script, PowerShell, script != ""
	case "sh", "bash", "zsh", "dash", "ash", "ksh":
	default:
		return "", outer, false
	}
	dialect = GitBash
	if outer == POSIX {
		dialect = POSIX
	}
	script, rest, hasOperand := cutOperand(c.args, "-o -eo -euo")
	if !hasOperand {
		return input, dialect, input != ""
	}
	flags := c.args[:len(c.args)-len(rest)]
	isInline := slices.ContainsFunc(flags, func(arg string) bool { return hasLetter(arg, 'c') })
	return script, dialect, isInline && script != ""
}

// wordsAfter rebuilds the command line that follows one of the flags, or returns "" if it is not literal.
func wordsAfter(args []string, flags string) string {
	at := slices.IndexFunc(args, func(arg string) bool { return hasWord(flags, strings.ToLower(arg)) })
	if at < 0 || slices.Contains(args[at+1:], "") {
		return ""
	}
	words := slices.Clone(args[at+1:])
	for i, word := range words {
		if len(words) > 1 && strings.Contains(word, " ") {
			words[i] = `"` + word + `"`
		}
	}
	return strings.Join(words, " ")
}
