package recovery

import (
	"slices"
	"strings"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/evidence/wording"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	// shownChecks is how many of the latest checks an ordinary result lists, beside the failures that stand.
	shownChecks   = 4
	shownFailures = 6
	// shownDirections is how many the field lists; the conversation has them all.
	shownDirections  = 24
	summaryGoalBytes = 600
)

// Past returns what was asked and done, without the files, whose state only the
// disk can tell. Unless whole is set, long lists are shortened, and cut names them.
func Past(t *task.Task, whole bool) (past *schemas.Past, cut []string) {
	decisions, rejected := t.Conclusions()
	past = &schemas.Past{
		Goal: goalOf(t), EarlierGoals: factsOf(t.EarlierGoals, titleBytes),
		Decisions: factsOf(decisions, sentenceBytes), Rejected: factsOf(rejected, sentenceBytes),
		Children: childrenOf(t), Compactions: t.Timeline.Compactions,
	}
	directions := directionsOf(t)
	past.UserDirections = directions
	if extra := len(directions) - shownDirections; extra > 0 && !whole {
		past.UserDirections = slices.Delete(directions, shownDirections/4, shownDirections/4+extra)
		cut = append(cut, "past.user_directions")
	}
	past.Verifications = verificationsOf(t, whole)
	if len(past.Verifications) < len(t.AllChecks) {
		cut = append(cut, "past.verifications")
	}
	return past, cut
}

func goalOf(t *task.Task) *schemas.Said {
	if t.Goal == nil {
		return nil
	}
	goal := saidOf(*t.Goal)
	goal.InReplyTo = "" // the conversation gives that whole message
	if t.Goal.FromSummary {
		goal.Text = excerptOfSummary(t.Goal.Text)
		goal.SecondHand = "from a compaction summary; the user's own prompt is gone"
	}
	return &goal
}

// excerptOfSummary keeps the start, since a summary goes on to other matters.
func excerptOfSummary(content string) string {
	start, _, _ := strings.Cut(text.Redacted(content, 2*summaryGoalBytes), text.CutMark)
	return start
}

func saidOf(request task.Request) schemas.Said {
	return schemas.Said{Text: text.Redacted(request.Text, saidBytes), InReplyTo: text.Line(request.InReplyTo, sentenceBytes), Ref: request.At.Ref()}
}

func directionsOf(t *task.Task) []schemas.Said {
	var directions []schemas.Said
	for _, rule := range t.StandingRules() {
		directions = append(directions, schemas.Said{Text: text.Line(rule.Text, sentenceBytes), EarlierTask: true, Ref: rule.At.Ref()})
	}
	for _, request := range t.Directions {
		if !request.GoAhead || request.InReplyTo != "" {
			directions = append(directions, saidOf(request))
		}
	}
	return directions
}

func filesOf(files []checkout.File) []schemas.File {
	var list []schemas.File
	for _, file := range files {
		list = append(list, schemas.File{Path: file.Path, State: file.State, Where: file.Elsewhere, Deleted: file.Deleted, Ref: file.Last.Ref()})
	}
	return list
}

// shownChecksOf picks the latest checks and the failures that stand. A failure that a wider run has mended would only mislead.
func shownChecksOf(t *task.Task) task.Checks {
	standing := t.AllChecks.Standing()
	failures := t.AllChecks.Failures()
	latest := slices.Concat(standing[max(len(standing)-shownChecks, 0):], failures[max(len(failures)-shownFailures, 0):])
	return t.AllChecks.Where(func(check *task.Check) bool { return slices.Contains(latest, check) })
}

func verificationsOf(t *task.Task, whole bool) []schemas.Verification {
	shown := t.AllChecks
	if !whole {
		shown = shownChecksOf(t)
	}
	var list []schemas.Verification
	for _, check := range shown {
		entry := schemas.Verification{Command: text.Redacted(check.Command, commandBytes), Outcome: check.Outcome, Stale: check.Stale.Any(), Ref: check.At().Ref()}
		if whole || isExplained(t, check) {
			entry.Note = noteOn(check)
			entry.FailingLines = slices.Clone(check.Lines)
		}
		list = append(list, entry)
	}
	return list
}

// isExplained is true for the checks whose failing lines and notes a result gives.
func isExplained(t *task.Task, check *task.Check) bool {
	return check == t.AllChecks.Last() || check == t.OpenCheck() || check == t.AllChecks.Failures().Last()
}

func noteOn(check *task.Check) string {
	return strings.Join(applying([]condition{
		{check.Note != "", check.Note},
		{!check.Passed() && !check.Open, "a later run that covers it passed"},
		{check.Stale.Any(), Staleness(check.Stale)},
	}), "; ")
}

// Staleness says why a result may no longer hold, or returns "".
func Staleness(stale task.Staleness) string {
	switch {
	case len(stale.Edited) > 0:
		return "edited after it: " + FirstFew(stale.Edited)
	case len(stale.OnDisk) > 0:
		return "changed on disk after it: " + FirstFew(stale.OnDisk)
	}
	return ""
}

func childrenOf(t *task.Task) []schemas.Child {
	var list []schemas.Child
	for _, child := range t.Timeline.Children {
		entry := schemas.Child{Task: child.Task, Finished: child.Finished(), Files: insideOnly(t, child.Files), Ref: child.At.Ref()}
		if !entry.Finished {
			entry.StoppedBy = child.Ending
			entry.EndUnknown = child.ID == "" && child.Call != t.Running
			entry.LastWords = text.Line(wording.LastSentences(child.LastWords, sentenceBytes), sentenceBytes)
		}
		entry.Unverified = len(entry.Files) > 0 && !isVerified(t, child)
		list = append(list, entry)
	}
	return list
}

func insideOnly(t *task.Task, recorded []string) []string {
	var inside []string
	for _, file := range recorded {
		if rel, ok := t.Workspace.Locate(file); ok {
			inside = append(inside, rel)
		}
	}
	return inside
}

func isVerified(t *task.Task, child *timeline.Child) bool {
	return slices.ContainsFunc(t.AllChecks.After(child.LastEdit), (*task.Check).Passed)
}
