package task

import (
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
)

// maxPromptsAfterRecovery is how many prompts, such as the user's yes, may stand between a recovery and the work that follows from it.
const maxPromptsAfterRecovery = 2

// Takeovers returns, oldest first, each proof that a session carried on another's work. Either it was
// prompted to by this program, or it was given the other by recover_session and then edited or ran a check.
func Takeovers(t *timeline.Timeline) []timeline.Recovery {
	var proven []timeline.Recovery
	for i, recovery := range t.Recoveries {
		var next timeline.Moment
		if i+1 < len(t.Recoveries) {
			next = t.Recoveries[i+1].At
		}
		if recovery.ByPrompt || workFollows(t.Turns, recovery.At, next) {
			proven = append(proven, recovery)
		}
	}
	return proven
}

// workFollows is false once the user has made a new request. until may be zero.
func workFollows(turns []timeline.Turn, recovered, until timeline.Moment) bool {
	prompts := 0
	for i, turn := range turns {
		if prompt := turn.Prompt(); prompt != nil && prompt.At.After(recovered) {
			prompts++
			if prompts > maxPromptsAfterRecovery || i > 0 && hasSubstance(prompt) && !leavesWorkOpen(turns[i-1]) {
				return false
			}
		}
		hasWorked := slices.ContainsFunc(turn.Entries, func(entry *timeline.Entry) bool {
			return entry.At.After(recovered) && (until.IsZero() || until.After(entry.At)) && isWork(entry)
		})
		if hasWorked {
			return true
		}
	}
	return false
}

func isWork(entry *timeline.Entry) bool {
	if call := entry.Call; call != nil {
		return len(call.Changes) > 0 || call.Run != nil || call.Tool == history.Delegate
	}
	return entry.Kind == timeline.KindGap && entry.Gap.Edits > 0
}
