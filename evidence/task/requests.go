package task

import (
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
	"mcp-recover/evidence/wording"
)

const maxEarlierGoals = 3

// Request is something that the user asked or said.
type Request struct {
	Quote
	// InReplyTo is the agent's question just before it, if there was one.
	InReplyTo string
	// FromSummary is true for a goal that is known only from a compaction's summary.
	FromSummary bool
	// GoAhead is true if it is known to say no more than "go on".
	GoAhead bool
	// IsAnswer is true if it was given to a question of the agent's that the client put as a form.
	IsAnswer bool
	// MayBeNewTask is true for a direction that came while earlier work was unfinished.
	MayBeNewTask bool
}

// start is the place of a prompt that sets a task.
type start struct{ turn, entry int }

// findRequests walks back from the end until it has passed the task in hand and a few before it.
func (t *Task) findRequests(b boundaries) {
	var starts []start
	doubtful := map[*timeline.Entry]bool{}
	for i := len(b.turns) - 1; i >= 0 && len(starts) <= maxEarlierGoals; i-- {
		turn := b.turns[i]
		role := direction
		if turn.Prompt() != nil {
			role = b.roleOf(i)
			doubtful[turn.Prompt()] = role == likelyDirection
		}
		if queued := queuedTask(turn); queued >= 0 && (role == newTask || turn.Prompt() == nil) {
			starts = append(starts, start{i, queued})
		}
		if role == newTask {
			starts = append(starts, start{i, 0})
		}
	}
	inHand := start{}
	if len(starts) > 0 {
		inHand = starts[0]
		t.Start = b.turns[inHand.turn].Entries[inHand.entry].At
	}
	for _, earlier := range slices.Backward(starts[min(len(starts), 1):min(len(starts), maxEarlierGoals+1)]) {
		t.EarlierGoals = append(t.EarlierGoals, goalOf(b.turns[earlier.turn].Entries[earlier.entry]))
	}
	t.collect(b.turns, inHand, doubtful)
	if t.Goal == nil {
		t.findGoalElsewhere()
	}
}

// collect gathers the task's entries and requests.
func (t *Task) collect(turns []timeline.Turn, from start, doubtful map[*timeline.Entry]bool) {
	for i := from.turn; i < len(turns); i++ {
		entries := turns[i].Entries
		if i == from.turn {
			entries = entries[from.entry:]
		}
		t.Entries = append(t.Entries, entries...)
		asked := ""
		if i > 0 {
			asked = questionEnding(turns[i-1]).Text
		}
		for _, entry := range entries {
			if entry.Kind == timeline.KindCall && entry.Call.Tool == history.Question {
				asked = entry.Call.Text
			}
			if entry.Kind != timeline.KindPrompt {
				continue
			}
			if entry.Prompt.Via == history.Queued {
				asked = ""
			}
			t.addRequest(entry, Request{Quote: Quote{entry.Text, entry.At}, InReplyTo: asked, MayBeNewTask: doubtful[entry]})
			asked = ""
		}
	}
}

func (t *Task) addRequest(entry *timeline.Entry, request Request) {
	if entry.At == t.Start {
		request.Quote = goalOf(entry)
		t.Goal = &request
		t.addRuleBeforePlan(entry)
		return
	}
	request.GoAhead = isGoAhead(entry)
	request.IsAnswer = entry.Prompt.Via == history.Answered && strings.Contains(entry.Text, " → ")
	if !entry.Prompt.Generated {
		t.Directions = append(t.Directions, request)
	}
}

// addRuleBeforePlan keeps the line above a pasted plan if it says more than "Implement the following plan".
func (t *Task) addRuleBeforePlan(prompt *timeline.Entry) {
	const usualWords = 5
	firstLine, _, _ := strings.Cut(prompt.Text, "\n")
	if t.Goal.Text != prompt.Text && wording.Read(firstLine).Count() > usualWords {
		t.Directions = append(t.Directions, Request{Quote: Quote{firstLine, prompt.At}})
	}
}

