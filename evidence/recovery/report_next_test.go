package recovery

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheNextStep(t *testing.T) {
	const (
		ask       = "user Find the leak\n"
		theAsk    = "Finish the request “Find the leak”"
		checklist = "write PLAN.md # Plan⏎- [ ] Parse dates⏎- [ ] Print dates⏎- [ ] Document dates\n"
	)
	for name, test := range map[string]struct{ story, want string }{
		"an announcement":             {ask + "read a.go\nagent Let me count the timers.", "Let me count the timers."},
		"one that a call followed":    {ask + "agent Let me count the timers.\npass grep -c timer a.go", theAsk},
		"nothing but reading":         {ask + "read a.go", theAsk},
		"an unanswered request":       {ask + "stop usage_limit", "Find the leak"},
		"a failure nobody asked for":  {ask + "fail go test ./...", theAsk},
		"an unanswered look":          {ask + "start git stash list", theAsk},
		"steps done by the shell":     {ask + "agent My plan:⏎1. Copy the library⏎2. Wire it in\npass rsync -a ../lib .", theAsk},
		"a list that lags":            {ask + "todos Parse in a.go|Print in b.go|Explain in c.go\nedit a.go\nedit b.go", "Print in b.go"},
		"a list that was never kept":  {ask + "todos Parse|Print\nedit a.go\nagent Done.\nend", theAsk},
		"a checklist that was ticked": {ask + checklist + "edit a.go\ntick PLAN.md Parse dates", "Print dates"},
		"a checklist after the work":  {ask + "edit a.go\n" + checklist, theAsk},
		"items under a label":         {ask + "propose 1. In the server:⏎   - Close the socket⏎   - Stop the timer⏎2. Retest", "Close the socket (In the server)"},
		"answers to a form":           {ask + "read a.go\nanswered Which pool? → The outer one", "Go on with the user's answers"},
		"a closing question":          {ask + "agent Shall I fix it? It would take:⏎1. A⏎2. B\nend", "Settle the open question"},
	} {
		if next := Future(tell(test.story)).FirstUnperformed; next == nil || next.Text != test.want {
			t.Errorf("%s: got %+v, want %q", name, next, test.want)
		}
	}
}

func TestALongListKeepsItsFirstOpenStep(t *testing.T) {
	steps := make([]string, 1500)
	for i := range steps {
		steps[i] = fmt.Sprintf("x Reprice port %d", i)
	}
	steps[1400] = "Reprice the last port"
	if next := Future(tell("user Reprice them all\ntodos " + strings.Join(steps, "|") + "\nend")).FirstUnperformed; next == nil || next.Text != steps[1400] {
		t.Errorf("next = %+v", next)
	}
}

func TestAStopRuleIsOneBeyondDoubt(t *testing.T) {
	for prompt, want := range map[string]string{
		"Fix it. Stop after the first step.":                                                  "Stop after the first step.",
		strings.Repeat("Port A is tidal.⏎", 900) + "Fix the first port and wait for my word.": "Fix the first port and wait for my word.",
		"Write notes for:⏎1a2b Use make and stop tracking builds":                             "",
		"1. If it is missing:⏎   - Wait for my answer":                                        "",
		"Fix this:⏎```⏎stop after 3 tries⏎```":                                                "",
	} {
		got := ""
		if rule := Future(tell("user " + prompt)).StopRule; rule != nil {
			got = rule.Text
		}
		if got != want {
			t.Errorf("%.60q: got %q", prompt, got)
		}
	}
}

func TestNarrationIsNoDecision(t *testing.T) {
	past, _ := Past(tell("user Fix it\nagent I am probing instead of guessing. I decided to keep integers. Polling didn't work here."), false)
	if len(past.Decisions) != 1 || past.Decisions[0].Text != "I decided to keep integers." || len(past.Rejected) != 1 {
		t.Errorf("decisions %+v, rejected %+v", past.Decisions, past.Rejected)
	}
	past, _ = Past(tell("user Fix it\nagent I decided to keep integers.\nqueued use floats after all"), false)
	if len(past.Decisions) != 0 {
		t.Errorf("a decision outlived the user's direction: %+v", past.Decisions)
	}
}

func TestTheAgentsQuestionIsNotTheUsersRule(t *testing.T) {
	for answered, want := range map[string]string{
		"Two ways. Stop after the first step? → No, do it all": "",
		"How far shall I go? → Stop after the first step":      "Stop after the first step",
	} {
		got := ""
		if rule := Future(tell("user Find the leak\nread a.go\nanswered " + answered)).StopRule; rule != nil {
			got = rule.Text
		}
		if got != want {
			t.Errorf("%q gave the rule %q, want %q", answered, got, want)
		}
	}
}
