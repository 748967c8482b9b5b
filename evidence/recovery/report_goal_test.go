package recovery

import (
	"strings"
	"testing"
)

func TestTheTaskInHand(t *testing.T) {
	const first = "user Add a tide table\nedit tide.go\n"
	for name, test := range map[string]struct{ story, goal, directions string }{
		"a new request":                     {first + "end\nuser Draw the moon", "Draw the moon", ""},
		"a short new task":                  {first + "end\nuser lint fail", "lint fail", ""},
		"a bare go-ahead":                   {first + "end\nuser carry on", "Add a tide table", ""},
		"a long go-ahead":                   {first + "end\nuser ok please continue where you left off", "Add a tide table", ""},
		"a task that opens like a go-ahead": {first + "end\nuser Retry uploads on 503", "Retry uploads on 503", ""},
		"one that opens like a Chinese yes": {first + "end\nuser 好像登录有问题", "好像登录有问题", ""},
		"a task that opens like an errand":  {first + "end\nuser Push notifications are broken", "Push notifications are broken", ""},
		"a dismissal":                       {first + "stop usage_limit\nuser Forget that. Draw the moon", "Forget that. Draw the moon", ""},
		"a pasted plan with a rule":         {"user Implement this plan, but leave the database alone:⏎# Metric⏎1. A⏎2. B", "Metric", "Implement this plan, but leave the database alone:"},
		"an errand":                         {first + "end\nuser commit this", "Add a tide table", "commit this"},
		"a correction":                      {first + "end\nuser No, use feet for all the American ports", "Add a tide table", "No, use feet for all the American ports"},
		"an answer in any language":         {first + "agent Метры или футы?\nend\nuser метры", "Add a tide table", "метры"},
		"another language's task":           {first + "end\nuser 月の満ち欠けの表を追加してください", "月の満ち欠けの表を追加してください", ""},
		"after an interrupt":                {first + "stop user_interrupt\nuser The table needs hours as rows", "Add a tide table", "The table needs hours as rows"},
		"while the list is open":            {first + "todos x a|b\nend\nuser Sort it by harbour name", "Add a tide table", "Sort it by harbour name"},
		"answered with a new list":          {first + "todos x a|b\nend\nuser Draw the moon phases too\ntodos c|d", "Draw the moon phases too", ""},
		"a list no longer kept":             {first + "todos x a|b\nend\nuser Sort it by harbour\nedit a.go\nend\nuser Draw the moon", "Draw the moon", ""},
		"typed during the work":             {first + "queued can you keep it narrow", "Add a tide table", "can you keep it narrow"},
		"typed during a mere answer":        {"user Is the table sorted?\nqueued could we add a test for that?\nedit a_test.go", "could we add a test for that?", ""},
		"a clarification":                   {first + "agent Which ports?\nend\nuser The ones that the ferry serves\nagent All four?\nend\nuser yes", "Add a tide table", "The ones that the ferry serves|yes"},
		"a rewound prompt":                  {first + "end\nuser Port it to Rust\nend\nrewind 4\nuser Keep it in Go please", "Add a tide table", "Keep it in Go please"},
		"a pasted plan":                     {"user Implement the following plan:⏎⏎# Plan: Metric tides⏎⏎1. A⏎2. B", "Metric tides", ""},
		"one that opens like an assent":     {first + "end\nuser Sounds are not playing", "Sounds are not playing", ""},
		"one that opens like a go-on":       {first + "end\nuser Continue button does nothing", "Continue button does nothing", ""},
		"one that opens like a no":          {first + "end\nuser No results are shown", "No results are shown", ""},
		"a sign":                            {first + "end\nuser 🛑", "Add a tide table", "🛑"},
		"a plea after a refused request":    {"user Add a tide table\nstop usage_limit\nuser das Kontingent ist wieder da", "Add a tide table", "das Kontingent ist wieder da"},
		"a greeting first":                  {"user hi\nstop usage_limit\nuser Add a tide table", "Add a tide table", ""},
		"a list that was never kept":        {first + "todos a|b\nedit b.go\nagent Done.\nend\nuser Draw the moon", "Draw the moon", ""},
		"only a summary is left":            {"summary Summary:⏎Tides in metres\nuser go on", "Tides in metres", ""},
		"a rule from an earlier task":       {"user Add a table. Never touch go.mod.\nedit a.go\nend\nuser Draw the moon", "Draw the moon", "Never touch go.mod."},
	} {
		past, _ := Past(tell(test.story), false)
		var directions []string
		for _, direction := range past.UserDirections {
			directions = append(directions, direction.Text)
		}
		if past.Goal.Text != test.goal || strings.Join(directions, "|") != test.directions {
			t.Errorf("%s: goal %q, directions %q", name, past.Goal.Text, directions)
		}
	}
}

func TestAnAnswerComesWithItsQuestion(t *testing.T) {
	past, _ := Past(tell("user Add a table\nedit a.go\nagent Two ways:⏎1. Rows⏎2. Columns⏎Which one?\nend\nuser 2"), false)
	if got := past.UserDirections[0].InReplyTo; !strings.Contains(got, "2. Columns") {
		t.Errorf("in reply to %q", got)
	}
}

func TestARewindWithdrawsPlansAndKeepsEdits(t *testing.T) {
	trail := tell("user Add a table\nend\nuser Port it to Rust\ntodos a|b\nwrite tide.rs\nend\nrewind 3")
	if len(Future(trail).Plan) != 0 || len(trail.Workspace.Files) != 1 {
		t.Errorf("plan %v, files %v", Future(trail).Plan, trail.Workspace.Files)
	}
}
