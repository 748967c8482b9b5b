package trajectory

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

const (
	maxDirections = 40
	maxEarlier    = 3
	maxSnapshots  = 200
)

// said is a prompt that was kept.
type said struct {
	note
	inReplyTo string
	steers    bool // it may change what should be done next
	doubtful  bool // it may have been a new task
	heldBack  bool // only an open todo list kept it from being a new task
}

func (s said) result(limit int) schemas.Said {
	return schemas.Said{Text: excerpt.Clip(s.text, limit), InReplyTo: s.inReplyTo, Ref: s.at.Ref()}
}

// task is everything that a rewind withdraws. Its lists are never changed in place.
type task struct {
	goal       said
	directions []said
	omitted    int
	earlier    []note
	rules      []note // standing rules from earlier tasks
	previous   *task  // the task before, while the goal may prove to be a mere clarification
	paused     *task  // the unfinished task before, while the goal is only an aside
	cutShort   bool   // a turn of it was cut short, with no edit since
	summary    note
	ledger     ledger
	prose      prosePlan
	decisions  []note
	rejected   []note
	claim      claim
	consents   []consent
	lastAction note
	lastWords  note
	worked     bool
}

type snapshot struct {
	prompt string
	task   task
	turn   turn
}

func (f *Fold) prompt(event *history.Event, at Moment) {
	text := excerpt.Clip(strings.TrimSpace(event.Text), maxText)
	spoken := said{note: note{text, at}, inReplyTo: f.turn.question}
	if event.Via == history.Typed || event.Via == history.Accepted {
		if event.ID != "" {
			f.snapshots = append(f.snapshots[max(len(f.snapshots)+1-maxSnapshots, 0):], snapshot{event.ID, f.task, f.turn})
		}
		defer f.beginTurn(at)
	}
	words := hear(text)
	if text == "" || text == f.lastSaid() && event.Via != history.Answered && !words.opens(assents) {
		return
	}
	f.noteConsents(spoken, words.wording)
	switch plan, pasted := pastedPlan(event.Text, at); {
	case pasted:
		f.setGoal(said{note: note{plan.title, at}})
		f.task.prose, f.task.prose.accepted = plan, true
		if spoken.text, _, _ = strings.Cut(text, "\n"); hear(spoken.text).count() > 5 && plan.title != text {
			f.task.direct(spoken) // it says more than "implement this plan"
		}
	case event.Via == history.Accepted:
		f.task.prose.accepted = true
		f.task.direct(spoken)
	case event.Via != history.Typed:
		f.midTurn(spoken, words, event.Via)
	default:
		f.typed(spoken, words)
	}
	if f.turn.question != "" {
		f.turn.question, f.task.lastWords = "", note{} // answered, so they would mislead as last words
	}
}

func (f *Fold) lastSaid() string {
	if count := len(f.task.directions); count > 0 {
		return f.task.directions[count-1].text
	}
	return f.task.goal.text
}

func (f *Fold) beginTurn(at Moment) {
	if f.workCutShort() {
		f.trail.CutShortAt = cmp.Or(f.task.lastAction.at.At, f.turn.prompt.At)
	}
	f.abandonCalls(false)
	f.turn, f.adopting, f.offer = turn{prompt: at}, false, f.offer.aged()
}

func (f *Fold) interrupted() bool { return f.turn.end == nil || f.turn.end.Cause != schemas.CauseNone }

func (f *Fold) workCutShort() bool { return f.turn.usedTools && f.interrupted() }

