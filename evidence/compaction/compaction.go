// Package compaction decides whether now is a good moment to compact. It reads nothing.
package compaction

import (
	"fmt"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/schemas"
)

// Shares of the context window, in percent, and the sizes that stand in for them where it is unknown.
const (
	fullPercent  = 85
	largePercent = 50
	smallPercent = 25
	largeTokens  = 120_000
	smallTokens  = 40_000

	nearLimitPercent = 80
)

// Moment is what is known of a session now. Zero values mean unknown.
type Moment struct {
	Count, Threshold int
	Tokens, Window   int
	LimitPercent     int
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

// Advise takes the first rule that holds, and gives every reason that bears on it.
func Advise(m Moment) Advice {
	full := m.Percent() >= fullPercent
	due, size := m.due()
	obstacles := m.obstacles()
	var advice Advice
	switch {
	case m.Suppressed != "":
		advice = Advice{Timing: schemas.Wait, Reasons: []string{m.Suppressed, size}}
	case full:
		advice = Advice{Timing: schemas.CompactNow, Reasons: []string{size + ", and automatic compaction will not pick its moment"}}
	case obstacles != nil:
		advice = Advice{Timing: schemas.Wait, Reasons: append(obstacles, size)}
	case !due:
		advice = Advice{Timing: schemas.NotYet, Reasons: []string{size}}
	case m.AtBoundary:
		advice = Advice{Timing: schemas.CompactNow, Reasons: []string{size, "the work is at a boundary"}}
	default:
		advice = Advice{Timing: schemas.CompactNow, Reasons: []string{size, "no failing check or unfinished step is on record; if you are in the middle of one, finish it first"}}
	}
	if m.LimitPercent >= nearLimitPercent {
		advice.Reasons = append(advice.Reasons, fmt.Sprintf("%d%% of the usage limit is spent: reach a point that another agent can take over from", m.LimitPercent))
	}
	if due {
		advice.Preserve = m.preserve()
	}
	return advice
}

// due says whether there is enough context for compacting to pay, and why.
func (m Moment) due() (bool, string) {
	size := fmt.Sprintf("the context holds %d tokens", m.Tokens)
	large, small := m.Tokens >= largeTokens, m.Tokens > 0 && m.Tokens < smallTokens
	if m.Window > 0 && m.Tokens > 0 {
		size = fmt.Sprintf("the context window is %d%% full", m.Percent())
		large, small = m.Percent() >= largePercent, m.Percent() < smallPercent
	}
	switch {
	case large:
		return true, size
	case m.Count < m.Threshold:
		return false, fmt.Sprintf("the edit count, %d, is below the threshold of %d", m.Count, m.Threshold)
	case small && m.Compacted:
		return false, "since the last compaction " + size
	}
	return true, fmt.Sprintf("the edit count, %d, has reached the threshold of %d", m.Count, m.Threshold)
}

func (m Moment) obstacles() []string {
	var found []string
	if m.FailingCheck != "" {
		found = append(found, "a check is failing: "+excerpt.Line(m.FailingCheck, 120))
	}
	if m.OpenStep != "" {
		found = append(found, "a step is unfinished: "+excerpt.Line(m.OpenStep, 120))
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
