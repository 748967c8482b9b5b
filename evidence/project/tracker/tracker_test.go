package tracker

import (
	"strings"
	"testing"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const strictPlan = "## Tasks\n1. Fetch\n2. Plot\n## Acceptance\n## Risks\n"

func TestValidate(t *testing.T) {
	const superpowers = "**Goal:** a\n\n**Architecture:** b\n\n"
	for source, want := range map[string]bool{
		strictPlan: true, superpowers + "### task 1: A": true, superpowers: false,
		"## Tasks\n## Acceptance\n## Risky": false, "# Tasks\n## Acceptance\n## Risk": false, "```\n" + strictPlan: false,
	} {
		if valid, problems := validate(source, text.Outline(source)); valid != want {
			t.Errorf("%q: %+v", source, problems)
		}
	}
}

func TestNextTask(t *testing.T) {
	for source, want := range map[string]string{
		"## Tasks Summary\n- x\n### Task 1: A\n- [ ] step\n### Task Dependencies\n### Task 2: B": "2 — B",
		"## Task 1.1: A\n## Task 1.2 - B": "1.2 — B",
		"## Tasks\n- A\n  - step\n- B":    "2 — B",
		"## Tasks\n### 1. A\n### 2. B":    "2 — B",
	} {
		var plan schemas.FeaturePlan
		countTasks(&plan, tasksIn(text.Outline(source)), workflow{CompletedTasks: []number{1}}, &host.Remarks{})
		if plan.NextTask != want {
			t.Errorf("%q: %q", source, plan.NextTask)
		}
	}
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		recorded schemas.Checkout
		branch   string
		want     schemas.Alignment
	}{
		{schemas.Checkout{Branch: "a"}, "a", "match"},
		{schemas.Checkout{Branch: "a"}, "b", "branch_mismatch"},
		{schemas.Checkout{Branch: "a"}, "", "unknown"},
		{schemas.Checkout{}, "a", "unknown"},
		{schemas.Checkout{Branch: "a", Worktree: "/there"}, "b", "mismatch"},
	} {
		if got := compare(c.recorded, schemas.Checkout{Branch: c.branch, Worktree: "/here"}); got.Status != c.want {
			t.Errorf("%+v: %s", c, got.Status)
		}
	}
}

func FuzzParsers(f *testing.F) {
	f.Add(`{"features": [{"id": 2}], "current_feature_id": 2, "workflow_state": {"completed_tasks": [1], "total_tasks": 2}}`, strictPlan)
	f.Fuzz(func(t *testing.T, content, plan string) {
		parsed := parseState(content)
		blocks := text.Outline(plan)
		valid, problems := validate(plan, blocks)
		if project := parsed.project(); project != nil && project.Percent > 100 || !valid && problems == nil {
			t.Errorf("%+v, %+v", project, problems)
		}
		var counted schemas.FeaturePlan
		countTasks(&counted, tasksIn(blocks), parsed.Workflow, &host.Remarks{})
		if counted.NextTask != "" && (counted.TasksDone >= counted.TasksTotal || strings.Contains(counted.NextTask, "\n")) {
			t.Errorf("%+v", counted)
		}
	})
}
