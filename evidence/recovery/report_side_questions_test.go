package recovery

import (
	"slices"
	"strings"
	"testing"

	"mcp-recover/schemas"
)

const (
	tideTable = "Add a tide table"
	planBegun = "user " + tideTable + "\nagent My plan:⏎1. Write tide.go⏎2. Write moon.go⏎3. Update README.md\nwrite tide.go\nend\n"
	whyMetres = "user Why is it in metres?\nagent The source is metric.\nend\n"
)

func TestASideQuestionDoesNotReplaceUnfinishedWork(t *testing.T) {
	for name, test := range map[string]struct{ story, goal string }{
		"told to go on":          {planBegun + whyMetres + "user ok, continue", tideTable},
		"after two questions":    {planBegun + whyMetres + "user Откуда эти данные?\nagent Из порта.\nend\nuser carry on with the moon", tideTable},
		"after an interrupt":     {"user " + tideTable + "\nedit tide.go\nstop user_interrupt\nuser Is that the right file?\nagent It is.\nend\n" + whyMetres + "user continue", tideTable},
		"not told to go on":      {planBegun + whyMetres, tideTable},
		"its answer was cut off": {planBegun + "user Why is it in metres?\nstop usage_limit\nuser continue", tideTable},
		"a remark":               {planBegun + "user Sieht bisher gut aus.\nagent Danke.\nend\nuser go on", tideTable},
		"a remark at a pause":    {"user " + tideTable + "\nagent My plan:⏎1. Write tide.go⏎2. Draw the moon\nwrite tide.go\nagent Step 1 is done.\nend\nuser Bien joué, merci.\nagent Merci.\nend", tideTable},
		"a task, cut off":        {planBegun + "user Draw a map of the harbour\nagent I will.\nstop usage_limit", "Draw a map of the harbour"},
		"a task, asked about":    {planBegun + "user Draw a map of the harbour\nagent At what scale?\nend", "Draw a map of the harbour"},
		"it led to an edit":      {planBegun + "user Why is it in metres?\nedit units.go\nend\nuser continue", "Why is it in metres?"},
		"it led to a plan":       {planBegun + "user Why is it in metres?\ntodos a|b\nend\nuser continue", "Why is it in metres?"},
		"the work was finished":  {"user " + tideTable + "\nedit tide.go\nend\n" + whyMetres + "user go on", "Why is it in metres?"},
	} {
		if past, _ := Past(tell(test.story), false); past.Goal.Text != test.goal {
			t.Errorf("%s: goal %q", name, past.Goal.Text)
		}
	}
}

func TestThePlanOutlastsASideQuestion(t *testing.T) {
	trail := tell(planBegun + whyMetres + "user continue\nwrite moon.go\nstop usage_limit")
	past, _ := Past(trail, false)
	if len(past.UserDirections) != 1 || past.UserDirections[0].Text != "Why is it in metres?" || len(past.EarlierGoals) != 0 {
		t.Errorf("past = %+v", past)
	}
	if next := Future(trail).FirstUnperformed; next.Text != "Update README.md" {
		t.Errorf("next = %+v", next)
	}
}

func TestASideQuestionMayBeANewTask(t *testing.T) {
	inferences := Inferences(tell(planBegun + "user Why is it in metres?\nstop usage_limit"))
	if !slices.ContainsFunc(inferences, func(i schemas.Inference) bool { return strings.Contains(i.Text, "may be a new task") && i.Ref == "e6" }) {
		t.Errorf("inferences = %+v", inferences)
	}
}

func TestAnUntickedListWithAFailingCheckIsStillOpen(t *testing.T) {
	for outcome, goal := range map[string]string{"fail": tideTable, "pass": "Use metres throughout."} {
		story := "user " + tideTable + "\ntodos Write it|Test it\nedit tide.go\n" + outcome + " go test ./...\nend\nuser Use metres throughout.\nedit tide.go"
		if past, _ := Past(tell(story), false); past.Goal.Text != goal {
			t.Errorf("after a %s: goal %q, want %q", outcome, past.Goal.Text, goal)
		}
	}
}
