package verdict

import (
	"mcp-recover/evidence/shell"
	"mcp-recover/internal/text"
)

// meaning is what a line of output shows.
type meaning int

const (
	nothing meaning = iota

	silence // what a client records for a command that printed nothing
	gap     // or in place of a part that it left out
	banner  // what a task runner prints around a check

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
	{mark{silence, anyCheck, anyTool}, patterns{"Exit code *", "(Bash completed*", "(PowerShell completed*", "(no output)*", "(empty)*"}},
	{mark{gap, anyCheck, anyTool}, patterns{text.Ellipsis, "*# lines truncated*", "*# characters truncated*", "*# tokens truncated*", "*utput truncated*"}},

	// Gradle prints a line for each task. Those that run tests are named like :app:test or :app:testDebugUnitTest.
	{mark{failure, anyCheck, anyTool}, patterns{"> Task * FAILED"}},
	{mark{}, patterns{"> Task *ompile*Test*", "> Task *:assemble*", "> Task *:clean*"}},
	{mark{noTests, tests, jvm}, patterns{"> Task *:test NO-SOURCE", "> Task *:test SKIPPED", "> Task *Test NO-SOURCE", "> Task *Test SKIPPED"}},
	{mark{onePassed, tests, jvm}, patterns{"> Task *:test", "> Task *:test UP-TO-DATE", "> Task *:test FROM-CACHE", "> Task *Test", "> Task *Test UP-TO-DATE", "> Task *Test FROM-CACHE"}},
	{mark{}, patterns{"> Task *"}},
	{mark{banner, anyCheck, anyTool}, patterns{"$ *", "> *", "Finished in *", "Done in *", "go: downloading *", "=== RUN*", "=== PAUSE*", "=== CONT*", "=== NAME*"}},

	{mark{symptom, anyCheck, anyTool}, patterns{"*_test.go:#: *"}}, // whatever a test logs, Go has its own word on a failure

	{mark{noTests, tests, golang}, patterns{"*[no tests to run]", "*\t\tcoverage: 0.0% of statements", "*[no test files]", "testing: warning: no tests to run", "DONE 0 tests*"}},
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
		"go: cannot find main module*", "*go: no such tool *", "pattern *: directory prefix * does not contain main module*",
	}},

	{mark{closingFailed, tests, golang}, patterns{"FAIL", "FAIL\t*", "FAIL * #.#s", "FAIL * [* failed]"}},
	{mark{closingFailed, tests, python}, patterns{"FAILED (*=#*", "*: FAIL code *", "evaluation failed*", "*Session * failed*", "FAIL Required test coverage*", "ERROR: Coverage failure*"}},
	{mark{closingFailed, tests, js}, patterns{"*coverage threshold * not met*", "*Coverage for * does not meet *", "✖ failing tests:", "Failed tests:", "Exception during run*"}},
	{mark{closingFailed, tests, rust}, patterns{"test result: FAILED*", "error: test failed*", "error: test run failed*"}},
	{mark{closingFailed, tests, dotnet}, patterns{"Failed! *", "Test Run Failed*", "Test run summary: Failed*", "Overall result: Failed"}},
	{mark{closingFailed, tests, jvm}, patterns{"Test * FAILED*", "[Help #] *Mojo*Exception", "*There were failing tests*"}},
	{mark{closingFailed, tests, ruby}, patterns{"*# error* occurred outside of examples"}},
	{mark{closingFailed, tests, cpp}, patterns{"The following tests FAILED*", "[ FAILED ] # test*", "Errors while running CTest"}},
	{mark{closingFailed, tests, anyTool}, patterns{"Some tests failed*", "*TEST FAILED *", "Result: FAIL", "FAILURES!*", "ERRORS!*"}},
	{mark{closingFailed, code, js}, patterns{"Found # errors in *", "Found 1 error in *", "Failed to compile*", "error during build*", "ESLint found too many warnings*", "Oops! Something went wrong*"}},
	{mark{closingFailed, code, rust}, patterns{"error: could not compile*"}},
	{mark{closingFailed, anyCheck, anyTool}, patterns{
		"BUILD FAIL*", "*BUILD FAILED *", "FAILURE: Build *", "Build FAILED*", "Build failed*", "Failed to execute goal*", "[Help #] *Exception", "ninja: build stopped*",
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
	{mark{failure, code, ruby}, patterns{"*.rb:#: syntax error*"}},
	{mark{failure, code, php}, patterns{"PHP Fatal error*", "PHP Parse error*", "Parse error: *", "Errors parsing *"}},
	{mark{failure, code, anyTool}, patterns{"*:#: error*", "*:#: fatal error*", "*error C#:*", "*error LNK#*", "*ld returned 1*"}},
	{mark{failure, code, dotnet}, patterns{"*error CS#*", "*error MSB#*", "*: error *#: *"}},
	{mark{failure, anyCheck, anyTool}, patterns{"FAILED*", "Failed", "Exit status 1"}},

	{mark{symptom, anyCheck, anyTool}, patterns{
		"not ok #*", "*.go:#: *", "E *", "Error*:*", "ERROR:*", "error*", "fatal error*", "fatal runtime error*", "signal: *", "Traceback (*",
		"AssertionError*", "assert *", "assertion*failed*", "*panicked at*", "left: *", "right: *", "--> *:#*", "Failure/Error:*", "Failed asserting *", "Assert.*Failure*",
		"Expected*", "expected*", "Received*", "Actual*", "actual*", "got: *", "✕ *", "× *", "✖ *", "✗ *", "● *", "#) *",
	}},

	{mark{onePassed, tests, anyTool}, patterns{"--- PASS: *"}},
	{mark{began, tests, anyTool}, patterns{"PHPUnit #.#* by *", "=* test session starts =*", "Run options: *--seed #*", "RUN v#.#*"}},
	{mark{progressed, tests, python}, patterns{"* [100%]"}},
	{mark{passed, tests, golang}, patterns{"ok \t*", "ok\t*", "ok * #.#s*", "ok * (cached)*", "PASS", "DONE # tests in *"}},
	{mark{filePassed, tests, anyTool}, patterns{"PASS *", "ok # *"}},
	{mark{closingPassed, tests, anyTool}, patterns{"OK", "Test Run Successful*", "Test run summary: Passed*", "100% tests passed*", "*All tests passed*", "All tests successful*", "congratulations :)*", "*TEST SUCCEEDED *"}},
	{mark{builtAll, anyCheck, anyTool}, patterns{"BUILD SUCCESS*", "*Successfully ran target*", "[success] Total time*"}},
	{mark{passed, code, anyTool}, patterns{
		"[OK] *", "All checks passed*", "Success: no issues*", "No issues found*", "No syntax errors detected*", "Syntax OK", "*No ESLint warnings or errors*", "*no offenses detected*",
		"Checked # file* No fixes applied.", "Checked # file* Fixed # file*", "[SUCCESS] Generated static files*",
		"Build succeeded*", "Build complete*", "*BUILD SUCCEEDED *", "*ompiled successfully*", "Finished *target(s)*", "*built in #*", "[100%] Built target*",
	}},
}
