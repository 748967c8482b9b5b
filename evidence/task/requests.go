package task

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	maxEarlierGoals = 3
	// shortPrompt is the length, in letters, of a prompt that means little by itself in any language.
	shortPrompt = 20
)

// Request is something that the user asked or said.
type Request struct {
	Quote
	// InReplyTo is the agent's question just before it, if there was one.
	InReplyTo string
	// Basis is set for a goal: explicit if there was no other to choose.
	Basis schemas.Basis
	// IsEarlier is true for a direction that came before the goal.
	IsEarlier bool
	// FromSummary is true for a goal that is known only from a compaction's summary.
	FromSummary bool
}

// hasSubstance is false for a few words, a bare link, and what the user did not write as a request.
func hasSubstance(prompt *timeline.Entry) bool {
	if how := prompt.Prompt; how.Generated || how.TakesOver || how.Via == history.Accepted || how.Via == history.Answered {
		return false
	}
	isShort := len(prompt.Text) <= shortPrompt*utf8.UTFMax && letterCount(prompt.Text) <= shortPrompt
	isLink := strings.Contains(prompt.Text, "://") && !strings.ContainsAny(prompt.Text, " \n")
	return prompt.Prompt.Body != "" || !isShort && !isLink
}

// letterCount weighs a character by how much it says: about three letters if it stands for a word, and two for a whole syllable of Korean.
func letterCount(content string) int {
	count := 0
	for _, char := range content {
		switch {
		case unicode.Is(unicode.Han, char):
			count += 3
		case unicode.Is(unicode.Hangul, char):
			count += 2
		default:
			count++
		}
	}
	return count
}

// findRequests picks the goal by position, and lists what the user has said since.
func (t *Task) findRequests() {
	requests := t.requests()
	if len(requests) == 0 {
		t.Goal = t.goalFromElsewhere()
	} else {
		goal := requests[len(requests)-1]
		t.Goal = &Request{Quote: quoteOf(goal), Basis: schemas.BasisExplicit}
		if !goal.Prompt.IsGoal && (len(requests) > 1 || t.hasRivalOf(goal)) {
			t.Goal.Basis = schemas.BasisImplied
		}
		for _, earlier := range requests[max(len(requests)-1-maxEarlierGoals, 0) : len(requests)-1] {
			t.EarlierGoals = append(t.EarlierGoals, quoteOf(earlier))
		}
	}
	t.findDirections(requests)
}

// hasRivalOf reports whether another prompt may be a request too: one of substance, or any that came after an ended turn.
func (t *Task) hasRivalOf(goal *timeline.Entry) bool {
	turns := t.Timeline.Turns
	for i, turn := range turns {
		prompt := turn.Prompt()
		isOwnWords := prompt != nil && isUsersOwn(prompt) && prompt.Prompt.Via == history.Typed && !prompt.Prompt.TakesOver
		if i > 0 && isOwnWords && prompt.At.After(goal.At) && !leavesWorkOpen(turns[i-1]) {
			return true
		}
	}
	return slices.ContainsFunc(t.Entries, func(entry *timeline.Entry) bool {
		return entry.Kind == timeline.KindPrompt && entry != goal && hasSubstance(entry)
	})
}

// requests returns each prompt that replaced the request before it.
func (t *Task) requests() []*timeline.Entry {
	turns := t.Timeline.Turns
	var requests []*timeline.Entry
	hasWorked := false
	for i, turn := range turns {
		prompt := turn.Prompt()
		switch {
		case prompt == nil || prompt.Prompt.Generated || prompt.Prompt.TakesOver && hasWorked:
		case len(requests) == 0 && hasWorked && !hasSubstance(prompt): // the request was before the record begins
		case len(requests) == 1 && !hasWorked && isGreeting(requests[0].Text):
			requests[0] = prompt
		case len(requests) == 0, prompt.Prompt.OpensSession, prompt.Prompt.IsGoal:
			requests = append(requests, prompt)
		case hasSubstance(prompt) && !leavesWorkOpen(turns[i-1]) && !t.todos.leftOpen[i-1] && !t.awaitedChildAt(prompt.At):
			requests = append(requests, prompt)
		}
		hasWorked = hasWorked || turn.UsedTools() || turn.Last(timeline.KindSummary) != nil
	}
	return requests
}

// awaitedChildAt reports whether a subagent that reported later was still at work at a moment.
func (t *Task) awaitedChildAt(at timeline.Moment) bool {
	return slices.ContainsFunc(t.Timeline.Children, func(child *timeline.Child) bool {
		return at.After(child.At) && child.Returned.After(at)
	})
}

// leavesWorkOpen is true for a turn that was cut short, or that ended on a question or a proposal.
func leavesWorkOpen(turn timeline.Turn) bool {
	onlyProposed := turn.Last(timeline.KindProposal) != nil && !turn.Edited()
	return turn.CutShort() || onlyProposed || closingQuestion(turn).Text != ""
}

