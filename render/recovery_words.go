package render

import (
	"cmp"
	"fmt"
	"strings"

	"mcp-recover/schemas"
)

var causes = map[schemas.Cause]string{
	schemas.CauseNone:            "ended its turn",
	schemas.CauseUsageLimit:      "hit its usage limit",
	schemas.CauseContextOverflow: "ran out of context",
	schemas.CauseAPIError:        "stopped at an API error",
	schemas.CauseUserInterrupt:   "was interrupted",
	schemas.CauseAwaitingUser:    "stopped to wait for an answer",
	schemas.CauseAbrupt:          "was cut off in the middle of a turn",
}

// Cause says why a session stopped, to follow "It".
func Cause(cause schemas.Cause) string {
	return cmp.Or(causes[cause], "stopped for a reason that is not on record")
}

// File says how a file that the session changed stands now.
func File(file schemas.File) string {
	return Remark(file.Path, If(file.Deleted, "deleted"), Name(file.State), If(file.Where != "", "the edits are in "+file.Where))
}

// Check says how the last run of a check ended.
func Check(check schemas.Verification) string {
	return Remark(check.Command+": "+Name(check.Outcome), If(check.Stale, "out of date"), check.Note)
}

// Subagent says what a subagent was to do, and whether it did.
func Subagent(child schemas.Child) string {
	ending := "unfinished"
	switch {
	case child.Finished:
		ending = "finished"
	case child.EndUnknown:
		ending = "its end is not on record"
	}
	return Remark(cmp.Or(child.Task, "a task that is not on record"), ending, Name(child.StoppedBy), If(child.Unverified, "its edits are unchecked"))
}

// consentLine says which command needs fresh consent, and what became of it.
func consentLine(consent schemas.Consent) string {
	return consent.Action + ": " + Remark(consent.Text, consent.Why)
}

func stepLine(step schemas.Step) string {
	return "[" + Name(step.Status) + "] " + Remark(step.Text, step.Note)
}

// Git says where the repository stands.
func Git(git *schemas.Git) string {
	place := Join(" at ", cmp.Or(git.Branch, "detached HEAD"), git.Head)
	return Remark(place, If(git.Operation != "", git.Operation+" under way"), If(git.Stashes > 0, fmt.Sprintf("%d stashed", git.Stashes)))
}

// Complete returns a copy of a recovery in which no part is nil, so that its readers need no checks.
func Complete(recovery *schemas.Recovery) *schemas.Recovery {
	r := *recovery
	r.Past = cmp.Or(r.Past, &schemas.Past{})
	r.Present = cmp.Or(r.Present, &schemas.Present{})
	r.Future = cmp.Or(r.Future, &schemas.Future{})
	r.Source = cmp.Or(r.Source, &schemas.Source{})
	r.Liveness = cmp.Or(r.Liveness, &schemas.Liveness{})
	r.Confidence = cmp.Or(r.Confidence, &schemas.Confidence{})
	return &r
}

// LiveWork says what keeps another agent from starting on a Complete recovery, or is "".
func LiveWork(r *schemas.Recovery) string {
	conversation := r.Liveness.Conversation
	workspace := r.Liveness.Workspace
	switch {
	case conversation.Status == schemas.LiveActive:
		return Remark("the session's agent is still working", conversation.Evidence...)
	case workspace.Status == schemas.LiveActive:
		return Remark("something is changing the workspace", workspace.Evidence...)
	case workspace.Status == schemas.LiveUnknown:
		return Remark("something may be changing the workspace", workspace.Evidence...)
	}
	return ""
}

func saidLine(said schemas.Said) string {
	return Remark(said.Text, If(said.InReplyTo != "", "in reply to: "+said.InReplyTo), If(said.EarlierTask, "from an earlier task"))
}

// NoteLine names a note in the project.
func NoteLine(note schemas.Handoff) string { return Remark(note.Path, If(note.Stale, "out of date")) }

// Caution says in a line what is at work beside the thread.
func Caution(caution schemas.Caution) string {
	if caution.Kind == schemas.CautionBackgroundJob {
		return "A background job of the session still runs: " + caution.Process
	}
	return fmt.Sprintf("Another agent (%s session %s) is at work in files that must not be touched: %s", caution.Client, caution.SessionID, strings.Join(caution.Files, ", "))
}

// CarriedNote returns the recovery note that stands in for a recovery's transcript, or nil.
func CarriedNote(r *schemas.Recovery) *schemas.Handoff {
	if len(r.Handoffs) == 0 || r.Handoffs[0].Client == "" {
		return nil
	}
	return &r.Handoffs[0]
}

// HasWork reports whether a Complete recovery is of a session, or of the note of one.
func HasWork(r *schemas.Recovery) bool { return r.Source.SessionID != "" || CarriedNote(r) != nil }

// NeedsRestore reports whether a Complete recovery starts with restoring edits from the history.
func NeedsRestore(r *schemas.Recovery) bool {
	return r.Future.FirstUnperformed != nil && r.Future.FirstUnperformed.Tool == restoreTool
}
