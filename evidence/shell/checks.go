package shell

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/internal/files"
)

// check notes a command that is a check, and reports whether it was one.
func (w *walker) check(c command, text string, around flow) bool {
	check, ok := recognise(c, w.dialect)
	if !ok || check.scope.inquiry {
		return false
	}
	s := check.scope
	if slices.Contains(c.args, "") {
		text = cmp.Or(around.enclosing, text)
		s.settings = append(s.settings, text[:min(len(text), maxValue)]) // only the same words are known to run the same
	}
	w.addSurroundings(s, around.launch)
	check.Key = s.key()
	check.Text = text
	if len(text) <= maxValue {
		check.Text = w.prepared(text)
	}
	check.Dir = w.dir
	check.Skips = s.skips && check.Kind == Test
	check.Timeout = around.launch.timeout
	check.View = around.view
	if around.view != (View{}) || around.piped || around.launch.rewrites {
		check.Proof = StatusAlone // what it printed is not what was recorded
	}
	check.Last = true
	if c.program != pester {
		check.Signals = around.signals
		check.Decides = around.decides || around.signals.Status != nil
		w.checkDecides = w.checkDecides || around.decides
	}
	w.line.Checks = append(w.line.Checks, check)
	w.noteCheckEffect(c, s)
	return true
}

// addSurroundings adds to a check's scope what its wrappers and the earlier commands set up.
func (w *walker) addSurroundings(s *scope, l launch) {
	for _, v := range w.variables {
		if v.exported {
			s.addVariable(v.name + "=" + cmp.Or(v.value, v.text))
		}
	}
	for _, assignment := range l.variables {
		s.addVariable(assignment)
	}
	s.settings = append(s.settings, l.settings...)
	if w.dir == UnknownDir {
		s.settings = append(s.settings, w.route)
	}
	s.container = l.container
	s.dir = within(w.dialect.path(l.dir), w.dialect.path(s.dir))
	for i, target := range s.targets {
		s.targets[i] = files.CleanPath(w.dialect.path(target))
	}
}

// within resolves a path against a folder. Either may be "".
func within(dir, file string) string {
	if file == "" {
		return files.CleanPath(dir)
	}
	return files.JoinPath(dir, file)
}

// runAs gives a check of an inner script the text and the folder of the command that ran the script.
func (c *Check) runAs(text, dir string) {
	inner := c.Dir
	if rel, ok := files.Under(dir, c.Dir); ok {
		inner = rel
	}
	if c.Dir != dir {
		c.scope.dir = within(inner, c.scope.dir)
		c.Key = c.scope.key()
	}
	c.Text = text
	c.Dir = dir
}

// recognise returns the check that a command is, with its kind, tool chain and scope.
func recognise(c command, dialect Dialect) (Check, bool) {
	if check, ok := knownChecker(c); ok {
		return check, true
	}
	if rows := taskRunnersOf()[c.program]; len(rows) > 0 {
		return rows[0].check(c)
	}
	switch c.program {
	case "cmake":
		return c.as(checker{kind: Build, toolchain: C, usage: &cmakeUsage}), slices.Contains(c.args, "--build")
	case "java":
		return javaTests(c)
	case "dotnet":
		return dotnetTests(c)
	case "node", "tsx", "python", "ruby", "jruby", "php", "sh", "bash", "zsh", "pwsh", "powershell":
		return interpreted(c, dialect)
	}
	isScript := strings.ContainsAny(c.path, `/\`) && !strings.Contains(c.path, "usr/bin/") || dialect.usesBackslash() && strings.Contains(c.path, ".")
	if !isScript {
		return Check{}, false
	}
	return scriptCheck(dialect.path(c.path), c.args)
}

// knownChecker looks a command up among the checkers.
func knownChecker(c command) (Check, bool) {
	for _, row := range checkersOf()[c.program] {
		if row.subcommands == "" {
			return c.as(*row), true
		}
		for i, word := range operands(c.args, "-C") {
			if strings.HasPrefix(word, "+") {
				continue // cargo +nightly test
			}
			if !hasWord(row.subcommands, word) {
				break
			}
			c.args = slices.Concat(c.args[:i], c.args[i+1:])
			check := c.as(*row)
			check.scope.tasks = []string{cmp.Or(aliases[word], word)}
			return check, true
		}
	}
	return Check{}, false
}

// as reads a command's arguments as those of a checker.
func (c command) as(row checker) Check {
	s := &scope{runner: cmp.Or(aliases[c.program], c.program)}
	if c.program == "gotestsum" {
		s.runner = "go"
		s.tasks = []string{"test"}
	}
	args := c.args
	if row.usage == &pesterUsage {
		args = lowerAll(args)
	}
	s.addOperands(s.readFlags(args, row.usage, row.usage), row.usage.operands)
	check := Check{Kind: row.kind, Toolchain: row.toolchain, Indirect: row.usage == &toxUsage, scope: s}
	if row.kind == Test && hasWord(summingRunners, s.runner) && !hasAny(args, reportFlags) {
		check.Proof = Summary
	}
	return check
}

func lowerAll(words []string) []string {
	lowered := make([]string, len(words))
	for i, word := range words {
		lowered[i] = strings.ToLower(word)
	}
	return lowered
}
