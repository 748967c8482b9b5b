package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcp-recover/evidence/project/tracker"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// trackerStep is worded in one piece, so that the summary, the actions and the handoff cannot disagree.
type trackerStep struct {
	summary string
	closing string   // the handoff's last line
	actions []string // the most urgent first
}

const preloaded = "Context pre-loaded. "

// bucketRoutes name the skill that implements a feature of each complexity.
var bucketRoutes = map[string]string{
	"simple":   "feature-implement-simple",
	"standard": "the standard coordinator",
	"complex":  "feature-implement-complex",
}

// AdviseOnProgress adds all that is said about resuming. What git needs first outranks the next step.
func AdviseOnProgress(f tracker.Findings) *schemas.Progress {
	const escalate = ". Save these findings, propose the repair in actions, and ask the user which path to take."
	wordTrackerFindings(f)
	next := wordTrackerStep(f)
	if f.Step == tracker.NoStep {
		f.Summary = next.summary
		return f.Progress
	}
	next.addPlanRepair(f)
	next.addSwitch(f)
	dirty := f.Dirty != nil && *f.Dirty
	switch obstacle := cmp.Or(If(f.Operation != "", "a "+f.Operation+" is under way"), If(f.Conflicted, "files have unresolved conflicts")); {
	case obstacle != "":
		next.putFirst("Finish or abort what git is doing first: " + obstacle + ".")
		f.Escalation = "Git's state prevents resuming safely: " + obstacle + escalate
	case dirty && (f.Case == schemas.CaseIdle || f.Case == schemas.CaseElsewhere):
		// Only here would resuming mix the changes with other work, or carry them elsewhere.
		next.putFirst("Commit or stash the uncommitted changes first, as the user chooses.")
		f.Escalation = If(f.Case == schemas.CaseElsewhere, "The work was recorded elsewhere, and uncommitted changes here stand in the way of switching"+escalate)
		f.Question = &schemas.Question{
			Text:    "There are uncommitted changes. What should be done with them before resuming?",
			Options: []schemas.Option{{Label: "Commit them"}, {Label: "Stash them (git stash -u)"}, {Label: "Cancel, and leave everything as it is"}},
		}
	case dirty && f.Fault == nil:
		next.actions = append(next.actions, "Review the uncommitted changes: keep them if they are this feature's, else commit or stash them (git stash -u). Discard nothing unasked.")
	}
	if f.Fault != nil {
		next.summary = "The tracking state in " + f.StateFile + " is damaged or inconsistent: " + f.Fault.Error() + ". Nothing was changed."
		f.Escalation = "The tracking state cannot be trusted" + escalate
	}
	if f.Case == schemas.CaseApproved && bucketOf(f) != f.Feature.Bucket {
		f.Warnings = append(f.Warnings, "Bucket unknown, defaulting to standard")
	}
	f.Summary = next.summary
	f.Actions = next.actions
	f.Handoff = trackerHandoff(f, next.closing)
	return f.Progress
}

func wordTrackerFindings(f tracker.Findings) {
	AddRemarks(&f.Notes, f.Remarks)
	if more := f.DirtyCount - len(f.DirtyFiles); more > 0 {
		f.DirtyFiles = append(f.DirtyFiles, fmt.Sprintf("and %d more", more))
	}
	if f.Plan != nil {
		f.Plan.Problems = Each(f.PlanFaults, wordRemark)
	}
	switch match := f.Context; {
	case match == nil:
	case match.Status == schemas.PathMismatch, match.Status == schemas.BothMismatch:
		match.Note = "a clone or a moved folder also differs in path"
	case match.Recorded == schemas.Checkout{}:
		match.Note = "no branch or worktree was recorded"
	case match.Status == schemas.AlignmentUnknown:
		match.Note = "no branch is checked out here"
	}
}

