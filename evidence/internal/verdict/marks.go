package verdict

import (
	"regexp"
	"slices"
	"strings"

	"mcp-recover/internal/lazy"
)

// A mark's pattern is tried only on a line that holds its hint.
type mark struct {
	hint    string
	pattern func() *regexp.Regexp
}

// failures prove that a check failed, whatever its exit status.
var failures = []mark{
	{"FAIL", lazy.Regexp(`^(?:--- )?FAIL(?:URES?)?\b|^FAILED(?: \(|:| \S+::)`)},                                         // go, jest, unittest, pytest, phpunit, gradle, ninja
	{"FAIL", lazy.Regexp(`BUILD FAIL|Build FAILED|(?:result:|\.\.\.) FAILED|\[ +FAILED +\]|tests FAILED|> .* FAILED$`)}, // maven, gradle, dotnet, cargo, gtest, ctest
	{"panic", lazy.Regexp(`^panic: `)},
	{"task failed", lazy.Regexp(`ERROR task failed`)},
	{"Failed", lazy.Regexp(`^task: Failed to run task|^Failed! |^Failed to compile|\.{5}Failed$`)}, // task, dotnet, next, pre-commit
	{"failed", lazy.Regexp(`^(?:=+ |(?:Tests?|Test Files|Test Suites):? +)[^a-z]*[1-9]\d* failed\b|^error: [Rr]ecipe .* failed|Command failed with exit code|Lifecycle script .* failed`)},
	{"fail", lazy.Regexp(`^[1-9]\d* fail(?:ing|s)?$|^(?:#|ℹ) fail [1-9]|, [1-9]\d* failures?\b`)}, // mocha, bun, node, rspec, minitest
	{"Failures:", lazy.Regexp(`Failures: [1-9]|Failures: \d+, Errors: [1-9]`)},
	{"Errors ", lazy.Regexp(`^Errors +[1-9]`)},
	{"overage", lazy.Regexp(`coverage threshold .* not met|does not meet .*threshold|^ERROR: Coverage failure`)},
	{"issue", lazy.Regexp(`^[1-9]\d* issues?:`)},
	{".go:", lazy.Regexp(`^(?:vet: )?\S+\.go:\d+:\d+: `)},
	{"error", lazy.Regexp(`^error(?:\[E\d+\]|: could not compile|: test failed)|\berror (?:TS|CS|MSB|NU|FS|BC|C)\d{4}\b|^\S+:\d+(?::\d+)?: (?:fatal )?error\b`)},
	{"error", lazy.Regexp(`^Found [1-9]\d* errors?\b|problems? \([1-9]\d* errors?|^=*.*\b[1-9]\d* errors? in [\d.]+s|, [1-9]\d* errors?(?:,| occurred)|^[1-9]\d* errors?\b|^npm error code|ld returned 1`)},
	{"ERR", lazy.Regexp(`^ERRORS!|^npm ERR!|^ERROR: \w+ \(|^\[ERROR\] (?:Found \d|COMPILATION|Failed to execute)`)},
	{"***", lazy.Regexp(`^g?make(?:\[\d+\])?: \*\*\*`)},
	{"offense", lazy.Regexp(`\b[1-9]\d* offenses? detected`)},
	{".py:", lazy.Regexp(`^\S+\.py:\d+:\d+: [A-Z]+\d{3,4}\b`)},
	{"e: ", lazy.Regexp(`^e: \S+\.kts?\b`)},
	{"PHP ", lazy.Regexp(`^PHP (?:Fatal|Parse) error`)},
	{"build stopped", lazy.Regexp(`^ninja: build stopped`)},
}

// likelyFailures count too, unless the check itself exited with 0 and went on to report a pass: a test can log such words.
var likelyFailures = []mark{
	{"FAILED", lazy.Regexp(`^FAILED\b`)},
	{"failed", lazy.Regexp(`(?:^|[=,:;] +)[1-9]\d* (?:tests? )?failed\b`)},
	{"Failed:", lazy.Regexp(`\bFailed: +[1-9]`)},
	{"not ok", lazy.Regexp(`^not ok \d[^#]*$`)},
}

