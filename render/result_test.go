package render

import (
	"testing"

	"mcp-recover/evidence/clients/clienttest"
)

func TestFailingLinesAreGivenOnlyWhileTheyMayHold(t *testing.T) {
	const failed = "user Fix the tides\nedit tide.go\nfail go test ./... ⇒ --- FAIL: TestTide (0.00s)\n"
	for since, want := range map[string]bool{
		"edit tide.go":                         true,
		"pass go test ./moon":                  true,
		"edit tide.go\npass golangci-lint run": true,
		"edit tide.go\npass go test ./moon":    false,
	} {
		if got := verificationsOf(clienttest.Tell(failed+since), false)[0]; len(got.FailingLines) > 0 != want {
			t.Errorf("after %q: %+v", since, got)
		}
	}
}

func TestConsentNamesTheRiskyCommandOfALine(t *testing.T) {
	got := authorization(clienttest.Tell("user Ship it\npass git commit -am tides && git push origin tides && git status"))
	if len(got) != 1 || got[0].Text != "git push origin tides" || got[0].Why != "ran" {
		t.Errorf("got %+v", got)
	}
}
