package recovery

import (
	"fmt"
	"strings"
	"testing"
)

const (
	pytestRed   = " ⇒ FAILED tests/test_tide.py::test_high⏎1 failed, 2 passed in 0.1s"
	pytestGreen = " ⇒ 3 passed in 0.1s"
)

func failuresOf(story string) string {
	var commands []string
	for _, check := range tell("user Fix the tides\nedit tide.py\n" + story).AllChecks.Failures() {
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
		"fail pytest\npass git stash\npass git stash pop\npass pytest":                    "",
		"fail pytest\npass git -C /tmp/copy stash\npass pytest":                           "",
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
	told := tell("user Fix the tides\nedit tide.py\n" + story.String() + "end")
	past, _ := Past(told, false)
	if first := past.Verifications[0]; first.Command != "pytest" || len(first.FailingLines) == 0 || told.Finished() {
		t.Errorf("verifications = %+v", past.Verifications)
	}
}

func TestTheSuccessCheckIsThisTasks(t *testing.T) {
	for story, want := range map[string]string{
		"user Fix the tides\nedit a.py\nfail pytest":                                                  "`pytest` passes",
		"user Fix the tides\nedit a.py\nfail pytest\nend\nuser Mend the phone number\nedit README.md": "",
		"user Review the branch\nfail pytest":                                                         "",
		"user 最後に `make verify` を通して\nedit a.py\npass pytest":                                         "最後に `make verify` を通して",
		"user Fix it, but do not run `make verify`.\nedit a.py":                                       "",
		"user Fix it\npropose # Tides⏎1. A⏎2. B⏎## Verification⏎Read it.⏎- `cargo test`":              "`cargo test`",
	} {
		got := ""
		if check := Future(tell(story)).SuccessCheck; check != nil {
			got = check.Text
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", story, got, want)
		}
	}
}
