package verdict

import (
	"testing"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/shell"
	"mcp-recover/schemas"
)

func judge(command string, status history.Status, output string) Verdict {
	return Judge(shell.Analyze(command, shell.POSIX), Run{Status: status, Output: output})
}

func TestEachToolChainIsJudgedThroughAPipe(t *testing.T) {
	for _, test := range []struct{ command, failing, passing string }{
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
	} {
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
		{"npm test", history.Succeeded, "Error: expected by this test", schemas.OutcomePassed},
	} {
		if got := judge(test.command, test.status, test.output); got.Outcome != test.want {
			t.Errorf("%s printing %q: got %+v, want %s", test.command, test.output, got, test.want)
		}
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
