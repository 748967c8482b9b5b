package shell

import (
	"path"
	"slices"
	"strings"

	"mcp-recover/internal/files"
)

// syntaxFlags have an interpreter check a file without running it.
var syntaxFlags = map[string]string{"php": "-l", "ruby": "-c -wc -cw", "node": "-c --check"}

// interpreted recognises `node --test`, `php -l`, and a script that an interpreter is given.
func interpreted(c command, dialect Dialect) (Check, bool) {
	if hasWord("node tsx", c.program) && hasAny(c.args, "--test") {
		return c.as(checker{kind: Test, toolchain: JavaScript, usage: &jestUsage}), true
	}
	if c.program == "node" && len(c.args) > 1 && c.args[0] == "--run" {
		return recognise(command{program: "npm", args: append([]string{"run"}, c.args[1:]...)}, dialect)
	}
	script, args, found := cutOperand(c.args, "-I -r -d -W -X --import --require -ExecutionPolicy")
	flags := c.args[:len(c.args)-len(args)]
	if found && hasAny(flags, syntaxFlags[c.program]) {
		return c.as(checker{kind: Lint, usage: &pathUsage}), true
	}
	if script == "" || hasAny(flags, "-c -e -p -n -l --eval -Command") {
		return Check{}, false
	}
	script = dialect.path(script)
	if name := path.Base(script); name == "manage.py" || name == "setup.py" {
		return knownChecker(command{program: name, args: args})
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

// javaTests recognises the launchers of JUnit and TestNG, by their class or their jar.
func javaTests(c command) (Check, bool) {
	launcher, args, _ := cutOperand(c.args, "-cp -classpath --class-path -p --module-path --add-opens --add-modules")
	jar := programName(launcher)
	switch {
	case strings.HasPrefix(launcher, "org.junit."), strings.HasPrefix(jar, "junit"):
		return knownChecker(command{program: "junit", args: args})
	case strings.HasPrefix(launcher, "org.testng."), strings.HasPrefix(jar, "testng"):
		return knownChecker(command{program: "testng", args: args})
	}
	return Check{}, false
}

// dotnetTests recognises a test project that is run as a program.
func dotnetTests(c command) (Check, bool) {
	project, rest, _ := cutOperand(c.args, "")
	switch {
	case project == "run":
		project, _ = flagValue(rest, "--project -p")
	case project == "exec":
		project = operand(rest, "", 0)
	case path.Ext(project) != ".dll":
		return Check{}, false
	}
	words := slices.DeleteFunc(nameWords(project), func(word string) bool { return hasWord("csproj fsproj vbproj dll", word) })
	if len(words) == 0 || words[0] != "tests" && !hasWord("test tests specs", words[len(words)-1]) {
		return Check{}, false
	}
	return c.as(checker{kind: Test, toolchain: DotNet, usage: &dotnetUsage}), true
}
