package codex

import (
	"html"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// goalState follows /goal. The client starts turn after turn for one objective, and repeats it in each.
type goalState struct {
	objective string
	createdAt int
	agentsOwn string // the objective that the agent set with create_goal, which is not the user's
	isFresh   bool   // it was set in this turn or just before it
}

func (s *stream) goalUpdated(goal jsonl.Value) {
	createdAt := goal.Get("createdAt").Int()
	if s.goal.createdAt != 0 && createdAt > s.goal.createdAt {
		s.goal.objective = "" // set anew, perhaps in the same words
	}
	s.goal.createdAt = createdAt
	s.setObjective(goal.Get("objective").Ends(history.MaxOutput))
}

// goalContext reads the text with which the client starts a turn for the goal.
func (s *stream) goalContext(context string) {
	objective := history.Tagged(context, "objective") + history.Tagged(context, "untrusted_objective")
	if objective == "" {
		return
	}
	if objective != s.goal.objective {
		s.setObjective(html.UnescapeString(objective))
	}
	s.turn.awaitsPrompt = false
}

func (s *stream) setObjective(objective string) {
	objective = strings.TrimSpace(objective)
	if objective == "" || objective == s.goal.objective {
		return
	}
	isUsers := objective != strings.TrimSpace(s.goal.agentsOwn)
	s.goal.objective = objective
	wasJustTyped := s.turn.end.Cause == "" && withoutGoalCommand(s.prompts.last) == objective
	if isUsers && !wasJustTyped {
		s.sendPrompt(history.Event{Text: objective, IsGoal: true})
		s.goal.isFresh = true
	}
}

// repeatsGoal recognises the message that some front ends send along with a new goal.
func (s *stream) repeatsGoal(text string) bool {
	if !s.goal.isFresh || withoutGoalCommand(text) != s.goal.objective {
		return false
	}
	s.goal.isFresh = false
	s.turn.awaitsPrompt = false
	return true
}

func withoutGoalCommand(text string) string {
	return strings.TrimSpace(strings.TrimPrefix(text, "/goal "))
}
