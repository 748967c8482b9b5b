package shell

import (
	"slices"
	"strings"
)

// OnlyLooks reports whether the line can be shown to change nothing.
func (l Line) OnlyLooks() bool { return !l.mayChange }

// MayWrite reports whether the line runs something other than checks and reads.
func (l Line) MayWrite() bool { return l.mayWrite }

// touch notes that a file is written to.
func (w *walker) touch(word string) {
	if !hasWord("/dev/null /dev/stdout /dev/stderr /dev/tty", w.dialect.path(word)) {
		w.line.mayChange = true
	}
}

// noteCheckEffect notes a check that also mends what it finds, or comes with a risky task.
func (w *walker) noteCheckEffect(c command, s *scope) {
	w.line.mayChange = true
	w.line.mayWrite = w.line.mayWrite || hasAny(c.args, "--fix --write --update-snapshots --updateSnapshot")
	for _, task := range s.tasks {
		w.noteNamedRisk(task)
		w.line.mayWrite = w.line.mayWrite || hasNameWord(task, "fix")
	}
}

func (w *walker) noteEffect(c command) {
	if !c.onlyLooks() {
		w.line.mayChange = true
		w.line.mayWrite = w.line.mayWrite || !isQuiet(c.program)
	}
}

func (c command) onlyLooks() bool {
	// ./cat is somebody's script, and /usr/bin/cat or .venv/bin/black is not.
	isInstalled := !strings.ContainsAny(c.path, `/\`) || strings.Contains(c.path, "bin/") || strings.Contains(c.path, `bin\`) || strings.HasSuffix(c.path, ".exe")
	switch {
	case c.program == "", !isInstalled && taskRunnersOf()[c.program] == nil:
		return false
	case len(c.args) == 1 && hasWord("--version --help", c.args[0]), c.looksByItsOperands():
		return true
	}
	if verb, _, isCmdlet := strings.Cut(c.path, "-"); isCmdlet && hasWord(lookingVerbs, verb) {
		return true
	}
	return slices.ContainsFunc(lookingOf()[c.program], func(row *shape) bool { return row.matches(c) })
}

// looksByItsOperands judges the programs whose effect depends on a script or on how many operands they have.
func (c command) looksByItsOperands() bool {
	switch c.program {
	case "sed", "gsed":
		return !hasAny(c.args, "-f --file") && !slices.ContainsFunc(c.args, sedReachesOut) && !c.editsInPlace()
	case "awk", "gawk":
		script := operand(c.args, "-F -v", 0)
		_, printed, _ := strings.Cut(script, "print")
		reachesOut := strings.Contains(script, "system") || strings.Contains(script, "getline") || strings.ContainsAny(printed, ">|")
		return script != "" && !reachesOut && !hasAny(c.args, "-f -i")
	case "uniq", "xxd":
		return operand(c.args, "-l -s -c", 1) == "" // a second file is written
	case "git":
		return gitOnlyAsks(c.args)
	}
	return false
}

// sedReachesOut finds the commands and flags with which sed writes a file (w) or runs a program (e).
func sedReachesOut(script string) bool {
	for i := range len(script) {
		if char := script[i]; char != 'w' && char != 'W' && char != 'e' {
			continue
		}
		before := strings.TrimRight(script[max(0, i-3):i], "gpi ")
		opens := i == 0 || before != "" && strings.ContainsAny(before[len(before)-1:], "0123456789/|#$;{\n")
		takesArgument := strings.HasPrefix(script[i+1:], " ")
		isLastFlag := i > 0 && script[i:] == "e"
		if opens && (takesArgument || isLastFlag) {
			return true
		}
	}
	return false
}

// gitOnlyAsks judges the git commands that both show and set.
func gitOnlyAsks(args []string) bool {
	switch subcommand, rest, _ := cutOperand(args, gitFlags); subcommand {
	case "branch", "tag":
		_, _, named := cutOperand(rest, "--sort --format")
		lists := !named || hasAny(rest, "-l --list --contains --no-contains --merged --no-merged --points-at")
		return lists && !hasAny(rest, "-d -D --delete -f --force -m -M -c -C -u --set-upstream-to --unset-upstream --edit-description")
	case "config", "symbolic-ref":
		asks := len(allOperands(rest, "")) == 1 || hasAny(rest, "-l --list --get --get-all --get-regexp get list")
		return asks && !hasAny(rest, "--unset --unset-all --remove-section -d --delete -e --edit edit")
	}
	return false
}
