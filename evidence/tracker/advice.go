package tracker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcp-recover/schemas"
)

const maxActions = 3

var bucketRoutes = map[string]string{
	"simple":   "feature-implement-simple",
	"standard": "the standard coordinator",
	"complex":  "feature-implement-complex",
}

// advise fills in the summary and the ranked actions. What makes resuming unsafe ranks first.
func (f *findings) advise() {
	f.Summary, f.Actions = f.forCase(f.Case)
	var first []string
	if f.obstacle != "" {
		first = append(first, "Finish or abort what git is doing first: "+f.obstacle+".")
	}
	switch {
	case f.Feature == nil || f.Case == schemas.CaseCorrupt:
	case f.activeDone:
		f.Warn("the active feature is already marked completed")
		first = append(first, "Ask the user whether to clear current_feature_id, since that feature is completed, and run /prog next.")
	case f.Feature.Deferred:
		f.Warn("the active feature is deferred")
		first = append(first, "Ask the user whether to resume the deferred feature or to clear it and run /prog next.")
	}
	if f.Dirty != nil && *f.Dirty && f.obstacle == "" {
		f.adviseOnChanges()
	}
	f.Actions = slices.Concat(first, f.Actions)
	f.Actions = f.Actions[:min(len(f.Actions), maxActions)]
	if reason := f.reasonToEscalate(); reason != "" {
		f.Escalation = reason + ". Save these findings, propose the repair in actions, and ask the user which path to take."
	}
}

// adviseOnChanges asks only where resuming would mix the changes with other work or carry them elsewhere.
func (f *findings) adviseOnChanges() {
	if f.Case != schemas.CaseIdle && f.Case != schemas.CaseElsewhere {
		f.Actions = slices.Insert(f.Actions, 1, "Review the uncommitted changes: keep them if they are this feature's, else commit or stash them (git stash -u). Discard nothing unasked.")
		return
	}
	f.Actions = slices.Insert(f.Actions, 0, "Commit or stash the uncommitted changes first, as the user chooses.")
	f.Question = &schemas.Question{Text: "There are uncommitted changes. What should be done with them before resuming?", Options: []schemas.Option{
		{Label: "Commit them"}, {Label: "Stash them (git stash -u)"}, {Label: "Cancel, and leave everything as it is"},
	}}
}

func (f *findings) reasonToEscalate() string {
	switch {
	case f.Case == schemas.CaseCorrupt:
		return "The tracking state cannot be trusted"
	case f.obstacle != "":
		return "Git's state prevents resuming safely: " + f.obstacle
	case f.Case == schemas.CaseElsewhere && f.Question != nil:
		return "The work was recorded elsewhere, and uncommitted changes here stand in the way of switching"
	}
	return ""
}

func (f *findings) forCase(kind schemas.Case) (summary string, actions []string) {
	switch kind {
	case schemas.CaseCorrupt:
		return "The tracking state is damaged or inconsistent: " + f.fault + ". Nothing was changed.", f.repairs()
	case schemas.CaseIdle:
		return f.whenIdle()
	case schemas.CaseElsewhere:
		_, then := f.forCase(caseOfPhase(f.Phase))
		return "Do not resume here yet: the work last advanced " + f.recordedPlace() + ".",
			[]string{"Switch to the recorded context first (context.recorded), or have the user confirm continuing here.", "Then: " + then[0]}
	case schemas.CaseVerify:
		actions = []string{"Run /prog done to verify and commit the feature."}
		if !f.Plan.Valid && f.Plan.Path != "" {
			actions = append(actions, "If /prog done refuses the plan, recreate it (plan.problems).")
		}
		return "Implementation is finished; verification is pending.", actions
	case schemas.CaseExecute:
		return "Implementation stopped part-way.", f.withPlan(f.resumeExecution())
	case schemas.CaseApproved:
		return "The plan is approved and implementation has not begun.", f.withPlan("Run /prog next and implement through " + bucketRoutes[f.bucket()] + ".")
	case schemas.CaseDraft:
		actions = []string{"Show the user the draft plan and wait for approval or changes; do not brainstorm again."}
		if !f.Plan.Valid {
			actions = slices.Insert(actions, 0, "Rebuild the plan file from "+cmp.Or(ifSaved(f.NextAction), "what the user remembers of it")+", without brainstorming again.")
		}
		return "A draft plan awaits the user's approval.", actions
	case schemas.CaseClarifying:
		return "Planning stopped at questions for the user.", []string{
			"Ask the user the open questions again, from " + cmp.Or(ifSaved(f.NextAction), "the feature's description, as none were saved") + ".",
			"With the answers, go on to planning:draft.",
		}
	default:
		return f.whenPlanning()
	}
}

