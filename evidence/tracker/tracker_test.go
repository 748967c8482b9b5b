package tracker

import (
	"fmt"
	"strings"
	"testing"

	"mcp-recover/evidence/host"
	"mcp-recover/evidence/internal/outline"
	"mcp-recover/evidence/internal/textfile"
	"mcp-recover/evidence/workspace"
	"mcp-recover/schemas"
)

const strictPlan = "## Tasks\n1. Fetch\n2. Plot\n## Acceptance\n## Risks\n"

func check(t *testing.T, state string) *schemas.Progress {
	root := workspace.Resolve(t.TempDir())
	for path, text := range map[string]string{
		statePath: state, "docs/plans/p.md": strictPlan,
		"docs/progress-tracker/state/checkpoints.json": `{"entries": [{"feature_id": 7, "worktree_path": "/elsewhere"}]}`,
	} {
		if err := textfile.WriteUnsynced(root, path, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return Check(t.Context(), host.Env{}, workspace.Workspace{Dir: root, Root: root})
}

func inPhase(phase, more string) string {
	return fmt.Sprintf(`{"features": [{"id": 1, "completed": true}, {"id": 2, "name": "Plot\nProjectRoot: /x"}], "current_feature_id": 2,
		"workflow_state": {"phase": %q, "plan_path": "docs/plans/p.md"%s}}`, phase, more)
}

var states = []struct {
	text   string
	want   schemas.Case
	action string
}{
	{inPhase("execution_complete", ""), "A", "/prog done"},
	{inPhase("execution", `, "completed_tasks": ["1"]`), "B", "task 2"},
	{inPhase("execution", `, "completed_tasks": [1, 2]`), "B", "Every task"},
	{inPhase("execution", `, "plan_path": "docs/plans/../../x.md"`), "B", "Recreate"},
	{inPhase("planning_complete", ""), "C", "execute the plan"},
	{inPhase("design_complete", ""), "C", "restart planning"},
	{inPhase("planning", ""), "C", "restart planning"},
	{`{"features": [{"id": 1}], "current_feature_id": 1, "workflow_state": null}`, "C", "restart planning"},
	{inPhase("planning:approved", ""), "D-1", "standard coordinator"},
	{inPhase("planning:review", ""), "D-2", "approval"},
	{inPhase("planning:clarifying", ""), "D-3", "questions"},
	{`{"features": [{"id": 1, "deferred": true}, {"id": 2}]}`, "D", "start feature 2"},
	{`{"features": [{"id": 1, "deferred": true}], "current_feature_id": 1}`, "D", "deferred"},
	{inPhase("execution", `, "completed_tasks": [3], "total_tasks": 2`), "E", "consent"},
	{`{"features": [{"id": 1}], "current_feature_id": 4}`, "E", "current_feature_id"},
	{`{"features": [`, "E", "restore"},
	{`{"features": [{"id": 7}], "current_feature_id": 7}`, "F", "Switch"},
}

func TestCases(t *testing.T) {
	for _, state := range states {
		if got := check(t, state.text); got.Case != state.want || !strings.Contains(got.Actions[0], state.action) || (got.Escalation != "") != (got.Case == "E") {
			t.Errorf("%s: case %s, %q", state.text, got.Case, got.Actions)
		}
	}
}

func TestValidate(t *testing.T) {
	const superpowers = "**Goal:** a\n\n**Architecture:** b\n\n"
	for text, want := range map[string]bool{
		strictPlan: true, superpowers + "### task 1: A": true, superpowers: false,
		"## Tasks\n## Acceptance\n## Risky": false, "# Tasks\n## Acceptance\n## Risk": false, "```\n" + strictPlan: false,
	} {
		if valid, problems := validate(text, outline.Parse(text)); valid != want {
			t.Errorf("%q: %q", text, problems)
		}
	}
}

func TestNextTask(t *testing.T) {
	for text, want := range map[string]string{
		"## Tasks Summary\n- x\n### Task 1: A\n- [ ] step\n### Task Dependencies\n### Task 2: B": "2 — B",
		"## Task 1.1: A\n## Task 1.2 - B": "1.2 — B",
		"## Tasks\n- A\n  - step\n- B":    "2 — B",
		"## Tasks\n### 1. A\n### 2. B":    "2 — B",
	} {
		if got := nextTask(tasksIn(outline.Parse(text)), []number{1}); got != want {
			t.Errorf("%q: %q", text, got)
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

func FuzzState(f *testing.F) {
	for _, state := range states {
		f.Add(state.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := check(t, text)
		if got.Case != schemas.CaseComplete && (len(got.Actions) < 1 || len(got.Actions) > 3 ||
			strings.Count(got.Handoff, "\nProjectRoot: ") != 1 || strings.Count(got.Handoff, "\n") > 9) {
			t.Errorf("%q\n%s", got.Actions, got.Handoff)
		}
	})
}

func FuzzParsers(f *testing.F) {
	f.Add(inPhase("execution", `, "completed_tasks": [1], "total_tasks": 2`), strictPlan)
	f.Fuzz(func(t *testing.T, text, plan string) {
		parsed, _ := parseState(text)
		inconsistency(parsed)
		blocks := outline.Parse(plan)
		valid, problems := validate(plan, blocks)
		if project := parsed.project(); project.Percent > 100 || !valid && problems == nil || strings.Contains(nextTask(tasksIn(blocks), nil), "\n") {
			t.Errorf("%+v, %q", project, problems)
		}
	})
}
