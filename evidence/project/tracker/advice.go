package tracker

import (
	"slices"
	"strings"

	"mcp-recover/schemas"
)

// advise fills in all that is said about resuming. What git needs first outranks the next step.
func (f *findings) advise() {
	next := f.nextStep()
	dirty := f.Dirty != nil && *f.Dirty
	// Only here would resuming mix the changes with other work, or carry them elsewhere.
	changesInTheWay := dirty && (f.Case == schemas.CaseIdle || f.Case == schemas.CaseElsewhere)
	switch {
	case f.obstacle != "":
		next = next.after("Finish or abort what git is doing first: " + f.obstacle + ".")
	case changesInTheWay:
		next = next.after("Commit or stash the uncommitted changes first, as the user chooses.")
		f.Question = &schemas.Question{
			Text:    "There are uncommitted changes. What should be done with them before resuming?",
			Options: []schemas.Option{{Label: "Commit them"}, {Label: "Stash them (git stash -u)"}, {Label: "Cancel, and leave everything as it is"}},
		}
	case dirty && f.Case != schemas.CaseCorrupt:
		next.actions = append(next.actions, "Review the uncommitted changes: keep them if they are this feature's, else commit or stash them (git stash -u). Discard nothing unasked.")
	}
	f.Summary = next.summary
	f.Actions = next.actions
	f.Handoff = f.handoff(next)
	if reason := f.reasonToEscalate(); reason != "" {
		f.Escalation = reason + ". Save these findings, propose the repair in actions, and ask the user which path to take."
	}
	if f.Case == schemas.CaseApproved && f.bucket() != f.Feature.Bucket {
		f.Warn("Bucket unknown, defaulting to standard")
	}
}

// after puts an action before a step, in the handoff too.
func (s step) after(action string) step {
	s.actions = slices.Concat([]string{action}, s.actions)
	s.closing = action + " Then: " + strings.TrimPrefix(s.closing, loaded)
	return s
}

func (f *findings) reasonToEscalate() string {
	switch {
	case f.Case == schemas.CaseCorrupt:
		return "The tracking state cannot be trusted"
	case f.obstacle != "":
		return "Git's state prevents resuming safely: " + f.obstacle
	case f.Case == schemas.CaseElsewhere && f.Question != nil:
		return "The work was recorded elsewhere, and uncommitted changes here stand in the way of switching"
	}
	return ""
}
