package terminal

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mcp-recover/schemas"
)

var testView = View{Screen: Screen{Width: 80, IsTerminal: true}, Now: time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)}

func TestAShortIDIsNoOtherSessionsPrefix(t *testing.T) {
	commands := Commands{KnownIDs: func(string) []string {
		return []string{"01a2aba1-f139", "01a2aba1-f2c0", "5a3f1c9e-7b20", "t1", "ses_0123456", "ses_01234567"}
	}}
	for id, want := range map[string]string{"01a2aba1-f139": "01a2aba1-f1", "5a3f1c9e-7b20": "5a3f1c9e", "t1": "t1", "session_9d2c41e7-03": "session_9d2c41e7", "ses_0123456": "ses_0123456"} {
		if got := commands.ShortID(id); got != want {
			t.Errorf("%s gave %s, want %s", id, got, want)
		}
	}
}

func TestRelativeTimes(t *testing.T) {
	for ago, want := range map[time.Duration]string{
		20 * time.Second:  "now, just now",
		time.Minute:       "1m, 1 minute ago",
		170 * time.Minute: "3h, 3 hours ago",
		30 * time.Hour:    "30h, 30 hours ago",
		9 * day:           "9d, 9 days ago",
		95 * day:          "3mo, 3 months ago",
		-2 * time.Hour:    "now, in 2 hours",
	} {
		at := schemas.Timestamp(testView.Now.Add(-ago))
		if got := testView.age(at) + ", " + testView.whenStamped(at); got != want {
			t.Errorf("%v gave %q, want %q", ago, got, want)
		}
	}
}

func TestAResetInAnotherWeekHasItsDate(t *testing.T) {
	for wait, want := range map[time.Duration]string{3 * time.Hour: "15:00", 2 * day: "Wed 12:00", 21 * day: "23 Mar 12:00"} {
		if got := testView.Clock(testView.Now.Add(wait)); got != want {
			t.Errorf("in %v gave %q, want %q", wait, got, want)
		}
	}
}

func TestALongPlanIsShownAroundItsOpenStep(t *testing.T) {
	plan := make([]schemas.Step, 30)
	for i := range plan {
		plan[i] = schemas.Step{Text: fmt.Sprint("step ", i), Status: schemas.StepPending}
		if i < 12 {
			plan[i].Status = schemas.StepDone
		}
	}
	got := testView.Recovery(&schemas.Recovery{Future: &schemas.Future{Plan: plan}})
	wantAll(t, got, "(9 earlier)", "✓ step 11", "· step 12", "(11 more)")
}

func TestAReportOnLiveWorkSaysToWait(t *testing.T) {
	got := testView.Recovery(&schemas.Recovery{
		Source:   &schemas.Source{SessionID: "s1"},
		Liveness: &schemas.Liveness{Workspace: schemas.Activity{Status: schemas.LiveActive, Evidence: []string{"tide.go is open"}}},
	})
	wantAll(t, got, "Start no other agent yet", "tide.go")
	if strings.Contains(got, "mcp-recover continue") {
		t.Error(got)
	}
}

func TestReportsEndWithTheNextStepOrACommand(t *testing.T) {
	choice := &schemas.Question{Text: "Load it?", Options: []schemas.Option{{Arguments: &schemas.Retry{Stream: "fonts", Full: true, AllowArchived: true}}, {Label: "No"}}}
	stream := &schemas.LoadedStream{Stream: &schemas.Stream{Name: "chart"}, NextTasks: []string{"Label the axes"}, NextStep: "Confirm with the user"}
	for want, got := range map[string]string{
		"Next       Label the axes\n":                                   testView.Stream(stream),
		"Run        mcp-recover stream fonts --full --allow-archived\n": testView.Stream(&schemas.LoadedStream{Question: choice}),
		"Next       Plot\n":                                             testView.Resume(&schemas.Resume{Phase: &schemas.Phase{Title: "Plot"}, Next: "Ask the user"}),
		"Run        mcp-recover recover\n":                              testView.Resume(&schemas.Resume{Status: schemas.StatusEmpty}),
		"Next       Run /prog next.\n":                                  testView.Progress(&schemas.Progress{Actions: []string{"Run /prog next."}}),
		"type /compact in your client.\n":                               testView.Compact(&schemas.CompactStats{Recommendation: schemas.CompactNow}),
	} {
		speaksToAgent := strings.Contains(got, "the user") || strings.Contains(got, "Next:") || strings.Contains(got, "Next Step")
		if !strings.HasSuffix(got, want) || strings.ContainsAny(got, "#*") || speaksToAgent {
			t.Errorf("want the end %q, got\n%s", want, got)
		}
	}
}

func TestASubagentsPromptIsNotTheUsers(t *testing.T) {
	task := schemas.Fragment{Kind: schemas.FragmentPrompt, InSubagent: true, Text: "Find the tables"}
	if (&Conversation{}).Shows(task) {
		t.Error("it is shown without Full")
	}
	full := Conversation{Screen: testView.Screen, Full: true}
	if got := full.Next(task); got != "Subagent's task\n│ Find the tables\n" {
		t.Errorf("got %q", got)
	}
}

func wantAll(t *testing.T, got string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(got, phrase) {
			t.Errorf("no %q in\n%s", phrase, got)
		}
	}
}
