package shell

import (
	"slices"
	"strings"

	"mcp-recover/evidence/history"
)

// effect is how far a command is known to reach.
type effect int

const (
	noEffect      effect = iota // it changes nothing
	localEffect                 // it changes files, and destroys nothing
	unknownEffect               // anything else
)

// OnlyLooks reports whether the line can be shown to change nothing.
func (l Line) OnlyLooks() bool { return l.effect == noEffect && len(l.Edits) == 0 }

// MayWrite reports whether the line runs something other than checks and reads.
func (l Line) MayWrite() bool { return l.mayWrite }

// IsLocal reports whether the line can be shown to change nothing but the
// workspace's files, and to destroy nothing. Not knowing the workspace, it
// accepts changes only below the line's own folder and to temporary files.
func (l Line) IsLocal() bool { return l.isHarmless() && len(l.outside) == 0 }

// IsLocalIn is IsLocal for a line that started in dir, and may change any file
// in the workspace. Both are absolute and clean.
func (l Line) IsLocalIn(dir, workspace string) bool {
	return l.isHarmless() && all(l.outside, func(file string) bool {
		_, inside := history.Under(workspace, history.JoinPath(dir, file))
		return inside
	})
}

func (l Line) isHarmless() bool { return l.Risk == "" && l.effect <= localEffect }

func (w *walker) affect(e effect) { w.line.effect = max(w.line.effect, e) }

// touch notes that a file or a folder is changed.
func (w *walker) touch(word string) {
	if hasWord("/dev/null /dev/stdout /dev/stderr /dev/tty", w.dialect.path(word)) {
		return
	}
	w.affect(localEffect)
	switch file := w.locate(word); {
	case file == "", strings.Contains("/"+file, "/.git/"), len(w.line.outside) == maxEdits:
		w.affect(unknownEffect)
	case IsScratch(file):
	case isAbsolute(file), strings.HasPrefix(file, ".."):
		w.line.outside = append(w.line.outside, file)
	}
}

// liveWords in the name of a task say that it works on a system that others use.
const liveWords = "prod production staging live remote"

// noteCheckEffect takes a check for local, unless it comes with other tasks or names a live system.
func (w *walker) noteCheckEffect(c command, s *scope) {
	w.affect(localEffect)
	w.line.mayWrite = w.line.mayWrite || hasAny(c.args, "--fix --write --update-snapshots --updateSnapshot")
	for _, task := range s.tasks {
		w.noteNamedRisk(task)
		w.line.mayWrite = w.line.mayWrite || hasNameWord(task, "fix")
		if task == "install" || len(s.tasks) > 1 && !isCheckTask(task) && !isFormatTask(task) {
			w.affect(unknownEffect)
		}
	}
	isLive := func(name string) bool { return hasNameWord(name, liveWords) }
	if slices.ContainsFunc(s.tasks, isLive) || slices.ContainsFunc(s.settings, isLive) {
		w.affect(unknownEffect)
	}
	if built, found := flagValue(c.args, "-o"); found && hasWord("go gcc g++ cc c++ clang clang++ rustc", c.program) {
		w.touch(built)
	}
}

func isFormatTask(task string) bool {
	words := nameWords(task)
	return hasAny(words, "fmt format prettier spotless") &&
		all(words, func(word string) bool { return hasWord("fmt format prettier spotless check fix write apply all", word) })
}

func (w *walker) noteEffect(c command) {
	e := effectOf(c)
	w.affect(e)
	w.line.mayWrite = w.line.mayWrite || e != noEffect && !isQuiet(c.program)
	switch {
	case e != localEffect, hasWord("cp sed gsed perl apply_patch", c.program): // their files are known from their edits
	case c.program == "git":
		outer := w.dir
		w.dir = w.gitDir(c)
		w.touch(".")
		w.dir = outer
	default:
		w.touch(".")
		for _, word := range operands(c.args, "") {
			w.touch(word)
		}
	}
}

func effectOf(c command) effect {
	// ./cat is somebody's script, and /usr/bin/cat or .venv/bin/black is not.
	isInstalled := !strings.ContainsAny(c.path, `/\`) || strings.Contains(c.path, "bin/") || strings.Contains(c.path, `bin\`) || strings.HasSuffix(c.path, ".exe")
	if c.program == "" || !isInstalled && taskRunnersOf()[c.program] == nil {
		return unknownEffect
	}
	if len(c.args) == 1 && hasWord("--version --help", c.args[0]) {
		return noEffect
	}
	if e, decided := scriptedEffect(c); decided {
		return e
	}
	for _, row := range harmlessOf()[c.program] {
		if row.matches(c) {
			return row.effect
		}
	}
	if verb, _, isCmdlet := strings.Cut(c.path, "-"); isCmdlet && hasWord(lookingVerbs, verb) {
		return noEffect
	}
	if rows := taskRunnersOf()[c.program]; len(rows) > 0 {
		if s, _ := rows[0].read(c); len(s.tasks) > 0 && all(s.tasks, isFormatTask) {
			return localEffect
		}
	}
	return unknownEffect
}

// scriptedEffect judges the programs whose effect depends on a script or on how many operands they have.
func scriptedEffect(c command) (e effect, decided bool) {
	switch c.program {
	case "sed", "gsed":
		switch {
		case hasAny(c.args, "-f --file") || slices.ContainsFunc(c.args, sedReachesOut):
			return unknownEffect, true
		case c.editsInPlace():
			return localEffect, true
		}
		return noEffect, true
	case "perl":
		script, _ := flagValue(c.args, "-e -pe")
		isSubstitution := strings.HasPrefix(script, "s") && !strings.ContainsAny(script, ";`@") && !sedReachesOut(script)
		return localEffect, isSubstitution && c.editsInPlace()
	case "awk", "gawk":
		script := operand(c.args, "-F -v", 0)
		_, printed, _ := strings.Cut(script, "print")
		reachesOut := strings.Contains(script, "system") || strings.Contains(script, "getline") || strings.ContainsAny(printed, ">|")
		return noEffect, script != "" && !reachesOut && !hasAny(c.args, "-f -i")
	case "uniq", "xxd":
		return noEffect, operand(c.args, "-l -s -c", 1) == "" // a second file is written
	case "git":
		return gitEffectOf(c.args)
	}
	return 0, false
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

// gitEffectOf judges the git commands whose effect depends on their operands.
func gitEffectOf(args []string) (e effect, decided bool) {
	subcommand, rest, _ := cutOperand(args, gitFlags)
	switch subcommand {
	case "branch", "tag":
		if hasAny(rest, "-d -D --delete -f --force -m -M -c -C -u --set-upstream-to --unset-upstream --edit-description") {
			return unknownEffect, true
		}
		_, _, named := cutOperand(rest, "--sort --format")
		if !named || hasAny(rest, "-l --list --contains --no-contains --merged --no-merged --points-at") {
			return noEffect, true
		}
		return localEffect, true
	case "config", "symbolic-ref":
		asks := len(allOperands(rest, "")) == 1 || hasAny(rest, "-l --list --get --get-all --get-regexp get list")
		return noEffect, asks && !hasAny(rest, "--unset --unset-all --remove-section -d --delete -e --edit edit")
	case "checkout", "switch":
		changes := checkoutChanges(subcommand, rest)
		// `git checkout docs` may name a folder, and would then discard its edits.
		namesBranch := len(changes) == 1 && (subcommand == "switch" || hasAny(rest, "-b -"))
		return localEffect, namesBranch && !hasAny(rest, "-f --force --discard-changes -B -C")
	}
	return 0, false
}
