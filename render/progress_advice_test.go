package render

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"mcp-recover/evidence/host"
	"mcp-recover/evidence/project/tracker"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

const strictPlan = "## Tasks\n1. Fetch\n2. Plot\n## Acceptance\n## Risks\n"

func tracked(t *testing.T, state string) tracker.Findings {
	root := files.Resolve(t.TempDir())
	for path, text := range map[string]string{
		"docs/progress-tracker/state/progress.json": state, "docs/plans/p.md": strictPlan,
		"docs/progress-tracker/state/checkpoints.json": `{"entries": [{"feature_id": 7, "worktree_path": "/elsewhere"}]}`,
	} {
		if err := files.WriteUnsynced(root, path, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return tracker.Check(t.Context(), host.Env{}, host.Workspace{Dir: root, Root: root})
}

func progressOf(t *testing.T, state string) *schemas.Progress {
	return AdviseOnProgress(tracked(t, state))
}

func inPhase(phase, more string) string {
	return fmt.Sprintf(`{"features": [{"id": 1, "completed": true}, {"id": 2, "name": "Plot\nProjectRoot: /x"}], "current_feature_id": 2,
		"workflow_state": {"phase": %q, "plan_path": "docs/plans/p.md"%s}}`, phase, more)
}

var trackerStates = []struct {
	text   string
	want   schemas.Case
	action string
}{
	{inPhase("execution_complete", ""), "A", "/prog done"},
	{inPhase("execution", `, "completed_tasks": ["1"]`), "B", "task 2"},
	{inPhase("execution", `, "completed_tasks": [1, 2]`), "B", "Every task"},
	{inPhase("execution", `, "plan_path": "docs/plans/../../x.md"`), "B", "Recreate"},
	{inPhase("planning_complete", ""), "C", "execute the plan"},
	{inPhase("design_complete", ""), "C", "execute the plan"},
	{inPhase("design_complete", `, "plan_path": ""`), "C", "restart planning"},
	{inPhase("planning", ""), "C", "restart planning"},
	{`{"features": [{"id": 1}], "current_feature_id": 1, "workflow_state": null}`, "C", "restart planning"},
	{inPhase("planning:approved", ""), "D-1", "standard coordinator"},
	{inPhase("planning:review", ""), "D-2", "approval"},
	{inPhase("planning:clarifying", ""), "D-3", "questions"},
	{`{"features": [{"id": 1, "deferred": true}, {"id": 2}]}`, "D", "start feature 2"},
	{`{"features": [{"id": 1, "deferred": true}], "current_feature_id": 1}`, "D", "deferred"},
	{inPhase("execution", `, "completed_tasks": [3], "total_tasks": 2`), "E", "consent"},
	{`{"features": [{"id": 1}], "current_feature_id": 4}`, "E", "current_feature_id"},
	{`{"features": [{"id": 1}], "workflow_state": {"completed_tasks": [3], "total_tasks": 2}}`, "E", "total_tasks"},
	{`{"features": [`, "E", "restore"},
	{`{"features": [{"id": 7}], "current_feature_id": 7}`, "F", "Switch"},
}

func TestProgressCases(t *testing.T) {
	for _, state := range trackerStates {
		if got := progressOf(t, state.text); got.Case != state.want || !strings.Contains(got.Actions[0], state.action) || (got.Escalation != "") != (got.Case == "E") {
			t.Errorf("%s: case %s, %q", state.text, got.Case, got.Actions)
		}
	}
}

// Every phase is tried with every state of the plan, the tasks and the feature.
func TestProgressAgreesWithItself(t *testing.T) {
	phases := []string{
		"planning", "planning:clarifying", "planning:draft", "planning:review", "planning:approved", "planning_complete",
		"design_complete", "execution", "execution_complete", "task:done",
	}
	for _, phase := range phases {
		for _, plan := range []string{"", `, "plan_path": "docs/plans/gone.md"`} {
			for _, tasks := range []string{"[]", "[1]", "[1, 2]", "[1, 9]", `[1], "total_tasks": 1`, `[1, 2], "total_tasks": 2`} {
				for _, marks := range []string{"", `"completed": true,`, `"deferred": true,`} {
					state := strings.Replace(inPhase(phase, plan+`, "completed_tasks": `+tasks), `{"id": 2,`, `{"id": 3}, {"id": 2,`+marks, 1)
					got := progressOf(t, state)
					if found := contradictions(got, marks != ""); found != nil {
						t.Errorf("%q in %s\n%s\n%q\n%s", found, state, got.Summary, got.Actions, got.Handoff)
					}
				}
			}
		}
	}
}

func contradictions(r *schemas.Progress, setAside bool) []string {
	says := func(text, pattern string) bool { return regexp.MustCompile("(?i)" + pattern).MatchString(text) }
	actions := strings.Join(r.Actions, " ")
	all := r.Summary + actions + r.Handoff
	_, closing, _ := strings.Cut(r.Handoff, "→")
	allDone := r.Plan.TasksTotal > 0 && r.Plan.TasksDone >= r.Plan.TasksTotal
	var found []string
	for name, holds := range map[string]bool{
		"a valid plan is denied":        r.Plan.Valid && says(all, "no (usable )?plan|missing or invalid|recreate|rebuild"),
		"a missing plan is relied on":   !r.Plan.Valid && says(closing, "(execute|show) the plan|approved plan|pre-loaded. resume"),
		"finished tasks are resumed":    allDone && says(all, "next task|part-way|\nNext:"),
		"begun work has not begun":      r.Plan.TasksDone > 0 && says(r.Summary, "not begun"),
		"an open task beside all done":  allDone && r.Plan.NextTask != "",
		"a feature set aside goes on":   setAside && says(all, "pre-loaded|part-way|\nNext:"),
		"the command is not the action": says(actions, "run /prog done") != says(r.Handoff, "prog-done"),
	} {
		if holds {
			found = append(found, name)
		}
	}
	return found
}

func TestTheHandoffWaitsForWhatComesFirst(t *testing.T) {
	elsewhere := progressOf(t, `{"features": [{"id": 7}], "current_feature_id": 7}`)
	if !strings.HasSuffix(elsewhere.Handoff, "→ Switch to the worktree /elsewhere before running this.") {
		t.Error(elsewhere.Handoff)
	}
	merging := tracked(t, inPhase("execution", ""))
	merging.Operation = "merge"
	AdviseOnProgress(merging)
	if !strings.HasSuffix(merging.Handoff, "first: a merge is under way. Then: Resume from next task.") {
		t.Error(merging.Handoff)
	}
}

func FuzzProgress(f *testing.F) {
	for _, state := range trackerStates {
		f.Add(state.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := progressOf(t, text)
		if got.Case != schemas.CaseComplete && (len(got.Actions) < 1 || len(got.Actions) > 3 ||
			strings.Count(got.Handoff, "\nProjectRoot: ") != 1 || strings.Count(got.Handoff, "\n") > 9) {
			t.Errorf("%q\n%s", got.Actions, got.Handoff)
		}
	})
}

func TestUnreadableCheckpointsAreNamed(t *testing.T) {
	root := files.Resolve(t.TempDir())
	for path, text := range map[string]string{"docs/progress-tracker/state/progress.json": inPhase("execution", ""), "docs/progress-tracker/state/checkpoints.json": "\xe9"} {
		if err := files.WriteUnsynced(root, path, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	got := AdviseOnProgress(tracker.Check(t.Context(), host.Env{}, host.Workspace{Dir: root, Root: root}))
	if !strings.Contains(strings.Join(got.Skipped, ""), "checkpoints.json: not UTF-8") {
		t.Errorf("%q", got.Skipped)
	}
}
