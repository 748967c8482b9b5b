package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/recovery"
	"mcp-recover/evidence/search"
	"mcp-recover/schemas"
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

func TestAResumeNamesTheDirectionsThatItLeavesOut(t *testing.T) {
	told := clienttest.Tell("user Chart the tides of every port\n" + strings.Repeat("agent Charting.\nqueued And the next\n", shownDirections+1))
	var r schemas.Resume
	FitResume(&r, &recovery.Findings{Thread: &checkout.Placed{Thread: &search.Thread{}}, Task: told}, 5000)
	if len(r.Session.UserDirections) != shownDirections || !slices.Equal(r.Truncated, []string{"session.user_directions"}) {
		t.Errorf("%d directions, and %q is cut", len(r.Session.UserDirections), r.Truncated)
	}
}

func TestAMissingSessionIsGivenWithItsLikelyCause(t *testing.T) {
	_, err := search.Found{Problems: []history.Problem{{Kind: history.HomeUnset}}}.One("t1")
	if got := Error(fmt.Errorf("restore: %w", err)); !strings.HasPrefix(got, "restore: no transcript of session t1 was found (HOME is not set") {
		t.Error(got)
	}
}
