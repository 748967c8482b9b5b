package tools

import (
	"fmt"
	"strings"
	"testing"

	"mcp-recover/evidence/history"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

func (d desk) fillWithLongFiles() {
	line := "- [ ] Compare the gauge with " + deskToken() + strings.Repeat(" and the forecast", 12) + "\n"
	d.put("task_plan.md", "# Plan\n"+strings.Repeat("\n", 40)+"## Phase 1: Plot\n"+strings.Repeat(line, 200))
	d.put("progress.md", strings.Repeat(line, 200))
	d.put(d.claudeFolder()+"/memory/MEMORY.md", strings.Repeat(line, 200))
	for i := range 8 {
		d.put(fmt.Sprintf("docs/%d/INDEX.md", i), strings.Repeat(line, 200))
	}
	d.record("Chart the tides with " + deskToken())
}

func TestResumeFitsAnyBudgetAndKeepsTheGoal(t *testing.T) {
	d := newDesk(t)
	d.fillWithLongFiles()
	for budget, lines := range map[int]string{800: "27-57", 2000: "27-57", 5000: "27-57", 50000: "12-72"} {
		result, err := ResumeContext.Call(t.Context(), d.Service, schemas.ResumeArgs{SessionID: "s1", Common: schemas.Common{MaxTokens: budget}})
		d.w.Must(err)
		encoded := render.JSON(result)
		if render.Tokens(encoded) > budget || strings.Contains(string(encoded), "Zq7") || len(result.Docs) > 5 ||
			result.Phase.Lines != lines || !strings.Contains(result.Session.Goal.Text, "Chart the tides") {
			t.Errorf("budget %d: %s", budget, encoded)
		}
	}
}

func TestBriefArrivesWholeAndRedacted(t *testing.T) {
	d := newDesk(t)
	d.fillWithLongFiles()
	brief, err := d.calledBy(history.Caller{SessionID: "s1"}).Brief(t.Context())
	d.w.Must(err)
	if len([]rune(brief)) >= maxBrief || strings.Contains(brief, "Zq7") || !strings.Contains(brief, "Chart the tides") || !strings.Contains(brief, "plot.go") {
		t.Error(brief)
	}
}

func TestSeveralMemoriesGiveAQuestionThatCanBeAnswered(t *testing.T) {
	d := newDesk(t)
	d.put(d.claudeFolder()+"/memory/MEMORY.md", "first")
	d.put(strings.Replace(d.claudeFolder(), "projects/", "projects/-", 1)+"/memory/MEMORY.md", "second")
	asked, err := ResumeContext.Call(t.Context(), d.Service, schemas.ResumeArgs{})
	if err != nil || asked.Status != schemas.StatusNeedsInput || asked.Memory != nil {
		t.Fatalf("%+v, %v", asked, err)
	}
	answered, err := ResumeContext.Call(t.Context(), d.Service, schemas.ResumeArgs{Memory: asked.Question.Options[0].Arguments.Memory})
	if err != nil || answered.Question != nil || answered.Memory.Excerpt != "second" {
		t.Errorf("%+v, %v", answered, err)
	}
	d.put("~/private.md", "private")
	if _, err := ResumeContext.Call(t.Context(), d.Service, schemas.ResumeArgs{Memory: "~/private.md"}); err == nil {
		t.Error("any file was accepted as memory")
	}
}
