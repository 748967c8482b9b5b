// Package tracker reads the state of the progress-tracker plugin and says how
// to resume it. Unlike the plugin's own check, it never writes or migrates anything.
package tracker

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/repo"
	"mcp-recover/evidence/workspace"
	"mcp-recover/schemas"
)

const (
	phaseExecuted = "execution_complete"
	phasePlanned  = "planning_complete"
	maxDirtyFiles = 10
)

// phaseCases sends every other phase, and none, to case C.
var phaseCases = map[string]schemas.Case{
	phaseExecuted:         schemas.CaseVerify,
	"execution":           schemas.CaseExecute,
	"planning:approved":   schemas.CaseApproved,
	"planning:draft":      schemas.CaseDraft,
	"planning:review":     schemas.CaseDraft,
	"planning:clarifying": schemas.CaseClarifying,
}

// findings are the result so far, with the facts behind it that it does not show.
type findings struct {
	*schemas.Progress
	projectRoot string
	fault       string // why the state cannot be trusted
	obstacle    string // what git is in the middle of
	current     schemas.Checkout
	inWorktree  bool
	activeDone  bool
}

// Check classifies the workspace's tracked work and advises on resuming it.
func Check(ctx context.Context, env host.Env, ws workspace.Workspace) *schemas.Progress {
	result := &schemas.Progress{Status: schemas.StatusOK}
	from, ok := locate(ws, &result.Notes)
	if !ok {
		result.Status, result.Case = schemas.StatusEmpty, schemas.CaseUntracked
		result.Summary = "progress-tracker is not used here, so there is nothing to recover. For an interrupted session, call recover_session."
		result.Skip(statePath, "not found")
		return result
	}
	f := findings{Progress: result, projectRoot: from.project}
	result.StateFile = ws.Rel(from.path)
	if from.err != nil {
		f.fault = result.StateFile + " cannot be read: " + from.err.Error()
	} else {
		result.Project, f.fault = from.state.project(), inconsistency(from.state)
	}
	if project := result.Project; project != nil && project.Total > 0 && project.Completed == project.Total {
		result.Case, result.LastCompleted = schemas.CaseComplete, from.state.lastCompleted().shown()
		result.Summary = fmt.Sprintf("Every feature is complete (%d of %d); there is nothing to resume.", project.Completed, project.Total)
		return result
	}
	f.readGit(ctx, env, ws)
	f.readState(ws, from)
	result.Case = f.classify()
	f.advise()
	result.Handoff = f.handoff()
	return result
}

func inconsistency(s state) string {
	w := s.Workflow
	switch {
	case s.CurrentID != nil && s.active() == nil:
		return fmt.Sprintf("current_feature_id is %d, but no feature has that id", *s.CurrentID)
	case w.TotalTasks > 0 && len(w.CompletedTasks) > 0 && slices.Max(w.CompletedTasks) > w.TotalTasks:
		return fmt.Sprintf("task %d is recorded as done, but total_tasks is %d", slices.Max(w.CompletedTasks), w.TotalTasks)
	}
	return ""
}

func (f *findings) readGit(ctx context.Context, env host.Env, ws workspace.Workspace) {
	f.current.Worktree = ws.Root
	checkout := repo.Open(env, ws)
	if checkout == nil {
		f.current.Worktree = f.projectRoot
		f.Skip("git", "not a repository, so the branch and uncommitted changes are unknown")
		return
	}
	head, _ := checkout.Head(ctx) // an unknown branch shows in the context's status
	f.current.Branch, f.inWorktree = head.Branch, checkout.MainRoot() != ws.Root
	if operation := checkout.Operation(); operation != "" {
		f.obstacle = "a " + operation + " is under way"
	}
	status, err := checkout.Status(ctx)
	if err != nil {
		f.Warn("whether there are uncommitted changes is unknown: " + err.Error())
		return
	}
	if status.Approximate != "" {
		f.Warn("the list of uncommitted changes is approximate: " + status.Approximate)
	}
	f.Dirty = new(len(status.Changes) > 0)
	for i, change := range status.Changes {
		if i < maxDirtyFiles {
			f.DirtyFiles = append(f.DirtyFiles, change.Path)
		}
		if change.Conflicted && f.obstacle == "" {
			f.obstacle = "files have unresolved conflicts"
		}
	}
	if more := len(status.Changes) - maxDirtyFiles; more > 0 {
		f.DirtyFiles = append(f.DirtyFiles, fmt.Sprintf("and %d more", more))
	}
}

func (f *findings) readState(ws workspace.Workspace, from source) {
	s := from.state
	active, next := s.active(), s.find(feature.pending)
	if active == nil || next == nil {
		if next == nil {
			next = s.find(feature.open)
		}
		f.NextFeature, f.LastCompleted = next.shown(), s.lastCompleted().shown()
		if s.Workflow.Phase != "" && f.fault == "" {
			f.Warn("workflow_state has the phase " + s.Workflow.Phase + ", but no feature is being worked on")
		}
		return
	}
	f.Feature, f.Phase, f.activeDone = active.shown(), s.Workflow.Phase, !active.open()
	f.NextAction = excerpt.Line(s.Workflow.NextAction, 600)
	f.Plan = checkPlan(from.project, s.Workflow, *active)
	f.Context = compare(from.recordedCheckout(ws.Root, active.ID), f.current)
}

// compare looks only at what was recorded.
func compare(recorded, current schemas.Checkout) *schemas.CheckoutMatch {
	match := &schemas.CheckoutMatch{Status: schemas.Aligned, Recorded: recorded, Current: current}
	otherBranch := recorded.Branch != "" && current.Branch != "" && recorded.Branch != current.Branch
	otherPath := recorded.Worktree != "" && workspace.Resolve(filepath.Clean(recorded.Worktree)) != current.Worktree
	switch {
	case otherBranch && otherPath:
		match.Status = schemas.BothMismatch
	case otherBranch:
		match.Status = schemas.BranchMismatch
	case otherPath:
		match.Status = schemas.PathMismatch
	case recorded == schemas.Checkout{}:
		match.Status, match.Note = schemas.AlignmentUnknown, "no branch or worktree was recorded"
	case recorded.Branch != "" && current.Branch == "":
		match.Status, match.Note = schemas.AlignmentUnknown, "no branch is checked out here"
	}
	if otherPath {
		match.Note = "a clone or a moved folder also differs in path"
	}
	return match
}

func (f *findings) classify() schemas.Case {
	switch {
	case f.fault != "":
		return schemas.CaseCorrupt
	case f.Feature == nil:
		return schemas.CaseIdle
	case f.Context.Status != schemas.Aligned && f.Context.Status != schemas.AlignmentUnknown:
		return schemas.CaseElsewhere
	}
	return caseOfPhase(f.Phase)
}

func caseOfPhase(phase string) schemas.Case {
	if found, ok := phaseCases[phase]; ok {
		return found
	}
	return schemas.CasePlanning
}
