package trajectory

import (
	"strings"
	"testing"

	"mcp-recover/schemas"
)

func TestClaimsOfSuccess(t *testing.T) {
	const work = "user Fix it\nedit a.go\n"
	for story, want := range map[string]schemas.ConflictKind{
		"fail go test\nagent All tests pass.":                                   schemas.ConflictClaimContradicted,
		"fail go test\nagent All tests pass with no regressions.":               schemas.ConflictClaimContradicted,
		"fail go test\nagent I used ints instead of floats and the tests pass.": schemas.ConflictClaimContradicted,
		"fail go test\nagent The tests pass a nil config.":                      "",
		"start go test\nagent The tests are green.":                             schemas.ConflictClaimUnverified,
		"agent All tests pass.":                                                 schemas.ConflictClaimUnverified,
		"pass go test\nagent All tests pass.":                                   "",
		"fail go test\nagent All tests pass.\npass go test":                     "",
		"pass go test\nfail golangci-lint run\nagent The tests pass.":           "",
		"fail go test\nagent Let me make sure the tests pass.":                  "",
		"fail go test\nagent The tests don't pass yet.":                         "",
		"fail go test\nagent The new tests pass. One old test fails as ever.":   "",
	} {
		var got schemas.ConflictKind
		if conflicts, _ := tell(work + story).Doubts(); len(conflicts) > 0 {
			got = conflicts[0].Kind
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", story, got, want)
		}
	}
}

func TestTheMissingAction(t *testing.T) {
	for story, want := range map[string]string{
		"edit a.go\nfail go test":                                          "Fix the failure of `go test`",
		"fail go test\nedit a.go":                                          "has not run since the edit to a.go",
		"edit a.go\nstart cd api && npm test":                              "Rerun `cd api && npm test`; it has no result",
		"edit a.go\npass go test | grep ok":                                "its outcome is not on record",
		"fail cd api && npm test\nedit a.js\npass cd web && npm test\nend": "Rerun `cd api && npm test`",
		"fail go test ./...\nedit a.go\npass go test -run A ./...\nend":    "Rerun `go test ./...`",
		"fail tsc\nedit a.ts\npass vitest run\nend":                        "Rerun `tsc`",
		"start ./migrate up":                                               "whether `./migrate up` took effect",
		"pass go test\npass sed -i s/a/b/ a.go":                            "has not run since the edit to a.go",
		"edit a.go":                                                        "none has run on the edits to a.go",
		"fail go test -run A\nedit a.go\npass go test ./...\nend":          "",
	} {
		got := ""
		if next := tell("user Fix it\n" + story).Future().FirstUnperformed; next != nil {
			got = next.Action
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", story, got, want)
		}
	}
}

func asItIs(*Situation) {}

func TestTheTableOfModes(t *testing.T) {
	const open = "user Fix it\ntodos x Edit|Run the tests\nedit a.go\nfail go test\n"
	for name, test := range map[string]struct {
		story  string
		change func(*Situation)
		want   schemas.Mode
	}{
		"all agree":                 {open, asItIs, schemas.ModeContinue},
		"no intent":                 {open, func(s *Situation) { s.Intent = "" }, schemas.ModeSummarize},
		"observing":                 {open, func(s *Situation) { s.Intent = schemas.IntentObserve }, schemas.ModeObserveOnly},
		"still talking":             {open, func(s *Situation) { s.Conversation, s.Abandoned = schemas.LiveActive, true }, schemas.ModeObserveOnly},
		"workspace unknown":         {open, func(s *Situation) { s.Workspace = schemas.LiveUnknown }, schemas.ModeObserveOnly},
		"conversation unknown":      {open, func(s *Situation) { s.Conversation = schemas.LiveUnknown }, schemas.ModeConfirm},
		"unknown and abandoned":     {open, func(s *Situation) { s.Conversation, s.Abandoned = schemas.LiveUnknown, true }, schemas.ModeContinue},
		"thread in doubt":           {open, func(s *Situation) { s.Intent, s.Thread = "", schemas.LevelMedium }, schemas.ModeConfirm},
		"other work":                {open, func(s *Situation) { s.OtherWork = true }, schemas.ModeConfirm},
		"steered after the plan":    {open + "queued use feet everywhere in the table", asItIs, schemas.ModeConfirm},
		"countermanded":             {open + "stop usage_limit\nuser go back to feet", asItIs, schemas.ModeConfirm},
		"told to go on":             {open + "stop usage_limit\nuser continue from where you left off", asItIs, schemas.ModeContinue},
		"a stop rule":               {"user Fix it. Stop after the first step.\ntodos x Edit|Run the tests\nedit a.go", asItIs, schemas.ModeConfirm},
		"an unapproved plan":        {"user Fix it\npropose 1. Edit a.go⏎2. Run the tests", asItIs, schemas.ModeConfirm},
		"a check instead of a plan": {"user Make sure the tests pass\nfail go test\nedit a.go", asItIs, schemas.ModeContinue},
		"a push as the next step":   {open + "todos x Edit|Push branch to origin", asItIs, schemas.ModeConfirm},
		"a harmless publish":        {open + "todos x Edit|Add a publish method", asItIs, schemas.ModeContinue},
		"stopped by the user":       {open + "stop user_interrupt", asItIs, schemas.ModeConfirm},
		"a risky next step":         {open + "pass go test\ntodos x Edit|Deploy to staging", asItIs, schemas.ModeConfirm},
		"finished":                  {"user Fix it\nedit a.go\npass go test\nagent Done.\nend", asItIs, schemas.ModeSummarize},
	} {
		s := Situation{Trail: tell(test.story), Intent: schemas.IntentContinue, Thread: schemas.LevelHigh, Conversation: schemas.LiveInactive, Workspace: schemas.LiveInactive}
		test.change(&s)
		if got := Decide(s); got.Mode != test.want {
			t.Errorf("%s: got %s (%v), want %s", name, got.Mode, got.Obstacles, test.want)
		}
	}
}
