package recovery

import (
	"strings"
	"testing"

	"mcp-recover/evidence/decide"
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
		if conflicts := ClaimConflicts(tell(work + story)); len(conflicts) > 0 {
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
		"edit a.go":                                                        "No check has run on the edits to a.go",
		"fail go test -run A\nedit a.go\npass go test ./...\nend":          "",
	} {
		got := ""
		if next := Future(tell("user Fix it\n" + story)).FirstUnperformed; next != nil {
			got = next.Action
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", story, got, want)
		}
	}
}

func asItIs(*decide.Situation) {}

func TestTheTableOfModes(t *testing.T) {
	const open = "user Fix it\ntodos x Edit|Run the tests\nedit a.go\nfail go test\n"
	for name, test := range map[string]struct {
		story  string
		change func(*decide.Situation)
		want   schemas.Mode
	}{
		"all agree":                    {open, asItIs, schemas.ModeContinue},
		"no intent":                    {open, func(s *decide.Situation) { s.Intent = "" }, schemas.ModeSummarize},
		"observing":                    {open, func(s *decide.Situation) { s.Intent = schemas.IntentObserve }, schemas.ModeObserveOnly},
		"still talking":                {open, func(s *decide.Situation) { s.Conversation, s.Abandoned = schemas.LiveActive, true }, schemas.ModeObserveOnly},
		"workspace unknown":            {open, func(s *decide.Situation) { s.Workspace = schemas.LiveUnknown }, schemas.ModeObserveOnly},
		"conversation unknown":         {open, func(s *decide.Situation) { s.Conversation = schemas.LiveUnknown }, schemas.ModeConfirm},
		"unknown and abandoned":        {open, func(s *decide.Situation) { s.Conversation, s.Abandoned = schemas.LiveUnknown, true }, schemas.ModeContinue},
		"thread in doubt":              {open, func(s *decide.Situation) { s.Intent, s.Thread = "", schemas.LevelMedium }, schemas.ModeConfirm},
		"other work":                   {open, func(s *decide.Situation) { s.OtherWork = true }, schemas.ModeConfirm},
		"steered after the plan":       {open + "queued use feet everywhere in the table", asItIs, schemas.ModeConfirm},
		"countermanded":                {open + "stop usage_limit\nuser go back to feet", asItIs, schemas.ModeConfirm},
		"told to go on":                {open + "stop usage_limit\nuser continue from where you left off", asItIs, schemas.ModeContinue},
		"a stop rule":                  {"user Fix it. Stop after the first step.\ntodos x Edit|Run the tests\nedit a.go", asItIs, schemas.ModeConfirm},
		"an unapproved plan":           {"user Fix it\npropose 1. Edit a.go⏎2. Run the tests", asItIs, schemas.ModeConfirm},
		"a check instead of a plan":    {"user Make sure the tests pass\nfail go test\nedit a.go", asItIs, schemas.ModeContinue},
		"a push as the next step":      {open + "todos x Edit|Push branch to origin", asItIs, schemas.ModeConfirm},
		"an edit to code":              {open + "todos x Edit|Add a format method and update README.md", asItIs, schemas.ModeContinue},
		"stopped by the user":          {open + "stop user_interrupt", asItIs, schemas.ModeConfirm},
		"a risky next step":            {open + "pass go test\ntodos x Edit|Deploy to staging", asItIs, schemas.ModeConfirm},
		"an objection":                 {open + "stop usage_limit\nuser I take that back", asItIs, schemas.ModeConfirm},
		"an ok with a stop sign":       {open + "stop usage_limit\nuser ok 🛑", asItIs, schemas.ModeConfirm},
		"a request in another script":  {"user 高さをメートルで出して、最初の手順で止めて\ntodos x Edit|Run the tests\nedit a.go\nfail go test", asItIs, schemas.ModeConfirm},
		"part of the record unread":    {open, func(s *decide.Situation) { s.Unchecked = []string{"damage"} }, schemas.ModeConfirm},
		"killed in an unknown command": {open + "start ./rollout.sh", asItIs, schemas.ModeConfirm},
		"no plan":                      {"user Fix it\nedit a.go", asItIs, schemas.ModeConfirm},
		"no plan, confirmed":           {"user Fix it\nedit a.go", func(s *decide.Situation) { s.Confirmed = true }, schemas.ModeContinue},
		"confirmed, but may be open":   {open, func(s *decide.Situation) { s.Confirmed, s.Conversation = true, schemas.LiveUnknown }, schemas.ModeConfirm},
		"confirmed, but at work":       {open, func(s *decide.Situation) { s.Confirmed, s.Workspace = true, schemas.LiveActive }, schemas.ModeObserveOnly},
		"ended on a question":          {"user Fix it\nedit a.go\nagent Shall I fix the chart too?\nend", asItIs, schemas.ModeConfirm},
		"finished":                     {"user Fix it\nedit a.go\npass go test\nagent Done.\nend", asItIs, schemas.ModeSummarize},
	} {
		s := calm(tell(test.story))
		test.change(&s)
		if got := decide.Decide(s); got.Mode != test.want {
			t.Errorf("%s: got %s (%v), want %s", name, got.Mode, got.Doubts, test.want)
		}
	}
}

func TestOnlyAStepThatIsShownToBeLowRiskGoesAhead(t *testing.T) {
	for step, want := range map[string]bool{
		"Describe the unit in README.md": true, "Run the tests and fix failures": true, "Add high_water to ticket.py": true,
		"Get the test suite passing": true, "Run `go test ./...`": true, "Update all callers of Height": true, "Edit tide.go and moon.go": true,
		"Run pulumi destroy": false, "Purge the CDN": false, "Update the DNS records": false, "Notify the harbour office": false,
		"Update README.md and publish the crate": false, "Run the tests against production": false, "Add the tests, then ship it": false,
		"Update tide_rows with `psql -f fix.sql`": false, "Выкатить на прод": false, "Supprimer les anciennes données": false,
	} {
		situation := calm(tell("user Fix it\ntodos x Edit|" + step + "\nedit a.go\nfail go test"))
		if got := decide.Decide(situation); (got.Mode == schemas.ModeContinue) != want {
			t.Errorf("%q: got %s (%v)", step, got.Mode, got.Doubts)
		}
	}
}

func TestPromptsThatWereNotSearchedMayHoldAStopRule(t *testing.T) {
	for goAheads, want := range map[int]bool{100: false, 101: true} {
		story := "user Add a tide table\n" + strings.Repeat("edit tide.go\nend\nuser go on\n", goAheads)
		if got := tell(story).MayForbidGoingOn(); got != want {
			t.Errorf("after %d go-aheads: %t", goAheads, got)
		}
	}
}
