package trajectory

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// Trail is a thread as its own record tells it. Call Confine before reading
// its past or future, so that paths and staleness are the workspace's.
type Trail struct {
	Started, LastActivity time.Time
	CutShortAt            time.Time // when an earlier turn was last cut short
	Dirs                  []string  // every folder that it worked in
	Git                   history.GitPlace
	MovedHead             bool   // it ran a command that may commit
	Files                 []File // in the order of their last edit
	TooManyFiles          bool
	EditCalls             int
	Checks                []Check // oldest first
	Scratch               []string
	Ending                Ending
	Handover              Handover
	Worked                bool    // it used a tool
	Match                 float64 // with the query, from 0 to 1
	Tokens, Window        int
	Limit                 history.Limit

	task        task
	turn        turn
	open        []*call
	running     *call
	runs        []run
	children    []*child
	edits       int
	compactions int
	ranCommands bool
	rewound     bool
}

// Finish returns the trail. The fold must not be used again.
func (f *Fold) Finish() *Trail {
	t := &f.trail
	for _, c := range f.calls {
		f.recordUnanswered(c)
	}
	t.task, t.turn, t.open, t.children, t.Checks, t.Match = f.task, f.turn, f.calls, f.children, f.checks, f.query.result()
	for _, file := range f.files {
		file.Undone = f.discarded.after(file.Last)
		t.Files = append(t.Files, *file)
	}
	slices.SortFunc(t.Files, func(a, b File) int { return cmp.Or(compareMoments(a.Last, b.Last), cmp.Compare(a.Path, b.Path)) })
	t.running = f.turn.cut
	for _, c := range f.calls {
		if c.at.child == "" && c.at.after(f.task.goal.at) && c.weight() > 0 && (t.running == nil || c.weight() >= t.running.weight()) {
			t.running = c
		}
	}
	t.Ending = t.ending()
	return t
}

func (t *Trail) ending() Ending {
	end := t.turn.end
	switch {
	case t.running != nil && t.running.tool == history.Question && t.running != t.turn.cut && (end == nil || end.Cause == schemas.CauseNone):
		return Ending{Cause: schemas.CauseAwaitingUser, at: t.running.at}
	case end == nil:
		return Ending{Cause: schemas.CauseAbrupt, Detail: "the record ends in mid-turn and names no cause"}
	case end.Cause == schemas.CauseNone && strings.HasSuffix(t.turn.lastMessage.text, ":"):
		return Ending{Cause: schemas.CauseAbrupt, Detail: "the record ends just as the agent announces an action"}
	}
	return *end
}

// HasEvidence reports whether there is anything to recover.
func (t *Trail) HasEvidence() bool { return t.Worked || t.goal() != nil }

// RealWork reports whether the thread did something, or was given a task and stopped by its API before it could.
func (t *Trail) RealWork() bool {
	blocked := t.Ending.Cause == schemas.CauseUsageLimit || t.Ending.Cause == schemas.CauseAPIError
	return t.Worked || blocked && t.hasTask()
}

func (t *Trail) hasTask() bool {
	return wordingOf(t.task.goal.text).count() > 3 || len(t.task.goal.text) >= 20
}

// MidTurn reports whether the record ends inside a turn.
func (t *Trail) MidTurn() bool {
	return t.turn.end == nil && t.Ending.Cause != schemas.CauseAwaitingUser
}

// Awaits reports whether the thread has an unanswered call with this id, or one to this tool made after since.
func (t *Trail) Awaits(id, tool string, since time.Time) bool {
	return slices.ContainsFunc(t.open, func(c *call) bool {
		return id != "" && c.id == id || tool != "" && c.names(tool) && c.at.At.After(since)
	})
}

// Unanswered returns the words of each program whose end the thread never saw.
// A server started in the background is left out: it is meant to go on.
func (t *Trail) Unanswered() [][]string {
	var programs [][]string
	for _, c := range append(slices.Clone(t.open), t.turn.cut) {
		if c != nil && (!c.background || len(c.line.Checks) > 0) {
			programs = append(programs, c.line.Programs...)
		}
	}
	return programs
}

// HasOpenChild reports whether a subagent of the task in hand has not ended.
func (t *Trail) HasOpenChild() bool {
	return slices.ContainsFunc(t.children, func(c *child) bool {
		return c.id != "" && c.end == "" && !c.returned && c.task.at.after(t.task.goal.at)
	})
}
