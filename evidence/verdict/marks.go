package verdict

import (
	"strings"
	"sync"

	"mcp-recover/evidence/shell"
)

// meaning is what a line of output shows.
type meaning int

const (
	nothing meaning = iota

	notStarted // the runner was not found, or refused its arguments
	stopped    // the run was killed or cancelled
	noTasks    // a task runner found nothing to run
	noTests    // there was no test to run
	oneSkipped // one test was skipped

	symptom       // it explains a failure, but a passing run may log it too
	failure       // one test or file failed; a test may log the like
	closingFailed // the runner's own word that it failed

	began         // a runner that always sums up has begun
	onePassed     // one test ran and passed, and more may follow
	filePassed    // so did one file
	progressed    // a progress bar reached its end
	passed        // a package or a suite passed
	closingPassed // the runner's own word that the whole run passed
	builtAll      // a build tool's success, which covers its tests if any ran

	meanings
)

// subject is the sort of check that a line speaks of.
type subject int

const (
	anyCheck subject = iota
	tests
	code // a linter's or a compiler's findings
)

// mark is what is known of a line.
type mark struct {
	meaning   meaning
	subject   subject
	toolchain shell.Toolchain
}

// patterns lists the lines that have one mark.
type patterns []pattern

const (
	anyTool = shell.AnyToolchain
	golang  = shell.Go
	python  = shell.Python
	js      = shell.JavaScript
	rust    = shell.Rust
	jvm     = shell.JVM
	dotnet  = shell.DotNet
	ruby    = shell.Ruby
	php     = shell.PHP
	cpp     = shell.C
)