func wordTrackerStep(f tracker.Findings) trackerStep {
	const (
		repair  = "Repair the tracking state before running this."
		confirm = "With the user's go-ahead for this feature, "
	)
	say := func(summary, closing string, actions ...string) trackerStep {
		return trackerStep{summary, closing, actions}
	}
	switch f.Step {
	case tracker.NoStep:
	case tracker.MendFile:
		return say("", repair, "With the user's consent, keep a copy of the state file, then mend it or restore it from git.",
			"Failing that, rebuild the tracking with /prog init.")
	case tracker.MendFeatureID:
		return say("", repair, "With the user's consent, set current_feature_id to the right feature, or clear it and workflow_state.",
			"Then run /prog next.")
	case tracker.MendTaskCount:
		return say("", repair, "With the user's consent, correct completed_tasks and total_tasks against the plan, or clear workflow_state.")
	case tracker.AddFeatures:
		return say("The tracker has no features yet.", "No feature is pending: add one first.",
			"For the user to decide: which features to add.")
	case tracker.ResumeDeferred:
		return say("Only deferred features are left.", "No feature is pending: resume a deferred one or add one first.",
			fmt.Sprintf("For the user to decide: which deferred feature to resume (the first is %d), then run /prog next.", f.NextFeature.ID))
	case tracker.StartFeature:
		return say("No feature is active, and some are pending.", preloaded+"Auto-selects and starts next pending feature.",
			fmt.Sprintf("Run /prog next to start feature %d.", f.NextFeature.ID))
	case tracker.ClearCompleted:
		return say("The active feature is already marked completed.", "This feature is completed: clear current_feature_id before running this.",
			"For the user to decide: whether to clear current_feature_id, since that feature is completed, and run /prog next.")
	case tracker.ClearDeferred:
		return say("The active feature is deferred.", "This feature is deferred: resume or clear it before running this.",
			"For the user to decide: whether to resume the deferred feature or to clear it and run /prog next.")
	case tracker.ReviewPhase:
		return say("The phase is not one of a feature's workflow, and needs a manual look.", "Review the state with /prog before running this.",
			"Review the state with the user (/prog).", confirm+"restart planning with /prog next.")
	case tracker.RestartPlanning:
		return say("The feature was started, but planning was not marked as finished.", preloaded+"Confirm the feature, then restart planning.",
			confirm+"restart planning"+If(f.Plan.Valid && f.Plan.Path != "", " from its valid plan")+" with /prog next.")
	case tracker.AskAgain:
		return say("Planning stopped at questions for the user.", preloaded+"Ask the questions again.",
			"The user has yet to answer the open questions, from "+savedOr(f, "the feature's description, as none were saved")+".",
			"With the answers, go on to planning:draft.")
	case tracker.ApproveDraft:
		return say("A draft plan awaits the user's approval.", preloaded+"Show the plan for approval.",
			"Show the user the draft plan and wait for approval or changes; do not brainstorm again.")
	case tracker.Verify:
		return say("Implementation is finished; verification is pending.", preloaded+"Run verification and commit.",
			"Run /prog done to verify and commit the feature.")
	case tracker.VerifyEarly:
		return say("Every task is recorded as done, but the phase was not moved on; verification is pending.", preloaded+"Run verification and commit.",
			"Every task is recorded as done: check that, then run /prog done.")
	case tracker.ImplementDirectly:
		return say("The feature needs no plan (direct_tdd), and is ready to implement.", preloaded+"Confirm the feature, then implement it.",
			confirm+"run /prog next to implement it.")
	case tracker.ImplementApproved:
		return say("The plan is approved, and is yet to be implemented in full.", preloaded+"Implement the approved plan.",
			"Run /prog next and implement through "+bucketRoutes[bucketOf(f)]+".")
	case tracker.ExecutePlan:
		return say("Planning is finished, and the plan is yet to be implemented in full.", preloaded+"Confirm the feature, then execute the plan.",
			confirm+"run /prog next to execute the plan.")
	case tracker.ResumeTask:
		id, _, _ := strings.Cut(f.Plan.NextTask, " ")
		return say("Implementation stopped part-way.", preloaded+"Resume from next task.",
			"Run /prog next to resume "+cmp.Or(If(id != "", "at task "+id+" (plan.next_task)."), "from the next unfinished task."))
	}
	if f.Project == nil {
		return say("progress-tracker is not used here, so there is nothing to recover. An interrupted session is found by recover_session, or by mcp-recover recover.", "")
	}
	return say(fmt.Sprintf("Every feature is complete (%d of %d); there is nothing to resume.", f.Project.Completed, f.Project.Total), "")
}

// savedOr names the result's field that holds the state's free text, if there is any.
func savedOr(f tracker.Findings, otherSource string) string {
	return cmp.Or(If(f.NextAction != "", "saved_next_action"), otherSource)
}

func bucketOf(f tracker.Findings) string {
	return cmp.Or(If(bucketRoutes[f.Feature.Bucket] != "", f.Feature.Bucket), "standard")
}

