package render

import (
	"slices"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/evidence/verdict"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	// shownChecks is how many of the latest checks an ordinary result lists, beside the failures that stand.
	shownChecks   = 4
	shownFailures = 6
	// shownDirections is how many the field lists; the conversation has them all.
	shownDirections  = 6
	summaryGoalBytes = 600
)

// pastOf returns what was asked and done, without the files, whose state only the
// disk can tell. Unless whole is set, long lists are shortened, and cut names them.
func pastOf(t *task.Task, whole bool) (past *schemas.Past, cut []string) {
	past = &schemas.Past{
		Goal: goalOf(t.Goal), Verifications: verificationsOf(t, whole), Compactions: t.Timeline.Compactions,
		EarlierGoals: Each(t.EarlierGoals, func(goal task.Quote) schemas.Fact {
			return schemas.Fact{Text: text.Line(goal.Text, titleBytes), Ref: goal.At.Ref()}
		}),
		Children: Each(t.Timeline.Children, func(child *timeline.Child) schemas.Child { return childOf(t, child) }),
	}
	directions := t.Directions
	if len(directions) > shownDirections && !whole {
		directions = Last(directions, shownDirections)
		cut = append(cut, "past.user_directions")
	}
	past.UserDirections = Each(directions, func(said task.Request) schemas.Said {
		return schemas.Said{Text: text.Redacted(said.Text, sentenceBytes), InReplyTo: lastSentences(said.InReplyTo, titleBytes), EarlierTask: said.IsEarlier, Ref: said.At.Ref()}
	})
	if len(past.Verifications) < len(t.AllChecks) {
		cut = append(cut, "past.verifications")
	}
	return past, cut
}

func goalOf(goal *task.Request) *schemas.Said {
	if goal == nil {
		return nil
	}
	said := &schemas.Said{Text: text.Redacted(goal.Text, saidBytes), Basis: goal.Basis, Ref: goal.At.Ref()}
	if goal.FromSummary {
		// Only the start is kept, since a summary goes on to other matters.
		said.Text = text.Clip(text.Redacted(goal.Text, 2*summaryGoalBytes), summaryGoalBytes)
		said.SecondHand = "from a compaction summary; the user's own prompt is gone"
	}
	return said
}

func fileOf(file checkout.File) schemas.File {
	return schemas.File{Path: file.Path, State: file.State, Where: file.Elsewhere, Deleted: file.Deleted, Ref: file.Last.Ref()}
}

// verificationsOf gives the latest checks and the failures that stand. A failure that a wider run has mended would only mislead.
func verificationsOf(t *task.Task, whole bool) []schemas.Verification {
	latest := slices.Concat(Last(t.AllChecks.Standing(), shownChecks), Last(t.AllChecks.Failures(), shownFailures))
	shown := t.AllChecks.Where(func(check *task.Check) bool { return whole || slices.Contains(latest, check) })
	return Each(shown, func(check *task.Check) schemas.Verification {
		entry := schemas.Verification{Command: text.Redacted(check.Command, commandBytes), Outcome: check.Outcome, Stale: check.Stale.Any(), Ref: check.At().Ref()}
		if whole || isExplained(t, check) {
			entry.Note = noteOn(check)
			if check.Failed() {
				entry.FailingLines = slices.Clone(check.Lines)
			}
		}
		return entry
	})
}

// isExplained is true for the checks whose failing lines and notes a result gives: the last one, and the last failure,
// unless the agent has since edited and run a check of the same kind, after which its lines may be untrue.
func isExplained(t *task.Task, check *task.Check) bool {
	if check != t.AllChecks.Failures().Last() {
		return check == t.AllChecks.Last()
	}
	return len(check.Stale.Edited) == 0 || !slices.ContainsFunc(t.AllChecks.After(check.At()), check.SharesKindWith)
}

var outcomeNotes = map[verdict.Reason]string{
	verdict.CutOff:     "cut off before it ended",
	verdict.ExitedZero: "the command exited with 0, but its output shows a failure",
	verdict.Disagrees:  "its output shows both a failure and a pass",
	verdict.NotStarted: "the program could not be started",
	verdict.Stopped:    "it was stopped before it ended",
	verdict.TimedOut:   "it may have run into its time limit",
	verdict.NoTests:    "no test ran",
	verdict.NothingRan: "it found nothing to run",
	verdict.NoSummary:  "it ended without summing up its tests",
	verdict.Unsettled:  "its exit status was hidden and the output does not settle it",
}

func noteOn(check *task.Check) string {
	otherCode := check.Run.OtherCode
	return Join("; ", outcomeNotes[check.Reason],
		If(otherCode == timeline.AllOnOtherCode, "it ran while the edits were stashed or other code was checked out"),
		If(otherCode == timeline.SomeOnOtherCode && !check.Passed(), "part of it ran on stashed or other code"),
		If(!check.Passed() && !check.Open, "a later run that covers it passed"),
		If(len(check.Stale.Edited) > 0, "edited after it: "+firstFew(check.Stale.Edited)),
		If(len(check.Stale.OnDisk) > 0, "changed on disk after it: "+firstFew(check.Stale.OnDisk)))
}

// childOf is short for a child that finished: its report is in the conversation, and its files are among the thread's.
func childOf(t *task.Task, child *timeline.Child) schemas.Child {
	entry := schemas.Child{Task: text.Line(child.Task, labelBytes), Finished: child.Finished(), Ref: child.At.Ref()}
	for _, file := range child.Files {
		if rel, ok := t.Workspace.Locate(file); ok {
			entry.Files = append(entry.Files, rel)
		}
	}
	entry.Unverified = len(entry.Files) > 0 && !slices.ContainsFunc(t.AllChecks.After(child.LastEdit), (*task.Check).Passed)
	if entry.Finished {
		entry.Files = entry.Files[:min(len(entry.Files), 3)]
		return entry
	}
	entry.Task = child.Task
	entry.StoppedBy = child.Ending
	entry.EndUnknown = child.ID == "" && child.Call != t.Running
	entry.LastWords = lastSentences(child.LastWords, sentenceBytes)
	return entry
}
