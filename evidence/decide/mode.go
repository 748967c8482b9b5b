package decide

import (
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/task"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// Situation is everything that the mode depends on, once a thread is chosen.
type Situation struct {
	Task      *task.Task // nil if there is no transcript
	Intent    schemas.Intent
	Abandoned bool // the user has given the old conversation up
	Confirmed bool // the user has answered the question

	Thread       schemas.Level
	Conversation schemas.Live
	Workspace    schemas.Live
	// Doubts are those that the machine shows. Decide adds those of the fields above.
	Doubts []schemas.Doubt
}

// Decision is the mode with its grounds.
type Decision struct {
	Mode       schemas.Mode
	Confidence schemas.Confidence
	// OnlyWordsLeft is true if the mode is confirm, and nothing but what the conversation says is left to judge.
	OnlyWordsLeft bool
}

// Has reports whether a doubt is among the decision's.
func (d Decision) Has(doubt schemas.Doubt) bool { return slices.Contains(d.Confidence.Doubts, doubt) }

// Decide applies the table of modes, first match first.
func Decide(s Situation) Decision {
	d := Decision{Confidence: schemas.Confidence{Thread: s.Thread, Doubts: s.allDoubts()}}
	d.Confidence.Continuation = s.continuation(d.Confidence.Doubts)
	d.Confidence.Overall = lower(s.Thread, d.Confidence.Continuation)
	isLive := s.Conversation == schemas.LiveActive || s.Workspace != schemas.LiveInactive
	wantsToGoOn := s.Intent == schemas.IntentContinue
	isClear := len(d.Confidence.Doubts) == 0 && d.Confidence.Overall == schemas.LevelHigh
	switch {
	case isLive, s.Intent == schemas.IntentObserve:
		d.Mode = schemas.ModeObserveOnly
	case s.Task != nil && s.Task.Start().Kind == task.NothingOpen && !d.Has(schemas.DoubtConflict):
		d.Mode = schemas.ModeSummarize
	case wantsToGoOn && isClear, wantsToGoOn && s.Confirmed && !d.Has(schemas.DoubtMayBeOpen):
		d.Mode = schemas.ModeContinue
	case wantsToGoOn:
		d.Mode = schemas.ModeConfirm
		// Why the user interrupted, and whether that still holds, is a matter of words too.
		d.OnlyWordsLeft = s.Task != nil && !slices.ContainsFunc(d.Confidence.Doubts, func(doubt schemas.Doubt) bool { return doubt != schemas.DoubtUserInterrupted })
	case s.Thread != schemas.LevelHigh && !s.Confirmed:
		d.Mode = schemas.ModeConfirm
	default:
		d.Mode = schemas.ModeSummarize
	}
	return d
}

func (s Situation) allDoubts() []schemas.Doubt {
	var doubts []schemas.Doubt
	add := func(applies bool, doubt schemas.Doubt) {
		if applies {
			doubts = append(doubts, doubt)
		}
	}
	add(s.Thread != schemas.LevelHigh, schemas.DoubtThread)
	doubts = append(doubts, s.Doubts...)
	if t := s.Task; t != nil {
		add(mayHaveTakenEffect(t), schemas.DoubtUnendedCommand)
		add(t.WaitsForUser() || t.Plan.AwaitsApproval, schemas.DoubtOpenQuestion)
		add(t.Ending.Cause == schemas.CauseUserInterrupt, schemas.DoubtUserInterrupted)
	}
	add(s.Conversation == schemas.LiveUnknown && !s.Abandoned, schemas.DoubtMayBeOpen)
	return doubts
}

// serversTool matches the name that clients give an MCP tool, such as tracker__close, and not a file such as __init__.py.
var serversTool = text.Regexp(`[[:alnum:]]__[[:alpha:]]`)

// mayHaveTakenEffect is true if the thread stopped in a command that does more than check or look, or in another server's tool.
func mayHaveTakenEffect(t *task.Task) bool {
	switch call := t.Running; {
	case call == nil:
		return false
	case call.Line != nil:
		return call.Line.Risk != "" || !call.OnlyLooks() && (call.Run == nil || call.Line.MayWrite())
	default:
		return call.Tool == history.Other && serversTool().MatchString(call.Name+" "+call.Text)
	}
}

// continuation is high only where the record agrees on the next action, which is to run
// a check again, and a plan with an open step gives the direction after it.
func (s Situation) continuation(doubts []schemas.Doubt) schemas.Level {
	t := s.Task
	switch {
	case t == nil, slices.Contains(doubts, schemas.DoubtConflict), slices.Contains(doubts, schemas.DoubtCarriedOn):
		return schemas.LevelLow
	case t.Goal == nil:
		return schemas.LevelInsufficient
	case slices.ContainsFunc(doubts, bearsOnNextStep) || !onlyReruns(t):
		return schemas.LevelMedium
	}
	return schemas.LevelHigh
}

func bearsOnNextStep(doubt schemas.Doubt) bool {
	return doubt != schemas.DoubtThread && doubt != schemas.DoubtMayBeOpen && doubt != schemas.DoubtOtherWork
}

// onlyReruns is true if the thread was cut short at a check of an open step, and the user has not spoken since.
func onlyReruns(t *task.Task) bool {
	check := t.OpenCheck()
	if check == nil || t.OpenStep() == nil || t.Ending.Cause == schemas.CauseNone {
		return false
	}
	start := t.Start()
	isAtCheck := start.Kind == task.AtStep || start.Kind == task.AtCall && start.Call == check.Run.Call
	return isAtCheck && !t.UserSpokeAfter(t.Plan.Updated)
}

// levels are in rising order.
var levels = []schemas.Level{schemas.LevelInsufficient, schemas.LevelLow, schemas.LevelMedium, schemas.LevelHigh}

func lower(a, b schemas.Level) schemas.Level {
	return levels[max(min(slices.Index(levels, a), slices.Index(levels, b)), 0)]
}
