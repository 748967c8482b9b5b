package tracker

import (
	"fmt"
	"strings"

	"mcp-recover/schemas"
)

// A step is what to do next. Its parts are worded together, so that the
// summary, the actions and the handoff cannot disagree.
type step struct {
	summary string
	actions []string // one or two
	closing string   // the handoff's last line
	verify  bool     // the handoff runs /prog done, not /prog next
	resumes bool     // work goes on at the plan's next task
}

const (
	loaded  = "Context pre-loaded. "
	confirm = "With the user's go-ahead for this feature, "
)

var bucketRoutes = map[string]string{
	"simple":   "feature-implement-simple",
	"standard": "the standard coordinator",
	"complex":  "feature-implement-complex",
}

func (f *findings) nextStep() step {
	switch f.Case {
	case schemas.CaseCorrupt:
		return step{
			summary: "The tracking state is damaged or inconsistent: " + f.fault.what + ". Nothing was changed.",
			actions: f.fault.repairs,
			closing: "Repair the tracking state before running this.",
		}
	case schemas.CaseIdle:
		return f.startFeature()
	case schemas.CaseElsewhere:
		return f.switchCheckout()
	default:
		return f.continueFeature()
	}
}

func (f *findings) startFeature() step {
	switch next := f.NextFeature; {
	case next == nil:
		return step{
			summary: "The tracker has no features yet.",
			actions: []string{"For the user to decide: which features to add."},
			closing: "No feature is pending: add one first.",
		}
	case next.Deferred:
		return step{
			summary: "Only deferred features are left.",
			actions: []string{fmt.Sprintf("For the user to decide: which deferred feature to resume (the first is %d), then run /prog next.", next.ID)},
			closing: "No feature is pending: resume a deferred one or add one first.",
		}
	default:
		return step{
			summary: "No feature is active, and some are pending.",
			actions: []string{fmt.Sprintf("Run /prog next to start feature %d.", next.ID)},
			closing: loaded + "Auto-selects and starts next pending feature.",
		}
	}
}

// switchCheckout names the recorded place in the handoff too, whose Branch line is the live one.
func (f *findings) switchCheckout() step {
	var places, targets []string
	if f.Context.Status != schemas.PathMismatch {
		places = append(places, "on another branch")
		targets = append(targets, "the branch "+f.Context.Recorded.Branch)
	}
	if f.Context.Status != schemas.BranchMismatch {
		places = append(places, "in another worktree")
		targets = append(targets, "the worktree "+f.Context.Recorded.Worktree)
	}
	next := f.continueFeature()
	next.summary = "Do not resume here yet: the work last advanced " + strings.Join(places, " and ") + "."
	next.actions = []string{"Switch to the recorded context first, unless the user chooses to go on here.", "Then: " + strings.Join(next.actions, " ")}
	next.closing = "Switch to " + strings.Join(targets, " and ") + " before running this."
	return next
}

// continueFeature lets what is recorded of the feature and its tasks outrank the phase, which lags behind.
func (f *findings) continueFeature() step {
	kind := caseOfPhase(f.Phase)
	switch {
	case f.activeDone:
		return step{
			summary: "The active feature is already marked completed.",
			actions: []string{"For the user to decide: whether to clear current_feature_id, since that feature is completed, and run /prog next."},
			closing: "This feature is completed: clear current_feature_id before running this.",
		}
	case f.Feature.Deferred:
		return step{
			summary: "The active feature is deferred.",
			actions: []string{"For the user to decide: whether to resume the deferred feature or to clear it and run /prog next."},
			closing: "This feature is deferred: resume or clear it before running this.",
		}
	case kind == schemas.CaseVerify:
		return f.verify("Implementation is finished; verification is pending.", "Run /prog done to verify and commit the feature.")
	case kind == schemas.CaseDraft:
		return f.approveDraft()
	case kind == schemas.CaseClarifying:
		return f.askAgain()
	case kind == schemas.CasePlanning && !f.planningFinished():
		return f.restartPlanning()
	case f.Plan.TasksTotal > 0 && f.Plan.TasksDone >= f.Plan.TasksTotal:
		return f.verify("Every task is recorded as done, but the phase was not moved on; verification is pending.",
			"Every task is recorded as done: check that, then run /prog done.")
	}
	return f.implement(kind)
}

// planningFinished takes a valid plan after the design for proof, although the phase does not say so.
func (f *findings) planningFinished() bool {
	return f.Phase == phasePlanned || f.Phase == phaseDesigned && f.Plan.Valid
}

