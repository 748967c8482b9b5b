// Package decide makes every judgement that weighs one thing against another:
// which thread is meant, what has become of an edit, and what stands in the way of
// going on. It is pure: whatever it needs has been looked up before.
package decide

import (
	"cmp"
	"slices"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// Placement is where a thread ran, seen from the workspace.
type Placement int

// The placements.
const (
	Here      Placement = iota // in the very folder
	Inside                     // elsewhere in the same checkout
	Above                      // in a folder above, editing this checkout
	Copied                     // under another path: on another machine, or before a rename
	Worktree                   // in another worktree
	Elsewhere                  // in another project, named by an anchor
)

var placementWeights = map[Placement]float64{Here: 1, Inside: 0.85, Above: 0.85, Copied: 0.85, Worktree: 0.3, Elsewhere: 0.3}

// Signal is something that speaks for or against a thread's being the one meant.
type Signal int

// The signals.
const (
	MatchesQuery Signal = iota
	CutShort
	LeftOpen
	EndedEarlier // its turn ended before newer work
	OnlyLooked
	NoRequest
	UsedNoTool
	HasDirtyFiles
	HasNoDirtyFiles
	OnOtherBranch
	Overtaken // a newer thread edited the same files
)

// Profile is all that is remembered of every thread that was read.
type Profile struct {
	history.Session
	// Sessions are the ids of all that are part of it.
	Sessions   []string
	Cause      schemas.Cause
	Finished   bool
	MidTurn    bool
	UsedTools  bool
	RealWork   bool
	HasRequest bool
	RanChecks  bool
	Started    time.Time
	LastActive time.Time
	Files      map[string]bool // that it edited in its checkout

	Placement   Placement
	Checkout    string // the root of the checkout that it worked on, or ""
	Dirty       int    // how many of its files are dirty now, or -1 if that is unknown
	OtherBranch bool
	Match       float64 // with the query
}

// wasCutShort is true if neither the agent nor the user chose to stop.
func (p *Profile) wasCutShort() bool {
	return p.Cause != schemas.CauseNone && p.Cause != schemas.CauseUserInterrupt && p.Cause != schemas.CauseAwaitingUser
}

func (p *Profile) workedHere() bool { return p.RealWork && p.Placement != Worktree }

const (
	// halfLife is how far behind the newest work a thread counts half as much.
	// The decay is hyperbolic, so that age ranks and never filters.
	halfLife = 4 * time.Hour

	cutShortWeight = 3
	leftOpenWeight = 2
	dirtyWeight    = 1.5

	// rivalShare is the share of the best score at which another thread is a rival.
	rivalShare = 0.5
	// tieShare is the share at which it is about as likely.
	tieShare = 0.8

	// ownWorkLasts is how long a person's unfinished work, if nothing of it is left uncommitted, outranks unattended runs.
	ownWorkLasts = 3 * 24 * time.Hour
)

func decay(behind time.Duration) float64 { return 1 / (1 + max(behind, 0).Hours()/halfLife.Hours()) }

// rate says how likely a thread is to be the one meant, and why.
// overtaken is true if a newer thread has edited all of its files.
func rate(p *Profile, behind time.Duration, overtaken bool) (score float64, signals []Signal) {
	score = placementWeights[p.Placement] * decay(behind)
	weigh := func(applies bool, weight float64, signal Signal) {
		if applies {
			score *= weight
			signals = append(signals, signal)
		}
	}
	onlyLooked := p.UsedTools && len(p.Files) == 0 && !p.RanChecks
	weigh(p.Match > 0, 1, MatchesQuery)
	weigh(p.wasCutShort(), cutShortWeight, CutShort)
	weigh(!p.wasCutShort() && !p.Finished, leftOpenWeight, LeftOpen)
	weigh(p.Finished && behind > 0, 0.4, EndedEarlier)
	weigh(p.Finished && onlyLooked, 0.4, OnlyLooked)
	weigh(!p.UsedTools && !p.HasRequest, 0.2, NoRequest)
	weigh(!p.RealWork, 0.15, UsedNoTool)
	weigh(p.Dirty > 0, dirtyWeight, HasDirtyFiles)
	weigh(p.Dirty == 0 && len(p.Files) > 0 && behind > 0, 0.6, HasNoDirtyFiles)
	weigh(p.OtherBranch, 0.7, OnOtherBranch)
	weigh(overtaken, 0.4, Overtaken)
	return score, signals
}

// Rank is one thread's standing among the others.
type Rank struct {
	*Profile
	Score   float64
	Signals []Signal
	// Demoted is true for a thread that comes after all others whatever its score:
	// it did no work here, or is a script's while a person's work is unfinished.
	Demoted bool
	// Level is how sure it is that this thread is meant. Choose sets it for the rivals.
	Level schemas.Level
}

// reaches reports whether a thread has a share of the best one's score.
func (r Rank) reaches(share float64, best Rank) bool {
	return r.Demoted == best.Demoted && r.Score >= share*best.Score
}

// Ranking orders threads, the likeliest first.
type Ranking struct {
	Ranks []Rank
	// Newest is the time of the newest work that counts.
	Newest time.Time
	// PersonFirst is true if a person's unfinished work puts unattended threads second.
	PersonFirst bool
}

// RankAll ranks some threads.
func RankAll(profiles []*Profile) Ranking {
	var ranking Ranking
	latest := latestOf(profiles, func(*Profile) bool { return true })
	ranking.PersonFirst = slices.ContainsFunc(profiles, func(p *Profile) bool {
		stillMatters := p.Dirty > 0 || latest.Sub(p.LastActive) < ownWorkLasts
		return !p.Unattended && p.workedHere() && !p.Finished && stillMatters
	})
	comesFirst := func(p *Profile) bool {
		yieldsToPerson := p.Unattended && ranking.PersonFirst
		return p.workedHere() && !yieldsToPerson
	}
	ranking.Newest = cmp.Or(latestOf(profiles, comesFirst), latest)
	editors := map[string][]*Profile{}
	for _, p := range profiles {
		for file := range p.Files {
			editors[file] = append(editors[file], p)
		}
	}
	for _, p := range profiles {
		rank := Rank{Profile: p, Demoted: !comesFirst(p)}
		rank.Score, rank.Signals = rate(p, ranking.Newest.Sub(p.LastActive), isOvertaken(p, editors))
		ranking.Ranks = append(ranking.Ranks, rank)
	}
	slices.SortStableFunc(ranking.Ranks, func(a, b Rank) int {
		switch {
		case a.Demoted && !b.Demoted:
			return 1
		case b.Demoted && !a.Demoted:
			return -1
		}
		return cmp.Or(cmp.Compare(b.Score, a.Score), b.LastActive.Compare(a.LastActive))
	})
	return ranking
}

// SettledBefore returns the time before which no thread can be a rival of the best, or the zero time if any can.
func (r Ranking) SettledBefore() time.Time {
	if len(r.Ranks) == 0 || r.Ranks[0].Demoted {
		return time.Time{}
	}
	// The decay, solved for the age at which the highest possible score falls short.
	const maxHalfLives = 100_000 // keeps the duration from overflowing
	halfLives := cutShortWeight*dirtyWeight/(rivalShare*r.Ranks[0].Score) - 1
	return r.Newest.Add(-time.Duration(min(halfLives, maxHalfLives) * float64(halfLife)))
}

func latestOf(profiles []*Profile, counts func(*Profile) bool) time.Time {
	var latest time.Time
	for _, p := range profiles {
		if counts(p) && p.LastActive.After(latest) {
			latest = p.LastActive
		}
	}
	return latest
}

// isOvertaken need only look among the editors of any one of the thread's files.
func isOvertaken(p *Profile, editors map[string][]*Profile) bool {
	for file := range p.Files {
		return slices.ContainsFunc(editors[file], p.isRedoneBy)
	}
	return false
}

func (p *Profile) isRedoneBy(newer *Profile) bool {
	if newer.Checkout != p.Checkout || !newer.Started.After(p.LastActive) {
		return false
	}
	for file := range p.Files {
		if !newer.Files[file] {
			return false
		}
	}
	return true
}
