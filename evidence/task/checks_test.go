package task_test

import (
	"fmt"
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/schemas"
)

const (
	pytestRed   = " ⇒ FAILED tests/test_tide.py::test_high⏎1 failed, 2 passed in 0.1s"
	pytestGreen = " ⇒ 3 passed in 0.1s"
)

func failuresOf(story string) string {
	var commands []string
	for _, check := range clienttest.Tell("user Fix the tides\nedit tide.py\n" + story).AllChecks.Failures() {
		commands = append(commands, check.Command)
	}
	return strings.Join(commands, "|")
}

func TestAFailureStandsUntilARunThatCoversItPasses(t *testing.T) {
	for story, want := range map[string]string{
		"fail go test ./...\npass go test ./...":                                          "",
		"fail go test ./util\npass go test ./...":                                         "",
		"fail go test ./...\nedit a.go\npass go test ./util":                              "go test ./...",
		"fail pytest\nedit a.js\npass npm test":                                           "pytest",
		"fail pytest\nend\nuser What does it check?\nagent The height.\nend":              "pytest",
		"fail pytest\nstart pytest":                                                       "pytest",
		"fail pytest\npass pytest | grep passed":                                          "pytest",
		"fail pytest\npass git stash\npass pytest" + pytestGreen + "\npass git stash pop": "pytest",
		"fail pytest\npass git stash && pytest; git stash pop" + pytestGreen:              "pytest",
		"fail pytest\npass git switch main\npass pytest\npass git switch -":               "pytest",
		"fail pytest\npass git stash\npass git stash pop\npass pytest" + pytestGreen:      "",
		"fail pytest\npass git -C /tmp/copy stash\npass pytest" + pytestGreen:             "",
		"pass pytest\npass git stash\nfail pytest" + pytestRed + "\npass git stash pop":   "",
		"fail go vet ./... && go test ./... ⇒ --- FAIL: TestTide\npass go test ./...":     "",
		"fail cd 'my app' && npm test":                                                    "cd 'my app' && npm test",
	} {
		if got := failuresOf(story); got != want {
			t.Errorf("%q: got %q, want %q", story, got, want)
		}
	}
}

func TestAFailureOutlastsAnyNumberOfOtherRuns(t *testing.T) {
	var story strings.Builder
	story.WriteString("fail pytest" + pytestRed + "\n")
	for i := range 6000 {
		fmt.Fprintf(&story, "pass pytest -k port%d%s\n", i, pytestGreen)
	}
	told := clienttest.Tell("user Fix the tides\nedit tide.py\n" + story.String() + "end")
	if first := told.AllChecks.Failures().Last(); first == nil || first.Command != "pytest" || len(first.Lines) == 0 {
		t.Errorf("the failure is %+v", first)
	}
}

func TestOnlyTheLastTurnsLatestCheckIsOpen(t *testing.T) {
	for story, want := range map[string]bool{
		worked + "fail pytest":                           true,
		ask + "start pytest":                             true,
		worked + "fail go vet ./...\npass go test ./...": false,
		worked + "fail pytest\n" + answers + askMore:     false,
		ask + "fail pytest":                              false,
		"user Get `pytest` to pass\nfail pytest":         true,
	} {
		if got := clienttest.Tell(story).OpenCheck() != nil; got != want {
			t.Errorf("%q: got %t", story, got)
		}
	}
}

func TestANamedCheckIsGivenAsCode(t *testing.T) {
	for story, want := range map[string]string{
		"user 最後に `make verify` を通して":                                              "最後に `make verify` を通して",
		"user Make sure that the tests pass":                                       "",
		"user Look at `tide.go`":                                                   "",
		"user It prints:⏎```⏎run `pytest` again⏎```":                               "",
		"user Keep `pytest` green\n" + answers + askMore:                           "",
		ask + "propose Parse it.⏎## Prüfung⏎- `cargo clippy`⏎- `cargo test` läuft": "`cargo clippy`; `cargo test` läuft",
	} {
		if got := clienttest.Tell(story).NamedCheck().Text; got != want {
			t.Errorf("%q: got %q, want %q", story, got, want)
		}
	}
}

func TestAClaimOfSuccessIsSetBesideItsCheck(t *testing.T) {
	for story, want := range map[string]schemas.Outcome{
		"fail go test\nagent All tests pass.":                                   schemas.OutcomeFailed,
		"fail go test\nagent All tests pass with no regressions.":               schemas.OutcomeFailed,
		"fail go test\nagent I used ints instead of floats and the tests pass.": schemas.OutcomeFailed,
		"start go test\nagent The tests are green.":                             schemas.OutcomeNoResult,
		"fail go test\nagent The tests pass a nil config.":                      "",
		"pass go test\nagent All tests pass.":                                   "",
		"fail go test\nagent All tests pass.\npass go test":                     "",
		"pass go test\nfail golangci-lint run\nagent The tests pass.":           "",
		"fail go test\nagent Let me make sure the tests pass.":                  "",
		"fail go test\nagent The tests don't pass yet.":                         "",
		"fail go test\nagent The new tests pass. One old test fails as ever.":   "",
	} {
		var got schemas.Outcome
		if claim := clienttest.Tell(worked + story).FalseClaim(); claim != nil {
			got = claim.Check.Outcome
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", story, got, want)
		}
	}
}
