package tracker

import (
	"context"
	"fmt"
	"path/filepath"

	"mcp-recover/evidence/git"
	"mcp-recover/evidence/host"
	"mcp-recover/schemas"
)

const maxDirtyFiles = 10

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
	f.inWorktree = checkout.MainRoot() != ws.Root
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
	otherPath := recorded.Worktree != "" && host.Resolve(filepath.Clean(recorded.Worktree)) != current.Worktree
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
