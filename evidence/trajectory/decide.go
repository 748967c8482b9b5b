package trajectory

import (
	"time"

	"mcp-recover/evidence/internal/decide"
	"mcp-recover/evidence/internal/query"
	"mcp-recover/schemas"
)

// MatchInOutput is the weakest match of the whole query.
const MatchInOutput = query.InOutput

// The runner-up's share of the best score at which it is a rival, and at which it is about as likely.
const (
	RivalShare = decide.RivalShare
	TieShare   = decide.TieShare
)

// Placement is where a thread ran, seen from the workspace.
type Placement int

// The placements.
const (
	Here      = Placement(decide.Here)      // in the very folder
	Inside    = Placement(decide.Inside)    // elsewhere in the same checkout
	Above     = Placement(decide.Above)     // in a folder above, editing this checkout
	Copied    = Placement(decide.Copied)    // in a copy of it on another machine
	Worktree  = Placement(decide.Worktree)  // in another worktree
	Elsewhere = Placement(decide.Elsewhere) // in another project, named by an anchor
)

// Signals is what is known of a candidate beside its trail.
type Signals struct {
	Placement   Placement
	Behind      time.Duration // before the newest real work
	Dirty       int           // how many of its files are dirty now, or -1 if that is unknown
	OtherBranch bool
	Overtaken   bool // a newer thread has edited all of its files
}

// Ceiling is the most that a thread so far behind can score.
func Ceiling(behind time.Duration) float64 { return decide.Ceiling(behind) }

// Score rates how likely a thread is to be the one meant, and says why.
//
// Deprecated: recovery.Recover ranks all of a project's threads.
func Score(t *Trail, s Signals) (score float64, signal string) {
	profile := decide.ProfileOf(t.inner())
	profile.Placement = decide.Placement(s.Placement)
	profile.Dirty = s.Dirty
	profile.OtherBranch = s.OtherBranch
	return decide.Score(&profile, s.Behind, s.Overtaken)
}

// Situation is everything that the mode depends on, once a thread is chosen.
type Situation struct {
	Trail        *Trail
	Intent       schemas.Intent
	Abandoned    bool
	Thread       schemas.Level
	ThreadReason string
	Conversation schemas.Live
	Workspace    schemas.Live
	Conflicts    []schemas.Conflict
	Checkpoint   bool   // HEAD moved only by committing the thread's edits
	OtherWork    bool   // tracked files hold changes that the thread does not explain
	Unchecked    string // why the record or the workspace could not be fully read, or ""
}

// Decision is the mode with its grounds.
type Decision struct {
	Mode       schemas.Mode
	Confidence schemas.Confidence
	// Obstacles is what keeps a takeover from going ahead unasked.
	Obstacles []string
	// NeedsRelease is true when the old client may still hold the conversation.
	NeedsRelease bool
}

// Decide applies the table of modes.
//
// Deprecated: recovery.Recover gathers the situation and decides.
func Decide(s Situation) Decision {
	situation := decide.Situation{
		Task: s.Trail.inner(), Intent: s.Intent, Abandoned: s.Abandoned, Thread: s.Thread, ThreadReason: s.ThreadReason,
		Conversation: s.Conversation, Workspace: s.Workspace, OtherWork: s.OtherWork, Checkpoint: s.Checkpoint,
	}
	for _, conflict := range s.Conflicts {
		situation.Conflicts = append(situation.Conflicts, conflict.Kind)
	}
	if s.Unchecked != "" {
		situation.Unchecked = []string{s.Unchecked}
	}
	decision := decide.Decide(situation)
	return Decision{decision.Mode, decision.Confidence, decision.Doubts, decision.NeedsRelease}
}
