package trajectory

import (
	"slices"

	"mcp-recover/schemas"
)

// An aside is a question asked while a task is unfinished. It is the goal for
// the moment, and gives way to the paused task if the user then says to go on.

// pausedBy returns the task to come back to after a prompt that replaces t, or nil.
func (t *task) pausedBy(words utterance) *task {
	switch {
	case !isQuestion(words.text) || words.opens(requests):
		return nil
	case t.paused != nil:
		paused := t.withAside()
		return &paused
	case t.cutShort, t.prose.edits > 0 && t.prose.isUnderWay():
		paused := *t
		return &paused
	}
	return nil
}

// withAside returns the paused task, with what the user has said since among its directions.
func (t *task) withAside() task {
	paused := *t.paused
	for _, spoken := range slices.Concat([]said{t.goal}, t.directions) {
		paused.direct(spoken)
	}
	return paused
}

// endsAside is false where "go on" may mean the aside itself: its answer was cut short, or drew a plan of its own.
func (f *Fold) endsAside(words utterance) bool {
	t := &f.task
	goOn := words.opens(resumes) || words.isStock() && words.has(resumes)
	return t.paused != nil && goOn && !f.interrupted() && len(t.prose.steps) == 0 && !t.ledger.holdsTask()
}

func (t *task) doubtAside() []schemas.Inference {
	if t.paused == nil {
		return nil
	}
	return []schemas.Inference{{
		Text:   "The goal may be only a side question, and the work to carry on the earlier goal at this ref.",
		Reason: "that work looked unfinished, and nothing was edited since", Ref: t.paused.goal.at.Ref(),
	}}
}