func (f *Fold) typed(spoken said, words utterance) {
	t := &f.task
	if f.endsAside(words) {
		*t = t.withAside()
	}
	t.cutShort = t.cutShort || f.workCutShort()
	underWay := t.prose.isUnderWay() || f.offer.SessionID != "" || words.has(resumes)
	spoken.steers = !words.grantsOnly()
	switch {
	case words.isFollowUp(spoken.inReplyTo != ""):
		f.followUp(spoken, words)
	case t.goal.text == "", words.opens(dismissals):
		f.setGoal(spoken)
	case f.adopting:
		spoken.steers = !words.has(resumes) && !words.has(takeovers)
		spoken.doubtful = spoken.steers
		f.task.direct(spoken)
	case words.opens(corrections), words.opens(resumes), words.grantsOnly(), words.opens(assents) && underWay, t.prose.awaitsApproval():
		spoken.doubtful = words.mayBeNewTask()
		f.task.direct(spoken)
	case f.interrupted() && t.worked, f.turn.end != nil && f.turn.end.Cause == schemas.CauseUserInterrupt:
		spoken.doubtful = true
		f.task.direct(spoken)
	case t.ledger.holdsTask():
		spoken.doubtful, spoken.heldBack, t.ledger.fresh = true, true, false
		f.task.direct(spoken)
	default:
		before := *t
		before.previous = nil
		if f.setGoal(spoken); spoken.inReplyTo != "" {
			t.previous = &before
		}
		t.paused = before.pausedBy(words)
	}
}

func (f *Fold) followUp(spoken said, words utterance) {
	t := &f.task
	// An answer that drew only another question, now met with a yes, clarified the earlier task.
	if t.previous != nil && !t.worked && spoken.inReplyTo != "" {
		clarification := t.goal
		*t = *t.previous
		f.task.direct(clarification)
	}
	spoken.steers = !words.isStock()
	t.prose.accepted = t.prose.accepted || !spoken.steers
	if spoken.steers || spoken.inReplyTo != "" || words.has("commit|push") || t.goal.text == "" {
		f.task.direct(spoken)
	}
}

// midTurn takes a request typed while the agent answered a mere question for the new task.
func (f *Fold) midTurn(spoken said, words utterance, via history.Via) {
	goal := f.task.goal.text
	onlyAsked := isQuestion(goal) && wordingOf(goal).opens(inquiries)
	if via == history.Queued && (goal == "" || onlyAsked && words.opens(requests) && !f.task.ledger.holdsTask()) {
		f.setGoal(spoken)
		return
	}
	spoken.steers = !words.isStock()
	f.task.direct(spoken)
}

// direct keeps the first directions as well as the latest, since constraints tend to come early.
func (t *task) direct(spoken said) {
	t.directions = append(slices.Clone(t.directions), spoken)
	if len(t.directions) > maxDirections {
		t.directions = slices.Delete(t.directions, maxDirections/4, maxDirections/4+1)
		t.omitted++
	}
}

func (f *Fold) setGoal(goal said) {
	old := f.task
	f.task = task{goal: goal, earlier: old.earlier, rules: old.rules, summary: old.summary, ledger: old.ledger.retired()}
	for _, given := range old.consents {
		if given.at == goal.at {
			f.task.consents = append(f.task.consents, given)
		}
	}
	if old.goal.text == "" {
		return
	}
	f.task.earlier = keepLast(old.earlier, old.goal.note, maxEarlier)
	for _, spoken := range append([]said{old.goal}, old.directions...) {
		for sentence := range sentences(spoken.text) {
			if words := wordingOf(sentence); words.opens(standing) && !words.has("worry|for now|mind|know|think|yet") {
				f.task.rules = keepLast(f.task.rules, note{excerpt.Line(sentence, 200), spoken.at}, maxEarlier)
			}
		}
	}
}

// promoteHeldBack makes the last direction the goal after all, once the agent has answered it with a wholly new list.
func (f *Fold) promoteHeldBack() {
	directions := f.task.directions
	if last := len(directions) - 1; last >= 0 && directions[last].heldBack && directions[last].at == f.turn.prompt {
		f.task.directions = directions[:last]
		f.setGoal(said{note: directions[last].note})
	}
}

func (f *Fold) rewind(prompt string) {
	at := slices.IndexFunc(f.snapshots, func(s snapshot) bool { return s.prompt == prompt })
	if at < 0 {
		return
	}
	f.abandonCalls(false)
	f.task, f.turn, f.snapshots = f.snapshots[at].task, f.snapshots[at].turn, f.snapshots[:at]
	f.trail.rewound = true
}
