package render

import (
	"cmp"
	"fmt"
	"slices"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/recovery"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

func (w wording) conflict(c recovery.Conflict) schemas.Conflict {
	conflict := schemas.Conflict{Kind: c.Kind}
	named := firstFew(c.Files)
	switch {
	case c.Claim != nil:
		ended := "never ended"
		if c.Claim.Check.Failed() {
			ended = "had failed"
		}
		conflict.Text = fmt.Sprintf("The agent said %s, but the latest run before that %s: %s", inQuotes(c.Claim.Text, sentenceBytes), ended, code(c.Claim.Check.Command))
		conflict.Ref = c.Claim.At.Ref()
	case c.Elsewhere != "":
		conflict.Text = "The edits to " + named + " are in " + c.Elsewhere + ", not in the working tree. Get them from there; do not redo them."
	case w.Carried != nil && c.Kind == schemas.ConflictEditsMissing:
		conflict.Text = "The uncommitted edits to " + named + " did not come with the note, which holds no content. Ask the user to bring them before any is written again."
	case w.LacksCommit && c.Kind == schemas.ConflictHeadMoved:
		conflict.Text = "The note was written at commit " + w.Carried.Commit + ", which is not in this repository. It may not have been pushed or fetched."
	case c.Kind == schemas.ConflictEditsMissing:
		conflict.Text = "The session's edits are no longer in " + named + "."
	case c.Kind == schemas.ConflictEditedSince:
		conflict.Text = "Changed after the session stopped: " + named + "."
	case c.Kind == schemas.ConflictStaleHandoff:
		conflict.Text = named + " is older than the session's work; trust the transcript and the disk."
	default:
		conflict.Text = gitConflict(c.Kind, w.Repository)
	}
	return conflict
}

func gitConflict(kind schemas.ConflictKind, repo *checkout.Repository) string {
	later := repo.LaterCommits
	switch {
	case kind == schemas.ConflictGitOperation && repo.Operation != "":
		return "A " + repo.Operation + " is under way; finish or abort it before other work."
	case kind == schemas.ConflictGitOperation:
		return "Some files have unresolved merge conflicts."
	case kind == schemas.ConflictBranchChanged && repo.Branch == "":
		return "The session recorded branch " + repo.FormerBranch + "; the checkout is now on a detached HEAD."
	case kind == schemas.ConflictBranchChanged:
		return "The session recorded branch " + repo.FormerBranch + "; the checkout is now on " + repo.Branch + "."
	case len(later) == checkout.MaxLaterCommits:
		return fmt.Sprintf("At least %d commits were made after the session stopped.", len(later))
	case len(later) > 0:
		return fmt.Sprintf("%d commit(s) were made after the session stopped, the latest %s.", len(later), inQuotes(later[0].Subject, titleBytes))
	}
	return "HEAD has moved since the session, from " + shortCommit(repo.MovedFrom) + " to " + shortCommit(repo.Commit) + "."
}

func (w wording) warnings() []string {
	list := slices.Concat(Each(w.CarriedOnBy, carriedOn), Each(w.MayResume, mayResume), w.threadWarnings())
	if repo := w.Repository; repo != nil {
		list = append(list, cmp.Or(If(repo.Unknown != nil, fmt.Sprint("git state unknown: ", repo.Unknown)), If(w.GitTimedOut, "git did not answer in time, so its state may be incomplete")))
	}
	return nonEmpty(append(list, livenessWarnings(w.Liveness)...)...)
}

func carriedOn(successor recovery.Rival) string {
	return fmt.Sprintf("This work has already been carried on by %s session %s, last active at %s. That session has the newer state.",
		successor.Client, successor.ID, schemas.Timestamp(successor.LastActive))
}

func mayResume(session history.Session) string {
	return fmt.Sprintf("The %s session %s seems to be still open at its usage limit, and may continue by itself at the reset; it should be closed.", session.Client, session.ID)
}

func (w wording) threadWarnings() []string {
	thread := w.Thread
	if thread == nil {
		return nil
	}
	lost, place := thread.Timeline.Lost, cmp.Or(thread.Checkout, &checkout.Checkout{})
	return []string{
		If(w.Choice.QueryMissed && !w.NamesOne(), "No session matches the query; this is only the likeliest one."),
		If(thread.Expired, "The transcript has expired; only the prompt log is left, so edits and checks are unknown."),
		If(thread.Checkout == nil, "The session's project is not this workspace and was not found on this machine, so its files were not checked."),
		If(place.Root != "" && place.Root != w.Root, "The work is in the session's own workspace, not in the current folder; paths are relative to that."),
		If(place.OtherVCS != "", "The project is under "+place.OtherVCS+", not git, so what is committed is unknown."),
		If(len(thread.Outside) > 0, "It also edited outside the workspace: "+firstFew(thread.Outside)+"."),
		If(lost.Files, "It edited more files than are tracked, so the list of files is incomplete."),
		If(lost.Runs, "It has more failing checks than are tracked, so the list of checks is incomplete."),
		If(w.Task.Plan.Incomplete, "The thread is so long that the plan's status rests on part of it."),
		If(w.OwnWork == recovery.OwnIsNewer, "Your own session was interrupted more recently than this one; for that work call resume_context."),
		If(w.OwnWork == recovery.OwnCarriesItOn, "You have already carried on this work; resume_context shows where you are."),
	}
}

func (w wording) inferences() []schemas.Inference {
	var list []schemas.Inference
	if t := w.Task; t.Timeline.Rewound && len(t.Workspace.Files) > 0 {
		list = append(list, schemas.Inference{Text: "Some listed edits may belong to a withdrawn request.", Reason: "the user rewound the conversation, which need not undo files"})
	}
	if t := w.Task; t.OpenStep() == nil && t.Plan.HasOpenStep() && t.WorkedPastPlan() {
		list = append(list, schemas.Inference{Text: "The plan's open steps may be done or given up.", Reason: "the agent went on without updating it", Ref: t.Plan.Updated.Ref()})
	}
	if repo := w.Repository; repo != nil && len(repo.SideEffects) > 0 {
		list = append(list, schemas.Inference{
			Text:   "The thread's own commands probably changed " + firstFew(repo.SideEffects) + ".",
			Reason: "modified while one ran, such as `" + text.Line(repo.SideEffectOf.Text, titleBytes) + "`", Ref: repo.SideEffectOf.At.Ref(),
		})
	}
	return list
}

// authorization lists the commands that reached outside or destroyed, or would have.
func authorization(t *task.Task) []schemas.Consent {
	return Each(t.RiskyCalls(), func(call *timeline.Call) schemas.Consent {
		why := "ran"
		switch {
		case !call.HasEnded() || call.Status == history.CutOff:
			why = "begun, outcome unknown"
		case call.Status == history.Refused:
			why = "refused"
		case call.Status == history.Failed:
			why = "ran, and the line failed"
		}
		return schemas.Consent{Action: string(call.Line.Risk), Text: text.Line(cmp.Or(call.Line.RiskText, call.Text), titleBytes), Why: why, Ref: call.At.Ref()}
	})
}
