package trajectory

import (
	"slices"
	"strings"

	"mcp-recover/schemas"
)

// Situation is everything that the mode depends on, once a thread is chosen.
type Situation struct {
	Trail        *Trail
	Intent       schemas.Intent
	Abandoned    bool
	Thread       schemas.Level
	ThreadReason string
	Conversation schemas.Live
	Workspace    schemas.Live
	Conflicts    []schemas.Conflict
	Checkpoint   bool   // HEAD moved only by committing the thread's edits
	OtherWork    bool   // tracked files hold changes that the thread does not explain
	Unchecked    string // why the record or the workspace could not be fully read, or ""
}

// Decision is the mode with its grounds.
type Decision struct {
	Mode       schemas.Mode
	Confidence schemas.Confidence
	// Obstacles is what keeps a takeover from going ahead unasked.
	Obstacles []string
	// NeedsRelease is true when the old client may still hold the conversation.
	NeedsRelease bool
}

// Decide applies the table of modes, first match first.
func Decide(s Situation) Decision {
	continuation, why := s.continuation()
	d := Decision{
		Confidence:   schemas.Confidence{Thread: s.Thread, Continuation: continuation, Overall: lower(s.Thread, continuation), Why: s.ThreadReason + "; " + why},
		NeedsRelease: s.Conversation == schemas.LiveUnknown && !s.Abandoned,
	}
	block := func(applies bool, obstacle string) {
		if applies {
			d.Obstacles = append(d.Obstacles, obstacle)
		}
	}
	block(s.Thread != schemas.LevelHigh, s.ThreadReason)
	block(continuation != schemas.LevelHigh, why)
	block(s.OtherWork, "tracked files hold other uncommitted work")
	block(s.Trail.nextIsRisky(), "the next action needs fresh consent")
	block(d.NeedsRelease, "the old conversation may still be open")
	switch {
	case s.Conversation == schemas.LiveActive, s.Workspace != schemas.LiveInactive, s.Intent == schemas.IntentObserve:
		d.Mode = schemas.ModeObserveOnly
	case s.Trail.Finished() && len(s.undermining()) == 0:
		d.Mode = schemas.ModeSummarize
	case s.Intent == schemas.IntentContinue && len(d.Obstacles) == 0:
		d.Mode = schemas.ModeContinue
	case s.Intent == schemas.IntentContinue, s.Thread != schemas.LevelHigh:
		d.Mode = schemas.ModeConfirm
	default:
		d.Mode = schemas.ModeSummarize
	}
	return d
}

func lower(a, b schemas.Level) schemas.Level {
	if order := a.Values(); slices.Index(order, string(b)) < slices.Index(order, string(a)) {
		return b
	}
	return a
}

// continuation is high only when the next action, the remaining direction and
// the success check are all on record, and nothing undermines them.
func (s Situation) continuation() (schemas.Level, string) {
	t := s.Trail
	p := t.plan()
	open := t.firstOpen(p)
	undermining := s.undermining()
	switch {
	case t.goal() == nil:
		return schemas.LevelInsufficient, "no goal is on record"
	case len(undermining) > 0:
		return schemas.LevelLow, "the evidence conflicts (" + strings.Join(undermining, ", ") + ")"
	case s.Unchecked != "":
		return schemas.LevelMedium, s.Unchecked
	case t.Finished() && t.openQuestion().text != "":
		return schemas.LevelMedium, "the agent ended its turn with a question"
	case t.Finished():
		return schemas.LevelHigh, "the agent ended its turn with no open step or failing check"
	case t.firstUnperformed(p) == nil:
		return schemas.LevelLow, "the record does not show what was to come next"
	case open == nil && !t.isDrivenByCheck():
		return schemas.LevelMedium, "no plan says what else remained"
	case slices.ContainsFunc(p.steps, func(s step) bool { return s.status == schemas.StepUnknown }):
		return schemas.LevelMedium, "the record does not show which plan steps are done"
	}
	if doubt := t.planDoubt(p); doubt != "" {
		return schemas.LevelMedium, doubt
	}
	return schemas.LevelHigh, "the user's words, the edits and the checks agree on what is next"
}

// isDrivenByCheck is true where no plan is needed: the user said which check must pass, and it has not yet.
func (t *Trail) isDrivenByCheck() bool {
	return t.Unsettled() != nil && t.userSentence(isSuccessRule).text != ""
}

func (t *Trail) planDoubt(p plan) string {
	steered := slices.ContainsFunc(t.task.directions, func(d said) bool { return d.steers && d.at.after(p.updated) })
	switch {
	case t.openQuestion().text != "":
		return "a question to the user is unanswered"
	case t.Ending.Cause == schemas.CauseUserInterrupt:
		return "the user stopped this work and did not say why"
	case steered:
		return "the user gave a direction that the plan may not reflect"
	case t.userSentence(isHalt).text != "":
		return "the user set a point at which to stop"
	case p.source == schemas.PlanProse && t.task.prose.edits == 0 && !t.task.prose.accepted && (t.task.prose.document || t.turn.prompt.after(p.updated)):
		return "the plan has been neither approved nor begun"
	case t.Ending.Cause == schemas.CauseNone:
		return "the agent chose to end its turn with steps open"
	case t.goal().SecondHand != "":
		return "the goal is known only from a summary"
	case t.successCheck(p) == nil:
		return "no success check is on record"
	}
	return ""
}

func (t *Trail) nextIsRisky() bool {
	open := t.firstOpen(t.plan())
	return t.running != nil && t.running.line.Risk != "" || open != nil && riskIn(wordingOf(open.text)) != ""
}

// undermining names the conflicts that cast doubt on the record. An old note does not, nor a checkpoint.
func (s Situation) undermining() []string {
	var kinds []string
	for _, conflict := range s.Conflicts {
		if conflict.Kind != schemas.ConflictStaleHandoff && (conflict.Kind != schemas.ConflictHeadMoved || !s.Checkpoint) {
			kinds = append(kinds, string(conflict.Kind))
		}
	}
	return kinds
}
