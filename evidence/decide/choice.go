package decide

import (
	"slices"
	"time"

	"mcp-recover/schemas"
)

const (
	maxRivals     = 5
	maxUnfinished = 3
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

// Choose ranks the threads and judges the first.
func Choose(profiles []*Profile, anchoring Anchoring) Choice {
	all := RankAll(profiles).Ranks
	if len(all) == 0 {
		return Choice{}
	}
	choice := Choice{Ranks: all}
	bestMatch := 0.0
	for _, p := range profiles {
		bestMatch = max(bestMatch, p.Match)
	}
	choice.QueryMissed = anchoring.HasQuery && bestMatch == 0
	if bestMatch > 0 {
		choice.Ranks = slices.DeleteFunc(slices.Clone(all), func(rank Rank) bool { return profiles[rank.Index].Match < bestMatch })
		for i := range choice.Ranks {
			choice.Ranks[i].Signals = append([]Signal{MatchesQuery}, choice.Ranks[i].Signals...)
		}
	}
	choice.judge(profiles[choice.Ranks[0].Index], anchoring)
	choice.Rivals = choice.rivals(profiles)
	choice.Unfinished = choice.unfinished(all, profiles)
	return choice
}

func (c *Choice) judge(best *Profile, anchoring Anchoring) {
	share := 0.0
	if len(c.Ranks) > 1 && c.Ranks[1].Demoted == c.Ranks[0].Demoted {
		share = c.Ranks[1].Score / c.Ranks[0].Score
	}
	c.Tied = share >= tieShare || anchoring.Named && len(c.Ranks) > 1
	for _, row := range []struct {
		applies bool
		level   schemas.Level
		reason  Reason
	}{
		{best.Expired, schemas.LevelLow, Expired},
		{anchoring.Named && !c.Tied, schemas.LevelHigh, Named},
		{c.QueryMissed, schemas.LevelLow, QueryMissed},
		{anchoring.HasQuery && best.Match < InOutput, schemas.LevelMedium, WeakMatch},
		{share >= rivalShare || c.Tied, schemas.LevelMedium, HasRival},
		{best.Placement == Worktree, schemas.LevelMedium, InOtherWorktree},
		{!best.RealWork, schemas.LevelMedium, DidNoWork},
		{anchoring.OwnCutAt.After(best.LastActive), schemas.LevelMedium, OwnIsNewer},
		{true, schemas.LevelHigh, NoRival},
	} {
		if row.applies {
			c.Level = row.level
			c.Reason = row.reason
			return
		}
	}
}

func (c *Choice) rivals(profiles []*Profile) []Rank {
	best := c.Ranks[0]
	rivals := []Rank{best}
	for i, rank := range c.Ranks[1:] {
		p := profiles[rank.Index]
		isSibling := p.Placement == Worktree && !p.Finished
		isClose := rank.Demoted == best.Demoted && rank.Score >= rivalShare*best.Score
		isTied := c.Tied && i == 0
		if len(rivals) < maxRivals && (isSibling || isClose || isTied) {
			rivals = append(rivals, rank)
		}
	}
	if len(rivals) < 2 {
		return nil
	}
	return rivals
}

func (c *Choice) unfinished(all []Rank, profiles []*Profile) []Rank {
	var left []Rank
	for _, rank := range all {
		isNamed := rank.Index == c.Ranks[0].Index || slices.ContainsFunc(c.Rivals, func(rival Rank) bool { return rival.Index == rank.Index })
		stillMatters := !rank.Demoted && !rank.Overtaken && profiles[rank.Index].isLeftHanging()
		if len(left) < maxUnfinished && !isNamed && stillMatters {
			left = append(left, rank)
		}
	}
	return left
}

// isLeftHanging is false where the edits were all committed since, and for a Ctrl-C that left nothing behind.
func (p *Profile) isLeftHanging() bool {
	if p.Finished || p.Cause == schemas.CauseNone {
		return false
	}
	return p.Dirty > 0 || p.wasCutShort() && (p.Dirty < 0 || len(p.Files) == 0)
}

// InOutput is the weakest match of a whole query. Its scattered words score less.
const InOutput = 0.4
