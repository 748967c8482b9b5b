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

// The words by which a prompt steers the task in hand instead of setting one.
// Text in a language that they miss is still reported, as a goal or a direction.
const (
	assents phrases = "yes|yeah|yep|yup|y|ok|okay|sure|done|do it|do both|do that|please do|go|go ahead|sounds|looks good|lgtm|great|perfect|its perfect|good|nice|thanks|thank you|" +
		"ja|oui|sí|si|sim|да|はい|好|是的|可以|네"
	resumes phrases = "continue|please continue|carry on|go on|keep going|proceed|resume|try again|retry|" +
		"weiter|mach weiter|continúa|continua|sigue|continuez|продолжай|继续|続けて|계속"
	errands     phrases = "commit|push|run the test|run the tests|run tests|option"
	corrections phrases = "no|nope|dont|do not|keep|instead|actually|wait|hold on|hang on|hangon|stop|but|also|skip|change of plan|nein|non|нет|不要|不对|いいえ"
	grants      phrases = "you may|you can|you are allowed|go ahead|feel free|i approve|approved"
	requests    phrases = "can you|could you|can we|could we|lets|please|add|fix|implement|make|write|create"
	inquiries   phrases = "does|do|is|are|what|why|where|which|how|did|was"
	standing    phrases = "never|always|dont|do not|from now on|please dont|please never|please always"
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
	words := wordingOf(excerpt.Clip(text, 400))
	if text == "" || text == f.lastSaid() && event.Via != history.Answered && !words.opens(assents) {
		return
	}
	f.noteConsents(spoken, words)
	switch plan, pasted := pastedPlan(event.Text, at); {
	case pasted:
		spoken.text = plan.title
		f.setGoal(spoken)
		f.task.prose = plan
	case event.Via == history.Accepted:
		f.direct(spoken)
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
	if f.turn.usedTools && f.interrupted() {
		f.trail.CutShortAt = cmp.Or(f.task.lastAction.at.At, f.turn.prompt.At)
	}
	f.abandonCalls(false)
	f.turn, f.adopting, f.offer = turn{prompt: at}, false, f.offer.aged()
}

func (f *Fold) interrupted() bool { return f.turn.end == nil || f.turn.end.Cause != schemas.CauseNone }

func isFollowUp(text string, words wording, asked bool) bool {
	short := words.count() <= 5 && len(text) <= 60
	bareNumber := strings.Trim(string(words), "0123456789 ") == ""
	return short && (bareNumber || words.opens(assents) || words.opens(resumes) || words.opens(errands) || asked && words.count() <= 2 && len(text) <= 18)
}

func (f *Fold) typed(spoken said, words wording) {
	t := &f.task
	switch {
	case isFollowUp(spoken.text, words, spoken.inReplyTo != ""):
		f.followUp(spoken, words)
	case t.goal.text == "":
		f.setGoal(spoken)
	case f.adopting:
		f.direct(spoken)
	case words.opens(corrections), words.opens(resumes), words.opens(assents) && words.has(grants), t.prose.awaitsApproval():
		spoken.steers = !words.has(grants)
		f.direct(spoken)
	case f.interrupted() && t.worked, f.turn.end != nil && f.turn.end.Cause == schemas.CauseUserInterrupt:
		spoken.steers, spoken.doubtful = true, true
		f.direct(spoken)
	case t.ledger.holdsTask():
		spoken.steers, spoken.doubtful, spoken.heldBack = true, true, true
		t.ledger.fresh = false
		f.direct(spoken)
	default:
		before := *t
		before.previous = nil
		if f.setGoal(spoken); spoken.inReplyTo != "" {
			t.previous = &before
		}
	}
}

func (f *Fold) followUp(spoken said, words wording) {
	t := &f.task
	// An answer that drew only another question, now met with a yes, clarified the earlier task.
	if t.previous != nil && !t.worked && spoken.inReplyTo != "" {
		clarification := t.goal
		*t = *t.previous
		f.direct(clarification)
	}
	if spoken.inReplyTo != "" || words.has(errands) || words.count() > 2 && !words.opens(resumes) || t.goal.text == "" {
		f.direct(spoken)
	}
}

// midTurn takes a request typed while the agent answered a mere question for the new task.
func (f *Fold) midTurn(spoken said, words wording, via history.Via) {
	goal := f.task.goal.text
	onlyAsked := isQuestion(goal) && wordingOf(goal).opens(inquiries)
	if via == history.Queued && (goal == "" || onlyAsked && words.opens(requests) && !f.task.ledger.holdsTask()) {
		f.setGoal(spoken)
		return
	}
	spoken.steers = !isFollowUp(spoken.text, words, false)
	f.direct(spoken)
}

// direct keeps the first directions as well as the latest, since constraints tend to come early.
func (f *Fold) direct(spoken said) {
	t := &f.task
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
