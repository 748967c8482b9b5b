package task_test

import (
	"fmt"
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/task"
	"mcp-recover/schemas"
)

const (
	tides   = "Add a table of the tides to the chart"
	moon    = "Draw the phases of the moon as well"
	ask     = "user " + tides + "\n"
	worked  = ask + "edit tide.go\n"
	answers = "agent It is in.\nend\n"
	askMore = "user " + moon + "\n"
)

func TestTheRequestIsChosenByPosition(t *testing.T) {
	const explicit, implied = schemas.BasisExplicit, schemas.BasisImplied
	for name, test := range map[string]struct {
		story, goal string
		basis       schemas.Basis
	}{
		"the only one":              {worked, tides, explicit},
		"a short one, alone":        {"user lint fails\nedit a.go", "lint fails", explicit},
		"after a greeting":          {"user hi\nagent What shall we do?\nend\n" + worked, tides, explicit},
		"after an ended turn":       {worked + answers + askMore, moon, implied},
		"a short reply":             {worked + answers + "user Wrap it up.", tides, implied},
		"a short reply in Japanese": {worked + answers + "user じゃあ直して", tides, implied},
		"a request in Japanese":     {worked + answers + "user 月の満ち欠けも図に描いてください", "月の満ち欠けも図に描いてください", implied},
		"a polite yes in Japanese":  {worked + answers + "user はい、そのまま続けてください", tides, implied},
		"a short reply in Chinese":  {worked + answers + "user 好的，请继续", tides, implied},
		"a request in Chinese":      {worked + answers + "user 在图上也画出月相吧", "在图上也画出月相吧", implied},
		"a short reply in Spanish":  {worked + answers + "user Sí, continúa así", tides, implied},
		"an answer in Spanish":      {worked + "agent ¿En pies o en metros?\nend\n" + askMore, tides, implied},
		"an answer in Chinese":      {worked + "agent 用英尺还是米？\nend\n" + askMore, tides, implied},
		"a bare link":               {worked + answers + "user https://example.com/harbour/pull/7#note-3", tides, implied},
		"a plea to go on":           {worked + "stop usage_limit\nuser continue", tides, explicit},
		"after todos never kept":    {ask + "todos Parse|Print\nedit a.go\n" + answers + askMore, moon, implied},
		"an answer":                 {worked + "agent Feet or metres?\nend\n" + askMore, tides, implied},
		"an answer to a list":       {worked + "agent Which one?⏎⏎1. Feet⏎2. Metres\nend\n" + askMore, tides, implied},
		"a question mark in code":   {worked + "agent It reads `a?b:c` now.\nend\n" + askMore, moon, implied},
		"a reply to a proposal":     {ask + "propose Do it in two steps.\nend\n" + askMore, tides, implied},
		"after a turn cut short":    {worked + "stop usage_limit\n" + askMore, tides, implied},
		"after open todos":          {worked + "todos x Parse|Print\n" + answers + askMore, tides, implied},
		"after finished todos":      {worked + "todos x Parse|x Print\n" + answers + askMore, moon, implied},
		"while a subagent works":    {ask + "spawn Survey\n" + answers + askMore + "finish 2", tides, implied},
		"typed during the work":     {worked + "queued " + moon, tides, implied},
		"a withdrawn one":           {worked + answers + askMore + "rewind 5", tides, explicit},
		"the client's own goal":     {worked + "stop usage_limit\nobjective " + moon, moon, explicit},
		"only in a summary":         {"summary Primary Request and Intent: " + tides + "\nuser go on\nedit a.go", tides, implied},
	} {
		if goal := clienttest.Tell(test.story).Goal; goal == nil || goal.Text != test.goal || goal.Basis != test.basis {
			t.Errorf("%s: got %+v, want %q, %s", name, goal, test.goal, test.basis)
		}
	}
}

