package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcp-recover/internal/files"
)

// taskRunner is a program whose tasks are judged by their names.
type taskRunner struct {
	programs
	toolchain Toolchain
	usage     *usage
	several   bool   // every operand is a task
	builds    string // its own tasks that build; defaultTask if it does without one
}

const defaultTask = "all"

var taskRunners = byProgram([]taskRunner{
	{"npm pnpm yarn bun", JavaScript, &npmUsage, false, ""},
	{"turbo nx lerna", JavaScript, &monorepoUsage, true, ""},
	{"deno", JavaScript, &taskUsage, false, ""},
	{"rake rails", Ruby, &railsUsage, false, ""},
	{"composer", PHP, &taskUsage, false, ""},
	{"hatch poe invoke", Python, &taskUsage, false, ""},
	{"mise task just mage moon run_task", AnyToolchain, &taskUsage, false, ""},
	{"make gmake mingw32-make nmake ninja", AnyToolchain, &makeUsage, true, defaultTask},
	{"mvn mvnw mvnd", JVM, &mavenUsage, true, "package install"},
	{"gradle gradlew sbt ant lein", JVM, &gradleUsage, true, "assemble"},
})

const (
	// taskVerbs come before the name of a task.
	taskVerbs = "run run-script r task run-many affected workspaces foreach"
	// cleaningTasks remove only what a build made.
	cleaningTasks = "clean cleanTest"
)

// taskRun returns the scope of a task runner's run, whether or not it is a check, or nil for another program.
func (c *command) taskRun() *scope {
	rows := taskRunners(c.program)
	if len(rows) == 0 {
		return nil
	}
	r := rows[0]
	s := &scope{runner: cmp.Or(aliases[c.program], c.program)}
	words := s.readFlags(c.args, r.usage, &scriptUsage)
	if named, ok := flagValue(c.args, "--target --targets"); ok && c.program == "nx" {
		words = strings.Split(named, ",")
	}
	for len(words) > 0 && hasWord(taskVerbs, words[0]) {
		if words[0] == "affected" {
			s.filters = append(s.filters, words[0])
		}
		words = words[1:]
	}
	count := min(1, len(words))
	if r.several {
		count = len(words)
	}
	s.tasks = slices.DeleteFunc(words[:count:count], func(task string) bool { return r.several && hasWord(cleaningTasks, task) })
	if len(words) == 0 && r.builds == defaultTask {
		s.tasks = []string{defaultTask}
	}
	s.addOperands(words[count:], r.usage.operands)
	return s
}

// hasTask reports whether the name of a task has one of the words, and does not say that it only checks. s may be nil.
func (s *scope) hasTask(list string) bool {
	return s != nil && slices.ContainsFunc(s.tasks, func(task string) bool {
		words := nameWords(task)
		return hasAny(words, list) && !slices.Contains(words, "check")
	})
}

func (r *taskRunner) check(c *command, s *scope) (Check, bool) {
	if len(s.tasks) == 0 {
		// Rake's default task is the tests by custom, which only a summary can confirm.
		return Check{Kind: Test, Toolchain: r.toolchain, Indirect: true, Proof: Summary, scope: s}, c.program == "rake"
	}
	if r.usage == &npmUsage {
		if check, ok := packageProgram(c, s.tasks[0]); ok {
			return check, true
		}
		if s.tasks[0] == "ci" && !slices.Contains(c.args, "run") {
			return Check{}, false // npm ci installs
		}
		s.asPackageScript()
	}
	check := Check{Kind: Build, Toolchain: r.toolchain, Indirect: true, scope: s}
	if slices.Contains(c.args, "--if-present") {
		check.Proof = AnyOutput
	}
	found := false
	for _, task := range s.tasks {
		if kind, ok := taskKind(task); ok {
			check.Kind = min(check.Kind, kind)
			found = true
		}
		found = found || hasWord(r.builds, task)
		s.skips = s.skips || slices.Contains(s.filters, "-x="+task)
	}
	return check, found
}

