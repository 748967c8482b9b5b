package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcp-recover/internal/files"
)

// check notes a command that is a check, and reports whether it was one.
func (w *walker) check(c *command, run *scope, around flow) bool {
	check, ok := c.recognise(run, w.dialect)
	if !ok || check.scope.inquiry {
		return false
	}
	s := check.scope
	text := c.text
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
	runsEachProject := check.Toolchain == DotNet && check.Kind == Test || hasAny(c.args, "--workspaces -ws --no-bail")
	check.IsSeries = runsEachProject || around.launch.repeats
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
	s.dir = files.JoinPath(w.dialect.path(l.dir), w.dialect.path(s.dir))
	for i, target := range s.targets {
		s.targets[i] = files.CleanPath(w.dialect.path(target))
	}
}

// runAs gives a check of an inner script the text and the folder of the command that ran the script.
func (c *Check) runAs(text, dir string) {
	inner := c.Dir
	if rel, ok := files.Under(dir, c.Dir); ok {
		inner = rel
	}
	if c.Dir != dir {
		c.scope.dir = files.JoinPath(inner, c.scope.dir)
		c.Key = c.scope.key()
	}
	c.Text = text
	c.Dir = dir
}

// recognise returns the check that a command is, with its kind, tool chain and scope. run is its taskRun.
func (c *command) recognise(run *scope, dialect Dialect) (Check, bool) {
	if check, ok := knownChecker(c.program, c.args); ok {
		return check, true
	}
	if run != nil {
		return taskRunners(c.program)[0].check(c, run)
	}
	switch c.program {
	case "cmake":
		return checkOf(c.program, c.args, &checker{kind: Build, toolchain: C, usage: &cmakeUsage}), slices.Contains(c.args, "--build")
	case "java":
		launcher, args, _ := cutOperand(c.args, "-cp -classpath --class-path -p --module-path --add-opens --add-modules")
		return knownChecker(javaFramework(launcher), args)
	case "dotnet":
		return checkOf(c.program, c.args, &checker{kind: Test, toolchain: DotNet, usage: &dotnetUsage}), runsTestProject(c.args)
	case "node", "tsx", "python", "ruby", "jruby", "php", "sh", "bash", "zsh", "pwsh", "powershell":
		return c.interpreted(dialect)
	}
	isScript := strings.ContainsAny(c.path, `/\`) && !strings.Contains(c.path, "usr/bin/") || dialect.usesBackslash() && strings.Contains(c.path, ".")
	if !isScript {
		return Check{}, false
	}
	return scriptCheck(dialect.path(c.path), c.args)
}

// knownChecker looks a program up among the checkers.
func knownChecker(program string, args []string) (Check, bool) {
	for _, row := range checkers(program) {
		if row.subcommands == "" {
			return checkOf(program, args, row), true
		}
		word, rest, _ := cutOperand(args, "-C")
		if strings.HasPrefix(word, "+") { // cargo +nightly test
			word, rest, _ = cutOperand(rest, "-C")
		}
		if hasWord(row.subcommands, word) {
			check := checkOf(program, slices.Concat(args[:len(args)-len(rest)-1], rest), row)
			check.scope.tasks = []string{cmp.Or(aliases[word], word)}
			return check, true
		}
	}
	return Check{}, false
}

// checkOf reads a program's arguments as those of a checker.
func checkOf(program string, args []string, row *checker) Check {
	s := &scope{runner: cmp.Or(aliases[program], program)}
	switch {
	case program == "gotestsum":
		s = &scope{runner: "go", tasks: []string{"test"}}
	case row.usage == &pesterUsage:
		args = strings.Fields(strings.ToLower(strings.Join(args, " ")))
	}
	s.addOperands(s.readFlags(args, row.usage, row.usage), row.usage.operands)
	check := Check{Kind: row.kind, Toolchain: row.toolchain, Indirect: row.usage == &toxUsage, scope: s}
	// With coverage, Go may print no more than the name of a package that has no tests.
	mustSumUp := hasWord(summingRunners, s.runner) || s.runner == "go" && hasAny(args, "-cover -covermode -coverpkg -coverprofile")
	if row.kind == Test && mustSumUp && !hasAny(args, reportFlags) {
		check.Proof = Summary
	}
	return check
}

// syntaxFlags have an interpreter check a file without running it.
var syntaxFlags = map[string]string{"php": "-l", "ruby": "-c -wc -cw", "node": "-c --check"}

// interpreted recognises `node --test`, `php -l`, and a script that an interpreter is given.
func (c *command) interpreted(dialect Dialect) (Check, bool) {
	script, args, found := cutOperand(c.args, "-I -r -d -W -X --import --require -ExecutionPolicy")
	script = dialect.path(script)
	switch before := c.args[:len(c.args)-len(args)]; {
	case hasWord("node tsx", c.program) && hasAny(c.args, "--test"):
		return checkOf(c.program, c.args, &checker{kind: Test, toolchain: JavaScript, usage: &jestUsage}), true
	case c.program == "node" && found && c.args[0] == "--run":
		npm := command{program: "npm", args: append([]string{"run"}, c.args[1:]...)}
		return taskRunners("npm")[0].check(&npm, npm.taskRun())
	case found && hasAny(before, syntaxFlags[c.program]):
		return checkOf(c.program, c.args, &checker{kind: Lint, usage: &pathUsage}), true
	case script == "", hasAny(before, "-c -e -p -n -l --eval -Command"):
		return Check{}, false
	case hasWord("manage.py setup.py", path.Base(script)):
		return knownChecker(path.Base(script), args)
	}
	return scriptCheck(script, args)
}

func scriptCheck(file string, args []string) (Check, bool) {
	kind, ok := scriptKind(file)
	if !ok {
		return Check{}, false
	}
	s := &scope{runner: files.CleanPath(file)}
	s.addOperands(s.readFlags(args, &scriptUsage, &scriptUsage), ownMeaning)
	check := Check{Kind: kind, Indirect: true, scope: s}
	if kind == Test && hasWord(".py .rb .php", path.Ext(file)) {
		check.Proof = AnyOutput // a file that only defines its tests runs none
	}
	return check, true
}

// javaFramework names JUnit and TestNG by their launcher's class or jar.
func javaFramework(launcher string) string {
	for _, name := range [...]string{"junit", "testng"} {
		if strings.HasPrefix(strings.TrimPrefix(programName(launcher), "org."), name) {
			return name
		}
	}
	return ""
}

// runsTestProject recognises the arguments with which dotnet runs a test project as a program.
func runsTestProject(args []string) bool {
	project, rest, _ := cutOperand(args, "")
	switch {
	case project == "run":
		project, _ = flagValue(rest, "--project -p")
	case project == "exec":
		project = firstOperand(rest, "")
	case path.Ext(project) != ".dll":
		return false
	}
	words := slices.DeleteFunc(nameWords(project), func(word string) bool { return hasWord("csproj fsproj vbproj dll", word) })
	return len(words) > 0 && (words[0] == "tests" || hasWord("test tests specs", words[len(words)-1]))
}
