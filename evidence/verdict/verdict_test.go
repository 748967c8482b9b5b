package verdict

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/schemas"
)

func judge(command string, status history.Status, output string) Verdict {
	return judgeRun(command, Run{Status: status, Output: output})
}

func judgeRun(command string, run Run) Verdict {
	return Judge(shell.Analyze(command, shell.POSIX), run)
}

var toolChains = []struct{ command, failing, passing string }{
	{"go test ./...", "--- FAIL: TestTide (0.00s)", "ok  \ttides\t0.1s"},
	{"go build ./...", "./tide.go:4:2: undefined: moon", ""},
	{"mise run lint", "[lint] 2 issues:", "[lint] $ golangci-lint run\n[lint] 0 issues."},
	{"pytest", "==== 1 failed, 3 passed in 0.1s ====", "==== 4 passed, 1 xfailed in 0.1s ===="},
	{"pytest", "==== 1 error in 0.1s ====", "4 passed in 0.1s"},
	{"python -m unittest", "FAILED (errors=1)", "Ran 2 tests in 0.1s\n\nOK"},
	{"mypy .", "Found 2 errors in 1 file", "Success: no issues found in 3 source files"},
	{"ruff check", "Found 1 error.", "All checks passed!"},
	{"npx jest", "Tests:       1 failed, 2 passed, 3 total", "Tests:       3 passed, 3 total"},
	{"npx vitest run", "\x1b[31m      Tests  1 failed | 2 passed (3)\x1b[0m", "      Tests  3 passed (3)"},
	{"npm test", "  2 passing\n  1 failing", "> tides@1 test\n  3 passing"},
	{"node --test", "# pass 2\n# fail 1", "# pass 3\n# fail 0"},
	{"node --test", "✖ failing tests:\n\n✖ ebbs (1.3ms)", "ℹ pass 3\nℹ fail 0"},
	{"npx biome check --write", "Checked 9 files in 4ms. Fixed 2 files.\nFound 1 error.", "Checked 9 files in 4ms. Fixed 2 files."},
	{"ruby -c tide.rb", "tide.rb:5: syntax error, unexpected end", "Syntax OK"},
	{"npx tsc", "src/a.ts(1,2): error TS2304: Cannot find name 'x'.", ""},
	{"npx eslint .", "✖ 2 problems (2 errors, 0 warnings)", ""},
	{"cargo build", "error[E0425]: cannot find value `x`", "    Finished `dev` profile target(s) in 1s"},
	{"cargo test", "test result: FAILED. 1 passed; 1 failed", "test result: ok. 2 passed; 0 failed"},
	{"mvn test", "[ERROR] Tests run: 3, Failures: 0, Errors: 1", "[INFO] Tests run: 3, Failures: 0, Errors: 0\n[INFO] BUILD SUCCESS"},
	{"./gradlew test", "> Task :test FAILED", "BUILD SUCCESSFUL in 2s"},
	{"dotnet test", "Failed!  - Failed: 1, Passed: 2", "Passed!  - Failed: 0, Passed: 3"},
	{"dotnet build", "A.cs(1,1): error CS1002: ; expected", "Build succeeded."},
	{"rspec", "3 examples, 1 failure", "3 examples, 0 failures"},
	{"rake test", "3 runs, 3 assertions, 0 failures, 1 errors, 0 skips", "3 runs, 3 assertions, 0 failures, 0 errors, 0 skips"},
	{"rubocop", "3 files inspected, 2 offenses detected", "3 files inspected, no offenses detected"},
	{"phpunit", "FAILURES!", "OK (3 tests, 3 assertions)"},
	{"phpstan analyse", " [ERROR] Found 2 errors", " [OK] No errors"},
	{"make", "tide.c:3:1: error: expected ';'", ""},
	{"make test", "make: *** [Makefile:4: test] Error 1", "[  PASSED  ] 3 tests."},
	{"ctest", "50% tests passed, 1 tests failed out of 2", "100% tests passed, 0 tests failed out of 2"},
	{"bun test", " 2 pass\n 1 fail\nRan 3 tests across 1 files. [9.00ms]", " 3 pass\n 0 fail"},
	{"deno test", "FAILED | 2 passed | 1 failed (5ms)", "ok | 3 passed | 0 failed (5ms)"},
	{"npx playwright test", "  1 failed\n    a.spec.ts:3:1 › fare\n  2 passed (4.1s)", "  3 passed (4.1s)"},
	{"cargo nextest run", "Summary [ 0.1s] 3 tests run: 2 passed, 1 failed", "Summary [ 0.1s] 3 tests run: 3 passed, 0 skipped"},
	{"tox", "3 passed in 1.0s\n  py311: FAIL code 1 (1.2 seconds)\n  evaluation failed :(", "3 passed in 1.0s\n  py311: OK (1.2 seconds)\n  congratulations :)"},
	{"vendor/bin/pest", "Tests:  1 failed, 2 passed (3 assertions)", "Tests:  3 passed (3 assertions)"},
	{"mix test", "3 tests, 1 failure", "3 tests, 0 failures"},
	{"swift test", "Executed 3 tests, with 1 failure (0 unexpected) in 0.1 seconds", "Executed 3 tests, with 0 failures (0 unexpected) in 0.1 seconds"},
	{"sbt test", "[info] Tests: succeeded 2, failed 1, canceled 0, ignored 0", "[info] Tests: succeeded 3, failed 0, canceled 0, ignored 0"},
	{"ruby test/test_tide.rb", "3 tests, 3 assertions, 1 failures, 0 errors, 0 pendings, 0 omissions\n66.6667% passed", "3 tests, 3 assertions, 0 failures, 0 errors, 0 pendings, 0 omissions\n100% passed"},
	{"phpunit", "Tests: 3, Assertions: 3, Failures: 1, Oddities: 2.", "OK, but there were issues!\nTests: 3, Assertions: 3, PHPUnit Deprecations: 1, Notices: 2."},
	{"php -l tide.php", "Errors parsing tide.php", "No syntax errors detected in tide.php"},
	{"java org.junit.runner.JUnitCore TideTest", "FAILURES!!!\nTests run: 3,  Failures: 1", "OK (3 tests)"},
	{"java -jar junit-console.jar", "[   2 tests successful   ]\n[   1 tests failed   ]", "[   3 tests successful   ]\n[   0 tests failed   ]"},
	{"java org.testng.TestNG a.xml", "Total tests run: 3, Passes: 2, Failures: 1, Skips: 0", "Total tests run: 3, Passes: 3, Failures: 0, Skips: 0"},
	{"ant test", "[junit] Test TideTest FAILED\nBUILD SUCCESSFUL", "[junit] Tests run: 3, Failures: 0, Errors: 0\nBUILD SUCCESSFUL"},
	{"dotnet run --project Tides.Tests", "Test run summary: Failed!\n  total: 3\n  failed: 1\n  succeeded: 2", "Test run summary: Passed!\n  total: 3\n  failed: 0\n  succeeded: 3"},
	{"runTests", "<summary passed=2 failed=1 />\n<testFailure name=\"ebb\" path=\"tides\">", "<summary passed=3 failed=0 />"},
	{"pwsh -c Invoke-Pester", "Tests Passed: 2, Failed: 1, Skipped: 0 NotRun: 0", "Tests Passed: 3, Failed: 0, Skipped: 0 NotRun: 0"},
}