// packageProgram recognises `yarn jest`, where the task is a program.
func packageProgram(c *command, task string) (Check, bool) {
	at := slices.Index(c.args, task)
	if at < 0 || hasAny(c.args[:at], "run run-script") && c.program == "npm" {
		return Check{}, false
	}
	check, ok := knownChecker(c.args[at], c.args[at+1:])
	if ok {
		var before scope
		before.readFlags(c.args[:at], &npmUsage, &npmUsage)
		check.scope.dir = files.JoinPath(before.dir, check.scope.dir)
		check.scope.settings = slices.Concat(check.scope.settings, before.settings, before.filters)
	}
	return check, ok
}

// asPackageScript gives a script of package.json one scope, whichever package manager runs it.
func (s *scope) asPackageScript() {
	s.runner = "npm"
	if s.tasks[0] == "t" {
		s.tasks[0] = "test"
	}
	// A run in some workspaces is part of a run in all of them, but not of the root's own script.
	const everyWorkspace = "-r --recursive --workspaces -ws"
	if hasAny(s.filters, "--filter -F -w --workspace workspace") || hasAny(s.settings, everyWorkspace) {
		s.settings = slices.DeleteFunc(s.settings, func(setting string) bool { return hasWord(everyWorkspace, setting) })
		s.settings = append(s.settings, "-r")
	}
}

// checkWords name a check. The first row with a word of the name decides.
var checkWords = []struct {
	words string
	kind  Kind
}{
	{"test tests spec specs e2e unit unittest unittests runtests integration coverage", Test},
	{"lint vet clippy typecheck types tsc analyse analyze checkstyle detekt", Lint},
	{"build compile", Build},
	{"verify ci", Test},
	{"check checks", Lint},
}

// choreWords name a task that prepares, serves or ships, as in test:watch or seed-test-data.
const choreWords = "fmt format watch dev serve server start stop up down open clean setup init install prepare seed data fixtures " +
	"migrate reset generate gen deploy publish push upload create make update db"

// taskKind judges a task by the words of its name.
func taskKind(task string) (Kind, bool) {
	if strings.HasPrefix(task, ":") {
		task = task[strings.LastIndexByte(task, ':'):] // a Gradle project's name says nothing of its task
	}
	words := nameWords(task)
	if len(words) == 0 || words[0] == "release" || hasAny(words, choreWords) {
		return 0, false
	}
	if words[0] == "build" && !slices.Contains(words, "and") || slices.Contains(words, "compile") {
		return Build, true // build:test builds the tests
	}
	for _, row := range checkWords {
		if hasAny(words, row.words) {
			return row.kind, true
		}
	}
	return 0, false
}

func stemOf(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// scriptQualifiers may stand beside a check word in the name of a script.
const scriptQualifiers = "run all and local quick fast full smoke go py python js ts rust backend frontend"

// scriptKind is stricter than taskKind, since anything may be called test_login.py
// or check_user.sh. Either the whole name says that it is a check, or it is a
// test file where a test runner would look for one.
func scriptKind(file string) (Kind, bool) {
	folder, name := path.Split(strings.ToLower(file))
	stem := stemOf(file)
	words := nameWords(stem)
	if len(words) == 0 || hasAny(words, choreWords) {
		return 0, false
	}
	inTestFolder := hasAny(strings.Split(folder, "/"), "test tests spec __tests__")
	last := words[len(words)-1]
	switch {
	case inTestFolder && (hasWord("test run", words[0]) || hasWord("test tests spec", last)):
		return Test, true
	case hasWord(".test .tests .spec", strings.ToLower(path.Ext(stem))), path.Ext(name) == ".rb" && (words[0] == "test" || hasWord("test spec", last)):
		return Test, true
	case path.Ext(name) == "" && strings.Contains(folder, "build") && hasWord("test tests", last):
		return Test, true // a compiled suite, such as build/fare_tests
	}
	for _, word := range words {
		if _, isCheck := taskKind(word); !isCheck && !hasWord(scriptQualifiers, word) {
			return 0, false
		}
	}
	return taskKind(stem)
}