// summaryHeadings are what the clients' own summaries put before the goal.
var summaryHeadings = []string{"Primary Request and Intent", "<overall_goal>", "## Goal", "Summary:"}

// goalFromElsewhere serves a record that begins after its request.
func (t *Task) goalFromElsewhere() *Request {
	if summary := t.Last(timeline.KindSummary); summary != nil {
		goal := &Request{Quote: quoteOf(summary), Basis: schemas.BasisImplied, FromSummary: true}
		for _, heading := range summaryHeadings {
			if _, rest, ok := strings.Cut(summary.Text, heading); ok {
				goal.Text = strings.TrimLeft(rest, ":* \n")
				break
			}
		}
		return goal
	}
	if first := slices.IndexFunc(t.Entries, isUsersOwn); first >= 0 {
		return &Request{Quote: quoteOf(t.Entries[first]), Basis: schemas.BasisImplied}
	}
	return nil
}

// isUsersOwn is false for a handover prompt, which this program wrote.
func isUsersOwn(entry *timeline.Entry) bool {
	return entry.Kind == timeline.KindPrompt && !entry.Prompt.Generated
}

// findDirections lists the prompts since the goal, and before them the last few that steered an earlier request.
func (t *Task) findDirections(requests []*timeline.Entry) {
	const mostEarlier = 2
	var earlier []Request
	for i, turn := range t.Timeline.Turns {
		for _, entry := range turn.Entries {
			switch {
			case !isUsersOwn(entry) || entry.At == t.Goal.At:
			case t.Goal.FromSummary || len(t.Directions) > 0 || entry.At.After(t.Goal.At):
				direction := Request{Quote: quoteOf(entry)}
				if i > 0 && entry.OpensTurn() {
					direction.InReplyTo = closingQuestion(t.Timeline.Turns[i-1]).Text
				}
				t.Directions = append(t.Directions, direction)
			case len(requests) > 0 && entry == requests[0]:
				requests = requests[1:]
			case hasSubstance(entry):
				earlier = append(earlier, Request{Quote: quoteOf(entry), IsEarlier: true})
			}
		}
	}
	t.Directions = append(earlier[max(len(earlier)-mostEarlier, 0):], t.Directions...)
}

var (
	questionMark = text.Regexp(`\pL[^\s?]*\s?\?(?:[\s*_)]|$)|[？؟]`)
	codeSpan     = text.Regexp("`[^`\n]+`")
	listItem     = text.Regexp(`^\s*(?:[-*]|\d+[.)])\s`)
)

// closingQuestion returns the end of a turn's last message if its last paragraph, or the one before a closing list, asks something.
func closingQuestion(turn timeline.Turn) Quote {
	message := turn.Last(timeline.KindMessage)
	if message == nil || turn.CutShort() {
		return Quote{}
	}
	// Every turn is asked, so the patterns are spared wherever a byte search tells.
	said := message.Text
	if !strings.Contains(said, "?") && !strings.Contains(said, "？") && !strings.Contains(said, "؟") {
		return Quote{}
	}
	lines := strings.Split(said, "\n")
	for i, line := range slices.Backward(lines) {
		isItem := listItem().MatchString(line)
		asks := strings.ContainsAny(line, "?？؟") && questionMark().MatchString(codeSpan().ReplaceAllString(line, "code"))
		switch {
		case asks && (!isItem || i == len(lines)-1):
			return Quote{strings.Join(lines[i:], "\n"), message.At}
		case !isItem && strings.TrimSpace(line) != "":
			return Quote{}
		}
	}
	return Quote{}
}

// unanswered returns the user's last prompt if nothing was said or done after it, and else nil.
func (t *Task) unanswered() *timeline.Entry {
	for _, entry := range slices.Backward(t.Entries) {
		switch {
		case isUsersOwn(entry):
			return entry
		case entry.Kind == timeline.KindCall && entry.Call.IsOurs():
		case entry.Kind != timeline.KindEnd && entry.Kind != timeline.KindSummary && entry.Kind != timeline.KindPrompt:
			return nil
		}
	}
	return nil
}

// HasRequest reports whether the goal is more than a greeting.
func (t *Task) HasRequest() bool { return t.Goal != nil && !isGreeting(t.Goal.Text) }

// isGreeting recognises, by its size alone, a prompt such as "hi" or "test".
func isGreeting(prompt string) bool {
	return len(prompt) < shortPrompt && len(strings.Fields(prompt)) <= 2
}

// UserSpokeAfter reports whether a prompt of the user's own came after a moment.
func (t *Task) UserSpokeAfter(at timeline.Moment) bool {
	prompt := t.last(isUsersOwn)
	return prompt != nil && prompt.At.After(at)
}
