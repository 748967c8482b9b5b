package trajectory

import (
	"strings"
	"time"

	"mcp-recover/schemas"
)

// Placement is where a thread ran, seen from the workspace.
type Placement int

// The placements.
const (
	Here      Placement = iota // in the very folder
	Inside                     // elsewhere in the same checkout
	Above                      // in a folder above, editing this checkout
	Copied                     // in a copy of it on another machine
	Worktree                   // in another worktree
	Elsewhere                  // in another project, named by an anchor
)

var placements = map[Placement]struct {
	weight float64
	signal string
}{
	Here:      {1, "ran here"},
	Inside:    {0.85, "ran in another folder of this project"},
	Above:     {0.85, "started in a folder above and edited this project"},
	Copied:    {0.85, "ran on a copy of this project elsewhere"},
	Worktree:  {0.3, "ran in another worktree"},
	Elsewhere: {0.3, "ran in another project"},
}

// Signals is what is known of a candidate beside its trail.
type Signals struct {
	Placement   Placement
	Behind      time.Duration // before the newest real work
	Dirty       int           // how many of its files are dirty now, or -1 if that is unknown
	OtherBranch bool
	Overtaken   bool // a newer thread has edited all of its files
}

// halfLife is how far behind the newest work a thread counts half as much. The
// decay is hyperbolic, so that age ranks and never filters.
const halfLife = 4 * time.Hour

const (
	cutShortWeight = 3
	leftOpenWeight = 2
	dirtyWeight    = 1.5
)

func decay(behind time.Duration) float64 { return 1 / (1 + max(behind, 0).Hours()/halfLife.Hours()) }

// Ceiling is the most that a thread so far behind can score, which tells when reading more is pointless.
func Ceiling(behind time.Duration) float64 { return cutShortWeight * dirtyWeight * decay(behind) }

// Score rates how likely a thread is to be the one meant, and says why.
func Score(t *Trail, s Signals) (score float64, signal string) {
	score = placements[s.Placement].weight * decay(s.Behind)
	signals := []string{placements[s.Placement].signal}
	weigh := func(applies bool, weight float64, signal string) {
		if applies {
			score, signals = score*weight, append(signals, signal)
		}
	}
	cause := t.Ending.Cause
	stoppedByUser := cause == schemas.CauseUserInterrupt || cause == schemas.CauseNone || cause == schemas.CauseAwaitingUser
	weigh(!stoppedByUser, cutShortWeight, "cut short ("+string(cause)+")")
	weigh(stoppedByUser && !t.Finished(), leftOpenWeight, "left unfinished")
	weigh(t.Finished() && s.Behind > 0, 0.4, "finished before newer work")
	weigh(t.Finished() && t.Worked && len(t.Files)+len(t.Checks) == 0, 0.4, "only looked")
	weigh(!t.Worked && !t.hasTask(), 0.2, "no task")
	weigh(!t.RealWork(), 0.15, "used no tool")
	weigh(s.Dirty > 0, dirtyWeight, "its files are uncommitted")
	weigh(s.Dirty == 0 && len(t.Files) > 0 && s.Behind > 0, 0.6, "none of its files is uncommitted")
	weigh(s.OtherBranch, 0.7, "on another branch")
	weigh(s.Overtaken, 0.4, "a newer session edited the same files")
	return score, strings.Join(signals, "; ")
}

// The runner-up's share of the best score at which it is a rival, and at which it is about as likely.
const (
	RivalShare = 0.5
	TieShare   = 0.8
)
