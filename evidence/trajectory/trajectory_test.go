package trajectory

import (
	"testing"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

func TestTheReleasedNamesStillTellAThread(t *testing.T) {
	fold := NewFold("/p", "tide")
	var counter Counter
	at := time.Unix(1e9, 0)
	for _, event := range []history.Event{
		{Kind: history.Prompt, Text: "Make sure the tide tests pass"},
		{Kind: history.Call, ID: "1", Tool: history.Command, Text: "go test ./..."},
		{Kind: history.Result, ID: "1", Status: history.Failed, Exit: 1, Output: func() string { return "--- FAIL: TestTide" }},
		{Kind: history.Call, ID: "2", Tool: history.Editor, Edits: []history.Edit{{Path: "tide.go", New: "const metres = true"}}},
		{Kind: history.Result, ID: "2"},
		{Kind: history.TurnEnd, Cause: schemas.CauseUsageLimit},
	} {
		at = at.Add(time.Second)
		event.At = at
		fold.Add(&event, counter.Next(&event))
	}
	trail := fold.Finish()
	trail.Confine(func(file File) (string, bool) { return history.Under("/p", file.Path) })

	past, _ := trail.Past(false)
	if past.Goal.Ref != "e1" || trail.Match != 1 || trail.Finished() || trail.Ending.Cause != schemas.CauseUsageLimit {
		t.Errorf("past %+v, trail %+v", past, trail)
	}
	if file := trail.Files[0]; file.Path != "tide.go" || file.Last.Ref() != "e4" || file.Added[0] != Squeeze("const metres = true") {
		t.Errorf("file = %+v", file)
	}
	if check := trail.Unsettled(); check.Outcome != schemas.OutcomeFailed || check.StaleBecause != "edited after it: tide.go" {
		t.Errorf("check = %+v", check)
	}
	if score, _ := Score(trail, Signals{Placement: Here, Dirty: 1}); score != Ceiling(0) {
		t.Errorf("score = %v", score)
	}
	calm := Situation{Trail: trail, Intent: schemas.IntentContinue, Thread: schemas.LevelHigh, Conversation: schemas.LiveInactive, Workspace: schemas.LiveInactive}
	if decision := Decide(calm); decision.Mode != schemas.ModeContinue {
		t.Errorf("decision = %+v", decision)
	}
}

func TestAnEmptyTrailHasNothingToTell(t *testing.T) {
	var trail Trail
	trail.Confine(func(File) (string, bool) { return "", false })
	if past, _ := trail.Past(true); past.Goal != nil || trail.HasEvidence() || trail.Unsettled() != nil {
		t.Errorf("past = %+v", past)
	}
}
