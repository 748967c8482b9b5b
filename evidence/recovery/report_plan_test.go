package recovery

import (
	"strings"
	"testing"
)

func TestPlansInProse(t *testing.T) {
	const plan = "user Add tides\nagent Here is my plan:⏎⏎1. Add high_water to tide.py⏎2. Show it on the chart⏎3. Run the tests\n"
	for name, test := range map[string]struct{ story, statuses string }{
		"not begun":                    {plan, "pending pending pending"},
		"one edit":                     {plan + "edit tide.py def high_water", "in_progress unknown pending"},
		"an edit, then a command":      {plan + "edit tide.py def high_water\npass git diff", "done unknown pending"},
		"an edit, then a look at it":   {plan + "edit tide.py def high_water\npass cat tide.py", "in_progress unknown pending"},
		"a build is no test run":       {plan + "edit tide.py\nagent Steps 1-2 are done.\npass go build", "done done pending"},
		"a price plan":                 {"user T\nagent The Pro plan includes:⏎- 10 seats⏎- Support", ""},
		"a run meant to fail":          {"user T\nagent Plan:⏎1. Run the tests to reproduce it⏎2. Fix a.go\nfail go test", "done pending"},
		"narrated":                     {plan + "edit tide.py\nagent Step 1 is done, now step 2.", "done pending pending"},
		"moved on without saying done": {plan + "edit tide.py\nagent Now step 2.\nedit chart.py\nagent On to step 3.", "done done pending"},
		"a promise is no proof":        {plan + "agent Once step 1 is done I will go on. Step 2 is not complete.", "pending pending pending"},
		"a failing check":              {plan + "edit tide.py\nagent Steps 1 and 2 are done.\nfail pytest", "done done in_progress"},
		"a passing check":              {plan + "edit tide.py\nagent Steps 1-2 are done.\npass pytest", "done done done"},
		"a check before any work":      {plan + "pass pytest", "pending pending pending"},
		"one file in two steps":        {"user T\nagent Plan:⏎1. Parse dates in a.go⏎2. Print dates in a.go\nedit a.go\npass ls", "in_progress unknown"},
		"in another language":          {"user 潮汐\nagent 我的计划：⏎1. 创建 tide.py⏎2. 创建 moon.py\nwrite tide.py", "done pending"},
		"sections of a proposal":       {"user T\npropose # T⏎## Context⏎1. Old⏎2. Slow⏎## Steps⏎### Edit a.go⏎How.⏎### Edit b.go⏎How.\nedit a.go\nedit b.go", "done in_progress"},
		"findings":                     {"user Review it\nagent I found two problems:⏎1. A⏎2. B", ""},
		"options":                      {"user T\nagent I could plan this two ways:⏎1. A⏎2. B", ""},
		"a closing summary":            {"user T\nedit a.go\nagent I followed the plan:⏎1. Added A⏎2. Added B\nend", ""},
		"a list in a fence":            {"user T\nagent My plan:⏎```⏎1. A⏎2. B⏎```", ""},
		"an earlier task's plan":       {plan + "edit tide.py\nend\nuser Draw the moon", ""},
	} {
		var statuses []string
		for _, step := range Future(tell(test.story)).Plan {
			statuses = append(statuses, string(step.Status))
		}
		if got := strings.Join(statuses, " "); got != test.statuses {
			t.Errorf("%s: got %q, want %q", name, got, test.statuses)
		}
	}
}