func ifSaved(nextAction string) string {
	if nextAction == "" {
		return ""
	}
	return "saved_next_action"
}

func (f *findings) repairs() []string {
	switch {
	case f.Project == nil:
		return []string{"With the user's consent, keep a copy of the state file, then mend it or restore it from git.", "Failing that, rebuild the tracking with /prog init."}
	case f.Feature == nil:
		return []string{"With the user's consent, set current_feature_id to the right feature, or clear it and workflow_state.", "Then run /prog next."}
	}
	return []string{"With the user's consent, correct completed_tasks and total_tasks against the plan, or clear workflow_state."}
}

func (f *findings) whenIdle() (string, []string) {
	switch next := f.NextFeature; {
	case next == nil:
		return "The tracker has no features yet.", []string{"Ask the user which features to add."}
	case next.Deferred:
		return "Only deferred features are left.", []string{fmt.Sprintf("Ask the user which deferred feature to resume (the first is %d), then run /prog next.", next.ID)}
	default:
		return "No feature is active, and some are pending.", []string{fmt.Sprintf("Run /prog next to start feature %d.", next.ID)}
	}
}

func (f *findings) whenPlanning() (string, []string) {
	const confirm = "Confirm that the user wants to go on with this feature, then "
	switch f.Phase {
	case phasePlanned:
		return "Planning is finished and implementation has not begun.", f.withPlan(confirm + "run /prog next to execute the plan.")
	case "design_complete":
		return "The design is finished, but there is no plan yet.", []string{confirm + "restart planning from the design with /prog next."}
	case "planning", "design", "":
		return "The feature was started, but planning did not finish.", []string{confirm + "restart planning with /prog next."}
	}
	f.Warn("the phase is not one of a feature's workflow")
	return "The feature is in a phase that needs a manual look.", []string{"Review the state with the user (/prog).", confirm + "restart planning with /prog next."}
}

func (f *findings) resumeExecution() string {
	switch plan := f.Plan; {
	case plan.NextTask != "":
		id, _, _ := strings.Cut(plan.NextTask, " ")
		return "Run /prog next to resume at task " + id + " (plan.next_task)."
	case plan.TasksTotal > 0 && plan.TasksDone >= plan.TasksTotal:
		return "Every task is recorded as done: check that, then run /prog done."
	}
	return "Run /prog next to resume from the next unfinished task."
}

func (f *findings) withPlan(action string) []string {
	if f.Plan.Valid {
		return []string{action}
	}
	return []string{"Recreate the plan first (plan.problems).", "Then: " + action}
}

func (f *findings) bucket() string {
	const warning = "Bucket unknown, defaulting to standard"
	if _, known := bucketRoutes[f.Feature.Bucket]; known {
		return f.Feature.Bucket
	}
	if !slices.Contains(f.Warnings, warning) {
		f.Warn(warning)
	}
	return "standard"
}

func (f *findings) recordedPlace() string {
	return map[schemas.Alignment]string{
		schemas.BranchMismatch: "on another branch",
		schemas.PathMismatch:   "in another worktree",
		schemas.BothMismatch:   "on another branch and in another worktree",
	}[f.Context.Status]
}