func TestEachToolChainIsJudgedThroughAPipe(t *testing.T) {
	for _, test := range toolChains {
		piped := test.command + " 2>&1 | tail -20"
		if got := judge(piped, history.Succeeded, test.failing); got.Outcome != schemas.OutcomeFailed || len(got.Lines) == 0 {
			t.Errorf("%s printing %q: got %+v", piped, test.failing, got)
		}
		if got := judge(piped, history.Succeeded, test.passing); got.Outcome != schemas.OutcomePassed {
			t.Errorf("%s printing %q: got %+v", piped, test.passing, got)
		}
	}
}

func TestWhatProvesNothing(t *testing.T) {
	for _, test := range []struct {
		command string
		status  history.Status
		output  string
		want    schemas.Outcome
	}{
		{"go test ./... | grep FAIL", history.Failed, "", schemas.OutcomeUnknown},
		{"go test ./... | grep ok", history.Succeeded, "ok  \ta", schemas.OutcomeUnknown},
		{"go test ./... | head -2", history.Succeeded, "ok  \ta\nok  \tb\n", schemas.OutcomeUnknown},
		{"go build ./... >/dev/null 2>&1; echo done", history.Succeeded, "done", schemas.OutcomeUnknown},
		{"shellcheck a.sh | cat", history.Succeeded, "In a.sh line 2:", schemas.OutcomeUnknown},
		{"python -m unittest", history.Succeeded, "Ran 0 tests in 0.0s\n\nOK", schemas.OutcomeUnknown},
		{"go test ./... && git push", history.Failed, "rejected", schemas.OutcomeUnknown},
		{"go build ./...", history.Ended, "", schemas.OutcomeUnknown},
		{"go test ./...", history.CutOff, "--- FAIL: TestA", schemas.OutcomeNoResult},
		{"go test ./...", history.Failed, "signal: killed", schemas.OutcomeFailed},
		{"set -o pipefail; make test | tail", history.Failed, "", schemas.OutcomeFailed},
		{"cargo test | tail", history.Succeeded, "Finished `test` profile target(s) in 1s", schemas.OutcomeUnknown},
		{"go test ./... && golangci-lint run | tail", history.Succeeded, "ok  \ta\nsh: golangci-lint: not found", schemas.OutcomeUnknown},
		{"go test -run Nope", history.Succeeded, "ok  \ta\t0.1s [no tests to run]", schemas.OutcomeUnknown},
		{"node --test", history.Succeeded, "retry: 2 failed attempts\nnot ok 2 - later # TODO\n# pass 1\n# fail 0", schemas.OutcomePassed},
		{`tsc; echo "exit=$?"`, history.Succeeded, "exit=0", schemas.OutcomePassed},
		{`go test >log; echo exit: $?`, history.Succeeded, "exit: 1", schemas.OutcomeFailed},
		{`go test >log; echo "exit: $?"`, history.Succeeded, "", schemas.OutcomeUnknown},
		{"go test -v | tail", history.Succeeded, "    tide_test.go:4: error: none\n--- PASS: TestTide (0.00s)\nPASS", schemas.OutcomePassed},
		{"go test -json | tail", history.Succeeded, `{"Action":"output","Output":"ok  \ttides\t0.1s\n"}`, schemas.OutcomePassed},
		{"go test -json ./... | tail -1", history.Succeeded, `{"Action":"output","Output":"ok  \ttides\t0.1s\n"}`, schemas.OutcomeUnknown},
		{"dotnet test | tail -2", history.Succeeded, "Passed! - Failed: 0, Passed: 3\nPassed! - Failed: 0, Passed: 1", schemas.OutcomeUnknown},
		{"dotnet test | tail -3", history.Succeeded, "Passed! - Failed: 0, Passed: 3", schemas.OutcomeUnknown},
		{"go test -cover ./...", history.Succeeded, "example.com/tides", schemas.OutcomeUnknown},
		{"go test -cover ./... | tail", history.Succeeded, "\texample.com/tides\t\t\n", schemas.OutcomeUnknown},
		{"go test -cover ./... 2>&1 | tail", history.Succeeded, "# tides/cmd\ngo: no such tool \"covdata\"\nok  \ttides\t0.1s", schemas.OutcomeUnknown},
		{"dotnet test > log; tail -1 log", history.Succeeded, "Passed! - Failed: 0, Passed: 3", schemas.OutcomeUnknown},
		{"npm test --workspaces | tail -1", history.Succeeded, "Tests: 3 passed, 3 total", schemas.OutcomeUnknown},
		{"for d in a b; do pytest $d; done | tail -1", history.Succeeded, "3 passed in 0.1s", schemas.OutcomeUnknown},
		{"for d in a b; do pytest $d | tail -1; done", history.Succeeded, "3 passed in 0.1s\n1 passed in 0.1s", schemas.OutcomePassed},
		{"ls | xargs -n1 pytest | tail -1", history.Succeeded, "3 passed in 0.1s", schemas.OutcomeUnknown},
		{"dotnet build | tail", history.Succeeded, "", schemas.OutcomeUnknown},
		{"npm test", history.Succeeded, "Error: expected by this test", schemas.OutcomePassed},
	} {
		if got := judge(test.command, test.status, test.output); got.Outcome != test.want {
			t.Errorf("%s printing %q: got %+v, want %s", test.command, test.output, got, test.want)
		}
	}
}

