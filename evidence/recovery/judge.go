package recovery

import (
	"slices"

	"mcp-recover/evidence/project/notes"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/decide"
	"mcp-recover/schemas"
)

// judge sets the findings against each other, and has the mode decided.
func (r *Report) judge(s *lookup) {
	r.OwnWork = r.ownWork(s)
	r.Conflicts = conflictsOf(r.Findings)
	if r.Thread == nil && (!r.HasTraces() || r.NamesOne() && r.Carried == nil || r.OwnWork == OwnIsMeant) {
		r.Decision.Mode = schemas.ModeStop
		return
	}
	r.Decision = decide.Decide(decide.Situation{
		Task: r.Task, Intent: r.Intent, Abandoned: r.Abandoned, Confirmed: r.Confirmed, Thread: r.Choice.Level,
		Conversation: r.Liveness.Conversation.Status, Workspace: r.Liveness.Workspace.Status, Doubts: r.doubts(),
	})
	switch {
	case r.Decision.Mode == schemas.ModeObserveOnly:
		r.Type = schemas.StatusReconstruction
	case r.Thread != nil && s.Caller.Client == r.Thread.Client && r.canBeReopened():
		r.Type = schemas.NativeResume
	default:
		r.Type = schemas.SemanticContinuation
	}
}

func (r *Report) ownWork(s *lookup) OwnWork {
	switch {
	case s.own == nil:
	case r.Thread == nil:
		if s.namesOwn(r.Anchors) || !r.NamesOne() && !s.own.Task.EarlierCutAt().IsZero() {
			return OwnIsMeant
		}
	case s.own.ID != r.Thread.ID && slices.Contains(s.own.Sessions(), r.Thread.ID):
		return OwnCarriesItOn
	case s.own.Task.EarlierCutAt().Time.After(r.Thread.LastActive()):
		return OwnIsNewer
	}
	return OwnIsUnrelated
}

func (r *Report) canBeReopened() bool {
	ending := r.Task.Ending
	isLimited := ending.Cause == schemas.CauseUsageLimit && (ending.ResetsAt.IsZero() || ending.ResetsAt.After(r.At))
	isBlocked := isLimited || ending.Cause == schemas.CauseContextOverflow || r.Liveness.Conversation.Status != schemas.LiveInactive
	return !isBlocked && len(r.Thread.Resume) > 0 && !r.Thread.Store.Foreign
}

// doubts lists what the machine, and the state of the record, put in the way of a takeover.
func (r *Report) doubts() []schemas.Doubt {
	var doubts []schemas.Doubt
	add := func(applies bool, doubt schemas.Doubt) {
		if applies {
			doubts = append(doubts, doubt)
		}
	}
	add(slices.ContainsFunc(r.Conflicts, r.undermines), schemas.DoubtConflict)
	thread := r.Thread
	if thread == nil {
		return doubts
	}
	lost := thread.Timeline.Lost
	wanted := r.Evidence.Include
	usesAll := wanted(schemas.EvidenceRepo) && wanted(schemas.EvidenceTranscript) && wanted(schemas.EvidenceTasks)
	gitUnknown := r.GitTimedOut || r.Repository != nil && r.Repository.Unknown != nil
	hasUnknownFile := slices.ContainsFunc(r.Files, func(file checkout.File) bool { return file.State == schemas.FileUnknown })
	add(len(r.CarriedOnBy) > 0, schemas.DoubtCarriedOn)
	add(r.Repository != nil && r.Repository.HasOtherWork, schemas.DoubtOtherWork)
	add(r.Liveness.HasCautions(), schemas.DoubtOtherActivity)
	add(len(thread.Report.Problems) > 0, schemas.DoubtDamagedRecord)
	add(thread.Expired || lost.Files || lost.Runs || lost.Todos, schemas.DoubtPartialRecord)
	add(!usesAll, schemas.DoubtEvidenceLeftOut)
	add(gitUnknown, schemas.DoubtGitUnknown)
	add(thread.Checkout == nil || hasUnknownFile && usesAll && !gitUnknown, schemas.DoubtFilesUnchecked)
	add(len(r.MayResume) > 0, schemas.DoubtMayResume)
	return doubts
}

// undermines is false for an old note, and for one later commit that may be no more than the thread's own edits, saved.
func (r *Report) undermines(conflict Conflict) bool {
	if conflict.Kind == schemas.ConflictHeadMoved && r.Repository != nil && len(r.Repository.LaterCommits) == 1 {
		return !slices.ContainsFunc(r.Files, func(file checkout.File) bool { return file.State == schemas.FileCommitted })
	}
	return conflict.Kind != schemas.ConflictStaleHandoff
}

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
