package decide

import (
	"cmp"
	"slices"
	"time"

	"mcp-recover/schemas"
)

const (
	maxRivals     = 5
	maxUnfinished = 3
	// InOutput is the weakest match of a whole query. Its scattered words score less.
	InOutput = 0.4
)

// Reason is why a choice of thread is as sure as it is.
type Reason int

// The reasons.
const (
	NoThread Reason = iota
	Expired
	Named
	QueryMissed
	WeakMatch
	HasRival
	InOtherWorktree
	DidNoWork
	OwnIsNewer
	NoRival
)

// Choice is which thread is meant, and how sure that is.
type Choice struct {
	// Ranks is empty if there is no thread. Otherwise the first is the one chosen.
	Ranks  []Rank
	Level  schemas.Level
	Reason Reason
	// Tied is true if several threads are about as likely, so that the user has to choose.
	Tied bool
	// Rivals are the threads worth offering, the chosen one first, or none.
	Rivals []Rank
	// Unfinished are other threads that were cut short and that nobody has taken over.
	Unfinished []Rank
	// QueryMissed is true if a query was given and no thread matches it.
	QueryMissed bool
}

// Anchoring is what the caller's arguments and own session add to the threads' profiles.
type Anchoring struct {
	Named    bool // by id or file
	HasQuery bool
	// OwnCutAt is when the caller's own work was last interrupted, or zero.
	OwnCutAt time.Time
}

// Best returns the likeliest thread, or nil if there is none.
func (c Choice) Best() *Profile {
	if len(c.Ranks) == 0 {
		return nil
	}
	return c.Ranks[0].Profile
}

// Choose ranks the threads and judges the first. If any match the query, only those that match it best can be chosen.
func Choose(profiles []*Profile, anchoring Anchoring) Choice {
	all := RankAll(profiles).Ranks
	if len(all) == 0 {
		return Choice{}
	}
	bestMatch := slices.MaxFunc(profiles, func(a, b *Profile) int { return cmp.Compare(a.Match, b.Match) }).Match
	c := Choice{QueryMissed: anchoring.HasQuery && bestMatch == 0}
	c.Ranks = slices.DeleteFunc(slices.Clone(all), func(rank Rank) bool { return rank.Match < bestMatch })
	c.judge(anchoring)
	c.findRivals()
	for _, rank := range all {
		isNamed := rank.Profile == c.Best() || slices.ContainsFunc(c.Rivals, func(rival Rank) bool { return rival.Profile == rank.Profile })
		if len(c.Unfinished) < maxUnfinished && !isNamed && rank.isLeftHanging() {
			c.Unfinished = append(c.Unfinished, rank)
		}
	}
	return c
}

func (c *Choice) judge(anchoring Anchoring) {
	best := c.Ranks[0]
	hasSecond := len(c.Ranks) > 1
	c.Tied = hasSecond && (anchoring.Named || c.Ranks[1].reaches(tieShare, best))
	for _, row := range []struct {
		applies bool
		level   schemas.Level
		reason  Reason
	}{
		{best.Expired, schemas.LevelLow, Expired},
		{anchoring.Named && !c.Tied, schemas.LevelHigh, Named},
		{c.QueryMissed, schemas.LevelLow, QueryMissed},
		{anchoring.HasQuery && best.Match < InOutput, schemas.LevelMedium, WeakMatch},
		{c.Tied || hasSecond && c.Ranks[1].reaches(rivalShare, best), schemas.LevelMedium, HasRival},
		{best.Placement == Worktree, schemas.LevelMedium, InOtherWorktree},
		{!best.RealWork, schemas.LevelMedium, DidNoWork},
		{anchoring.OwnCutAt.After(best.LastActive), schemas.LevelMedium, OwnIsNewer},
		{true, schemas.LevelHigh, NoRival},
	} {
		if row.applies {
			c.Level, c.Reason = row.level, row.reason
			return
		}
	}
}

func (c *Choice) findRivals() {
	best := c.Ranks[0]
	best.Level = c.Level
	rivals := []Rank{best}
	for i, rank := range c.Ranks[1:] {
		rank.Level = schemas.LevelLow
		if rank.reaches(tieShare, best) {
			rank.Level = schemas.LevelMedium
		}
		isSibling := rank.Placement == Worktree && !rank.Finished
		if len(rivals) < maxRivals && (isSibling || rank.reaches(rivalShare, best) || c.Tied && i == 0) {
			rivals = append(rivals, rank)
			c.Rivals = rivals
		}
	}
}

// isLeftHanging is false where the edits were all committed or redone since, and for a Ctrl-C that left nothing behind.
func (r Rank) isLeftHanging() bool {
	if r.Finished || r.Cause == schemas.CauseNone || r.Demoted || slices.Contains(r.Signals, Overtaken) {
		return false
	}
	return r.Dirty > 0 || r.wasCutShort() && (r.Dirty < 0 || len(r.Files) == 0)
}
