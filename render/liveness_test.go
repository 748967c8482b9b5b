package render

import (
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/history"
)

func TestEverySignHasWords(t *testing.T) {
	for kind := range history.NoOpenFiles + 1 {
		if got := evidenceOf([]history.Sign{{Kind: kind}}); len(got) != 1 || strings.Contains(got[0], "{") {
			t.Errorf("sign %d: %q", kind, got)
		}
	}
}

func TestEvidenceThatIsLeftOutIsCounted(t *testing.T) {
	got := evidenceOf(slices.Repeat([]history.Sign{{Kind: history.HeldOpen, Name: "node", PID: 7, Subject: "{pid}.go"}}, shownSigns+2))
	if got[0] != "{pid}.go is open for writing by node (pid 7)" || got[shownSigns] != "and 2 more" {
		t.Errorf("got %q", got)
	}
}
