package render

import (
	"fmt"

	"mcp-recover/evidence/project/compact"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const nearLimitPercent = 80 // of the account's usage limit

var holdWords = map[compact.Hold]string{
	compact.LoopRuns:   "a [ralph] loop is running, and its iteration history would be lost",
	compact.WorkerBusy: "this session is a worker with a cc:WIP task",
}

// AdviseOnCompacting adds the recommendation to a moment's result, with every reason that bears on it and what to write down first.
func AdviseOnCompacting(m compact.Moment) {
	m.Recommendation = m.Timing()
	m.Suppressed = holdWords[m.Hold]
	need := m.Need()
	blocked := m.Recommendation == schemas.Wait && m.Hold == compact.NoHold
	chosen := m.Recommendation == schemas.CompactNow && need != compact.Urgent
	edits := fmt.Sprintf("the edit count, %d, %s%s the threshold of %d; ", m.Count, If(m.Count < m.Threshold, "is below"), If(m.Count >= m.Threshold, "has reached"), m.Threshold)
	m.Reasons = nonEmpty(
		m.Suppressed,
		If(blocked && m.FailingCheck != "", "a check is failing: "+text.FirstWords(m.FailingCheck, 120)),
		If(blocked && m.OpenStep != "", "a step is unfinished: "+text.FirstWords(m.OpenStep, 120)),
		If(blocked && m.WIPCount > 0 && !m.AtBoundary, "a task is marked cc:WIP; finish or checkpoint it"),
		If(need > compact.TooSmall && need < compact.BySize, edits)+contextSize(m)+
			If(need == compact.TooSmall, ", too little to be worth compacting")+
			If(need == compact.Urgent, ", and automatic compaction will not pick its moment"),
		If(need == compact.Unproven && m.Recommendation == schemas.NotYet, "if your client shows the window half full or more, compact at the next boundary"),
		If(chosen && m.AtBoundary, "the work is at a boundary"),
		If(chosen && !m.AtBoundary, "no failing check or unfinished step is on record; if you are in the middle of one, finish it first"),
	)
	if limit := m.UsageLimit; limit != nil && limit.Percent >= nearLimitPercent {
		m.Reasons = append(m.Reasons, fmt.Sprintf("%d%% of the usage limit is spent: reach a point that another agent can take over from", limit.Percent))
	}
	if need >= compact.Unproven {
		// These live only in the conversation. Files and the to-do list survive.
		m.Preserve = nonEmpty(
			If(m.FailingCheck != "", "what the failing check showed, and the causes ruled out"),
			If(m.OpenStep != "" || m.WIPCount > 0, "how far the work in progress has come"),
			If(m.Directions > 0, "the directions that the user gave along the way"),
			If(m.Directions == 0, "preferences that the user only said in the conversation"),
			"decisions with their reasons, dead ends and the next step (in the plan file, or with save_stream)",
		)
	}
}

func contextSize(m compact.Moment) string {
	since := If(m.Compacted, "since the last compaction ")
	switch {
	case m.Tokens <= 0:
		return "the context's size is unknown"
	case m.Window > 0:
		return since + fmt.Sprintf("the context window is %d%% full", m.Percent())
	}
	return since + fmt.Sprintf("the context holds %d tokens (the size of its window is unknown)", m.Tokens)
}