func TestAPlanNeedsAWitness(t *testing.T) {
	const (
		checklist = "write PLAN.md # Plan⏎- [ ] Parse⏎- [ ] Print⏎- [~] Explain\n"
		proposal  = "propose # Tides⏎## 1. Parse⏎How.⏎## 2. Print⏎How.\n"
	)
	for name, test := range map[string]struct{ story, want string }{
		"a list in a message":               {ask + "agent My plan:⏎1. Parse⏎2. Print", "none"},
		"todos":                             {ask + "todos x Parse|Print", "tool done pending"},
		"open todos, prompts later":         {ask + "todos x Parse|Print\n" + answers + askMore + answers + ask, "tool done pending"},
		"todos finished in this turn":       {ask + "todos x Parse\n" + answers, "tool done"},
		"todos finished before it":          {ask + "todos x Parse\n" + answers + "user thanks", "none"},
		"todos never kept, then other work": {ask + "todos Parse|Print\nedit a.go\n" + answers + askMore + "edit b.go", "none"},
		"todos never kept, then an answer":  {ask + "todos Parse|Print\nedit a.go\nagent Feet?\nend\n" + askMore + "edit b.go", "tool pending pending"},
		"a proposal in Chinese":             {ask + "propose # 潮汐⏎## 第1步：解析⏎说明。⏎## 第2步：输出⏎说明。", "prose unknown unknown"},
		"a checklist":                       {ask + checklist, "prose pending pending in_progress"},
		"one that is ticked":                {ask + checklist + "edit a.go\ntick PLAN.md Parse", "prose done pending in_progress"},
		"one that nobody ticks":             {ask + checklist + "edit a.go", "prose unknown unknown in_progress"},
		"one of an earlier request":         {ask + checklist + answers + askMore, "none"},
		"an approved proposal":              {ask + proposal + "end\naccepted Implement the plan.\nedit a.go", "prose unknown unknown"},
		"one that the user answered":        {ask + proposal + "answered Just save it", "none"},
		"a numbered list":                   {ask + "propose 1. Parse the dates⏎2. Print them\nedit a.go", "prose unknown unknown"},
		"a short list in a long design":     {ask + "propose " + strings.Repeat("The gauge reads low. ", 9) + "⏎⏎1. Test⏎2. Lint\nedit a.go", "prose"},
	} {
		plan := clienttest.Tell(test.story).Plan
		words := []string{string(plan.Source)}
		for _, step := range plan.Steps {
			words = append(words, string(step.Status))
		}
		if got := strings.Join(words, " "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestTheStartingPointComesFromTheRecordsStructure(t *testing.T) {
	const listed = ask + "todos x Parse|Print\n"
	for name, test := range map[string]struct {
		story string
		kind  task.StartKind
		text  string
	}{
		"an ended turn":               {worked + answers, task.NothingOpen, ""},
		"a closing question":          {worked + "agent Shall I go on?\nend", task.AtQuestion, ""},
		"a form":                      {worked + "ask Feet or metres?", task.AtQuestion, ""},
		"a proposal":                  {ask + "propose Parse, then print.\nend", task.AtQuestion, ""},
		"an unanswered prompt":        {listed + "stop usage_limit\nuser go back", task.AtPrompt, "go back"},
		"an unended call":             {listed + "start ./deploy.sh", task.AtCall, ""},
		"a call that was overtaken":   {ask + "reading a.go\npass ls\nagent Now b.go.", task.AtLastWords, "Now b.go."},
		"one beside a finished call":  {ask + "start ./slow.sh\npass ls", task.AtCall, ""},
		"a job that is waited for":    {worked + "background gh run watch\n" + answers, task.AtCall, ""},
		"a job that ended unseen":     {worked + "background gh run watch\n" + answers + "finish 3", task.AtResult, ""},
		"a server beside the work":    {worked + "background npm run dev\nagent Now the chart.", task.AtLastWords, "Now the chart."},
		"a subagent that died":        {ask + "spawn Survey ⇒ api_error\n" + answers, task.AtChild, ""},
		"a subagent that reported":    {ask + "delegate Survey ⇒ Nothing.\n" + answers, task.NothingOpen, ""},
		"an open step":                {listed + "edit a.go\nagent Next.", task.AtStep, "Print"},
		"an open step, the turn over": {listed + answers, task.AtStep, "Print"},
		"a list that was left behind": {listed + answers + askMore + "agent Drawing.", task.AtLastWords, "Drawing."},
		"a list that was never kept":  {ask + "todos Parse|Print\nedit a.go\n" + answers, task.AtLastWords, "It is in."},
		"last words in any language":  {worked + "agent Ich prüfe noch zwei Dateien.", task.AtLastWords, "Ich prüfe noch zwei Dateien."},
		"words that a call followed":  {worked + "agent Let me count.\npass grep -c tide a.go", task.AtLastAction, ""},
	} {
		if start := clienttest.Tell(test.story).Start(); start.Kind != test.kind || start.Text != test.text {
			t.Errorf("%s: got %d %q, want %d %q", name, start.Kind, start.Text, test.kind, test.text)
		}
	}
}

func TestALongListKeepsItsFirstOpenStep(t *testing.T) {
	steps := make([]string, 1500)
	for i := range steps {
		steps[i] = fmt.Sprintf("x Reprice port %d", i)
	}
	steps[1400] = "Reprice the last port"
	if start := clienttest.Tell(ask + "todos " + strings.Join(steps, "|") + "\nend").Start(); start.Text != steps[1400] {
		t.Errorf("start = %+v", start)
	}
}

func TestTheStageFollowsFromTheLastAct(t *testing.T) {
	for story, want := range map[string]schemas.Stage{
		ask + "read a.go": schemas.StageDiscovery,
		worked:            schemas.StageImplementation,
		worked + "pass go test ./...\n" + answers: schemas.StageValidation,
		worked + "read a.go":                      schemas.StageUnknown,
		worked + answers + askMore:                schemas.StageUnknown,
	} {
		if got := clienttest.Tell(story).Stage(); got != want {
			t.Errorf("%q: got %s, want %s", story, got, want)
		}
	}
}

func TestRiskIsReadFromCommandsAlone(t *testing.T) {
	told := clienttest.Tell("user Fix it, then deploy and publish it\npass git push origin a\nagent I will delete the bucket.\nrefuse git push origin b")
	if calls := told.RiskyCalls(); len(calls) != 1 || calls[0].Text != "git push origin b" {
		t.Errorf("got %+v", calls)
	}
}

func FuzzTask(f *testing.F) {
	f.Add(worked + "todos x a|b\nagent All tests pass. Go on?⏎1. Yes\nfail go test\nend")
	f.Add("propose # Tides⏎### 1. A⏎### 2. B\nrewind 1\nqueued 继续 `make test` PLAN.md\nspawn a\nstart cat > a <<E⏎x⏎E\nstop usage_limit")
	f.Fuzz(func(t *testing.T, story string) {
		told := clienttest.Tell(story)
		told.FalseClaim()
		if !told.Finished() && told.Start().Kind == task.NothingOpen {
			t.Error("unfinished work has no starting point")
		}
	})
}