func (f *findings) verify(summary, action string) step {
	next := step{summary: summary, actions: []string{action}, closing: loaded + "Run verification and commit.", verify: true}
	if !f.Plan.Valid && f.Plan.Path != "" {
		next.actions = append(next.actions, "If /prog done refuses the plan, recreate it.")
	}
	return next
}

func (f *findings) implement(kind schemas.Case) step {
	progress := "implementation has not begun."
	if f.Plan.TasksDone > 0 {
		progress = "some of its tasks are recorded as done."
	}
	next := step{
		summary: "Planning is finished and " + progress,
		actions: []string{confirm + "run /prog next to execute the plan."},
		closing: loaded + "Confirm the feature, then execute the plan.",
		resumes: true,
	}
	switch {
	case kind == schemas.CaseExecute:
		next.summary = "Implementation stopped part-way."
		next.actions[0] = "Run /prog next to resume from the next unfinished task."
		if id, _, _ := strings.Cut(f.Plan.NextTask, " "); id != "" {
			next.actions[0] = "Run /prog next to resume at task " + id + " (plan.next_task)."
		}
		next.closing = loaded + "Resume from next task."
	case kind == schemas.CaseApproved:
		next.summary = "The plan is approved and " + progress
		next.actions[0] = "Run /prog next and implement through " + bucketRoutes[f.bucket()] + "."
		next.closing = loaded + "Implement the approved plan."
	case f.Plan.Valid && f.Plan.Path == "":
		next.summary = "The feature needs no plan (direct_tdd), and is ready to implement."
		next.actions[0] = confirm + "run /prog next to implement it."
		next.closing = loaded + "Confirm the feature, then implement it."
	case f.Phase == phaseDesigned:
		next.summary = "The design is finished, there is a valid plan, and " + progress
	}
	if !f.Plan.Valid {
		next.summary += " Its plan is missing or invalid."
		next.actions = []string{"Recreate the plan first.", "Then: " + next.actions[0]}
		next.closing = "Recreate the plan, then resume from next task."
	}
	return next
}

func (f *findings) approveDraft() step {
	const show = "Show the user the draft plan and wait for approval or changes; do not brainstorm again."
	if f.Plan.Valid {
		return step{
			summary: "A draft plan awaits the user's approval.",
			actions: []string{show},
			closing: loaded + "Show the plan for approval.",
		}
	}
	return step{
		summary: "A draft plan awaits the user's approval, but its file is missing or invalid.",
		actions: []string{"Rebuild the plan file from " + f.savedOr("what the user remembers of it") + ", without brainstorming again.", show},
		closing: "Rebuild the plan file, then show it for approval.",
	}
}

func (f *findings) askAgain() step {
	return step{
		summary: "Planning stopped at questions for the user.",
		actions: []string{
			"The user has yet to answer the open questions, from " + f.savedOr("the feature's description, as none were saved") + ".",
			"With the answers, go on to planning:draft.",
		},
		closing: loaded + "Ask the questions again.",
	}
}

// savedOr names the result's field that holds the state's free text, if there is any.
func (f *findings) savedOr(otherSource string) string {
	if f.NextAction == "" {
		return otherSource
	}
	return "saved_next_action"
}

func (f *findings) restartPlanning() step {
	next := step{
		summary: "The feature was started, but planning did not finish.",
		actions: []string{confirm + "restart planning with /prog next."},
		closing: loaded + "Confirm the feature, then restart planning.",
	}
	switch f.Phase {
	case phaseDesigned:
		next.summary = "The design is finished, but there is no usable plan."
		next.actions = []string{confirm + "restart planning from the design with /prog next."}
	case "planning", "design", "":
		if f.Plan.Valid && f.Plan.Path != "" {
			next.summary = "The feature has a valid plan, but planning was not marked as finished."
			next.actions = []string{confirm + "restart planning from that plan with /prog next."}
		}
	default:
		f.Warn("the phase is not one of a feature's workflow")
		next.summary = "The feature is in a phase that needs a manual look."
		next.actions = []string{"Review the state with the user (/prog).", next.actions[0]}
		next.closing = "Review the state with /prog before running this."
	}
	return next
}

// bucket returns the feature's complexity, which decides the skill that implements it.
func (f *findings) bucket() string {
	if _, known := bucketRoutes[f.Feature.Bucket]; known {
		return f.Feature.Bucket
	}
	return "standard"
}