func TestLabelsAndLineEndsChangeNothing(t *testing.T) {
	for _, label := range []string{"[test] ", "web:test: ", "@shop/web: ", "packages/web test: ", "web-1  | ", "#8 1.25 ", "\x1b[36mweb:test:unit:\x1b[0m ", "\r"} {
		for _, test := range toolChains {
			for output, want := range map[string]schemas.Outcome{test.failing: schemas.OutcomeFailed, test.passing: schemas.OutcomePassed} {
				labelled := label + strings.ReplaceAll(output, "\n", "\r\n"+label) + "\r\n"
				if got := judge(test.command+" | tail", history.Succeeded, labelled); got.Outcome != want {
					t.Errorf("%s printing %q: got %+v", test.command, labelled, got)
				}
			}
		}
	}
}

func TestNoPassSurvivesABadEnding(t *testing.T) {
	for _, ending := range []string{
		"Terminated", "Killed", "Aborted (core dumped)", "bash: line 1: 77 Killed  node", "!!!! KeyboardInterrupt !!!!", "ℹ cancelled 2", "signal: killed",
		"FATAL ERROR: JavaScript heap out of memory", "java.lang.OutOfMemoryError: Java heap space", "Test Run Aborted.", "sh: 1: eslint: not found",
		"\u2009ELIFECYCLE\u2009 Test failed.", " ERROR  run failed: command  exited (1)", "make[1]: *** [test] Error 2", " NX   Running target test for 2 projects failed",
		"... [90 lines truncated] ...",
	} {
		for _, test := range toolChains {
			if got := judge(test.command+" 2>&1 | tail", history.Succeeded, test.passing+"\n"+ending); got.Outcome == schemas.OutcomePassed {
				t.Errorf("%s passed before %q", test.command, ending)
			}
		}
	}
}

