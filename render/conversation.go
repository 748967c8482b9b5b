package render

import (
	"slices"
	"strings"

	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	// factsPercent of the budget stays with the checked facts, however long the conversation.
	factsPercent = 30
	// A budget is a limit, not a target. Of one over ampleTokens, up to sparePercent is left unused unless essentials need it.
	ampleTokens  = 2750
	sparePercent = 32
	// leastConversation is the room, in tokens, that the last prompt always gets.
	leastConversation = 130
	// framing covers the conversation's key and its name under `truncated`.
	framing = 20

	// A goal longer than repeatedGoalBytes is given once, in its field, and the conversation shows goalStubBytes of it.
	repeatedGoalBytes = 300
	goalStubBytes     = 120
)

// conversation is the place in a result where a thread's own words go.
type conversation struct {
	// name and goalName are what `truncated` calls it and the goal.
	name, goalName string
	draft          *draft
	entries        *[]schemas.Entry
	goal           *schemas.Said
}

// turnOf marks the place in a list of cuts at which a conversation begins to be
// cut. The cuts before it take facts that matter less than the conversation does.
func turnOf(conversationName string) Cut { return Cut{conversationName, func() bool { return false }} }

// fit is Fit for a result with a conversation, if there is a draft of one.
func (c conversation) fit(result schemas.Result, budget int, cuts []Cut) {
	redactReachable(result, budget)
	if c.draft != nil {
		c.fill(result, budget, cuts)
	}
	shrink(result, budget, slices.Concat(cuts, lastResort(result)))
}

// fill gives the conversation the budget that the facts leave, after shrinking those to their share.
func (c conversation) fill(result schemas.Result, budget int, cuts []Cut) {
	budget = capacity(budget)/bytesPerToken - framing
	goalIsLong := c.goal != nil && c.goal.Ref == c.draft.goalRef && len(c.goal.Text) > repeatedGoalBytes
	if goalIsLong {
		c.goal.Text = text.Ends(c.goal.Text, goalStubBytes)
	}
	spare := min(budget/100*sparePercent, max(budget-ampleTokens, 0))
	facts := cost(JSON(result))
	chosen := c.draft.fit(budget-facts, spare)
	if chosen.isCut || facts+chosen.cost > budget {
		share := max(budget*factsPercent/100, budget-c.draft.fit(budget, spare).cost)
		if facts > share {
			shrink(result, share, cuts[:slices.IndexFunc(cuts, func(cut Cut) bool { return cut.Name == c.name })])
			shrink(result, budget-leastConversation, cuts)
			// Counting the whole share, used or not, keeps a larger budget from ever giving less.
			chosen = c.draft.fit(budget-max(cost(JSON(result)), share), spare)
		}
	}
	for _, entry := range chosen.entries {
		if goalIsLong && entry.Ref == c.goal.Ref && entry.Role == schemas.RoleUser {
			c.goal.Text, entry.Text = entry.Text, c.goal.Text
		}
		*c.entries = append(*c.entries, entry)
	}
	if goalIsLong && strings.Contains(c.goal.Text, text.CutMark) {
		noteCuts(result.Footer(), c.goalName)
	}
	if chosen.isCut {
		noteCuts(result.Footer(), c.name)
	}
}
