package task

import (
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
)

// Predecessor returns the proof that a session carried on another's work, or
// nil. Either it was started for that, or it was given the other by
// recover_session and then edited or ran a check before any new task was set.
func Predecessor(t *timeline.Timeline) *timeline.Recovery {
	if len(t.Recoveries) == 0 {
		return nil
	}
	b := boundaries{t.Turns, replayTodos(t.Turns)}
	next := timeline.Moment{}
	for i, recovery := range slices.Backward(t.Recoveries) {
		if recovery.ByPrompt || b.workFollows(recovery.At, next) {
			return &t.Recoveries[i]
		}
		next = recovery.At
	}
	return nil
}

// workFollows lets a recovery stand through the user's next two prompts, as when they confirm it. until may be zero.
func (b boundaries) workFollows(recovered, until timeline.Moment) bool {
	const patience = 2
	prompts := 0
	for i, turn := range b.turns {
		if prompt := turn.Prompt(); prompt != nil && prompt.At.After(recovered) {
			prompts++
			if prompts > patience || b.roleOf(i) == newTask {
				return false
			}
		}
		for _, entry := range turn.Entries {
			if !entry.At.After(recovered) {
				continue
			}
			if !until.IsZero() && entry.At.After(until) {
				return false
			}
			isWork := entry.Kind == timeline.KindCall && (len(entry.Call.Changes) > 0 || entry.Call.Run != nil || entry.Call.Tool == history.Delegate)
			if isWork || entry.Kind == timeline.KindGap && entry.Gap.Edits > 0 {
				return true
			}
		}
	}
	return false
}
