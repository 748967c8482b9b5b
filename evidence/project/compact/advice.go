// Package compact counts a session's edits, reads what the harness has in
// progress, and decides whether now is a good moment to compact.
package compact

import (
	"fmt"

	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// Shares of the context window, in percent.
const (
	fullPercent  = 85
	largePercent = 50
	smallPercent = 25
)

// Sizes that stand in for those shares where the window is unknown. Windows of 200,000 and 1,000,000 tokens are both common.
const (
	hugeTokens  = 500_000 // half of either
	largeTokens = 120_000 // over half of the smaller
	smallTokens = 40_000  // under a quarter of either
)

const nearLimitPercent = 80 // of the account's usage limit

// Moment is what is known of a session now. Zero values mean unknown.
type Moment struct {
	Count, Threshold int  // edits
	Tokens, Window   int  // of the context
	LimitPercent     int  // of the usage limit
	Compacted        bool // before now, which does not reset Count
	Suppressed       string
	WIPCount         int
	FailingCheck     string
	OpenStep         string
	AtBoundary       bool
	Directions       int // things the user asked for along the way
}

// Advice is a recommendation, why, and what to write down before compacting.
type Advice struct {
	Timing            schemas.Timing
	Reasons, Preserve []string
}

// Percent is the share of the window in use, or 0 if it is unknown.
func (m Moment) Percent() int {
	if m.Window <= 0 {
		return 0
	}
	return m.Tokens * 100 / m.Window
}

// need says whether there is enough context for compacting to pay.
type need int

const (
	notNeeded need = iota
	unproven       // only the client knows how full the window is
	needed
)

// Advise takes the first rule that holds, and gives every reason that bears on it.
func Advise(m Moment) Advice {
	need, why := m.need()
	obstacles := m.obstacles()
	var advice Advice
	switch {
	case m.Suppressed != "":
		advice = Advice{Timing: schemas.Wait, Reasons: []string{m.Suppressed, why}}
	case m.Percent() >= fullPercent:
		advice = Advice{Timing: schemas.CompactNow, Reasons: []string{why + ", and automatic compaction will not pick its moment"}}
	case obstacles != nil:
		advice = Advice{Timing: schemas.Wait, Reasons: append(obstacles, why)}
	case need == notNeeded:
		advice = Advice{Timing: schemas.NotYet, Reasons: []string{why}}
	case need == unproven:
		advice = Advice{Timing: schemas.NotYet, Reasons: []string{why, "if your client shows the window half full or more, compact at the next boundary"}}
	case m.AtBoundary:
		advice = Advice{Timing: schemas.CompactNow, Reasons: []string{why, "the work is at a boundary"}}
	default:
		advice = Advice{Timing: schemas.CompactNow, Reasons: []string{why, "no failing check or unfinished step is on record; if you are in the middle of one, finish it first"}}
	}
	if m.LimitPercent >= nearLimitPercent {
		advice.Reasons = append(advice.Reasons, fmt.Sprintf("%d%% of the usage limit is spent: reach a point that another agent can take over from", m.LimitPercent))
	}
	if need != notNeeded {
		advice.Preserve = m.preserve()
	}
	return advice
}

// need weighs the context's size and the count of edits. Edits alone never prove it.
func (m Moment) need() (_ need, why string) {
	manyEdits := m.Count >= m.Threshold
	edits := fmt.Sprintf("the edit count, %d, is below the threshold of %d", m.Count, m.Threshold)
	if manyEdits {
		edits = fmt.Sprintf("the edit count, %d, has reached the threshold of %d", m.Count, m.Threshold)
	}
	windowKnown := m.Window > 0 && m.Tokens > 0
	size := m.sizeInWords()
	switch {
	case m.Percent() >= largePercent, !windowKnown && m.Tokens >= hugeTokens:
		return needed, size
	case m.small():
		return notNeeded, size + ", too little to be worth compacting"
	case manyEdits && (windowKnown || m.Tokens >= largeTokens):
		return needed, edits + "; " + size
	case manyEdits, !windowKnown && m.Tokens >= largeTokens:
		return unproven, edits + "; " + size
	}
	return notNeeded, edits + "; " + size
}

func (m Moment) small() bool {
	if m.Window > 0 {
		return m.Tokens > 0 && m.Percent() < smallPercent
	}
	return m.Tokens > 0 && m.Tokens < smallTokens
}

func (m Moment) sizeInWords() string {
	if m.Tokens <= 0 {
		return "the context's size is unknown"
	}
	size := fmt.Sprintf("the context holds %d tokens (the size of its window is unknown)", m.Tokens)
	if m.Window > 0 {
		size = fmt.Sprintf("the context window is %d%% full", m.Percent())
	}
	if m.Compacted {
		return "since the last compaction " + size
	}
	return size
}

func (m Moment) obstacles() []string {
	var found []string
	if m.FailingCheck != "" {
		found = append(found, "a check is failing: "+text.FirstWords(m.FailingCheck, 120))
	}
	if m.OpenStep != "" {
		found = append(found, "a step is unfinished: "+text.FirstWords(m.OpenStep, 120))
	}
	if m.WIPCount > 0 && !m.AtBoundary {
		found = append(found, "a task is marked cc:WIP; finish or checkpoint it")
	}
	return found
}

// preserve lists what lives only in the conversation. Files and the to-do list survive.
func (m Moment) preserve() []string {
	var list []string
	if m.FailingCheck != "" {
		list = append(list, "what the failing check showed, and the causes ruled out")
	}
	if m.OpenStep != "" || m.WIPCount > 0 {
		list = append(list, "how far the work in progress has come")
	}
	if m.Directions > 0 {
		list = append(list, "the directions that the user gave along the way")
	} else {
		list = append(list, "preferences that the user only said in the conversation")
	}
	return append(list, "decisions with their reasons, dead ends and the next step (in the plan file, or with save_stream)")
}
