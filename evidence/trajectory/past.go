package trajectory

import (
	"slices"
	"strings"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// How much of each text an ordinary result shows; read_evidence has the rest.
const (
	goalLength      = 1200
	directionLength = 600
	earlierLength   = 200
	wordsLength     = 500
)

func (t *Trail) goal() *schemas.Said {
	switch task := t.task; {
	case task.goal.text != "":
		return new(task.goal.result(goalLength))
	case task.summary.text != "":
		goal := said{note: note{summaryGoal(task.summary.text), task.summary.at}}.result(goalLength)
		goal.SecondHand = "from a compaction summary; the user's own prompt is gone"
		return &goal
	}
	return nil
}

// summaryGoal skips a summary's stock opening.
func summaryGoal(summary string) string {
	for _, heading := range []string{"Primary Request and Intent", "<overall_goal>", "## Goal", "Summary:"} {
		if _, rest, ok := strings.Cut(summary, heading); ok {
			return strings.TrimLeft(rest, ":* \n")
		}
	}
	return summary
}

// Past returns what was asked and done, without the files, whose state only
// the disk can tell. Unless whole is set, only the latest checks are
// given. cut names what was shortened.
func (t *Trail) Past(whole bool) (past *schemas.Past, cut []string) {
	past = &schemas.Past{
		Goal: t.goal(), EarlierGoals: facts(t.task.earlier, earlierLength), Decisions: facts(t.task.decisions, wordsLength),
		Rejected: facts(t.task.rejected, wordsLength), Children: t.childResults(), Compactions: t.compactions,
	}
	for _, rule := range t.task.rules {
		past.UserDirections = append(past.UserDirections, schemas.Said{Text: rule.text, EarlierTask: true, Ref: rule.at.Ref()})
	}
	clipped := len(t.task.goal.text) > goalLength
	if clipped {
		cut = append(cut, "past.goal")
	}
	for _, direction := range t.task.directions {
		past.UserDirections = append(past.UserDirections, direction.result(directionLength))
	}
	if t.task.omitted > 0 || slices.ContainsFunc(t.task.directions, func(d said) bool { return len(d.text) > directionLength }) {
		cut = append(cut, "past.user_directions")
	}
	if past.Verifications, clipped = t.verifications(whole); clipped {
		cut = append(cut, "past.verifications")
	}
	return past, cut
}

func facts(notes []note, limit int) []schemas.Fact {
	var list []schemas.Fact
	for _, n := range notes {
		list = append(list, schemas.Fact{Text: excerpt.Line(n.text, limit), Ref: n.at.Ref()})
	}
	return list
}

// Present returns where the thread stopped, without the state of git.
func (t *Trail) Present() *schemas.Present {
	present := &schemas.Present{
		Stage:         t.stage(),
		Interruption:  schemas.Interruption{Kind: t.Ending.Cause, Detail: t.Ending.Detail, ResetsAt: schemas.Timestamp(t.Ending.ResetsAt), Ref: t.Ending.at.Ref()},
		LastCompleted: note{excerpt.Line(t.task.lastAction.text, 240), t.task.lastAction.at}.fact(wordsLength),
		LastWords:     note{lastSentences(t.task.lastWords.text, wordsLength), t.task.lastWords.at}.fact(2 * wordsLength),
	}
	if t.running != nil {
		present.InProgress = note{t.running.describe(), t.running.at}.fact(wordsLength)
	}
	return present
}

func (t *Trail) stage() schemas.Stage {
	edited := len(t.editedAfter(t.task.goal.at)) > 0
	last := t.lastCheck()
	switch {
	case !t.task.worked:
		return schemas.StageUnknown
	case !edited && wordingOf(excerpt.Clip(t.task.goal.text, 80)).has("review"):
		return schemas.StageReview
	case edited && t.Finished():
		return schemas.StageHandoff
	case last != nil && (edited && last.StaleBecause == "" || t.Unsettled() != nil):
		return schemas.StageValidation
	case edited || t.running != nil && t.running.tool == history.Editor:
		return schemas.StageImplementation
	}
	return schemas.StageDiscovery
}

func (t *Trail) lastCheck() *Check {
	if len(t.Checks) == 0 {
		return nil
	}
	return &t.Checks[len(t.Checks)-1]
}

// Doubts returns what the record contradicts in itself, and what it only makes likely.
func (t *Trail) Doubts() (conflicts []schemas.Conflict, inferences []schemas.Inference) {
	conflict, doubt := t.judgeClaim()
	if conflict != nil {
		conflicts = append(conflicts, *conflict)
	}
	if doubt != nil {
		inferences = append(inferences, *doubt)
	}
	for _, direction := range slices.Backward(t.task.directions) {
		if direction.doubtful {
			inferences = append(inferences, schemas.Inference{
				Text:   "This user direction was read as steering the goal, but may be a new task.",
				Reason: "it came while earlier work was unfinished", Ref: direction.at.Ref(),
			})
			break
		}
	}
	inferences = append(inferences, t.task.doubtAside()...)
	if t.rewound {
		inferences = append(inferences, schemas.Inference{
			Text: "Some listed edits may belong to a withdrawn request.", Reason: "the user rewound the conversation, which need not undo files",
		})
	}
	return conflicts, inferences
}