func TestARunOfNoTestsHasNotPassed(t *testing.T) {
	for _, test := range [][2]string{
		{"pytest", "==== 5 skipped, 1 warning in 0.1s ===="},
		{"pytest -qq", "sss                    [100%]"},
		{"pytest -k nothing", "5 deselected in 0.1s"},
		{"python -m unittest", "Ran 2 tests in 0.0s\n\nOK (skipped=2)"},
		{"go test ./...", "?   \ttides\t[no test files]"},
		{"go test -cover ./...", "\ttides\t\tcoverage: 0.0% of statements"},
		{"go test -json -run Nope", `{"Action":"output","Output":"ok  \ttides\t0.1s [no tests to run]\n"}`},
		{"go test -v", "--- SKIP: TestTide (0.00s)\nPASS\nok  \ttides\t0.1s"},
		{"npm test", "PASS a.test.js\nTest Suites: 1 passed, 1 total\nTests:       2 skipped, 2 total"},
		{"npx jest --passWithNoTests", "No tests found, exiting with code 0"},
		{"npx mocha", "  0 passing (1ms)\n  2 pending"},
		{"node --test", "ℹ tests 0\nℹ pass 0\nℹ fail 0"},
		{"cargo test", "test result: ok. 0 passed; 0 failed; 2 ignored; 0 measured; 0 filtered out"},
		{"cargo test --no-run", ""},
		{"mvn -q test -DskipTests", ""},
		{"mvn test", "[INFO] No tests to run.\n[INFO] BUILD SUCCESS"},
		{"mvn test", "[WARNING] Tests run: 2, Failures: 0, Errors: 0, Skipped: 2\n[INFO] BUILD SUCCESS"},
		{"./gradlew test", "> Task :test NO-SOURCE\nBUILD SUCCESSFUL in 1s"},
		{"./gradlew test -x test", "BUILD SUCCESSFUL in 1s"},
		{"dotnet test", "Skipped! - Failed: 0, Passed: 0, Skipped: 2, Total: 2, Duration: 1 ms"},
		{"rspec", "2 examples, 0 failures, 2 pending"},
		{"rake test", "0 runs, 0 assertions, 0 failures, 0 errors, 0 skips"},
		{"phpunit", "OK, but some tests were skipped!\nTests: 2, Assertions: 0, Skipped: 2."},
		{"./gradlew testDebugUnitTest", "> Task :app:javaPreCompileDebugUnitTest\n> Task :app:testDebugUnitTest NO-SOURCE\nBUILD SUCCESSFUL in 1s"},
		{"ruby test/test_tide.rb", "2 tests, 0 assertions, 0 failures, 0 errors, 0 pendings, 2 omissions, 0 notifications\n100% passed"},
		{"npm test", "> echo no tests yet\n\nno tests yet"},
		{"runTests", "<summary passed=0 failed=0 />"},
		{"ctest", "No tests were found!!!"},
		{"make test", "make: Nothing to be done for 'test'."},
		{"make test", "[  PASSED  ] 0 tests."},
	} {
		if got := judge(test[0], history.Succeeded, test[1]); got.Outcome != schemas.OutcomeUnknown || got.Reason != NoTests {
			t.Errorf("%s printing %q: got %+v", test[0], test[1], got)
		}
	}
}

