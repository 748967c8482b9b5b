package tracker

import (
	"cmp"

	"mcp-recover/schemas"
)

// Step is what to do next.
type Step int

// The steps: repairs first, then those without an active feature, then a feature's own.
const (
	NoStep Step = iota
	MendFile
	MendFeatureID
	MendTaskCount
	AddFeatures
	ResumeDeferred
	StartFeature
	ClearCompleted
	ClearDeferred
	ReviewPhase
	RestartPlanning
	AskAgain
	ApproveDraft
	Verify
	VerifyEarly // every task is done, and the phase lags behind
	ImplementDirectly
	ImplementApproved
	ExecutePlan
	ResumeTask
)

const phaseExecuted = "execution_complete"

// phases give the case and the step that each stands for. Any other phase is case C, and is to be reviewed.
var phases = map[string]struct {
	kind schemas.Case
	step Step
}{
	"":                    {schemas.CasePlanning, RestartPlanning},
	"design":              {schemas.CasePlanning, RestartPlanning},
	"design_complete":     {schemas.CasePlanning, RestartPlanning},
	"planning":            {schemas.CasePlanning, RestartPlanning},
	"planning:clarifying": {schemas.CaseClarifying, AskAgain},
	"planning:draft":      {schemas.CaseDraft, ApproveDraft},
	"planning:review":     {schemas.CaseDraft, ApproveDraft},
	"planning:approved":   {schemas.CaseApproved, ImplementApproved},
	"planning_complete":   {schemas.CasePlanning, ExecutePlan},
	"execution":           {schemas.CaseExecute, ResumeTask},
	phaseExecuted:         {schemas.CaseVerify, Verify},
}

// Implements reports whether work goes on at the plan's next task.
func (s Step) Implements() bool { return s >= ImplementDirectly }

// Verifies reports whether the feature is ready for /prog done.
func (s Step) Verifies() bool { return s == Verify || s == VerifyEarly }

// stepOf lets what is recorded of the feature and its tasks outrank the phase, which lags behind.
func stepOf(active feature, phase string, plan *schemas.FeaturePlan) Step {
	step := cmp.Or(phases[phase].step, ReviewPhase)
	if phase == "design_complete" && plan.Valid {
		step = ExecutePlan
	}
	switch {
	case bool(active.Completed):
		return ClearCompleted
	case bool(active.Deferred):
		return ClearDeferred
	case step.Implements() && plan.TasksTotal > 0 && plan.TasksDone >= plan.TasksTotal:
		return VerifyEarly
	case step == ExecutePlan && plan.Valid && plan.Path == "":
		return ImplementDirectly
	}
	return step
}
