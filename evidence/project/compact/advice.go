// Package compact counts a session's edits, reads what the harness has in
// progress, and decides whether now is a good moment to compact.
package compact

import "mcp-recover/schemas"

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

// Moment is what is known of a session now. Zero values mean unknown.
type Moment struct {
	*schemas.CompactStats
	Hold           Hold
	Tokens, Window int  // of the context
	Compacted      bool // before now, which does not reset the count
	FailingCheck   string
	OpenStep       string
	AtBoundary     bool
	Directions     int // things the user asked for along the way
}

// Need says whether there is enough context for compacting to pay, from least to most.
type Need int

// The degrees of need.
const (
	TooSmall Need = iota
	NotShown
	Unproven // only the client knows how full the window is
	ByEdits
	BySize
	Urgent
)

// Percent is the share of the window in use, or 0 if it is unknown.
func (m Moment) Percent() int {
	if m.Window <= 0 {
		return 0
	}
	return m.Tokens * 100 / m.Window
}

// Need weighs the context's size and the count of edits. Edits alone never prove it.
func (m Moment) Need() Need {
	manyEdits := m.Count >= m.Threshold
	windowKnown := m.Window > 0 && m.Tokens > 0
	switch {
	case m.Percent() >= fullPercent:
		return Urgent
	case m.Percent() >= largePercent, !windowKnown && m.Tokens >= hugeTokens:
		return BySize
	case windowKnown && m.Percent() < smallPercent, !windowKnown && m.Tokens > 0 && m.Tokens < smallTokens:
		return TooSmall
	case manyEdits && (windowKnown || m.Tokens >= largeTokens):
		return ByEdits
	case manyEdits, !windowKnown && m.Tokens >= largeTokens:
		return Unproven
	}
	return NotShown
}

// Timing lets open work put compacting off, unless it is urgent.
func (m Moment) Timing() schemas.Timing {
	isBusy := m.FailingCheck != "" || m.OpenStep != "" || m.WIPCount > 0 && !m.AtBoundary
	switch {
	case m.Hold != NoHold, isBusy && m.Need() != Urgent:
		return schemas.Wait
	case m.Need() >= ByEdits:
		return schemas.CompactNow
	}
	return schemas.NotYet
}