// marks are tried in order. Lines that only count results are read by tally, and need no row.
var marks = []struct {
	mark
	patterns
}{
	{mark{noTests, tests, golang}, patterns{"*[no tests to run]", "*[no test files]", "testing: warning: no tests to run", "DONE 0 tests*"}},
	{mark{noTests, tests, python}, patterns{"*no tests ran*", "NO TESTS RAN"}},
	{mark{noTests, tests, jvm}, patterns{"Tests are skipped*"}},
	{mark{noTests, tests, dotnet}, patterns{"*Zero tests ran*"}},
	{mark{noTests, tests, anyTool}, patterns{
		"No tests*", "no tests*", "No test files found*", "No test is available*", "No test matches*", "*no test specified*",
		"No examples found*", "No specs found*", "There are no tests to run*", "*Nothing to be done for *", "make*: '*' is up to date.",
	}},
	{mark{noTasks, anyCheck, anyTool}, patterns{
		"*No tasks were *", "*No projects matched*", "*No projects were run*", "*No packages found with the lifecycle script*", "*No packages matched*",
		"None of the * packages has a * script*", "Task not found*",
	}},
	{mark{oneSkipped, tests, golang}, patterns{"--- SKIP: *"}},

	{mark{notStarted, anyCheck, anyTool}, patterns{
		"*command not found*", "*sh: *: not found", "*: #: *: not found", "*is not recognized as *", "*: No module named *pytest", "*python*: No module named *",
		"*Missing script:*", "*ERR_PNPM_NO_SCRIPT*", "*Command \"*\" not found*", "error: Script not found*", "*could not determine executable to run*",
		"make*: * No rule to make target '*'. Stop.", "make*: * No targets specified*", "make*: *: No such file or directory",
		"error: no such command*", "error: unrecognized *", "error: unexpected argument*", "error: Failed to spawn*", "error: could not find `Cargo.toml`*",
		"Error: unknown flag*", "flag provided but not defined*", "*: error: unrecognized arguments*", "ERROR: file or directory not found*",
		"*cd: *o such file or directory*", "*sh: *o such file or directory*", "*sh: *ermission denied*", "timeout: failed to run command*",
		"Could not open input file*", "*executable file not found*", "Cannot connect to the Docker daemon*", "<tool_use_error>*",
	}},

	{mark{closingFailed, tests, golang}, patterns{"FAIL", "FAIL\t*", "FAIL * #.#s", "FAIL * [* failed]"}},
	{mark{closingFailed, tests, python}, patterns{"FAILED (*=#*", "*: FAIL code *", "evaluation failed*", "*Session * failed*", "FAIL Required test coverage*", "ERROR: Coverage failure*"}},
	{mark{closingFailed, tests, js}, patterns{"*coverage threshold * not met*", "*Coverage for * does not meet *"}},
	{mark{closingFailed, tests, rust}, patterns{"test result: FAILED*", "error: test failed*", "error: test run failed*"}},
	{mark{closingFailed, tests, dotnet}, patterns{"Failed! *", "Test Run Failed*", "Test run summary: Failed*", "Overall result: Failed"}},
	{mark{closingFailed, tests, jvm}, patterns{"Test * FAILED*", "[Help #] *Mojo*Exception", "*There were failing tests*"}},
	{mark{closingFailed, tests, ruby}, patterns{"*# error* occurred outside of examples"}},
	{mark{closingFailed, tests, cpp}, patterns{"The following tests FAILED*", "[ FAILED ] # test*", "Errors while running CTest"}},
	{mark{closingFailed, tests, anyTool}, patterns{"Some tests failed*", "*TEST FAILED *", "Result: FAIL", "FAILURES!*", "ERRORS!*"}},
	{mark{closingFailed, code, js}, patterns{"Found # errors in *", "Found 1 error in *", "Failed to compile*", "error during build*", "ESLint found too many warnings*"}},
	{mark{closingFailed, code, rust}, patterns{"error: could not compile*"}},
	{mark{closingFailed, anyCheck, anyTool}, patterns{
		"BUILD FAIL*", "*BUILD FAILED *", "FAILURE: Build *", "Build FAILED*", "Build failed*", "Failed to execute goal*", "ninja: build stopped*",
		"*make*: * Error #", "*make*: * Stop.", "rake aborted!", "ERROR task failed", "task: Failed to run task*", "error: Recipe * failed*", "error: recipe * failed*",
		"npm ERR!*", "npm error *", "ELIFECYCLE*", "ERR_PNPM_*", "*Command failed with exit code*", "error: script * exited with code*",
		"*run failed: command*", "*ERROR: command finished with error*", "*Running target* failed", "Failed tasks:", "lerna ERR!*",
		"Script * returned with error code*", "*.....Failed", "*did not complete successfully*",
	}},

	{mark{stopped, anyCheck, anyTool}, patterns{
		"Terminated*", "Killed*", "Aborted", "Abort trap*", "^C*", "*(core dumped)*", "*Segmentation fault*", "*: # Killed *", "*: # Terminated *", "*make*: * Terminated", "*make*: * Killed",
		"*make*: * Interrupt*", "signal: killed*", "signal: interrupt*", "signal: terminated*", "*KeyboardInterrupt*", "!* Interrupted*", "Interrupted*", "+* Timeout +*",
		"Fatal Python error*", "*heap out of memory*", "*OutOfMemoryError*", "*(signal: #, SIG*", "*signal SIGKILL*", "*signal SIGTERM*", "*exited with code 137*",
		"*ommand timed out*", "Test Run Aborted*", "Test Run Canceled*", "Test run was cancelled*", "The active test run was aborted*", "*Allowed memory size of *",
		"RSpec is shutting down*", "Bail out!*", "BUILD CANCEL*", "*daemon disappeared unexpectedly*", "*Worker exited unexpectedly*",
	}},

	{mark{failure, tests, golang}, patterns{"--- FAIL*", "=== FAIL*", "panic: *", `{*"Action":"fail"*`}},
	{mark{failure, tests, python}, patterns{"FAILED *::*", "ERROR *.py*", "*::* FAILED*", "FAIL: * (*)", "ERROR: test* (*)"}},
	{mark{failure, tests, js}, patterns{"(fail) *", "● * › *", "● Test suite failed to run"}},
	{mark{failure, tests, rust}, patterns{"test * ... FAILED"}},
	{mark{failure, tests, dotnet}, patterns{"Failed * [*s]", "[-] *"}},
	{mark{failure, tests, ruby}, patterns{"rspec ./*", "Failure: *(*)*"}},
	{mark{failure, tests, jvm}, patterns{"* > * FAILED", "*<<< FAILURE!*", "*<<< ERROR!*"}},
	{mark{failure, tests, cpp}, patterns{"[ FAILED ] *", "# - * (Failed)"}},
	{mark{failure, tests, anyTool}, patterns{"FAIL *", "FAIL:*", "FAILED *", "<testFailure *"}},
	{mark{failure, code, golang}, patterns{"*.go:#:#: *"}},
	{mark{failure, code, python}, patterns{"*.py:#:#: *", "*.py:#: error*"}},
	{mark{failure, code, js}, patterns{"*error TS#*", "#:# error *"}},
	{mark{failure, code, rust}, patterns{"error[E#]*"}},
	{mark{failure, code, jvm}, patterns{"e: *.kt*", "*.java:[#,#] *", "COMPILATION ERROR*"}},
	{mark{failure, code, php}, patterns{"PHP Fatal error*", "PHP Parse error*", "Parse error: *", "Errors parsing *"}},
	{mark{failure, code, anyTool}, patterns{"*:#: error*", "*:#: fatal error*", "*error C#:*", "*error LNK#*", "*ld returned 1*"}},
	{mark{failure, code, dotnet}, patterns{"*error CS#*", "*error MSB#*", "*: error *#: *"}},
	{mark{failure, anyCheck, anyTool}, patterns{"> Task * FAILED", "FAILED*", "Failed", "Exit status 1"}},

	{mark{symptom, anyCheck, anyTool}, patterns{
		"not ok #*", "*_test.go:#: *", "*.go:#: *", "E *", "Error*:*", "ERROR:*", "error*", "fatal error*", "fatal runtime error*", "signal: *", "Traceback (*",
		"AssertionError*", "assert *", "assertion*failed*", "*panicked at*", "left: *", "right: *", "--> *:#*", "Failure/Error:*", "Failed asserting *", "Assert.*Failure*",
		"Expected*", "expected*", "Received*", "Actual*", "actual*", "got: *", "✕ *", "× *", "✖ *", "✗ *", "● *", "#) *",
	}},

	{mark{onePassed, tests, anyTool}, patterns{"--- PASS: *"}},
	{mark{began, tests, anyTool}, patterns{"PHPUnit #.#* by *", "=* test session starts =*", "Run options: *--seed #*", "RUN v#.#*"}},
	{mark{progressed, tests, python}, patterns{"* [100%]"}},
	{mark{passed, tests, golang}, patterns{"ok \t*", "ok\t*", "ok * #.#s*", "ok * (cached)*", "PASS", "DONE # tests in *"}},
	{mark{filePassed, tests, anyTool}, patterns{"PASS *", "ok # *"}},
	{mark{closingPassed, tests, anyTool}, patterns{"OK", "Test Run Successful*", "Test run summary: Passed*", "100% tests passed*", "*All tests passed*", "All tests successful*", "congratulations :)*", "*TEST SUCCEEDED *"}},
	{mark{builtAll, anyCheck, anyTool}, patterns{"BUILD SUCCESS*", "*Successfully ran target*"}},
	{mark{passed, code, anyTool}, patterns{
		"[OK] *", "All checks passed*", "Success: no issues*", "No issues found*", "No syntax errors detected*", "Syntax OK", "*No ESLint warnings or errors*", "*no offenses detected*", "Checked # file* No fixes applied.",
		"Build succeeded*", "Build complete*", "*BUILD SUCCEEDED *", "*ompiled successfully*", "Finished *target(s)*", "*built in #*", "[100%] Built target*",
	}},
}

