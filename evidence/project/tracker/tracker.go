// Package tracker reads the state of the progress-tracker plugin and says how
// to resume it. Unlike the plugin's own check, it never writes or migrates anything.
package tracker

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"mcp-recover/evidence/git"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	phaseExecuted = "execution_complete"
	phasePlanned  = "planning_complete"
	phaseDesigned = "design_complete"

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
	projectRoot    string
	fault          *fault // nil if the state can be trusted
	obstacle       string // what git is in the middle of
	current        schemas.Checkout
	linkedWorktree string // "" in the main checkout
	activeDone     bool   // the active feature is marked completed
}

// Check classifies the workspace's tracked work and advises on resuming it.
func Check(ctx context.Context, env host.Env, ws host.Workspace) *schemas.Progress {
	result := &schemas.Progress{Status: schemas.StatusOK}
	from, ok := locate(ws, &result.Notes)
	if !ok {
		result.Status = schemas.StatusEmpty
		result.Case = schemas.CaseUntracked
		result.Summary = "progress-tracker is not used here, so there is nothing to recover. An interrupted session is found by recover_session, or by mcp-recover recover."
		result.Skip(statePath, "not found")
		return result
	}
	f := findings{Progress: result, projectRoot: from.project}
	result.StateFile = ws.Rel(from.path)
	if from.err != nil {
		f.fault = unreadable(result.StateFile, files.Reason(from.err))
	} else {
		result.Project = from.state.project()
		f.fault = inconsistency(from.state)
	}
	if project := result.Project; project != nil && project.Total > 0 && project.Completed == project.Total {
		result.Case = schemas.CaseComplete
		result.LastCompleted = from.state.lastCompleted().shown()
		result.Summary = fmt.Sprintf("Every feature is complete (%d of %d); there is nothing to resume.", project.Completed, project.Total)
		return result
	}
	f.readGit(ctx, env, ws)
	f.readState(ws, from)
	result.Case = f.classify()
	f.advise()
	return result
}

func (f *findings) readState(ws host.Workspace, from source) {
	s := from.state
	active := s.active()
	pending := s.find(feature.pending)
	if active == nil || pending == nil {
		f.NextFeature = cmp.Or(pending, s.find(feature.open)).shown()
		f.LastCompleted = s.lastCompleted().shown()
		if s.Workflow.Phase != "" && f.fault == nil {
			f.Warn("workflow_state has the phase " + s.Workflow.Phase + ", but no feature is being worked on")
		}
		return
	}
	f.Feature = active.shown()
	f.activeDone = !active.open()
	f.Phase = s.Workflow.Phase
	f.NextAction = text.FirstWords(s.Workflow.NextAction, 600)
	f.Plan = checkPlan(from.project, s.Workflow, *active)
	f.Context = compare(from.recordedCheckout(ws, active.ID, &f.Notes), f.current)
}

func (f *findings) classify() schemas.Case {
	switch {
	case f.fault != nil:
		return schemas.CaseCorrupt
	case f.Feature == nil:
		return schemas.CaseIdle
	case f.Context.Status != schemas.Aligned && f.Context.Status != schemas.AlignmentUnknown:
		return schemas.CaseElsewhere
	}
	return caseOfPhase(f.Phase)
}

func caseOfPhase(phase string) schemas.Case { return cmp.Or(phaseCases[phase], schemas.CasePlanning) }

// HalfDone returns the feature that was begun and is neither completed nor
// deferred, with its project. It returns nil twice if there is none, or the state cannot be trusted.
func HalfDone(ws host.Workspace) (*schemas.Feature, *schemas.Project) {
	from, _ := locate(ws, &schemas.Notes{}) // a state that is missing or unreadable is empty
	active := from.state.active()
	if active == nil || !active.pending() || inconsistency(from.state) != nil {
		return nil, nil
	}
	return active.shown(), from.state.project()
}

func (f *findings) readGit(ctx context.Context, env host.Env, ws host.Workspace) {
	f.current.Worktree = ws.Root
	checkout := git.Open(env, ws)
	if checkout == nil {
		f.current.Worktree = f.projectRoot
		f.Skip("git", "not a repository, so the branch and uncommitted changes are unknown")
		return
	}
	head, _ := checkout.Head(ctx) // an unknown branch shows in the context's status
	f.current.Branch = head.Branch
	if checkout.MainRoot() != ws.Root {
		f.linkedWorktree = ws.Root
	}
	if operation := checkout.Operation(ctx); operation != "" {
		f.obstacle = "a " + operation + " is under way"
	}
	status, err := checkout.Status(ctx)
	if err != nil {
		f.Warn("whether there are uncommitted changes is unknown: " + err.Error())
		return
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

// compare says how the live checkout differs from the recorded one, in the fields that were recorded.
func compare(recorded, current schemas.Checkout) *schemas.CheckoutMatch {
	match := &schemas.CheckoutMatch{Status: schemas.Aligned, Recorded: recorded, Current: current}
	otherBranch := recorded.Branch != "" && current.Branch != "" && recorded.Branch != current.Branch
	otherPath := recorded.Worktree != "" && files.Resolve(filepath.Clean(recorded.Worktree)) != current.Worktree
	switch {
	case otherBranch && otherPath:
		match.Status = schemas.BothMismatch
	case otherBranch:
		match.Status = schemas.BranchMismatch
	case otherPath:
		match.Status = schemas.PathMismatch
	case recorded == schemas.Checkout{}:
		match.Status = schemas.AlignmentUnknown
		match.Note = "no branch or worktree was recorded"
	case recorded.Branch != "" && current.Branch == "":
		match.Status = schemas.AlignmentUnknown
		match.Note = "no branch is checked out here"
	}
	if otherPath {
		match.Note = "a clone or a moved folder also differs in path"
	}
	return match
}