func TestAnEmptyLastSuiteSaysNothingOfThoseCutOff(t *testing.T) {
	const output = "running 0 tests\n\ntest result: ok. 0 passed; 0 failed\n"
	for command, want := range map[string]Reason{"cargo test | tail -3": Unsettled, "cargo test | tail -30": NoTests} {
		if got := judge(command, history.Succeeded, output); got.Outcome != schemas.OutcomeUnknown || got.Reason != want {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

func TestSomeTestsAreEnough(t *testing.T) {
	for _, test := range [][2]string{
		{"go test ./...", "?   \ttides/cmd\t[no test files]\nok  \ttides\t0.1s"},
		{"go test -v", "--- SKIP: TestA (0.00s)\n--- PASS: TestB (0.00s)\nPASS"},
		{"python -m unittest", "Ran 3 tests in 0.0s\n\nOK (skipped=2)"},
		{"cargo test", "test result: ok. 2 passed; 0 failed\ntest result: ok. 0 passed; 0 failed"},
		{"npx mocha", "  2 passing (1ms)\n  1 pending"},
		{"./gradlew test", "> Task :api:test NO-SOURCE\n> Task :app:test\nBUILD SUCCESSFUL in 1s"},
		{"./gradlew testDebugUnitTest", "> Task :api:testDebugUnitTest NO-SOURCE\n> Task :app:testDebugUnitTest FROM-CACHE\nBUILD SUCCESSFUL in 1s"},
		{"mvn package -DskipTests", "[INFO] Tests are skipped.\n[INFO] BUILD SUCCESS"},
	} {
		if got := judge(test[0], history.Succeeded, test[1]); got.Outcome != schemas.OutcomePassed {
			t.Errorf("%s printing %q: got %+v", test[0], test[1], got)
		}
	}
}

func TestAStatusOfZeroNeedsWhatTheRunnerAlwaysPrints(t *testing.T) {
	for _, test := range []struct {
		command string
		run     Run
		want    Reason
	}{
		{"dotnet test", Run{Output: "Restored Tides.csproj"}, NoSummary},
		{"phpunit", Run{Output: "..debug"}, NoSummary},
		{"pytest", Run{Output: "collected 4 items\n\ntest_tide.py .."}, NoSummary},
		{"bundle exec rake", Run{Output: "Copied 3 files"}, NoSummary},
		{"composer test", Run{Output: "PHPUnit 11.2.0 by its authors\n\n..debug"}, NoSummary},
		{"make test | tail", Run{Output: "3 passed in 0.1s\n=== test session starts ===\n.."}, NoSummary},
		{"make test", Run{Output: "=== test session starts ===\n3 passed in 0.1s"}, NoReason},
		{"pytest && rspec", Run{Output: "3 passed in 0.1s\n.."}, NoSummary},
		{"npm run lint --if-present", Run{Output: "(no output)"}, NothingRan},
		{"ruby test/tide_test.rb", Run{}, NothingRan},
		{"nx affected -t lint", Run{Output: " NX   No tasks were run"}, NothingRan},
		{"pnpm -r test", Run{Output: `None of the selected packages has a "test" script`}, NothingRan},
		{"npm run lint --if-present", Run{Output: "> tides@1 lint\n> eslint ."}, NoReason},
		{"pytest -q", Run{Output: "....      [100%]"}, NoReason},
		{"npx mocha --reporter json", Run{Output: "{}"}, NoReason},
		{"pytest > log", Run{}, NoReason},
		{"pytest", Run{NoOutput: true}, NoReason},
		{"pytest", Run{Partial: true, Output: "collected 4 items"}, NoReason},
		{"mvn -q test", Run{}, NoReason},
	} {
		got := judgeRun(test.command, test.run)
		if got.Reason != test.want || (got.Outcome == schemas.OutcomePassed) != (test.want == NoReason) {
			t.Errorf("%s with %+v: got %+v", test.command, test.run, got)
		}
	}
}

func TestOneProjectsPassDoesNotCoverAnothersFailure(t *testing.T) {
	const pass = "\nPassed!  - Failed: 0, Passed: 3, Skipped: 0, Total: 3"
	for _, failure := range []string{"Ebb.cs(4,9): error CS1002: ; expected", "Ebb.csproj : error NU1101: no such package", "Ebb.cs(4,9): error xUnit1003: no data"} {
		got := judge("dotnet test | tail", history.Succeeded, failure+pass)
		if got.Outcome != schemas.OutcomeFailed || !slices.Equal(got.Lines, []string{failure}) {
			t.Errorf("%s: got %+v", failure, got)
		}
	}
}

func TestTheRunnersLinesComeBeforeThoseOfItsStarter(t *testing.T) {
	var output strings.Builder
	output.WriteString("not ok 3 - ebbs twice a day\n# fail 1\n")
	for i := range 8 {
		fmt.Fprintf(&output, "npm error detail %d\n", i)
	}
	if got := judge("npm test", history.Failed, output.String()).Lines; !slices.Equal(got, []string{"not ok 3 - ebbs twice a day", "# fail 1"}) {
		t.Errorf("got %q", got)
	}
}

func TestWhatAPassingTestLogsIsNoFailure(t *testing.T) {
	logs := []string{"FAIL over to the replica", "bad.go:3:1: expected declaration", "Import finished, 2 errors, 10 rows", "panic: recovered", "Killed", "sh: x: not found", "--- FAIL: inner", "Error: 404", "user: not found"}
	for _, test := range toolChains {
		for _, logged := range logs {
			if test.passing == "" || strings.HasPrefix(test.command, "pwsh") {
				continue // it has no pass to end in, or no exit status to go by
			}
			if got := judge(test.command, history.Succeeded, logged+"\n"+test.passing); got.Outcome != schemas.OutcomePassed {
				t.Errorf("%s logging %q: got %+v", test.command, logged, got)
			}
		}
	}
}

func TestAFailureInTheOutputOutweighsAStatusOfZero(t *testing.T) {
	for _, test := range toolChains {
		if got := judge(test.command, history.Succeeded, test.failing); got.Outcome != schemas.OutcomeFailed {
			t.Errorf("%s printing %q: got %+v", test.command, test.failing, got)
		}
	}
}

func TestExitStatusesAndTimeLimits(t *testing.T) {
	for _, test := range []struct {
		command string
		run     Run
		want    schemas.Outcome
	}{
		{"timeout 60 tsc | head", Run{Took: time.Minute}, schemas.OutcomeUnknown},
		{"timeout 60 tsc | head", Run{}, schemas.OutcomeUnknown},
		{"timeout 2m tsc | head", Run{Took: time.Minute}, schemas.OutcomePassed},
		{"timeout 60 tsc", Run{Took: time.Hour}, schemas.OutcomePassed},
		{"timeout 60 sh -c 'go test ./...' | tail", Run{Took: time.Minute, Output: "ok  \ta\t1.0s"}, schemas.OutcomeUnknown},
		{"timeout 60 pytest", Run{Status: history.Failed, Exit: 124}, schemas.OutcomeNoResult},
		{"pytest", Run{Status: history.Failed, Exit: 127}, schemas.OutcomeUnknown},
		{"python -m pytest", Run{Status: history.Failed, Exit: 1, Output: "/usr/bin/python: No module named pytest"}, schemas.OutcomeUnknown},
		{"make test", Run{Status: history.Failed, Exit: 2, Output: "sh: pytest: command not found\nmake: *** [test] Error 127"}, schemas.OutcomeUnknown},
		{"./test.sh", Run{Output: "./test.sh: line 2: pytest: command not found"}, schemas.OutcomeUnknown},
		{"cargo test", Run{Status: history.Failed, Exit: -1073741819}, schemas.OutcomeFailed},
		{"cargo test", Run{Status: history.Ended, Exit: -1073741819}, schemas.OutcomeFailed},
		{"cargo test", Run{Status: history.Failed, Exit: -1073741510}, schemas.OutcomeNoResult},
		{"npm ci && npm test", Run{Status: history.Failed, Exit: 1, Output: "no network"}, schemas.OutcomeUnknown},
		{"npm ci && npm test", Run{Status: history.Failed, Exit: 1, Output: "3 passing"}, schemas.OutcomeFailed},
		{"pytest && git push", Run{Status: history.Failed, Exit: 1, Output: "3 passed in 0.1s\nrejected"}, schemas.OutcomePassed},
		{"go test ./...", Run{Status: history.Background, Output: "ok  \ta\t1.0s"}, schemas.OutcomeNoResult},
		{"tsc | head", Run{NoOutput: true}, schemas.OutcomeUnknown},
		{"test -f done || tsc", Run{}, schemas.OutcomeUnknown},
		{"go test ./... >log; head -1 log", Run{Output: "ok  \ta\t1.0s\n"}, schemas.OutcomeUnknown},
		{"npm test | tail", Run{Output: "3 passed, 0 skipped, 2 crashed"}, schemas.OutcomeUnknown},
		{"npx jest | tail", Run{Output: "PASS a.test.ts"}, schemas.OutcomeUnknown},
		{"pytest | tail; npm test | tail", Run{Output: "3 passed in 0.1s"}, schemas.OutcomeUnknown},
		{"shellcheck a.sh | cat; pytest | tail", Run{Output: "In a.sh line 2:\n3 passed in 0.1s"}, schemas.OutcomeUnknown},
		{"make test", Run{Output: "1 failed, 2 passed in 0.1s\n3 passed in 0.1s"}, schemas.OutcomeUnknown},
		{"go test -v", Run{Output: "2 failed\nok  \ta\t1.0s"}, schemas.OutcomePassed},
		{"pytest -s | tail", Run{Output: "FAIL over\n2 failed\n3 passed in 0.1s"}, schemas.OutcomePassed},
	} {
		if got := judgeRun(test.command, test.run); got.Outcome != test.want {
			t.Errorf("%s with %+v: got %+v, want %s", test.command, test.run, got, test.want)
		}
	}
}

func TestALineIsJudgedByItsEchoes(t *testing.T) {
	for _, test := range []struct {
		command, output string
		want            schemas.Outcome
	}{
		{"tsc && echo OK; git status", "OK\nOn branch main", schemas.OutcomePassed},
		{"tsc && echo OK; git status", "On branch main", schemas.OutcomeFailed},
		{"npm ci && tsc && echo OK; git status", "On branch main", schemas.OutcomeUnknown},
		{"tsc && echo OK; eslint . && echo OK; ls", "OK\na.ts", schemas.OutcomeUnknown},
		{"tsc && echo OK; echo OK", "x\nOK", schemas.OutcomeUnknown},
		{"pytest | tail && echo OK; ls", "OK", schemas.OutcomeUnknown},
		{"pytest >/dev/null && echo green || echo FAIL", "green", schemas.OutcomePassed},
		{"pytest >/dev/null && echo green || echo red", "red", schemas.OutcomeFailed},
		{"pytest >/dev/null || echo red", "", schemas.OutcomePassed},
		{"if pytest >log; then echo green; else echo red; fi", "red", schemas.OutcomeFailed},
		{"tsc; echo $?; eslint .; echo $?", "0\n1", schemas.OutcomeFailed},
		{`pytest | tail -0; echo "rc=${PIPESTATUS[0]}"`, "rc=0", schemas.OutcomePassed},
		{`pytest | tail -0; echo "rc=$?"`, "rc=0", schemas.OutcomeUnknown},
		{`pwsh -c 'cargo test | Out-Null; "exit: $LASTEXITCODE"'`, "exit: -1", schemas.OutcomeFailed},
		{`pwsh -c 'tsc; if ($?) { Write-Host clean } else { Write-Host broken }; ls'`, "clean\r\na.ts", schemas.OutcomePassed},
	} {
		if got := judge(test.command, history.Succeeded, test.output); got.Outcome != test.want {
			t.Errorf("%s printing %q: got %+v, want %s", test.command, test.output, got, test.want)
		}
	}
}

func TestOnlyTheCheckThatFailedIsSuspected(t *testing.T) {
	const goFailure = "--- FAIL: TestTide (0.00s)\nFAIL\ttides\t0.1s"
	for _, test := range []struct {
		command, output string
		want            []int
	}{
		{"go vet ./... && go test ./...", goFailure, []int{1}},
		{"go vet ./... && go test ./...", "vet: a.go:1:2: undefined: moon", []int{0}},
		{"go vet ./... && go test ./...", "a_test.go:1:2: undefined: moon\nFAIL\ttides [build failed]", []int{1}},
		{"go vet ./... && go test ./...", "something else", nil},
		{"go vet ./...; go test ./...", "a.go:1:2: unreachable code\n" + goFailure, nil},
		{"make test && make lint", "ok  \ttides\t0.1s\n1 issues:\nmake: *** [lint] Error 1", []int{1}},
		{"npm test && npm run lint", "a.ts(1,2): error TS2304: Cannot find name 'x'.", nil},
		{"cargo build && cargo test", "Finished `dev` profile target(s) in 1s\nerror[E0425]: cannot find value `x`", nil},
		{"pytest && go test ./...", "3 passed in 0.1s\n" + goFailure, []int{1}},
		{"tsc; echo $?; eslint .; echo $?", "1\n0", []int{0}},
	} {
		got := judge(test.command, history.Failed, test.output)
		if got.Outcome != schemas.OutcomeFailed || !slices.Equal(got.Suspects, test.want) {
			t.Errorf("%s printing %q: got %+v, want %v", test.command, test.output, got, test.want)
		}
	}
}

func TestTheLinesAreThoseThatExplainTheFailure(t *testing.T) {
	var output strings.Builder
	for i := range 20 {
		fmt.Fprintf(&output, "=== RUN   TestEbb%d\n    ebb_test.go:%d: got a moon, as expected\n--- PASS: TestEbb%d (0.00s)\n", i, i, i)
	}
	output.WriteString("=== RUN   TestFlood\n    flood_test.go:9: got 4, want 5\n--- FAIL: TestFlood (0.00s)\nFAIL\nFAIL\ttides\t0.1s\nmake: *** [test] Error 1\n")
	want := []string{"flood_test.go:9: got 4, want 5", "--- FAIL: TestFlood (0.00s)", "FAIL\ttides\t0.1s"}
	if got := judge("make test", history.Failed, output.String()).Lines; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestPatternsMatchAsRegularExpressionsWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	spell := func(pieces ...string) string {
		var text strings.Builder
		for range random.IntN(7) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		return text.String()
	}
	for range 3000 {
		p := spell("a", "b", "*", "#:", " a")
		equivalent := regexp.MustCompile("^" + strings.NewReplacer("*", ".*", "#", `\d+`, " ", " +").Replace(p) + "$")
		for range 10 {
			if line := spell("a", "b", " ", "1", ":", "12:"); pattern(p).matches(line) != equivalent.MatchString(line) {
				t.Fatalf("%q on %q: got %t", p, line, pattern(p).matches(line))
			}
		}
	}
}

func TestTheIndexFindsTheFirstRuleThatMatches(t *testing.T) {
	rules := indexOfMarks().rules
	for _, r := range rules {
		for _, filling := range []string{"", "x", "an error, not found"} {
			line := strings.NewReplacer("*", filling, "#", "42").Replace(string(r.pattern))
			first := slices.IndexFunc(rules, func(other rule) bool { return other.pattern.matches(line) })
			if got := markOf(line); first >= 0 && got != rules[first].mark {
				t.Errorf("%q: got %+v, want the mark of %q", line, got, rules[first].pattern)
			}
		}
	}
}

func BenchmarkJudge(b *testing.B) {
	line := shell.Analyze("go test -v ./... 2>&1 | tail -200", shell.POSIX)
	output := strings.Repeat("=== RUN   TestTide\n    the moon is at 12 degrees, and the water is rising\n--- PASS: TestTide (0.00s)\n", 60) + "ok  \ttides\t0.1s\n"
	b.SetBytes(int64(len(output)))
	for b.Loop() {
		Judge(line, Run{Output: output})
	}
}

func FuzzJudge(f *testing.F) {
	f.Add("[lint] \x1b[31m1 issues:\nok  \ta\n")
	f.Fuzz(func(t *testing.T, output string) {
		if got := judge("go test ./... | tail", history.Succeeded, output+"\n--- FAIL: TestTide\n"); got.Outcome != schemas.OutcomeFailed || len(got.Lines) > maxLines {
			t.Errorf("got %+v", got)
		}
	})
}