// isGoAhead needs proof: words that no rule understands never count as consent.
func isGoAhead(prompt *timeline.Entry) bool {
	const longest = 80
	if prompt.Prompt.Via == history.Accepted {
		return true
	}
	if len(prompt.Text) > longest || hasSymbols(prompt.Text) {
		return false
	}
	if prompt.Prompt.TakesOver {
		return !slices.ContainsFunc(wording.Clauses(prompt.Text), asksMoreThanTakeover)
	}
	return wording.Read(prompt.Text).Only(wording.GoAhead, wording.Resume) && !wording.IsQuestion(prompt.Text)
}

// asksMoreThanTakeover judges a clause of the prompt that is known to have led to a recovery.
func asksMoreThanTakeover(clause string) bool {
	words := wording.Read(clause)
	return !words.Match(wording.TakeOver, wording.Resume, wording.GoAhead) || words.Match(wording.Negation, wording.Hedge, wording.Caution)
}

// hasSymbols recognises an emoji, which the word rules would pass over: "ok 🛑" is no go-ahead.
func hasSymbols(text string) bool {
	return strings.ContainsFunc(text, func(char rune) bool { return char >= 0x2600 && char <= 0x2BFF || char >= 0x1F000 })
}

// goalOf gives a pasted plan by its title; the conversation holds the rest.
func goalOf(prompt *timeline.Entry) Quote {
	if plan := pastedPlan(prompt); plan != nil && plan.title != "" {
		return Quote{plan.title, prompt.At}
	}
	return Quote{prompt.Text, prompt.At}
}

// findGoalElsewhere serves a record whose every prompt is a follow-up.
func (t *Task) findGoalElsewhere() {
	if summary := t.last(func(entry *timeline.Entry) bool { return entry.Kind == timeline.KindSummary }); summary != nil {
		t.Goal = &Request{Quote: Quote{goalInSummary(summary.Text), summary.At}, FromSummary: true}
		return
	}
	first := slices.IndexFunc(t.Directions, func(request Request) bool { return !request.GoAhead })
	if first >= 0 {
		t.Goal = new(t.Directions[first])
		t.Directions = slices.Delete(t.Directions, first, first+1)
	}
}

// summaryHeadings are what the clients' own summaries put before the goal.
var summaryHeadings = []string{"Primary Request and Intent", "<overall_goal>", "## Goal", "Summary:"}

func goalInSummary(summary string) string {
	for _, heading := range summaryHeadings {
		if _, rest, ok := strings.Cut(summary, heading); ok {
			return strings.TrimLeft(rest, ":* \n")
		}
	}
	return summary
}

// prompts returns those of the task's prompts that the word rules search, oldest first: the first and the latest hundred.
func (t *Task) prompts() (prompts []*timeline.Entry, isAll bool) {
	const latest = 100
	for _, entry := range t.Entries {
		if entry.Kind == timeline.KindPrompt && !entry.Prompt.Generated {
			prompts = append(prompts, entry)
		}
	}
	if len(prompts) <= 1+latest {
		return prompts, true
	}
	return slices.Delete(prompts, 1, len(prompts)-latest), false
}

// SteeredAfter returns the latest direction after a moment that is not known to be a mere go-ahead, or nil.
func (t *Task) SteeredAfter(moment timeline.Moment) *Request {
	for i, request := range slices.Backward(t.Directions) {
		if !request.GoAhead && request.At.After(moment) {
			return &t.Directions[i]
		}
	}
	return nil
}

// Unanswered returns the user's last request if nothing was said or done after it, or nil.
func (t *Task) Unanswered() *Request {
	reaction := t.last(func(entry *timeline.Entry) bool {
		return entry.Kind == timeline.KindMessage || entry.Kind == timeline.KindCall && !entry.Call.IsOurs()
	})
	if reaction == nil {
		if steered := t.SteeredAfter(t.Start); steered != nil && !steered.MayBeNewTask || t.Goal == nil {
			return steered
		}
		return t.Goal
	}
	return t.SteeredAfter(reaction.At)
}