// symptoms explain a failure and forbid a pass by silence, but a passing run may log them too.
var symptoms = []mark{
	{"Error", lazy.Regexp(`^(?:[\w.]*Error|Error Trace|Failure/Error)\b.*:`)},
	{"E ", lazy.Regexp(`^E  +\S`)},
	{"Exception", lazy.Regexp(`^[\w.]+Exception\b`)},
	{"_test.go:", lazy.Regexp(`^\S+_test\.go:\d+: `)},
	{"error", lazy.Regexp(`^error\b|^\d+:\d+ +error `)},
	{"not found", lazy.Regexp(`command not found|: not found$`)},
	{"fatal ", lazy.Regexp(`^fatal (?:runtime )?error`)},
	{"Segmentation", lazy.Regexp(`Segmentation fault`)},
	{"signal: ", lazy.Regexp(`^signal: `)},
	{"Killed", lazy.Regexp(`^Killed`)},
	{"panicked", lazy.Regexp(`panicked at`)},
	{"--> ", lazy.Regexp(`^--> \S+:\d+`)},
	{"●", lazy.Regexp(`^● .+ › `)},
	{"xpected", lazy.Regexp(`^[Ee]xpected\b`)},
	{"Received", lazy.Regexp(`^Received\b`)},
	{"rspec ", lazy.Regexp(`^rspec \./`)},
}

// testPasses and otherPasses are what tool chains print when all is well. A build's says nothing of the tests after it.
var testPasses = []mark{
	{"ok", lazy.Regexp(`^ok\s+\S|test result: ok\.`)},
	{"OK", lazy.Regexp(`^OK\b`)},
	{"PASS", lazy.Regexp(`^PASS\b|\[ +PASSED +\]`)},
	{"pass", lazy.Regexp(`\b[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b|^100% tests passed|^(?:#|ℹ) pass [1-9]`)},
	{"Passed!", lazy.Regexp(`^Passed!`)},
	{"0 failures", lazy.Regexp(`, 0 failures`)},
	{"SUCCESS", lazy.Regexp(`BUILD SUCCESS`)},
}

var otherPasses = []mark{
	{"0 ", lazy.Regexp(`^0 issues\.|^(?:Found )?0 errors`)},
	{"OK", lazy.Regexp(`^\[OK\]`)},
	{"passed", lazy.Regexp(`^All checks passed`)},
	{"ucce", lazy.Regexp(`^Success: no issues|^Build succeeded|[Cc]ompiled successfully`)},
	{"no offenses", lazy.Regexp(`no offenses detected`)},
	{"Finished", lazy.Regexp(`^Finished .*target\(s\)`)},
	{"uilt ", lazy.Regexp(`built in \d|^\[100%\] Built target`)},
}

// vacuous runs exit with 0 and prove nothing.
var vacuous = []mark{
	{"Ran 0 tests", lazy.Regexp(`^Ran 0 tests`)},
	{"o tests", lazy.Regexp(`no tests ran|^No tests (?:found|executed)`)},
	{"no tests to run", lazy.Regexp(`no tests to run`)},
	{" 0 passed", lazy.Regexp(`ok\. 0 passed`)},
	{"0 examples", lazy.Regexp(`^0 examples`)},
}

var (
	colour = lazy.Regexp(`\x1b\[[0-9;?]*[A-Za-z]`)
	// label is what a task runner puts before each line: [lint], or web:test: in a monorepo.
	label = lazy.Regexp(`^(?:\[[a-z][\w:./-]*\]|[@\w/-]+:(?:test|lint|build|typecheck)[\w-]*:)\s+`)
)

func matches(marks []mark, line string) bool {
	return slices.ContainsFunc(marks, func(m mark) bool { return strings.Contains(line, m.hint) && m.pattern().MatchString(line) })
}

// bare takes colour, indentation and a runner's label off a line.
func bare(line string) string {
	if strings.Contains(line, "\x1b") {
		line = colour().ReplaceAllString(line, "")
	}
	line = strings.TrimSpace(line)
	first, _, _ := strings.Cut(line, " ")
	if strings.HasPrefix(first, "[") || strings.Count(first, ":") >= 2 && !strings.Contains(first, ".") {
		line = label().ReplaceAllString(line, "")
	}
	return line
}
