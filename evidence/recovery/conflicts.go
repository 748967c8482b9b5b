package recovery

import (
	"slices"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/project/notes"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// Conflict is a disagreement between witnesses. The facts of one about git are in Findings.Repository.
type Conflict struct {
	Kind  schemas.ConflictKind
	Files []string
	// Elsewhere names the stash or the branch that holds missing edits, if one does.
	Elsewhere string
	Claim     *task.Claim
}

func conflictsOf(f *Findings) []Conflict {
	conflicts := fileConflicts(f)
	add := func(applies bool, conflict Conflict) {
		if applies {
			conflicts = append(conflicts, conflict)
		}
	}
	if f.Task != nil {
		claim := f.Task.FalseClaim()
		add(claim != nil && claim.Check.Failed(), Conflict{Kind: schemas.ConflictClaimContradicted, Claim: claim})
		add(claim != nil && !claim.Check.Failed(), Conflict{Kind: schemas.ConflictClaimUnverified, Claim: claim})
	}
	if repo := f.Repository; repo != nil {
		add(repo.Operation != "" || repo.Unmerged, Conflict{Kind: schemas.ConflictGitOperation})
		add(repo.FormerBranch != "", Conflict{Kind: schemas.ConflictBranchChanged})
		add(len(repo.LaterCommits) > 0 || repo.MovedFrom != "" && repo.MovedFrom != repo.Commit, Conflict{Kind: schemas.ConflictHeadMoved})
	}
	add(f.LacksCommit, Conflict{Kind: schemas.ConflictHeadMoved})
	for _, note := range f.Notes {
		add(note.Kind == notes.Handoff && f.IsStale(note), Conflict{Kind: schemas.ConflictStaleHandoff, Files: []string{note.Path}})
	}
	return conflicts
}

// fileConflicts gathers the files by what is wrong with them, and by where their edits are.
func fileConflicts(f *Findings) []Conflict {
	var conflicts []Conflict
	for _, file := range f.Files {
		kind := f.ConflictOver(file)
		if at := slices.IndexFunc(conflicts, func(c Conflict) bool { return c.Kind == kind && c.Elsewhere == file.Elsewhere }); at >= 0 {
			conflicts[at].Files = append(conflicts[at].Files, file.Path)
		} else if kind != "" {
			conflicts = append(conflicts, Conflict{Kind: kind, Files: []string{file.Path}, Elsewhere: file.Elsewhere})
		}
	}
	return conflicts
}

// ConflictOver returns the kind of conflict over one of the files, or "".
func (f *Findings) ConflictOver(file checkout.File) schemas.ConflictKind {
	switch {
	case f.Caller.Files[file.Path] || file.Incidental:
	case file.Lost || file.Elsewhere != "":
		return schemas.ConflictEditsMissing
	case file.State == schemas.FileChangedSince:
		return schemas.ConflictEditedSince
	}
	return ""
}

// IsStale reports whether the thread worked on after a note was written.
// For a note of its own that means later edits, since it always says something after writing one.
func (f *Findings) IsStale(note notes.Note) bool {
	thread := f.Thread
	if thread == nil {
		return false
	}
	written := note.Modified.Add(task.ClockSlack)
	if slices.ContainsFunc(thread.Files, func(file timeline.File) bool { return file.Path == note.Path }) {
		return slices.ContainsFunc(thread.Files, func(file timeline.File) bool { return file.Last.Time.After(written) })
	}
	return thread.Timeline.UsedTools && thread.LastActive().After(written)
}
