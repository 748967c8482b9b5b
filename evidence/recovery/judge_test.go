package recovery

import (
	"slices"
	"testing"

	"mcp-recover/schemas"
)

func TestANotesMissingCommitIsADoubtEvenIfTheRepositoryWasLeftOut(t *testing.T) {
	r := &Report{Findings: &Findings{LacksCommit: true}}
	r.Conflicts = conflictsOf(r.Findings)
	if doubts := r.doubts(); !slices.Equal(doubts, []schemas.Doubt{schemas.DoubtConflict}) {
		t.Errorf("got %v", doubts)
	}
}