// rule is one pattern, with a text that is quick to look for and that a matching line must hold.
type rule struct {
	mark
	pattern pattern
	text    string
}

var rules = sync.OnceValue(func() []rule {
	var list []rule
	for _, row := range marks {
		for _, p := range row.patterns {
			list = append(list, rule{row.mark, p, p.longestText()})
		}
	}
	return list
})

// markOf looks up a line that is not empty.
func markOf(line string) mark {
	has := bytesIn(line)
	list := rules()
	for i := range list {
		r := &list[i]
		mayOpen := r.pattern[0] == line[0] || r.pattern[0] == '*' || r.pattern[0] == '#'
		mayHold := mayOpen && has[r.text[0]] && has[r.text[len(r.text)-1]]
		if mayHold && strings.Contains(line, r.text) && r.pattern.matches(line) {
			return r.mark
		}
	}
	if namesException(line) {
		return mark{meaning: symptom}
	}
	return mark{}
}

// gradleTestTask reads the line that Gradle prints for a task that runs tests, such as :app:testDebugUnitTest.
func gradleTestTask(line string) (m mark, found bool) {
	task, isTask := strings.CutPrefix(line, "> Task ")
	task, outcome, _ := strings.Cut(task, " ")
	name := task[strings.LastIndexByte(task, ':')+1:]
	prepares := strings.Contains(name, "ompile") || strings.HasPrefix(name, "assemble") || strings.HasPrefix(name, "clean")
	if !isTask || prepares || name != "test" && !strings.HasSuffix(name, "Test") {
		return mark{}, false
	}
	switch outcome {
	case "", "UP-TO-DATE", "FROM-CACHE":
		return mark{onePassed, tests, jvm}, true
	case "NO-SOURCE", "SKIPPED":
		return mark{noTests, tests, jvm}, true
	}
	return mark{}, false
}

func bytesIn(line string) (has [256]bool) {
	for i := range len(line) {
		has[line[i]] = true
	}
	return has
}

// namesException recognises a line that opens like "TypeError: …" or "java.io.IOException".
func namesException(line string) bool {
	first, _, _ := strings.Cut(line, " ")
	first = strings.TrimSuffix(first, ":")
	return strings.HasSuffix(first, "Error") || strings.HasSuffix(first, "Exception")
}
