package recovery

import (
	"fmt"
	"slices"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// conflicts lists where the witnesses disagree.
type conflicts []schemas.Conflict

func (c *conflicts) add(kind schemas.ConflictKind, format string, values ...any) {
	*c = append(*c, schemas.Conflict{Kind: kind, Text: fmt.Sprintf(format, values...)})
}

func (c *conflicts) kinds() []schemas.ConflictKind {
	var kinds []schemas.ConflictKind
	for _, conflict := range *c {
		kinds = append(kinds, conflict.Kind)
	}
	return kinds
}

func conflictsOf(f *Findings) conflicts {
	var c conflicts
	if f.Task != nil {
		c = ClaimConflicts(f.Task)
	}
	c.addFiles(f)
	if f.Repository != nil {
		c.addRepository(f)
	}
	for _, note := range staleHandoffs(f) {
		c.add(schemas.ConflictStaleHandoff, "%s is older than the session's work; trust the transcript and the disk.", note)
	}
	return c
}

// ClaimConflicts reports the agent's last claim of success, if the record is against it.
func ClaimConflicts(t *task.Task) []schemas.Conflict {
	claim := t.LastClaim()
	if claim == nil {
		return nil
	}
	conflict := schemas.Conflict{Kind: schemas.ConflictClaimUnverified, Text: "The agent said " + quoted(claim.Text, sentenceBytes), Ref: claim.At.Ref()}
	switch claim.Support {
	case task.Contradicted:
		conflict.Kind = schemas.ConflictClaimContradicted
		conflict.Text += ", but the latest run before that had failed: " + code(claim.Command)
	case task.NeverEnded:
		conflict.Text += ", but the latest run before that never ended: " + code(claim.Command)
	case task.NothingRan:
		conflict.Text += ", but had run no command."
	default:
		return nil
	}
	return []schemas.Conflict{conflict}
}

func (c *conflicts) addFiles(f *Findings) {
	var lost, changed, places []string
	elsewhere := map[string][]string{}
	for _, file := range f.Files {
		switch {
		case f.Caller.Files[file.Path] || file.Incidental:
		case file.Elsewhere != "":
			if elsewhere[file.Elsewhere] == nil {
				places = append(places, file.Elsewhere)
			}
			elsewhere[file.Elsewhere] = append(elsewhere[file.Elsewhere], file.Path)
		case file.Lost:
			lost = append(lost, file.Path)
		case file.State == schemas.FileChangedSince:
			changed = append(changed, file.Path)
		}
	}
	for _, place := range places {
		c.add(schemas.ConflictEditsMissing, "The edits to %s are in %s, not in the working tree. Get them from there; do not redo them.", FirstFew(elsewhere[place]), place)
	}
	if len(lost) > 0 {
		c.add(schemas.ConflictEditsMissing, "The session's edits are no longer in %s.", FirstFew(lost))
	}
	if len(changed) > 0 {
		c.add(schemas.ConflictEditedSince, "Changed after the session stopped: %s.", FirstFew(changed))
	}
}

func (c *conflicts) addRepository(f *Findings) {
	repo := f.Repository
	if repo.Operation != "" {
		c.add(schemas.ConflictGitOperation, "A %s is under way; finish or abort it before other work.", repo.Operation)
	} else if repo.Unmerged {
		c.add(schemas.ConflictGitOperation, "Some files have unresolved merge conflicts.")
	}
	if repo.FormerBranch != "" {
		now := "on " + repo.Branch
		if repo.Branch == "" {
			now = "on a detached HEAD"
		}
		c.add(schemas.ConflictBranchChanged, "The session recorded branch %s; the checkout is now %s.", repo.FormerBranch, now)
	}
	later := repo.LaterCommits
	switch {
	case len(later) == checkout.MaxLaterCommits:
		c.add(schemas.ConflictHeadMoved, "At least %d commits were made after the session stopped.", len(later))
	case len(later) > 0:
		c.add(schemas.ConflictHeadMoved, "%d commit(s) were made after the session stopped, the latest %s.", len(later), quoted(later[0].Subject, titleBytes))
	case repo.MovedFrom != "" && repo.MovedFrom != repo.Commit:
		c.add(schemas.ConflictHeadMoved, "HEAD has moved since the session, from %s to %s.", shortID(repo.MovedFrom), shortID(repo.Commit))
	}
}

// isCheckpoint is true if a later commit may be no more than the thread's own edits, saved.
func isCheckpoint(f *Findings) bool {
	isOneCommit := f.Repository != nil && len(f.Repository.LaterCommits) == 1
	return isOneCommit && slices.ContainsFunc(f.Files, func(file checkout.File) bool { return file.State == schemas.FileCommitted })
}

var claimDoubts = map[task.Support]string{
	task.OutcomeUnknown: "the recorded output of that check does not show its outcome",
	task.NoKnownCheck:   "no known check command is on record",
	task.EditedSince:    "it had edited code since that check",
}

// Inferences returns what the record by itself only makes likely.
func Inferences(t *task.Task) []schemas.Inference {
	var list []schemas.Inference
	if claim := t.LastClaim(); claim != nil && claimDoubts[claim.Support] != "" {
		list = append(list, schemas.Inference{
			Text: "The agent said " + quoted(claim.Text, titleBytes) + ", which may not hold.", Reason: claimDoubts[claim.Support], Ref: claim.At.Ref(),
		})
	}
	for _, direction := range slices.Backward(t.Directions) {
		if direction.MayBeNewTask && !direction.GoAhead {
			list = append(list, schemas.Inference{Text: "This prompt may be a new task.", Reason: "it was read as steering the earlier one", Ref: direction.At.Ref()})
			break
		}
	}
	if t.Plan.Abandoned {
		list = append(list, schemas.Inference{Text: "The plan's steps may all be done.", Reason: "the agent worked on and ended its turn without updating the list", Ref: t.Plan.At.Ref()})
	}
	if t.Timeline.Rewound && len(t.Workspace.Files) > 0 {
		list = append(list, schemas.Inference{Text: "Some listed edits may belong to a withdrawn request.", Reason: "the user rewound the conversation, which need not undo files"})
	}
	return list
}

func inferencesOf(f *Findings) []schemas.Inference {
	list := Inferences(f.Task)
	if repo := f.Repository; repo != nil && len(repo.SideEffects) > 0 {
		list = append(list, SideEffect(repo.SideEffects, repo.SideEffectOf))
	}
	return list
}

// SideEffect words the files that were written while commands of the thread ran, such as this one.
func SideEffect(files []string, command *timeline.Call) schemas.Inference {
	return schemas.Inference{
		Text:   "The thread's own commands probably changed " + FirstFew(files) + ".",
		Reason: "modified while one ran, such as `" + text.Line(command.Text, titleBytes) + "`", Ref: command.At.Ref(),
	}
}
