// Package tracker reads the state of the progress-tracker plugin and says how
// to resume it. Unlike the plugin's own check, it never writes or migrates anything.
package tracker

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/git"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const maxDirtyFiles = 10

// Findings are a result without its advice, and the facts that the advice rests on.
type Findings struct {
	*schemas.Progress
	Step        Step
	Fault       error // why the state cannot be trusted
	ProjectRoot string
	Checkout    schemas.Checkout
	IsLinked    bool   // the checkout is a linked worktree
	Operation   string // what git is in the middle of, such as a merge
	Conflicted  bool
	DirtyCount  int // of which DirtyFiles names the first
	Remarks     host.Remarks
	PlanFaults  host.Remarks
}

// Check classifies the workspace's tracked work, and finds the step that resumes it.
func Check(ctx context.Context, env host.Env, ws host.Workspace) Findings {
	f := Findings{Progress: &schemas.Progress{Status: schemas.StatusOK}}
	s, ok := locate(ws, &f.Remarks)
	if !ok {
		f.Status = schemas.StatusEmpty
		f.Case = schemas.CaseUntracked
		f.Remarks.Skip(statePath, fs.ErrNotExist)
		return f
	}
	f.ProjectRoot = s.root
	f.StateFile = ws.Rel(s.path)
	f.Project = s.project()
	if len(s.Features) > 0 && s.find(feature.open) == nil {
		f.Case = schemas.CaseComplete
		f.LastCompleted = s.lastCompleted().shown()
		return f
	}
	f.readGit(ctx, env, ws)
	if active := s.active(); active != nil && s.find(feature.pending) != nil {
		f.readActive(ws, s, active)
	} else {
		f.readIdle(s)
	}
	if repair, fault := s.fault(); fault != nil {
		f.Case = schemas.CaseCorrupt
		f.Step = repair
		f.Fault = fault
	} else if f.Feature == nil && s.Workflow.Phase != "" {
		f.Remarks.Add(host.Remark{Kind: host.PhaseWithoutFeature, Found: s.Workflow.Phase})
	}
	return f
}

func (f *Findings) readIdle(s state) {
	f.Case = schemas.CaseIdle
	f.NextFeature = cmp.Or(s.find(feature.pending), s.find(feature.open)).shown()
	f.LastCompleted = s.lastCompleted().shown()
	switch {
	case f.NextFeature == nil:
		f.Step = AddFeatures
	case f.NextFeature.Deferred:
		f.Step = ResumeDeferred
	default:
		f.Step = StartFeature
	}
}

func (f *Findings) readActive(ws host.Workspace, s state, active *feature) {
	f.Feature = active.shown()
	f.Phase = s.Workflow.Phase
	f.NextAction = text.FirstWords(s.Workflow.NextAction, 600)
	f.Plan, f.PlanFaults = checkPlan(s.root, s.Workflow, *active)
	f.Context = compare(s.recordedCheckout(ws, active.ID, &f.Remarks), f.Checkout)
	f.Step = stepOf(*active, f.Phase, f.Plan)
	f.Case = cmp.Or(phases[f.Phase].kind, schemas.CasePlanning)
	if f.Context.Status != schemas.Aligned && f.Context.Status != schemas.AlignmentUnknown {
		f.Case = schemas.CaseElsewhere
	}
}

// HalfDone returns the feature that was begun and is neither completed nor
// deferred, with its project. It returns nil twice if there is none, or the state cannot be trusted.
func HalfDone(ws host.Workspace) (*schemas.Feature, *schemas.Project) {
	s, _ := locate(ws, &host.Remarks{}) // a state that is missing is empty
	if _, fault := s.fault(); fault != nil || s.active() == nil || !s.active().pending() {
		return nil, nil
	}
	return s.active().shown(), s.project()
}

func (f *Findings) readGit(ctx context.Context, env host.Env, ws host.Workspace) {
	repo := git.Open(env, ws)
	if repo == nil {
		f.Checkout.Worktree = f.ProjectRoot
		f.Remarks.Add(host.Remark{Kind: host.NoRepository})
		return
	}
	head, _ := repo.Head(ctx) // an unknown branch shows in the context's status
	f.Checkout = schemas.Checkout{Branch: head.Branch, Worktree: ws.Root}
	f.IsLinked = repo.MainRoot() != ws.Root
	f.Operation = repo.Operation(ctx)
	status, err := repo.Status(ctx)
	if err != nil {
		f.Remarks.Add(host.Remark{Kind: host.ChangesUnknown, Err: err})
		return
	}
	f.Dirty = new(len(status.Changes) > 0)
	f.Conflicted = slices.ContainsFunc(status.Changes, func(change git.Change) bool { return change.Conflicted })
	for _, change := range status.Changes[:min(len(status.Changes), maxDirtyFiles)] {
		f.DirtyFiles = append(f.DirtyFiles, change.Path)
	}
	f.DirtyCount = len(status.Changes)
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
	case recorded == schemas.Checkout{}, recorded.Branch != "" && current.Branch == "":
		match.Status = schemas.AlignmentUnknown
	}
	return match
}
