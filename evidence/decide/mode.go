package decide

import (
	"slices"
	"strings"

	"mcp-recover/evidence/task"
	"mcp-recover/schemas"
)

// Situation is everything that the mode depends on, once a thread is chosen.
type Situation struct {
	Task      *task.Task // nil if there is no transcript
	Intent    schemas.Intent
	Abandoned bool // the user has given the old conversation up
	Confirmed bool // the user has answered the question

	Thread       schemas.Level
	ThreadReason string
	Conversation schemas.Live
	Workspace    schemas.Live
	Conflicts    []schemas.ConflictKind
	Checkpoint   bool     // HEAD moved only by one commit that holds edits of the thread's
	OtherWork    bool     // tracked files hold changes that the thread does not explain
	Unchecked    []string // why the record or the workspace could not be fully read
}

// Decision is the mode with its grounds.
type Decision struct {
	Mode       schemas.Mode
	Confidence schemas.Confidence
	// Doubts is everything that keeps a takeover from going ahead unasked.
	Doubts []string
	// NeedsRelease is true when the old client may still hold the conversation.
	NeedsRelease bool
	// Risky is true unless the next step is shown to be low-risk.
	Risky bool
}

// OpenQuestion is the doubt that a question of the agent's own raises.
const OpenQuestion = "a question to the user is unanswered"

// Decide applies the table of modes, first match first.
func Decide(s Situation) Decision {
	continuation, doubts := s.continuation()
	d := Decision{NeedsRelease: s.Conversation == schemas.LiveUnknown && !s.Abandoned, Risky: s.nextIsRisky()}
	d.Confidence = schemas.Confidence{Thread: s.Thread, Continuation: continuation, Overall: lower(s.Thread, continuation), Why: s.why(doubts)}
	d.Doubts = slices.Concat(
		when(s.Thread != schemas.LevelHigh, s.ThreadReason),
		doubts,
		when(s.OtherWork, "tracked files hold other uncommitted work"),
		when(d.Risky, "the next step is not known to be low-risk"),
		when(d.NeedsRelease, "the old conversation may still be open"))
	isLive := s.Conversation == schemas.LiveActive || s.Workspace != schemas.LiveInactive
	wantsToGoOn := s.Intent == schemas.IntentContinue
	switch {
	case isLive, s.Intent == schemas.IntentObserve:
		d.Mode = schemas.ModeObserveOnly
	case s.Task != nil && s.Task.NothingLeft() && len(s.undermining()) == 0:
		d.Mode = schemas.ModeSummarize
	case wantsToGoOn && len(d.Doubts) == 0, wantsToGoOn && s.Confirmed && !d.NeedsRelease:
		d.Mode = schemas.ModeContinue
	case wantsToGoOn, s.Thread != schemas.LevelHigh && !s.Confirmed:
		d.Mode = schemas.ModeConfirm
	default:
		d.Mode = schemas.ModeSummarize
	}
	return d
}

func when(applies bool, doubt string) []string {
	if !applies {
		return nil
	}
	return []string{doubt}
}

func lower(a, b schemas.Level) schemas.Level {
	order := a.Values()
	return schemas.Level(order[max(min(slices.Index(order, string(a)), slices.Index(order, string(b))), 0)])
}

func (s Situation) why(doubts []string) string {
	if len(doubts) == 0 {
		return s.ThreadReason
	}
	return s.ThreadReason + "; " + doubts[0]
}

// nextIsRisky is false where no step is named, since then there is nothing to vouch for and the lack is a doubt of its own.
func (s Situation) nextIsRisky() bool {
	t := s.Task
	if t == nil {
		return false
	}
	step := t.OpenStep()
	return t.Running != nil && !t.RunningIsLowRisk() || step != nil && !step.IsLowRisk()
}

// continuation is high only when the next action, the remaining direction and
// the success check are all on record, and nothing undermines them.
func (s Situation) continuation() (schemas.Level, []string) {
	t := s.Task
	switch {
	case t == nil:
		return schemas.LevelLow, nil
	case t.Goal == nil:
		return schemas.LevelInsufficient, []string{"no goal is on record"}
	}
	kinds := s.undermining()
	doubts := slices.Concat(when(len(kinds) > 0, "the evidence conflicts ("+strings.Join(kinds, ", ")+")"), s.Unchecked)
	if t.OpenQuestion().Text != "" {
		doubts = append(doubts, OpenQuestion)
	}
	if !t.Finished() {
		doubts = slices.Concat(doubts, doubtsOfPlan(t), doubtsOfConsent(t))
	}
	switch {
	case len(kinds) > 0:
		return schemas.LevelLow, doubts
	case len(doubts) > 0:
		return schemas.LevelMedium, doubts
	}
	return schemas.LevelHigh, nil
}

// undermining names the conflicts that cast doubt on the record. An old note does not, nor a checkpoint.
func (s Situation) undermining() []string {
	var kinds []string
	for _, kind := range s.Conflicts {
		isHarmless := kind == schemas.ConflictStaleHandoff || kind == schemas.ConflictHeadMoved && s.Checkpoint
		if !isHarmless && !slices.Contains(kinds, string(kind)) {
			kinds = append(kinds, string(kind))
		}
	}
	return kinds
}

// doubtsOfPlan asks whether the record shows what is left.
func doubtsOfPlan(t *task.Task) []string {
	open := t.OpenStep()
	// No plan is needed where the user said which check must pass, and it has not yet.
	drivenByCheck := t.OpenCheck() != nil && t.CheckNamedByUser().Text != ""
	statusIsUnknown := t.Plan.HasUnknownSteps() || t.Plan.Incomplete || open != nil && !open.Certain
	switch {
	case statusIsUnknown:
		return []string{"the record does not show which plan steps are done"}
	case open == nil && !drivenByCheck:
		return []string{"no plan says what remained"}
	case t.SuccessCheck() == task.SuccessCheck{}:
		return []string{"no success check is on record"}
	}
	return when(t.Goal.FromSummary, "the goal is known only from a summary")
}

// doubtsOfConsent asks whether the user still wants it.
func doubtsOfConsent(t *task.Task) []string {
	hasPlan := len(t.Plan.Steps) > 0
	lastAgreed := t.Plan.Updated
	if !hasPlan && t.OpenCheck() != nil {
		lastAgreed = t.OpenCheck().At()
	}
	isSteered := !lastAgreed.IsZero() && t.SteeredAfter(lastAgreed) != nil
	hasStopRule := t.StopRule().Text != ""
	return slices.Concat(
		when(t.Ending.Cause == schemas.CauseUserInterrupt, "the user interrupted this work"),
		when(isSteered, "the user's last words may change what is wanted"),
		when(hasStopRule, "the user set a limit (future.stop_rule)"),
		when(!hasStopRule && !lastAgreed.IsZero() && t.MayForbidGoingOn(), "the user's words may set a point at which to stop"),
		when(t.Plan.Unapproved, "the plan has been neither approved nor begun"),
		when(t.Ending.Cause == schemas.CauseNone && !t.Plan.Unapproved, "the agent chose to end its turn there"))
}