// putFirst puts an action before a step, in the handoff too.
func (s *trackerStep) putFirst(action string) {
	s.actions = slices.Insert(s.actions, 0, action)
	s.closing = action + " Then: " + strings.TrimPrefix(s.closing, preloaded)
}

func (s *trackerStep) addPlanRepair(f tracker.Findings) {
	switch {
	case f.Plan == nil, f.Plan.Valid:
	case f.Step.Verifies() && f.Plan.Path != "":
		s.actions = append(s.actions, "If /prog done refuses the plan, recreate it.")
	case f.Step == tracker.ApproveDraft:
		s.summary += " Its file is missing or invalid."
		s.actions = slices.Insert(s.actions, 0, "Rebuild the plan file from "+savedOr(f, "what the user remembers of it")+", without brainstorming again.")
		s.closing = "Rebuild the plan file, then show it for approval."
	case f.Step.Implements():
		s.summary += " Its plan is missing or invalid."
		s.actions = []string{"Recreate the plan first.", "Then: " + s.actions[0]}
		s.closing = "Recreate the plan, then resume from next task."
	}
}

// addSwitch names the recorded place in the handoff too, whose Branch line is the live one.
func (s *trackerStep) addSwitch(f tracker.Findings) {
	if f.Case != schemas.CaseElsewhere {
		return
	}
	branch := f.Context.Status != schemas.PathMismatch
	worktree := f.Context.Status != schemas.BranchMismatch
	recorded := Join(" and ", If(branch, "the branch "+f.Context.Recorded.Branch), If(worktree, "the worktree "+f.Context.Recorded.Worktree))
	s.summary = "Do not resume here yet: the work last advanced " + Join(" and ", If(branch, "on another branch"), If(worktree, "in another worktree")) + "."
	s.actions = []string{"Switch to the recorded context first, unless the user chooses to go on here.", "Then: " + strings.Join(s.actions, " ")}
	s.closing = "Switch to " + recorded + " before running this."
}

// trackerHandoff writes the block that a new session is started with. Stored
// text can start no line of its own there, and no other field on a shared line.
func trackerHandoff(f tracker.Findings, closing string) string {
	field := func(label, value string) string { return If(value != "", label+": "+value) }
	shared := func(fields ...string) string {
		return Join(" | ", Each(fields, func(field string) string { return strings.ReplaceAll(field, "|", "/") })...)
	}
	var lines []string
	if f.Feature != nil {
		// next_action is the state's only free text. It has a label of the plugin's only if it opens with it.
		saved := text.Clip(f.NextAction, 400)
		if !strings.HasPrefix(saved, "PlanSummary:") && !strings.HasPrefix(saved, "Questions:") {
			saved = field("Saved", saved)
		}
		counted := f.Plan.TasksTotal > 0 && (f.Step.Implements() || f.Step.Verifies())
		approved := f.Step == tracker.ImplementApproved
		nextTask := cmp.Or(f.Plan.NextTask, If(!approved, text.Clip(strings.TrimPrefix(f.NextAction, "Next:"), 400)))
		lines = []string{
			shared(fmt.Sprintf(`Feature: %d "%s"`, f.Feature.ID, strings.ReplaceAll(f.Feature.Name, `"`, "'")), field("Phase", f.Phase)),
			If(f.Step != tracker.AskAgain, shared(field("Plan", f.Plan.Path), If(counted, fmt.Sprintf("Tasks: %d/%d done", f.Plan.TasksDone, f.Plan.TasksTotal)))),
			If(approved || f.Step == tracker.ApproveDraft || f.Step == tracker.AskAgain, saved),
			If(approved, "Bucket: "+bucketOf(f)),
			If(f.Step.Implements(), field("Next", nextTask)),
			shared(field("Branch", f.Checkout.Branch), If(f.IsLinked, "Worktree: "+f.Checkout.Worktree)),
		}
	} else if f.Project != nil {
		lines = []string{fmt.Sprintf("Project: %d/%d features done", f.Project.Completed, f.Project.Total)}
	}
	lines = append(lines, "ProjectRoot: "+f.ProjectRoot, "→ "+closing)
	return "/progress-tracker:prog-" + cmp.Or(If(f.Step.Verifies(), "done"), "next") + "\n\n" + Join("\n", Each(lines, onOneLine)...)
}

// onOneLine keeps each space, since a path may have several in a row.
func onOneLine(line string) string { return strings.Join(Lines(line), " ") }
